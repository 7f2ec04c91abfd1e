//! Watches a site: keeps its tallies, blames its stale reads, and traces a followed key.
//!
//! It changes nothing but the tags on cached items, so no reply depends on any of it.

mod blame;
mod tallies;
mod tracer;

use self::blame::Blame;
pub(super) use self::blame::Evidence;
use self::tallies::Tallies;
pub use self::tracer::KeyEvent;
use self::tracer::Tracer;
use super::caches::Caches;
use super::context::Context;
use super::databases::Databases;
use super::network::Distance;
use super::placement::{ClusterIndex, Home, ServerIndex, ShardIndex};
use super::web::Request;
use super::workload::Operation;
use crate::measure::{Cause, Wire};
use crate::node::{Key, Op, Served, Value, Version};
use crate::path::Place;
use crate::protocol::{Notice, Store};
use crate::topology::RegionId;
use crate::trace::{Held, StepKind};
use crate::{Part, Time};

#[derive(Clone)]
pub(super) struct Observations {
    pub tallies: Tallies,
    pub blame: Blame,
    pub tracer: Tracer,
}

/// The observations, with what they are of. It has a method for each thing that can happen.
pub(super) struct Observer<'a> {
    tallies: &'a mut Tallies,
    blame: &'a mut Blame,
    tracer: &'a mut Tracer,
    cx: &'a mut Context,
    caches: &'a mut Caches,
    databases: &'a Databases,
}

/// A look at everything that can hold a key.
#[derive(Clone, Copy)]
pub(super) struct Stores<'a> {
    pub cx: &'a Context,
    pub caches: &'a Caches,
    pub databases: &'a Databases,
}

impl Stores<'_> {
    pub(crate) fn held(self, store: Store, key: Key) -> Held {
        let (cx, caches) = (self.cx, self.caches);
        match (store, caches.server_of(store, cx.placement.home(key), cx)) {
            (Store::Database(region), _) => Value::of(self.databases.row(region, key)).into(),
            (Store::Markers(region), _) => caches.peek_marker(region, key, cx).0.into(),
            (Store::Recent(_), Some(server)) => caches.cache(server).recent(key, cx.now()).into(),
            (Store::Cache(_) | Store::Gutter(_) | Store::Fallback(_), Some(server)) => {
                let (value, held_off) = caches.cache(server).peek(key, cx.now());
                Held { value, held_off, down: caches.is_down(server) }
            }
            (_, None) => Held { down: true, ..Value::MISS.into() },
        }
    }
}

impl Observations {
    pub(super) fn new(cx: &Context) -> Observations {
        Observations { tallies: Tallies::new(cx), blame: Blame::new(cx), tracer: Tracer::default() }
    }

    pub(crate) fn observer<'a>(
        &'a mut self,
        cx: &'a mut Context,
        caches: &'a mut Caches,
        databases: &'a Databases,
    ) -> Observer<'a> {
        let Observations { tallies, blame, tracer } = self;
        Observer { tallies, blame, tracer, cx, caches, databases }
    }
}

