//! What a cache server keeps for a key, packed so that a row of its table is half a line of the processor's
//! cache. Large sites spend most of their time waiting for these.

use super::{Slot, Token, Value};
use crate::Time;
use crate::kernel::SPARE;
use crate::measure::Cause;

/// Eight years, which stands for never.
const LATEST: u64 = (1 << 48) - 1;
const WEIGHT_BITS: u32 = 13;

/// A [`Slot`] without its hold-off, and its place on the LRU list.
#[derive(Clone, Copy)]
pub struct Entry {
    holds: Value,
    token: Token,
    pub newer: u32,
    pub older: u32,
    until_low: u32,
    until_high: u16,
    /// The weight, and above it 0 or one more than the cause's number.
    notes: u16,
}

impl Entry {
    const HEAVIEST: u16 = (1 << WEIGHT_BITS) - 1;
    pub const BLANK: Entry = Entry {
        holds: Value::MISS,
        token: Token::NONE,
        newer: SPARE,
        older: SPARE,
        until_low: u32::MAX,
        until_high: u16::MAX,
        notes: 0,
    };

    #[inline(always)]
    pub fn slot(&self) -> Slot {
        let until = u64::from(self.until_high) << 32 | u64::from(self.until_low);
        let until = if until == LATEST { Time::NEVER } else { Time(until) };
        Slot { holds: self.holds, token: self.token, until, ..Slot::EMPTY }
    }

    #[inline(always)]
    pub fn set_slot(&mut self, Slot { holds, token, until, .. }: Slot) {
        let until = until.0.min(LATEST);
        *self = Entry { holds, token, until_low: until as u32, until_high: (until >> 32) as u16, ..*self };
    }

    /// The room that the item takes. It is 0 exactly when the entry is off the LRU list.
    #[inline(always)]
    pub fn weight(&self) -> u16 {
        self.notes & Entry::HEAVIEST
    }

    /// Why the item is out of date, if it is. This is a note for the measures: no reply depends on it.
    #[inline(always)]
    pub fn outdated(&self) -> Option<Cause> {
        Cause::ALL.get(usize::from(self.notes >> WEIGHT_BITS).wrapping_sub(1)).copied()
    }

    #[inline(always)]
    pub fn set_notes(&mut self, weight: u16, outdated: Option<Cause>) {
        const { assert!(Cause::ALL.len() < 1 << (u16::BITS - WEIGHT_BITS)) };
        debug_assert!(weight <= Entry::HEAVIEST);
        self.notes = weight | outdated.map_or(0, |cause| cause as u16 + 1) << WEIGHT_BITS;
    }
}
