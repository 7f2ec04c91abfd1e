//! What happens when calls and deletes reach cache servers and markers.

use super::causes::Audience;
use super::placement::Home;
use super::request::Request;
use super::{Cluster, Event, Site};
use crate::Time;
use crate::measure::{Flow, Wire};
use crate::node::{Key, Op, Served, Value};
use crate::path::{Place, Verb};
use crate::scenario::RegionId;
use crate::trace::{Deed, Held, Store};

pub const ITEM_WEIGHT: u16 = 1;

impl Cluster {
    /// The server that keeps the measures of a key's operations in this cluster.
    #[inline(always)]
    pub fn home_server(&self, home: Home) -> usize {
        usize::from(self.first_server) + usize::from(home.server)
    }

    #[inline(always)]
    pub fn note(&mut self, wire: Wire, home: Home) {
        let flow = &mut self.traffic[wire as usize];
        *flow = Flow { count: flow.count + 1, latest_server: home.server.into() };
    }
}

impl Site {
    #[inline(always)]
    pub(super) fn call_cache(&mut self, mut request: Box<Request>, server: u16) {
        let (key, home, place, cluster) =
            (request.key, request.home, request.call.place, usize::from(request.cluster));
        let is_get = matches!(request.call.verb, Verb::Get | Verb::LeaseGet);
        if place == Place::Everywhere {
            self.deletes_due.settle(key, Audience::Cluster(self.servers[usize::from(server)].cluster));
        }
        let watched = self.watch(key, || self.store_of(server));
        let target = &mut self.servers[usize::from(server)];
        target.frame.gets += u64::from(is_get);
        if target.down {
            return self.call_dead_server(request, watched);
        }
        let op =
            request.client.cache_op(&request.call, self.clusters[cluster].situation, self.settings.cache.ttl);
        let Served { reply, outdated } = self.serve(server, key, op);
        if let Op::Store { value, .. } = op
            && reply.value == Value::OK
            && value.version().is_some_and(|version| version < self.ledger.latest(key))
        {
            self.note_old_store(&request, server, value);
        }
        if watched.is_some() {
            self.trace_call(&request, watched, reply.value, self.now);
        }
        if is_get {
            let found = reply.value.version().is_some();
            self.servers[usize::from(server)].frame.gets_found += u64::from(found);
            request.asked_warm |= place == Place::Warm;
            if let Some(noted) = outdated {
                request.suspect = Some(self.cause_of(&request, reply.value, noted));
            }
            let wires = match place {
                Place::Warm => [Wire::WarmMiss, Wire::WarmHit, Wire::WarmHit],
                Place::Gutter => [Wire::GutterMiss, Wire::GutterHit, Wire::GutterHit],
                _ => [Wire::CacheMiss, Wire::CacheHit, Wire::CacheStale],
            };
            self.clusters[cluster].note(wires[usize::from(found) + usize::from(outdated.is_some())], home);
        }
        self.reply(request, reply, false);
    }

    #[inline(never)]
    fn call_dead_server(&mut self, request: Box<Request>, watched: Option<(Store, Held)>) {
        if request.call.place == Place::Cache {
            self.clusters[usize::from(request.cluster)].note(Wire::CacheDown, request.home);
        }
        if watched.is_some() {
            self.trace_call(&request, watched, Value::DOWN, self.now);
        }
        self.stay_silent(request);
    }

    #[inline(always)]
    fn serve(&mut self, index: u16, key: Key, mut op: Op) -> Served {
        let server = &mut self.servers[usize::from(index)];
        if matches!(op, Op::Delete { .. }) && self.clusters[usize::from(server.cluster)].situation.cold {
            op = op.in_cold_cluster(self.settings.protocol.hold_off);
        }
        server.cache.serve(key, ITEM_WEIGHT, op, self.now)
    }

    #[inline(never)]
    fn serve_marker(&mut self, key: Key, region: RegionId, op: Op) -> Value {
        self.regions[region.index()].markers.serve(key, ITEM_WEIGHT, op, self.now).reply.value
    }

    pub(super) fn call_markers(&mut self, request: Box<Request>) {
        let region = self.region_of(&request);
        let watched = self.watch(request.key, || Store::Markers(region));
        let reply = self.serve_marker(
            request.key,
            region,
            request.client.cache_op(&request.call, Default::default(), Time::NEVER),
        );
        if watched.is_some() {
            self.trace_call(&request, watched, reply, self.now);
        }
        self.reply(request, reply.into(), false);
    }

    pub(super) fn clear_marker(&mut self, key: Key, region: RegionId) {
        let watched = self.watch(key, || Store::Markers(region));
        self.serve_marker(key, region, Op::Delete { hold_off: Time::ZERO });
        if watched.is_some() {
            self.trace(Deed::ClearMarker, watched, self.now, None);
        }
    }

    /// What a region's database does once it has a write, with `db_invalidation` on.
    pub(super) fn invalidate(&mut self, key: Key, home: Home, region: RegionId, clears_marker: bool) {
        if !self.settings.protocol.db_invalidation {
            return;
        }
        for cluster in 0..self.clusters.len() {
            if self.clusters[cluster].id.region == region
                && let Some(server) = self.route(Place::Cache, home, cluster as u8)
            {
                self.clusters[cluster].note(Wire::Invalidation, home);
                self.deletes_due.add(key, Audience::Cluster(cluster as u8));
                let arrives = self.now + self.hop(false);
                self.events.push(arrives, Event::Invalidate { key, server });
            }
        }
        if clears_marker {
            let arrives = self.now + self.hop(false);
            self.events.push(arrives, Event::ClearMarker { key, region });
        }
    }

    pub(super) fn deliver_invalidation(&mut self, key: Key, server: u16) {
        let watched = self.watch(key, || self.store_of(server));
        self.deletes_due.settle(key, Audience::Cluster(self.servers[usize::from(server)].cluster));
        if !self.servers[usize::from(server)].down {
            self.serve(server, key, Op::Delete { hold_off: Time::ZERO });
        }
        if watched.is_some() {
            self.trace(Deed::Invalidate, watched, self.now, None);
        }
    }
}