impl Observer<'_> {
    fn stores(&self) -> Stores<'_> {
        Stores { cx: self.cx, caches: self.caches, databases: self.databases }
    }

    /// Traces a step, if it is of the followed key.
    #[inline(always)]
    fn trace(&mut self, key: Key, at: Time, by: Option<&Request>, kind: impl FnOnce() -> StepKind) {
        if self.tracer.follows(key) {
            let stores = Stores { cx: self.cx, caches: self.caches, databases: self.databases };
            self.tracer.record(kind(), at, by.map(|request| request.from), stores);
        }
    }

    /// Something is about to be done to a store.
    #[inline(always)]
    pub(crate) fn reaching(&mut self, store: Store, key: Key) {
        if self.tracer.follows(key) {
            self.tracer.note_before(store, self.stores().held(store, key));
        }
    }

    #[inline(always)]
    fn reaching_server(&mut self, server: ServerIndex, key: Key, place: Place) {
        if self.tracer.follows(key) {
            let cluster = self.cx.placement.id_of(self.cx.placement.cluster_of(server));
            let store = match (place, self.cx.placement.name_of(server)) {
                (Place::Fallback, _) => Store::Fallback(cluster),
                (Place::Recent, _) => Store::Recent(cluster),
                (_, Part::Gutter(..)) => Store::Gutter(cluster),
                _ => Store::Cache(cluster),
            };
            self.reaching(store, key);
        }
    }

    pub(crate) fn cluster_added(&mut self) {
        self.tallies.grow(self.cx);
        self.blame.grow(self.cx);
    }

    pub(crate) fn message_sent(&mut self, distance: Distance) {
        self.tallies.traffic.between_regions += u64::from(distance == Distance::BetweenRegions);
    }

    pub(crate) fn call_left_cluster(&mut self, request: &Request) {
        self.tallies.traffic.between_clusters += 2;
        self.tallies.count_message(request.cluster, Wire::Regional, request.home);
    }

    pub(crate) fn broadcast_sent(&mut self, request: &Request, at: Time) {
        let ttl = self.cx.settings.cache.ttl;
        self.trace(request.key, at, Some(request), || tracer::call(request, ttl, Value::OK));
    }

    pub(crate) fn work_offered(&mut self, server: ServerIndex, cost: Time) {
        if !self.caches.is_down(server) {
            self.tallies.server(server).work += cost;
        }
    }

    #[inline(always)]
    pub(crate) fn call_arrived(&mut self, request: &mut Request, server: ServerIndex) {
        self.blame.call_arrived(request, server, self.cx);
        self.reaching_server(server, request.key, request.call.place);
    }

    /// A server that is down has served nothing.
    #[inline(always)]
    pub(crate) fn call_served(
        &mut self,
        request: &mut Request,
        server: ServerIndex,
        op: Op,
        served: Option<Served>,
    ) {
        self.tallies.count_call(request, server, served);
        let reply = served.map_or(Value::DOWN, |served| served.reply.value);
        if let (Op::Store { value, .. }, Value::OK) = (op, reply) {
            if let Some(tag) = Blame::tag_for_store(request, value, self.databases) {
                self.caches.tag(server, request.key, tag, self.cx.now());
            }
        } else if let Some(served) = served {
            self.blame.found(request, server, served, self.stores());
        }
        self.call_answered(request, reply);
    }

    pub(crate) fn recent_served(&mut self, request: &mut Request, server: ServerIndex, value: Value) {
        if value.is_item() {
            request.evidence.suspect(Cause::StaleValue);
            self.tallies.count_message(request.cluster, Wire::CacheStale, request.home);
        }
        self.reaching_server(server, request.key, Place::Recent);
        self.call_answered(request, value);
    }

    #[inline(always)]
    pub(crate) fn call_answered(&mut self, request: &Request, reply: Value) {
        let ttl = self.cx.settings.cache.ttl;
        match request.call.place {
            Place::Everywhere => self.trace(request.key, self.cx.now(), None, || StepKind::Broadcast),
            _ => self.trace(request.key, self.cx.now(), Some(request), || tracer::call(request, ttl, reply)),
        }
    }

    pub(crate) fn call_ended(&mut self) {
        self.tallies.traffic.calls += 1;
    }

    pub(crate) fn deleted(&mut self, value: Value) {
        self.tallies.traffic.deletes += 1;
        self.tallies.traffic.deletes_found += u64::from(value.is_item());
    }

    pub(crate) fn query_sent(&mut self, request: &mut Request) {
        request.evidence.asked_db = true;
    }

    pub(crate) fn query_arrived(&mut self, request: &Request, shard: ShardIndex) {
        let distance = Distance::between(request.from.region, self.databases.region_of(shard));
        self.tallies.count_query(request, shard, distance);
    }

    pub(crate) fn query_served(&mut self, request: &mut Request, region: RegionId, reply: Value) {
        if region != request.home.record.master {
            request.evidence.suspect(Cause::ReplicaLag);
        }
        self.call_answered(request, reply);
    }

    pub(crate) fn committed(&mut self, writer: &mut Request, version: Version) {
        self.blame.committed(writer, version, self.caches, self.cx);
    }

    pub(crate) fn applied(&mut self, key: Key) {
        self.trace(key, self.cx.now(), None, || StepKind::Apply);
    }

    pub(crate) fn cluster_notified(&mut self, home: Home, cluster: ClusterIndex) {
        self.tallies.count_message(cluster, Wire::Invalidation, home);
    }

    pub(crate) fn invalidation_packet_sent(&mut self) {
        self.tallies.traffic.invalidation_packets += 1;
    }

    /// A delete or a push sets out for a cluster, or for one of its servers.
    pub(crate) fn delete_sent(&mut self, key: Key, cluster: ClusterIndex) {
        self.blame
            .delete_sent(key, cluster, || self.databases.row(self.cx.placement.id_of(cluster).region, key));
    }

    pub(crate) fn delete_routed(&mut self, key: Key, cluster: ClusterIndex) {
        self.blame.delete_arrived(key, cluster);
    }

    pub(crate) fn notice_arrived(&mut self, notice: Notice, server: ServerIndex) {
        self.blame.delete_arrived(notice.key, self.cx.placement.cluster_of(server));
        self.reaching_server(server, notice.key, Place::Cache);
    }

    pub(crate) fn notice_served(&mut self, notice @ Notice { key, pushed }: Notice, server: ServerIndex) {
        let now = self.cx.now();
        if pushed.is_some()
            && self.caches.cache(server).peek(key, now).0.version() < Some(self.databases.latest(key))
        {
            self.caches.tag(server, key, blame::tag(Cause::MissedDelete), now);
        }
        self.trace(key, now, None, || notice.into());
    }

    pub(crate) fn marker_cleared(&mut self, key: Key) {
        self.trace(key, self.cx.now(), None, || StepKind::ClearMarker);
    }

    #[inline(always)]
    pub(crate) fn operation_ended(&mut self, request: &Request, value: Value, at: Time) {
        let (client, role) = (request.serial, request.operation.role());
        self.trace(request.key, at, Some(request), || StepKind::Return { client, role, value });
        self.tallies.count_operation(request, value.version(), at);
        self.blame.operation_ended(request);
        if request.operation == Operation::Read
            && let Some(stale) = self.blame.judge(request, value.version(), at, self.databases)
        {
            self.tallies.count_stale(request, stale);
        }
    }

    pub(crate) fn page_began(&mut self, servers: usize) {
        self.tallies.traffic.page_servers += servers as u64;
    }

    pub(crate) fn packet_sent(&mut self) {
        self.tallies.traffic.page_packets += 1;
    }

    pub(crate) fn replies_lost(&mut self, first: &Request, count: usize) {
        self.tallies.traffic.lost_replies += count as u64;
        self.tallies.count_message(first.cluster, Wire::CacheDown, first.home);
    }

    pub(crate) fn page_ended(&mut self, taken: Time) {
        self.tallies.traffic.pages += 1;
        self.tallies.traffic.page_latencies.record(taken);
    }
}
