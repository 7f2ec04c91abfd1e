//! What happens when queries reach a database shard.

use super::replication::Log;
use super::request::{Request, Stage};
use super::{Event, Site};
use crate::measure::{Cause, ShardFrame, Wire};
use crate::node::{Admission, Database, Key, Value, Version};
use crate::path::Verb;
use crate::topology::RegionId;
use crate::trace::Store;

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
    pub(super) fn admit_query(&mut self, mut request: Box<Request>, index: u16) {
        let shard = &mut self.shards[usize::from(index)];
        let cluster = &mut self.clusters[usize::from(request.cluster)];
        let tally = &mut self.servers[cluster.home_server(request.home)].frame.tally;
        let far = cluster.id.region != shard.region;
        if request.call.verb == Verb::Write {
            shard.frame.writes += 1;
            tally.db_writes += 1;
            cluster.note(if far { Wire::FarWrite } else { Wire::Write }, request.home);
        } else {
            shard.frame.reads += 1;
            tally.db_reads += 1;
            cluster.note(if far { Wire::FarRead } else { Wire::DbRead }, request.home);
        }
        if shard.down {
            return self.stay_silent(request);
        }
        if request.stage == Stage::Running {
            request.stage = Stage::AtDatabase;
        }
        match shard.database.admit(request.id(), self.settings.db.queue) {
            Admission::Served => self.start_query(request, index),
            Admission::Queued => _ = self.park_with_deadline(request),
            Admission::Refused => self.refuse_query(request, index),
        }
    }

    #[inline(never)]
    fn refuse_query(&mut self, request: Box<Request>, shard: u16) {
        let far = self.region_of(&request) != self.shards[usize::from(shard)].region;
        self.reply_with(request, Value::DOWN, far);
    }

    #[inline(always)]
    fn start_query(&mut self, request: Box<Request>, shard: u16) {
        let done = self.now + self.service.next();
        let request = if done > request.deadline {
            self.park_with_deadline(request)
        } else {
            self.requests.park(request)
        };
        self.events.push(done, Event::QueryDone { request, shard });
    }

    #[inline(always)]
    pub(super) fn finish_query(&mut self, mut request: Box<Request>, index: u16) {
        let shard = &mut self.shards[usize::from(index)];
        let (region, down) = (shard.region, shard.down);
        if let Some(next) = shard.database.finish() {
            let next = self.requests.take(next);
            self.start_query(next, index);
        }
        if down {
            return self.stay_silent(request);
        }
        let (key, watched) = (request.key, self.watch(request.key, || Store::Database(region)));
        let version =
            if request.call.verb == Verb::Write { self.commit(&mut request) } else { self.row(region, key) };
        if region != self.master(key) {
            request.suspect = Some(Cause::ReplicaLag);
        }
        let behind = request.call.verb == Verb::ReadCritical && request.wrote.version() > Some(version);
        let value = if behind { Value::MISS } else { Value::of(version) };
        if watched.is_some() {
            self.trace_call(&request, watched, value, self.now);
        }
        let far = self.region_of(&request) != region;
        self.reply(request, value.into(), far);
    }

    #[inline(never)]
    pub(super) fn write_without_database(&mut self, mut request: Box<Request>) {
        let watched = self.watch(request.key, || Store::Database(self.master(request.key)));
        let value = Value::of(self.commit(&mut request));
        request.wrote = value;
        if watched.is_some() {
            self.trace_call(&request, watched, value, self.now);
        }
        self.answer_at_once(request, value, self.now);
    }

    #[inline(always)]
    pub(super) fn row(&self, region: RegionId, key: Key) -> Version {
        self.regions[region.index()].behind.get(&key).map_or_else(|| self.ledger.latest(key), |row| row.0)
    }

    #[inline(never)]
    fn commit(&mut self, request: &mut Request) -> Version {
        let (key, home, master) = (request.key, request.home, self.master(request.key));
        let marked = request.set_marker.then(|| self.region_of(request));
        let version = self.ledger.commit(key, self.now);
        self.outdate_copies(request);
        self.invalidate(key, version, home, master, marked == Some(master));
        for replica in self.shape.regions().filter(|&region| region != master) {
            if self.database_for(replica, key) == replica {
                self.traffic.between_regions += 1;
                self.append_to_log(self.shard_of(home, replica), key, version, marked == Some(replica));
            } else {
                self.invalidate(key, version, home, replica, marked == Some(replica));
            }
        }
        version
    }

    /// Cuts a queue down to `kept`. A working shard answers the rest `down`, and a failed one says nothing.
    pub(super) fn shed_queue(&mut self, shard: u16, kept: u32) {
        for id in self.shards[usize::from(shard)].database.shed(kept) {
            let request = self.requests.take(id);
            if self.shards[usize::from(shard)].down {
                self.stay_silent(request)
            } else {
                self.refuse_query(request, shard)
            }
        }
    }
}
