//! What happens when queries reach a database shard.

use super::clients::Stage;
use super::replication::Log;
use super::{Event, KeyChange, Site};
use crate::Part;
use crate::measure::{ShardFrame, Wire};
use crate::node::{Admission, Database, Key, Value, Version};
use crate::path::Verb;
use crate::scenario::RegionId;

#[derive(Clone)]
pub struct Shard {
    pub region: RegionId,
    pub database: Database,
    /// The writes on their way to this shard, if it is a replica.
    pub log: Log,
    pub frame: ShardFrame,
    pub down: bool,
}

impl Shard {
    pub fn new(region: RegionId, slots: u32) -> Shard {
        let (log, frame) = Default::default();
        Shard { region, database: Database::new(slots), log, frame, down: false }
    }
}

impl Site {
    #[inline(always)]
    pub(super) fn admit_query(&mut self, id: u32, index: u16) {
        let (request, shard) = (&mut self.requests[id], &mut self.shards[usize::from(index)]);
        let cluster = &mut self.clusters[usize::from(request.cluster)];
        let tally = &mut self.servers[cluster.home_server(request.home)].frame.tally;
        let far = cluster.id.region != shard.region;
        if request.call.verb == Verb::Write {
            shard.frame.writes += 1;
            tally.db_writes += 1;
            cluster.note(Wire::Write, request.home);
        } else {
            shard.frame.reads += 1;
            tally.db_reads += 1;
            cluster.note(if far { Wire::FarRead } else { Wire::DbRead }, request.home);
        }
        if shard.down {
            return self.stay_silent(id);
        }
        if request.stage == Stage::Running {
            request.stage = Stage::AtDatabase;
        }
        match shard.database.admit(id, self.settings.db.queue) {
            Admission::Served => self.start_query(id, index),
            Admission::Queued => self.watch_deadline(id),
            Admission::Refused => self.refuse_query(id, index),
        }
    }

    #[inline(never)]
    fn refuse_query(&mut self, id: u32, shard: u16) {
        self.reply(id, Value::DOWN.into(), self.region_of(id) != self.shards[usize::from(shard)].region);
    }

    #[inline(always)]
    fn start_query(&mut self, id: u32, shard: u16) {
        let done = self.now + self.service_random.delay(self.settings.db.service);
        self.events.push(done, Event::QueryDone { request: id, shard });
        if done > self.requests[id].deadline {
            self.watch_deadline(id);
        }
    }

    #[inline(always)]
    pub(super) fn finish_query(&mut self, id: u32, index: u16) {
        let shard = &mut self.shards[usize::from(index)];
        let (region, down) = (shard.region, shard.down);
        if let Some(next) = shard.database.finish() {
            self.start_query(next, index);
        }
        if down {
            return self.stay_silent(id);
        }
        let key = self.requests[id].key;
        let version =
            if self.requests[id].call.verb == Verb::Write { self.commit(id) } else { self.row(region, key) };
        self.requests[id].suspect |= region != self.master(key);
        self.reply(id, Value::of(version).into(), self.region_of(id) != region);
    }

    #[inline(always)]
    pub(super) fn row(&self, region: RegionId, key: Key) -> Version {
        if region == self.master(key) {
            self.ledger.latest(key)
        } else {
            self.regions[region.index()].rows.get(&key).copied().unwrap_or_default()
        }
    }

    #[inline(never)]
    fn commit(&mut self, id: u32) -> Version {
        let request = &self.requests[id];
        let (key, home, master) = (request.key, request.home, self.master(request.key));
        let marked = request.set_marker.then(|| self.region_of(id));
        let version = self.ledger.commit(key, self.now);
        self.outdate_copies(key, home);
        if self.followed == Some(key) {
            self.trace(Part::Database(master), KeyChange::Committed(version));
        }
        self.invalidate(key, home, master, marked == Some(master));
        for replica in self.shape.regions().filter(|&region| region != master) {
            self.append_to_log(self.shard_of(home, replica), key, version, marked == Some(replica));
        }
        version
    }

    /// Cuts a queue down to `kept`. A working shard answers the rest `down`, and a failed one says nothing.
    pub(super) fn shed_queue(&mut self, shard: u16, kept: u32) {
        for id in self.shards[usize::from(shard)].database.shed(kept) {
            if self.shards[usize::from(shard)].down {
                self.stay_silent(id)
            } else {
                self.refuse_query(id, shard)
            }
        }
    }
}
