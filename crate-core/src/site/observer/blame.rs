//! Finds the reads that were stale, and names the cause of each.
//!
//! A commit tags every cached copy of its key with the cause that a read of it would have. So only a read
//! that met a tag or a replica needs a look in the ledger.

use super::Stores;
use crate::Time;
use crate::kernel::Table;
use crate::measure::{Cause, Ledger, StaleRead};
use crate::node::{Key, Served, Tag, Value, Version};
use crate::path::{Followup, Place};
use crate::site::caches::Caches;
use crate::site::context::Context;
use crate::site::databases::Databases;
use crate::site::placement::{ClusterIndex, ServerIndex};
use crate::site::web::{Request, Stage};

#[derive(Clone)]
pub(crate) struct Blame {
    ledger: Ledger,
    due_in_cluster: Vec<DeletesDue>,
    due_everywhere: DeletesDue,
    stand_ins_used: bool,
}

/// What has been seen of one operation.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evidence {
    pub(super) asked_db: bool,
    asked_warm: bool,
    /// Why some reply held a version that may not be the latest.
    cause: Option<Cause>,
    /// What the rest of a path that has written may delete.
    owes: Option<Followup>,
}

impl Evidence {
    pub(super) fn suspect(&mut self, cause: Cause) {
        self.cause = Some(cause);
    }
}

pub(super) fn tag(cause: Cause) -> Tag {
    const { assert!(Cause::ALL.len() <= Tag::COUNT) };
    Tag(cause as u8)
}

/// For each key, the deletes that are travelling or that a writer has yet to send.
#[derive(Clone)]
struct DeletesDue(Table<Due>);

#[derive(Clone, Copy, Default)]
struct Due {
    count: u32,
    /// The version that the first of them is for.
    first: Version,
}

impl DeletesDue {
    fn new() -> DeletesDue {
        DeletesDue(Table::new(Due::default()))
    }

    fn add(&mut self, key: Key, version: impl FnOnce() -> Version) {
        let place =
            self.0.find(key.0).unwrap_or_else(|| self.0.insert(key.0, Due { count: 0, first: version() }));
        self.0[place].count += 1;
    }

    fn settle(&mut self, key: Key) {
        let Some(place) = self.0.find(key.0) else { return };
        self.0[place].count -= 1;
        if self.0[place].count == 0 {
            self.0.remove(place);
        }
    }

    /// Whether one is due for the very write that overwrote `old`.
    fn has_one_for(&self, key: Key, old: Version) -> bool {
        self.0.find(key.0).is_some_and(|place| self.0[place].first.0 <= old.0 + 1)
    }
}

impl Blame {
    pub(crate) fn new(cx: &Context) -> Blame {
        Blame {
            ledger: Ledger::default(),
            due_in_cluster: vec![DeletesDue::new(); cx.placement.clusters().len()],
            due_everywhere: DeletesDue::new(),
            stand_ins_used: false,
        }
    }

    pub(crate) fn grow(&mut self, cx: &Context) {
        self.due_in_cluster.resize(cx.placement.clusters().len(), DeletesDue::new());
    }

    pub(crate) fn has_seen_stand_ins(&self) -> bool {
        self.stand_ins_used
    }

    fn owed_by(&mut self, writer: &Request) -> Option<&mut DeletesDue> {
        match writer.evidence.owes? {
            Followup::Nothing => None,
            Followup::OwnCluster => Some(&mut self.due_in_cluster[writer.cluster]),
            Followup::Everywhere => Some(&mut self.due_everywhere),
        }
    }

    /// Every cached copy of the key is now old.
    pub(crate) fn committed(
        &mut self,
        writer: &mut Request,
        version: Version,
        caches: &mut Caches,
        cx: &mut Context,
    ) {
        let (key, home, now) = (writer.key, writer.home, cx.now());
        self.ledger.commit(key, version, now);
        for cluster in cx.placement.clusters() {
            for server in cx.placement.holders(key, home, cluster) {
                caches.tag(server, key, tag(Cause::MissedDelete), now);
            }
            if let Some(server) = cx.placement.gutter_server(home, cluster) {
                caches.tag(server, key, tag(Cause::Gutter), now);
            }
        }
        // Any server may have stood in for the key's own.
        if self.stand_ins_used {
            cx.clock.charge(cx.placement.servers().len() / 8);
            cx.placement.servers().for_each(|server| caches.tag(server, key, tag(Cause::Gutter), now));
        }
        if writer.stage != Stage::Abandoned && matches!(writer.evidence.owes, None | Some(Followup::Nothing))
        {
            writer.evidence.owes = Some(writer.call.followup);
            if let Some(due) = self.owed_by(writer) {
                due.add(key, || version);
            }
        }
    }

