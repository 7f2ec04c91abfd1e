use rustc_hash::FxHashMap;

use crate::Time;
use crate::node::{Key, Version};

/// Commits in one chapter of history. Two chapters are kept, so memory does not grow with time.
const CHAPTER: usize = 100_000;
/// Keys are numbered by popularity. The first this many have a place each, written or not.
const LISTED_KEYS: usize = 1 << 20;
const ENTERED_TOGETHER: usize = 64;

/// What has been committed, and when.
#[derive(Clone, Default)]
pub struct Ledger {
    listed: Vec<Version>,
    others: FxHashMap<Key, Version>,
    /// Commits that have yet to enter the chapter. Entered together, their waits on memory overlap.
    unentered: Vec<((Key, Version), Time)>,
    current: Chapter,
    previous: Chapter,
}

#[derive(Clone, Default)]
struct Chapter {
    began: Time,
    overwritten: FxHashMap<(Key, Version), Time>,
}

impl Ledger {
    #[inline]
    pub fn latest(&self, key: Key) -> Version {
        self.listed.get(key.0 as usize).or_else(|| self.others.get(&key)).copied().unwrap_or_default()
    }

    pub fn commit(&mut self, key: Key, now: Time) -> Version {
        let index = key.0 as usize;
        if (self.listed.len()..LISTED_KEYS).contains(&index) {
            self.listed.resize((index + 1).next_power_of_two(), Version::default());
        }
        let version = self.listed.get_mut(index).unwrap_or_else(|| self.others.entry(key).or_default());
        self.unentered.push(((key, *version), now));
        version.0 = version.0.saturating_add(1);
        let version = *version;
        if self.unentered.len() == ENTERED_TOGETHER {
            self.enter();
        }
        version
    }

    fn enter(&mut self) {
        self.current.overwritten.extend(self.unentered.drain(..));
    }

    /// How long `version` had been out of date at `moment`, if it was.
    pub fn staleness(&mut self, key: Key, version: Version, moment: Time) -> Option<Time> {
        if version >= self.latest(key) {
            return None;
        }
        self.enter();
        // Looking a version up carries it forward, so a stuck value keeps its exact age while it is read.
        let previous = &self.previous;
        let recalled = || previous.overwritten.get(&(key, version)).copied().unwrap_or(previous.began);
        let overwritten = *self.current.overwritten.entry((key, version)).or_insert_with(recalled);
        (overwritten <= moment).then(|| moment - overwritten)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.listed[..])
            + 9 * self.others.capacity()
            + 17 * (self.current.overwritten.capacity() + self.previous.overwritten.capacity())
    }

    /// Forgets old commits, but none made since the oldest running read began: verdicts stay exact.
    pub fn tidy(&mut self, now: Time, oldest_read: impl FnOnce() -> Time) {
        self.enter();
        if self.current.overwritten.len() >= CHAPTER && self.current.began <= oldest_read() {
            std::mem::swap(&mut self.previous, &mut self.current);
            self.current.began = now;
            self.current.overwritten.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_stale_from_the_next_commit_on() {
        let mut ledger = Ledger::default();
        ledger.commit(Key(1), Time(10));
        ledger.commit(Key(1), Time(50));
        let mut staleness = |version, moment| ledger.staleness(Key(1), Version(version), Time(moment));
        assert_eq!(
            [staleness(0, 9), staleness(0, 10), staleness(0, 70)],
            [None, Some(Time(0)), Some(Time(60))]
        );
        assert_eq!([staleness(1, 49), staleness(1, 70), staleness(2, 70)], [None, Some(Time(20)), None]);
    }

    #[test]
    fn history_is_bounded_but_a_value_that_is_read_keeps_its_age() {
        let mut ledger = Ledger::default();
        ledger.commit(Key(1), Time(5));
        ledger.commit(Key(2), Time(5));
        for second in 1..=4 {
            let now = Time::secs(second);
            (0..CHAPTER).for_each(|_| _ = ledger.commit(Key(0), now));
            ledger.tidy(now, || now);
            assert_eq!(ledger.staleness(Key(1), Version(0), now), Some(now - Time(5)));
        }
        assert!(ledger.previous.overwritten.len() + ledger.current.overwritten.len() < 2 * CHAPTER);
        assert_eq!(ledger.staleness(Key(2), Version(0), Time::secs(4)), Some(Time::secs(1)));
    }
}
