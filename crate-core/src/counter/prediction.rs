//! The closed form for conflicts, when attempts arrive at random.

use crate::measure::Prediction;
use crate::scenario::CounterSettings;

impl Prediction {
    pub fn of(settings: &CounterSettings, shards: u32) -> Prediction {
        let attempts = settings.attempts * (settings.caller_retries + 1);
        let (rate, groups) = (settings.increment_rate, if settings.one_parent { 1 } else { shards });
        let load = rate * settings.transaction.as_secs() / f64::from(groups);
        let conflicting = if settings.transactions { conflict_share(load, attempts) } else { 0.0 };
        let commits = rate * (1.0 - libm::pow(conflicting, attempts.into()));
        Prediction {
            commits,
            conflicts: commits * conflicting / (1.0 - conflicting),
            dropped: rate - commits,
        }
    }
}

/// Solves `p = load × (1 - pᵃ)`: an attempt conflicts as often as its group is within a transaction's
/// time of a commit. `load` is the rate for one group times that time.
fn conflict_share(load: f64, attempts: u32) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        if middle < load * (1.0 - libm::pow(middle, attempts.into())) {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}

/// The same, solved for the shards at which this share of increments is dropped.
pub(crate) fn shards_needed(settings: &CounterSettings, rate: f64, dropped: f64) -> f64 {
    rate * settings.transaction.as_secs() * (1.0 - dropped)
        / libm::pow(dropped, 1.0 / f64::from(settings.attempts))
}
