//! Decides when a cold cluster's hit rate has levelled off.

use crate::Time;

/// A window is at least this long and has this many reads, so that noise does not end a warm-up.
const SHORTEST_WINDOW: Time = Time::secs(5);
const FEWEST_READS: u64 = 2_000;

#[derive(Clone, Default)]
pub(super) struct WarmUp {
    window_began: Time,
    reads: u64,
    hits: u64,
    last_hit_rate: Option<f64>,
}

impl WarmUp {
    pub(super) fn new(now: Time) -> WarmUp {
        WarmUp { window_began: now, ..WarmUp::default() }
    }

    pub(super) fn count(&mut self, hit: bool) {
        self.reads += 1;
        self.hits += u64::from(hit);
    }

    /// Whether a window has just ended that did no better than the one before.
    pub(crate) fn has_levelled_off(&mut self, now: Time) -> bool {
        if now < self.window_began + SHORTEST_WINDOW || self.reads < FEWEST_READS {
            return false;
        }
        let hit_rate = self.hits as f64 / self.reads as f64;
        let level = self.last_hit_rate.is_some_and(|last| hit_rate <= last);
        *self = WarmUp { last_hit_rate: Some(hit_rate), ..WarmUp::new(now) };
        level
    }
}
