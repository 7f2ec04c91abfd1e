//! Stops a run that outgrows its memory or its speed, which no look at its file could have foretold.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::words::grouped;

/// Between two looks at the allowance. Too few to fill much memory, and enough that a look costs nothing.
const STEPS_UNCHECKED: isize = 200_000;
/// How far the work may run ahead of its rate, as when a long log is applied at once.
const BURST: Time = Time::secs(1);
/// At the start there is no backlog, and a run that is too heavy should say so soon.
const FIRST_BURST: Time = Time::millis(50);

/// What one run may take.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Allowance {
    pub megabytes: usize,
    /// Millions in a simulated second. A step is a call, a message, or about as much other work.
    pub steps: u64,
}

impl Allowance {
    /// For a run that nobody watches, which may take as long as it likes. In 32 bits, the largest list must
    /// still be able to double.
    pub const BATCH: Allowance =
        Allowance { megabytes: if usize::BITS > 32 { 4_000 } else { 1_500 }, steps: u64::MAX };
    /// For one that shares its thread with a user, and its memory with a twin.
    pub const LIVE: Allowance = Allowance { megabytes: 750, steps: 50 };
}

/// The bytes that one kind of thing takes.
pub struct MemoryUse {
    pub what: &'static str,
    pub bytes: usize,
}

impl MemoryUse {
    pub(crate) fn total(memory: &[MemoryUse]) -> usize {
        memory.iter().map(|part| part.bytes).sum()
    }
}

#[derive(Clone)]
pub(crate) struct Meter {
    allowance: Allowance,
    steps_left: isize,
    /// Up to the last look.
    steps_checked: u64,
    /// When the steps so far would have been done, at the rate allowed.
    done_by: Time,
    pub overrun: Option<String>,
}

impl Meter {
    pub(crate) fn new(allowance: Allowance) -> Meter {
        Meter {
            allowance,
            steps_left: STEPS_UNCHECKED,
            steps_checked: 0,
            done_by: BURST - FIRST_BURST,
            overrun: None,
        }
    }

    /// Gives whether it is time for [`Meter::check`], as it always is after an overrun.
    pub(crate) fn count(&mut self, steps: usize) -> bool {
        self.steps_left -= steps as isize;
        self.steps_left < 0
    }

    /// How many the run has taken.
    pub(crate) fn steps(&self) -> u64 {
        self.steps_checked + (STEPS_UNCHECKED - self.steps_left) as u64
    }

    /// Gives whether the run may go on.
    pub(crate) fn check(&mut self, now: Time, memory: &[MemoryUse]) -> bool {
        let Allowance { megabytes, steps } = self.allowance;
        let taken = self.steps() - self.steps_checked;
        self.steps_checked += taken;
        self.done_by = now.max(self.done_by + Time(taken / steps));
        let cause = match memory.iter().max_by_key(|part| part.bytes) {
            Some(MemoryUse { what: largest, .. }) if MemoryUse::total(memory) / 1_000_000 >= megabytes => {
                Some(format!(
                    "it needs over {} MB of memory, and the largest part is {largest}",
                    grouped(megabytes as u64)
                ))
            }
            _ if self.done_by > now + BURST => Some(format!(
                "the page runs up to {steps} million calls and messages a second, and `lookaside run` more"
            )),
            _ => None,
        };
        self.steps_left = STEPS_UNCHECKED;
        if let Some(cause) = cause.or_else(|| self.overrun.clone()) {
            self.stop(now, &cause);
        }
        self.overrun.is_none()
    }

    /// The first cause stands.
    pub(crate) fn stop(&mut self, now: Time, cause: &str) {
        self.overrun.get_or_insert_with(|| format!("the run stopped at {:.2} s: {cause}", now.as_secs()));
        self.steps_left = -1;
    }
}
