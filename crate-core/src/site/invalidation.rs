//! How a database tells its region's caches of a write: deletes, straight or through the pipeline, or pushes.

use super::causes::Audience;
use super::placement::Home;
use super::{Event, Site};
use crate::Time;
use crate::kernel::{Chance, Slab, mix};
use crate::measure::Wire;
use crate::node::{Condition, Key, Op, Token, Value, Version};
use crate::topology::RegionId;
use crate::trace::StepKind;

/// News of a write: a delete, or the value to push in its place.
#[derive(Clone, Copy)]
struct Notice {
    key: Key,
    pushed: Option<Version>,
}

/// The way from a region's database, through one cluster's router, to that cluster's servers.
#[derive(Clone, Default)]
pub struct Pipeline {
    batch: Vec<Notice>,
    /// When the batch is to be sent, however small it is.
    due: Option<Time>,
    /// While the router cannot be reached, the database keeps the batch.
    pub cut: bool,
    /// What the router keeps for servers that are down.
    held: Vec<(Notice, u16)>,
}

impl Pipeline {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.batch[..]) + size_of_val(&self.held[..])
    }
}

/// The messages that are too large for an event.
#[derive(Clone)]
pub struct Parcels {
    batches: Slab<Vec<Notice>>,
    pushes: Slab<(Key, Version)>,
}

impl Parcels {
    pub fn new() -> Parcels {
        Parcels { batches: Slab::new(), pushes: Slab::new() }
    }

    pub fn bytes(&self) -> usize {
        let batches = self.batches.places().iter().map(|batch| size_of_val(batch) + size_of_val(&batch[..]));
        batches.sum::<usize>() + size_of_val(self.pushes.places())
    }
}

impl Site {
    /// What a database does once it has a write, for the caches of `region`.
    pub(super) fn invalidate(
        &mut self,
        key: Key,
        version: Version,
        home: Home,
        region: RegionId,
        clears_marker: bool,
    ) {
        if !self.settings.protocol.tells_caches() {
            return;
        }
        self.meter.count(self.regions[region.index()].clusters.len());
        let far = self.database_for(region, key) != region;
        let notice = Notice { key, pushed: self.settings.protocol.db_pushes.then_some(version) };
        // A value that is computed from many rows is not the database's to push.
        let derived = notice.pushed.is_some()
            && Chance::of(self.settings.load.derived_share).comes_up(mix(!u64::from(key.0)) as u32);
        for index in 0..self.regions[region.index()].clusters.len() {
            let cluster = usize::from(self.regions[region.index()].clusters[index]);
            let holders = self.holders(key, home, cluster);
            if holders.is_empty() || derived {
                continue;
            }
            self.clusters[cluster].note(Wire::Invalidation, home);
            if self.settings.invalidation.pipeline {
                self.deletes_due.add(key, Audience::Cluster(cluster as u8), version);
                self.clusters[cluster].pipeline.batch.push(notice);
                self.send_batch(cluster as u8);
            } else {
                self.traffic.invalidation_packets += holders.len() as u64;
                for server in holders {
                    self.deletes_due.add(key, Audience::Cluster(cluster as u8), version);
                    self.send_notice(notice, server, far);
                }
            }
        }
        if clears_marker {
            // It must not overtake the deletes that wait in a batch.
            let wait = if self.settings.invalidation.pipeline {
                self.settings.invalidation.batch_interval
            } else {
                Time::ZERO
            };
            let arrives = self.now + wait + self.hop(false);
            self.events.push(arrives, Event::ClearMarker { key, region });
        }
    }

    fn send_from_router(&mut self, notice: Notice, server: u16) {
        self.note_delete_due(notice.key, self.servers[usize::from(server)].cluster);
        self.send_notice(notice, server, false);
    }

    fn send_notice(&mut self, Notice { key, pushed }: Notice, server: u16, far: bool) {
        let arrives = self.now + self.hop(far);
        let event = match pushed {
            Some(version) => Event::Push { push: self.parcels.pushes.insert((key, version)), server },
            None => Event::Invalidate { key, server },
        };
        self.events.push(arrives, event);
    }

    pub(super) fn deliver_invalidation(&mut self, key: Key, server: u16) {
        self.deliver(Notice { key, pushed: None }, server);
    }

    pub(super) fn deliver_push(&mut self, push: u32, server: u16) {
        let (key, version) = self.parcels.pushes[push];
        self.parcels.pushes.free(push);
        self.deliver(Notice { key, pushed: Some(version) }, server);
    }

    #[inline(never)]
    fn deliver(&mut self, notice @ Notice { key, pushed }: Notice, index: u16) {
        let watched = self.watch(key, || self.store_of(index));
        let (cluster, down) =
            (self.servers[usize::from(index)].cluster, self.servers[usize::from(index)].down);
        self.deletes_due.settle(key, Audience::Cluster(cluster));
        match pushed {
            _ if down && self.settings.invalidation.pipeline => {
                self.clusters[usize::from(cluster)].pipeline.held.push((notice, index))
            }
            _ if down => {}
            None => _ = self.delete(index, key, Time::ZERO),
            Some(version) => {
                // The log is in order, which on a network that is not comes to this.
                let (value, ttl) = (Value::of(version), self.settings.cache.ttl);
                self.serve(
                    index,
                    key,
                    Op::Store { condition: Condition::Newer, value, token: Token::NONE, ttl },
                );
                self.note_push(key, index);
            }
        }
        if self.detours {
            self.work_on(index, 1);
        }
        if watched.is_some() {
            self.trace(pushed.map_or(StepKind::Invalidate, |_| StepKind::Push), watched, self.now, None);
        }
    }

    /// Sends what is due of a cluster's batch, and sets a time for the rest.
    pub(super) fn send_batch(&mut self, cluster: u8) {
        let (settings, pipeline) =
            (self.settings.invalidation, &mut self.clusters[usize::from(cluster)].pipeline);
        if pipeline.cut || pipeline.batch.is_empty() {
            return;
        }
        let due = *pipeline.due.get_or_insert_with(|| {
            self.events.push(self.now + settings.batch_interval, Event::BatchDue { cluster });
            self.now + settings.batch_interval
        });
        if due <= self.now || pipeline.batch.len() >= settings.batch_size as usize {
            pipeline.due = None;
            for notices in std::mem::take(&mut pipeline.batch).chunks(settings.batch_size as usize) {
                self.traffic.invalidation_packets += 1;
                let (batch, arrives) =
                    (self.parcels.batches.insert(notices.into()), self.now + self.hop(false));
                self.events.push(arrives, Event::AtRouter { batch, cluster });
            }
        }
    }

    pub(super) fn unpack_batch(&mut self, batch: u32, cluster: u8) {
        for notice @ Notice { key, .. } in std::mem::take(&mut self.parcels.batches[batch]) {
            self.deletes_due.settle(key, Audience::Cluster(cluster));
            self.holders(key, self.placement.home(key), cluster.into())
                .for_each(|server| self.send_from_router(notice, server));
        }
        self.parcels.batches.free(batch);
    }

    /// Routers send again what they have kept. A server that is still down makes them keep it again.
    pub(super) fn replay_held_deletes(&mut self) {
        for cluster in 0..self.clusters.len() {
            for (notice, server) in std::mem::take(&mut self.clusters[cluster].pipeline.held) {
                self.send_from_router(notice, server);
            }
        }
    }
}
