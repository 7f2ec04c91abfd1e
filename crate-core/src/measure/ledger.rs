use rustc_hash::FxHashMap;

use crate::Time;
use crate::node::{Key, Version};

/// Commits in one chapter of history. Two chapters are kept, so memory does not grow with time.
const CHAPTER: usize = 100_000;
const ENTERED_TOGETHER: usize = 64;

/// When each version was overwritten, and by what writer.
#[derive(Clone, Default)]
pub(crate) struct Ledger<W> {
    /// Commits that have yet to enter the chapter. Entered together, their waits on memory overlap.
    unentered: Vec<((Key, Version), (Time, W))>,
    current: Chapter<W>,
    previous: Chapter<W>,
}

#[derive(Clone, Default)]
struct Chapter<W> {
    began: Time,
    overwritten: FxHashMap<(Key, Version), (Time, W)>,
}

impl<W: Copy + Default> Ledger<W> {
    /// Records that `version` has just been made.
    pub(crate) fn commit(&mut self, key: Key, version: Version, now: Time, writer: W) {
        self.unentered.push(((key, Version(version.0 - 1)), (now, writer)));
        if self.unentered.len() == ENTERED_TOGETHER {
            self.enter();
        }
    }

    fn enter(&mut self) {
        self.current.overwritten.extend(self.unentered.drain(..));
    }

    /// Of a version that is not the latest. A writer that has been forgotten is the default one.
    pub(crate) fn overwritten(&mut self, key: Key, version: Version) -> (Time, W) {
        self.enter();
        // Looking a version up carries it forward, so a stuck value keeps its exact age while it is read.
        let Chapter { began, overwritten } = &self.previous;
        let recalled = || overwritten.get(&(key, version)).copied().unwrap_or((*began, W::default()));
        *self.current.overwritten.entry((key, version)).or_insert_with(recalled)
    }

    /// How long `version`, which is not the latest, had been out of date at `moment`, if it was.
    pub(crate) fn staleness(&mut self, key: Key, version: Version, moment: Time) -> Option<Time> {
        let (overwritten, _) = self.overwritten(key, version);
        (overwritten <= moment).then(|| moment - overwritten)
    }

    pub(crate) fn bytes(&self) -> usize {
        (17 + size_of::<W>()) * (self.current.overwritten.capacity() + self.previous.overwritten.capacity())
    }

    /// Forgets old commits, but none made since the oldest running read began: verdicts stay exact.
    pub(crate) fn tidy(&mut self, now: Time, oldest_read: impl FnOnce() -> Time) {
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
        ledger.commit(Key(1), Version(1), Time(10), ());
        ledger.commit(Key(1), Version(2), Time(50), ());
        let mut staleness = |version, moment| ledger.staleness(Key(1), Version(version), Time(moment));
        assert_eq!(
            [staleness(0, 9), staleness(0, 10), staleness(0, 70)],
            [None, Some(Time(0)), Some(Time(60))]
        );
        assert_eq!([staleness(1, 49), staleness(1, 70)], [None, Some(Time(20))]);
    }

    #[test]
    fn history_is_bounded_but_a_value_that_is_read_keeps_its_age() {
        let mut ledger = Ledger::default();
        ledger.commit(Key(1), Version(1), Time(5), ());
        ledger.commit(Key(2), Version(1), Time(5), ());
        for second in 1..=4 {
            let now = Time::secs(second);
            (0..CHAPTER as u32).for_each(|key| ledger.commit(Key(10 + key), Version(second as u32), now, ()));
            ledger.tidy(now, || now);
            assert_eq!(ledger.staleness(Key(1), Version(0), now), Some(now - Time(5)));
        }
        assert!(ledger.previous.overwritten.len() + ledger.current.overwritten.len() < 2 * CHAPTER);
        assert_eq!(ledger.staleness(Key(2), Version(0), Time::secs(4)), Some(Time::secs(1)));
    }
}
