//! Keeps the notes on cached items that name a stale read's cause. No reply depends on any of this.

use rustc_hash::FxHashMap;

use super::Site;
use super::request::{Request, Stage};
use crate::Time;
use crate::measure::{Cause, StaleRead};
use crate::node::{Key, Value, Version};
use crate::path::Place;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Audience {
    Cluster(u8),
    Everywhere,
}

/// Counts the deletes that are travelling, or that a writer has yet to send.
#[derive(Clone, Default)]
pub struct DeletesDue(FxHashMap<(Key, Audience), u32>);

impl DeletesDue {
    pub fn add(&mut self, key: Key, audience: Audience) {
        *self.0.entry((key, audience)).or_default() += 1;
    }

    pub fn settle(&mut self, key: Key, audience: Audience) {
        if let Some(count @ 2..) = self.0.remove(&(key, audience)) {
            self.0.insert((key, audience), count - 1);
        }
    }

    fn reach(&self, key: Key, cluster: u8) -> bool {
        [Audience::Cluster(cluster), Audience::Everywhere]
            .iter()
            .any(|&audience| self.0.contains_key(&(key, audience)))
    }
}

impl Site {
    fn mark(&mut self, key: Key, server: u16, cause: Cause) {
        self.servers[usize::from(server)].cache.mark_outdated(key, self.now, cause);
    }

    /// A write has just committed, so every cached copy of its key is old.
    pub(super) fn outdate_copies(&mut self, writer: &mut Request) {
        for cluster in 0..self.clusters.len() as u8 {
            for (place, cause) in [(Place::Cache, Cause::MissedDelete), (Place::Gutter, Cause::Gutter)] {
                if let Some(server) = self.route(place, writer.home, cluster) {
                    self.mark(writer.key, server, cause);
                }
            }
        }
        if writer.stage != Stage::Abandoned && writer.will_delete.is_none() {
            writer.will_delete =
                match writer.client.later_deletes(&self.programs[usize::from(writer.program)]) {
                    (_, true) => Some(Audience::Everywhere),
                    (true, _) => Some(Audience::Cluster(writer.cluster)),
                    _ => None,
                };
            writer.will_delete.into_iter().for_each(|audience| self.deletes_due.add(writer.key, audience));
        }
    }

    #[inline(never)]
    pub(super) fn note_old_store(&mut self, request: &Request, server: u16, value: Value) {
        let cause = match request.call.place {
            Place::Gutter => Cause::Gutter,
            // It was right by this region's database. If that catches up and it stays, a delete is missing.
            _ if self.is_replica_behind(request, value) => Cause::MissedDelete,
            _ if request.asked_warm && !request.asked_db => Cause::ColdCopy,
            _ => Cause::StaleSet,
        };
        self.mark(request.key, server, cause);
    }

    fn is_replica_behind(&self, request: &Request, value: Value) -> bool {
        value.version() >= Some(self.row(self.region_of(request), request.key))
    }

    /// Why a get found an item with this note.
    #[inline(never)]
    pub(super) fn cause_of(&self, request: &Request, found: Value, noted: Cause) -> Cause {
        match request.call.place {
            _ if self.is_replica_behind(request, found) => Cause::ReplicaLag,
            Place::Warm => Cause::ColdCopy,
            Place::Cache if self.deletes_due.reach(request.key, request.cluster) => Cause::DeleteOnItsWay,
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
