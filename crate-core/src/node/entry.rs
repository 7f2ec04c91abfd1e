//! What a cache server keeps for a key, packed so that a row of its table is half a line of the processor's
//! cache. Large sites spend most of their time waiting for these.

use super::{Slot, Token, Value};
use crate::Time;
use crate::kernel::SPARE;

/// Eight years, which stands for never.
const LATEST: u64 = (1 << 48) - 1;
const WEIGHT_BITS: u32 = 13;

/// A mark on an item, which lasts until the item goes. No reply depends on it, and it means nothing to a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tag(pub u8);

impl Tag {
    pub(crate) const COUNT: usize = (1 << (u16::BITS - WEIGHT_BITS)) - 1;
}

/// A [`Slot`] without its hold-off, and its place on the LRU list.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    holds: Value,
    token: Token,
    pub newer: u32,
    pub older: u32,
    until_low: u32,
    until_high: u16,
    /// The weight, and above it 0 or one more than the tag.
    notes: u16,
}

impl Entry {
    const HEAVIEST: u16 = (1 << WEIGHT_BITS) - 1;
    pub(crate) const BLANK: Entry = Entry {
        holds: Value::MISS,
        token: Token::NONE,
        newer: SPARE,
        older: SPARE,
        until_low: u32::MAX,
        until_high: u16::MAX,
        notes: 0,
    };

    pub(crate) fn slot(&self) -> Slot {
        let until = u64::from(self.until_high) << 32 | u64::from(self.until_low);
        let until = if until == LATEST { Time::NEVER } else { Time(until) };
        Slot { holds: self.holds, token: self.token, until, ..Slot::EMPTY }
    }

    pub(crate) fn set_slot(&mut self, Slot { holds, token, until, .. }: Slot) {
        let until = until.0.min(LATEST);
        *self = Entry { holds, token, until_low: until as u32, until_high: (until >> 32) as u16, ..*self };
    }

    /// The room that the item takes. It is 0 exactly when the entry is off the LRU list.
    pub(crate) fn weight(&self) -> u16 {
        self.notes & Entry::HEAVIEST
    }

    pub(crate) fn tag(&self) -> Option<Tag> {
        ((self.notes >> WEIGHT_BITS) as u8).checked_sub(1).map(Tag)
    }

    pub(crate) fn set_notes(&mut self, weight: u16, tag: Option<Tag>) {
        debug_assert!(weight <= Entry::HEAVIEST && tag.is_none_or(|tag| usize::from(tag.0) < Tag::COUNT));
        self.notes = weight | tag.map_or(0, |tag| u16::from(tag.0) + 1) << WEIGHT_BITS;
    }
}
