//! An ordered stream of writes from each primary shard to each of its replicas.

use std::collections::VecDeque;

use super::{Event, Shard, Site};
use crate::Time;
use crate::node::{Key, Version};
use crate::trace::{StepKind, Store};

#[derive(Clone, Default)]
pub struct Log {
    writes: VecDeque<Write>,
    /// When a `Replicate` event is due, if one is.
    alarm: Option<Time>,
}

#[derive(Clone, Copy)]
struct Write {
    committed: Time,
    key: Key,
    version: Version,
    clears_marker: bool,
}

impl Log {
    pub fn len(&self) -> usize {
        self.writes.len()
    }

    pub fn bytes(&self) -> usize {
        self.len() * size_of::<Write>()
    }

    pub fn is_due_by(&self, moment: Time) -> bool {
        self.alarm.is_some_and(|due| due <= moment)
    }

    pub fn keys_due_by(&self, moment: Time, lag: Time) -> impl Iterator<Item = Key> {
        self.writes.iter().take_while(move |write| write.committed + lag <= moment).map(|write| write.key)
    }

    pub fn lag(&self, now: Time) -> Time {
        self.writes.front().map_or(Time::ZERO, |write| now - write.committed)
    }
}

impl Site {
    pub(super) fn append_to_log(&mut self, shard: u16, key: Key, version: Version, clears_marker: bool) {
        let write = Write { committed: self.now, key, version, clears_marker };
        let Shard { log, region, .. } = &mut self.shards[usize::from(shard)];
        log.writes.push_back(write);
        self.regions[region.index()].behind.entry(key).or_insert((Version(version.0 - 1), version)).1 =
            version;
        self.schedule_replication(shard);
    }

    /// When the replica may apply its next write, unless something stops it.
    fn next_due(&self, shard: u16) -> Option<Time> {
        let shard = &self.shards[usize::from(shard)];
        let region = &self.regions[shard.region.index()];
        let write = shard.log.writes.front().filter(|_| !region.cut && !shard.down)?;
        Some(self.now.max(write.committed + region.lag))
    }

    pub(super) fn schedule_replication(&mut self, shard: u16) {
        let Some(due) = self.next_due(shard) else { return };
        let alarm = &mut self.shards[usize::from(shard)].log.alarm;
        if alarm.is_none_or(|set| due < set) {
            *alarm = Some(due);
            self.events.push(due, Event::Replicate { shard });
        }
    }

    pub(super) fn replicate(&mut self, index: u16) {
        self.shards[usize::from(index)].log.alarm.take_if(|&mut set| set == self.now);
        while self.next_due(index) == Some(self.now)
            && self.may_take(1)
            && let Some(write) = self.shards[usize::from(index)].log.writes.pop_front()
        {
            let region = self.shards[usize::from(index)].region;
            let watched = self.watch(write.key, || Store::Database(region));
            let behind = &mut self.regions[region.index()].behind;
            if let Some((_, last)) = behind.remove(&write.key).filter(|row| row.1 != write.version) {
                behind.insert(write.key, (write.version, last));
            }
            if watched.is_some() {
                self.trace(StepKind::Apply, watched, self.now, None);
            }
            self.invalidate(
                write.key,
                write.version,
                self.placement.home(write.key),
                region,
                write.clears_marker,
            );
        }
        self.schedule_replication(index);
    }
}
