//! Keeps the notes on cached items that name a stale read's cause. No reply depends on any of this.

use super::Site;
use super::request::Request;
use crate::Time;
use crate::measure::{Cause, StaleRead};
use crate::node::{Key, Value, Version};
use crate::path::Place;

impl Site {
    fn mark(&mut self, key: Key, server: u16, cause: impl FnOnce(Option<Cause>) -> Option<Cause>) {
        self.servers[usize::from(server)].cache.mark_outdated(key, self.now, cause);
    }

    /// A write has just committed, so every cached copy of its key is old.
    pub(super) fn outdate_copies(&mut self, writer: &Request) {
        let (own, everywhere) = writer.client.later_deletes(&self.programs[usize::from(writer.program)]);
        for cluster in 0..self.clusters.len() as u8 {
            let will_be_told = everywhere || own && cluster == writer.cluster;
            if let Some(server) = self.route(Place::Cache, writer.home, cluster) {
                self.mark(writer.key, server, |noted| match noted {
                    None if will_be_told => Some(Cause::DeleteOnItsWay),
                    _ => noted.or(Some(Cause::MissedDelete)),
                });
            }
            if let Some(server) = self.route(Place::Gutter, writer.home, cluster) {
                self.mark(writer.key, server, |_| Some(Cause::Gutter));
            }
        }
    }

    /// An item that has just become old only lacks this delete. One that was stored old keeps its cause.
    pub(super) fn note_delete_sent(&mut self, key: Key, server: u16) {
        self.mark(key, server, |noted| {
            noted.filter(|&cause| cause == Cause::MissedDelete).and(Some(Cause::DeleteOnItsWay))
        });
    }

    pub(super) fn note_lost_delete(&mut self, key: Key, server: u16) {
        self.mark(key, server, |noted| {
            noted.filter(|&cause| cause == Cause::DeleteOnItsWay).and(Some(Cause::MissedDelete))
        });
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
        self.mark(request.key, server, |_| Some(cause));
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
