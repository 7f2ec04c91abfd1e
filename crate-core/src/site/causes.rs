//! Keeps the notes on cached items that name a stale read's cause. No reply depends on any of this.

use super::Site;
use super::request::{Request, Stage};
use crate::Time;
use crate::kernel::Table;
use crate::measure::{Cause, StaleRead};
use crate::node::{Key, Value, Version};
use crate::path::Place;

#[derive(Clone, Copy)]
pub enum Audience {
    Cluster(u8),
    Everywhere,
}

impl Audience {
    fn index(self) -> usize {
        if let Audience::Cluster(cluster) = self { usize::from(cluster) + 1 } else { 0 }
    }
}

/// For each audience, counts the deletes that are travelling, or that a writer has yet to send, with the
/// version that the first of them is for.
#[derive(Clone)]
pub struct DeletesDue(Vec<Table<(u32, Version)>>);

impl DeletesDue {
    pub fn new() -> DeletesDue {
        let mut due = DeletesDue(Vec::new());
        due.add_cluster();
        due
    }

    pub fn add_cluster(&mut self) {
        self.0.push(Table::new(Default::default()));
    }

    pub fn add(&mut self, key: Key, audience: Audience, version: Version) {
        let due = &mut self.0[audience.index()];
        let place = due.find(key.0).unwrap_or_else(|| due.insert(key.0, (0, version)));
        due[place].0 += 1;
    }

    pub fn settle(&mut self, key: Key, audience: Audience) {
        let due = &mut self.0[audience.index()];
        let Some(place) = due.find(key.0) else { return };
        due[place].0 -= 1;
        if due[place].0 == 0 {
            due.remove(place);
        }
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(Table::bytes).sum()
    }

    /// Whether one is due for the very write that overwrote `old`.
    fn reach(&self, key: Key, cluster: u8, old: Value) -> bool {
        let due =
            [Audience::Cluster(cluster), Audience::Everywhere].map(|audience| &self.0[audience.index()]);
        let mut firsts = due.into_iter().filter_map(|due| Some(due[due.find(key.0)?].1));
        firsts.any(|first| old.version().is_some_and(|old| first.0 <= old.0 + 1))
    }
}

impl Site {
    fn mark(&mut self, key: Key, server: u16, cause: Cause) {
        self.servers[usize::from(server)].cache.mark_outdated(key, self.now, cause);
    }

    /// A write has just committed, so every cached copy of its key is old.
    pub(super) fn outdate_copies(&mut self, writer: &mut Request) {
        for cluster in 0..self.clusters.len() {
            self.holders(writer.key, writer.home, cluster)
                .for_each(|server| self.mark(writer.key, server, Cause::MissedDelete));
            if let Some(server) = self.route(Place::Gutter, writer.home, cluster as u8) {
                self.mark(writer.key, server, Cause::Gutter);
            }
        }
        // Any server may have stood in for the key's own.
        if self.stand_ins_used {
            self.meter.count(self.servers.len() / 8);
            (0..self.servers.len() as u16).for_each(|server| self.mark(writer.key, server, Cause::Gutter));
        }
        if writer.stage != Stage::Abandoned && writer.will_delete.is_none() {
            writer.will_delete = match writer.client.later_deletes(&self.programs[writer.program as usize]) {
                (_, true) => Some(Audience::Everywhere),
                (true, _) => Some(Audience::Cluster(writer.cluster)),
                _ => None,
            };
            writer.will_delete.into_iter().for_each(|audience| {
                self.deletes_due.add(writer.key, audience, self.ledger.latest(writer.key))
            });
        }
    }

    #[inline(never)]
    pub(super) fn note_old_store(&mut self, request: &Request, server: u16, value: Value) {
        let cause = match request.call.place {
            Place::Gutter | Place::Fallback => Cause::Gutter,
            // It was right by this region's database. If that catches up and it stays, a delete is missing.
            _ if self.is_replica_behind(request, value) => Cause::MissedDelete,
            _ if request.asked_warm && !request.asked_db => Cause::ColdCopy,
            _ => Cause::StaleSet,
        };
        self.mark(request.key, server, cause);
    }

    pub(super) fn note_delete_due(&mut self, key: Key, cluster: u8) {
        let version = self.row(self.clusters[usize::from(cluster)].id.region, key);
        self.deletes_due.add(key, Audience::Cluster(cluster), version);
    }

    pub(super) fn note_push(&mut self, key: Key, server: u16) {
        if self.servers[usize::from(server)].cache.peek(key, self.now).0.version()
            < Some(self.ledger.latest(key))
        {
            self.mark(key, server, Cause::MissedDelete);
        }
    }

    fn is_replica_behind(&self, request: &Request, value: Value) -> bool {
        value.version() >= Some(self.row(self.region_of(request), request.key))
    }

    /// Why a get found an item with this note.
    #[inline(never)]
    pub(super) fn cause_of(&self, request: &Request, server: u16, found: Value, noted: Cause) -> Cause {
        match request.call.place {
            _ if self.is_replica_behind(request, found) => Cause::ReplicaLag,
            Place::Warm => Cause::ColdCopy,
            Place::Cache
                if self.deletes_due.reach(request.key, self.servers[usize::from(server)].cluster, found) =>
            {
                Cause::DeleteOnItsWay
            }
            _ => noted,
        }
    }

    /// Asks the ledger about a read that met an item or a replica that may have been behind.
    #[inline(never)]
    pub(super) fn judge_suspect(&mut self, request: &Request, returned: Version, cause: Cause, ended: Time) {
        let Request { serial, key, began, wrote, .. } = *request;
        let Some(age) = self.ledger.staleness(key, returned, began) else { return };
        let cluster = &self.clusters[usize::from(request.cluster)];
        let tally = &mut self.servers[cluster.home_server(request.home)].frame.tally;
        tally.stale_reads += 1;
        tally.stale_by_cause[cause as usize] += 1;
        tally.stale_millis += age.as_millis();
        tally.stalest = tally.stalest.max(age);
        let (latest, missed_own_write) = (self.ledger.latest(key), wrote.version() > Some(returned));
        let read = StaleRead {
            serial,
            began,
            ended,
            cluster: cluster.id,
            key,
            returned,
            latest,
            age,
            cause,
            missed_own_write,
        };
        self.stale_reads[if missed_own_write { Cause::ALL.len() } else { cause as usize }] = Some(read);
    }
}
