//! Chooses the number of shards from what one app instance has seen in its own memory.

use super::prediction::shards_needed;
use crate::Time;
use crate::scenario::{CounterSettings, limits};

/// Each instance looks at its tally this often, and starts it afresh.
pub(crate) const SAMPLE: Time = Time::secs(4);
const TARGET_DROPS: f64 = 0.005;

/// The count that an instance asks for after `seen` increments of its own in one sample, if it asks.
///
/// A small tally is mostly noise, so the count rises only if it is too low even for a lucky tally, and
/// falls only if it is twice too high even for a very unlucky one.
pub(crate) fn wanted_shards(settings: &CounterSettings, seen: u32, shards: u32) -> Option<u32> {
    let (seen, noise) = (f64::from(seen), libm::sqrt(f64::from(seen) + 1.0));
    let needed = |tally: f64| {
        let rate = tally * f64::from(settings.instances) / SAMPLE.as_secs();
        (libm::ceil(shards_needed(settings, rate, TARGET_DROPS)) as u32).clamp(1, limits::SHARDS)
    };
    if needed(seen - 2.0 * noise) > shards {
        Some(needed(seen))
    } else {
        (2 * needed(seen + 3.0 * noise) < shards).then(|| needed(seen + 2.0 * noise))
    }
}