    pub(crate) fn delete_sent(&mut self, key: Key, cluster: ClusterIndex, version: impl FnOnce() -> Version) {
        self.due_in_cluster[cluster].add(key, version);
    }

    pub(crate) fn delete_arrived(&mut self, key: Key, cluster: ClusterIndex) {
        self.due_in_cluster[cluster].settle(key);
    }

    #[inline(always)]
    pub(crate) fn call_arrived(&mut self, request: &mut Request, server: ServerIndex, cx: &Context) {
        if request.call.place != Place::Cache {
            self.stand_ins_used |= request.call.place == Place::Fallback;
            request.evidence.asked_warm |= request.call.place == Place::Warm && request.call.is_get();
            if request.call.place == Place::Everywhere {
                self.delete_arrived(request.key, cx.placement.cluster_of(server));
            }
        }
    }

    /// The tag for an item that has just been stored, if it is old already.
    pub(crate) fn tag_for_store(request: &Request, stored: Value, databases: &Databases) -> Option<Tag> {
        let stored = stored.version().filter(|&stored| stored < databases.latest(request.key))?;
        Some(tag(match request.call.place {
            Place::Gutter | Place::Fallback => Cause::Gutter,
            // It was right by this region's database. If that catches up and it stays, a delete is missing.
            _ if stored >= databases.row(request.from.region, request.key) => Cause::MissedDelete,
            _ if request.evidence.asked_warm && !request.evidence.asked_db => Cause::ColdCopy,
            _ => Cause::StaleSet,
        }))
    }

    /// Notes what a call found in a cache.
    #[inline(always)]
    pub(crate) fn found(&self, request: &mut Request, server: ServerIndex, served: Served, stores: Stores) {
        let (key, place) = (request.key, request.call.place);
        let (Some(Tag(tagged)), Some(found)) = (served.tag, served.reply.value.version()) else { return };
        let due = [&self.due_in_cluster[stores.cx.placement.cluster_of(server)], &self.due_everywhere];
        request.evidence.suspect(match place {
            _ if found >= stores.databases.row(request.from.region, key) => Cause::ReplicaLag,
            Place::Warm => Cause::ColdCopy,
            Place::Cache if due.iter().any(|due| due.has_one_for(key, found)) => Cause::DeleteOnItsWay,
            _ => Cause::ALL[usize::from(tagged)],
        });
    }

    /// A path that has ended sends no more deletes.
    pub(crate) fn operation_ended(&mut self, request: &Request) {
        if let Some(due) = self.owed_by(request) {
            due.settle(request.key);
        }
    }

    #[inline(always)]
    pub(crate) fn judge(
        &mut self,
        read: &Request,
        returned: Option<Version>,
        ended: Time,
        databases: &Databases,
    ) -> Option<StaleRead> {
        let Request { serial, key, began, wrote, from, .. } = *read;
        let (cause, returned) = (read.evidence.cause?, returned?);
        let latest = Some(databases.latest(key)).filter(|&latest| returned < latest)?;
        let age = self.ledger.staleness(key, returned, began)?;
        let missed_own_write = wrote > Some(returned);
        Some(StaleRead {
            serial,
            began,
            ended,
            cluster: from,
            key,
            returned,
            latest,
            age,
            cause,
            missed_own_write,
        })
    }

    pub(crate) fn tidy(&mut self, now: Time, oldest_read: impl FnOnce() -> Time) {
        self.ledger.tidy(now, oldest_read);
    }

    pub(crate) fn bytes_of_ledger(&self) -> usize {
        self.ledger.bytes()
    }

    pub(crate) fn bytes_of_deletes_due(&self) -> usize {
        self.due_in_cluster.iter().chain([&self.due_everywhere]).map(|due| due.0.bytes()).sum()
    }
}
