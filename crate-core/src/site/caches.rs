//! What happens when calls and deletes reach cache servers and markers.

use super::causes::Audience;
use super::placement::Home;
use super::request::Request;
use super::{Cluster, Site};
use crate::Time;
use crate::measure::{Cause, Flow, Wire};
use crate::node::{Key, Op, Reply, Served, Value};
use crate::path::{Place, Verb};
use crate::topology::RegionId;
use crate::trace::{Held, StepKind, Store};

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
        match self.serve_call(&mut request, server) {
            Some(reply) => self.reply(request, reply, false),
            None => self.stay_silent(request),
        }
    }

    /// A server that is down gives nothing.
    #[inline(always)]
    pub(super) fn serve_call(&mut self, request: &mut Request, server: u16) -> Option<Reply> {
        let (key, home, place, cluster) =
            (request.key, request.home, request.call.place, usize::from(request.cluster));
        let is_get = matches!(request.call.verb, Verb::Get | Verb::LeaseGet);
        if place == Place::Everywhere {
            self.deletes_due.settle(key, Audience::Cluster(self.servers[usize::from(server)].cluster));
        }
        let watched = self.watch(key, || self.store_asked(request, server));
        let target = &mut self.servers[usize::from(server)];
        target.frame.gets += u64::from(is_get);
        if target.down {
            self.note_dead_server(request, watched);
            return None;
        }
        let op =
            request.client.cache_op(&request.call, self.clusters[cluster].situation, self.settings.cache.ttl);
        let Served { reply, outdated } = self.serve(server, key, op);
        if let Op::Store { value, .. } = op
            && reply.value == Value::OK
            && value.version().is_some_and(|version| version < self.ledger.latest(key))
        {
            self.note_old_store(request, server, value);
        }
        if watched.is_some() {
            self.trace_call(request, watched, reply.value, self.now);
        }
        if is_get {
            let found = reply.value.version().is_some();
            self.servers[usize::from(server)].frame.gets_found += u64::from(found);
            request.asked_warm |= place == Place::Warm;
            if let Some(noted) = outdated {
                request.suspect = Some(self.cause_of(request, server, reply.value, noted));
            }
            let wires = match place {
                Place::Warm => [Wire::WarmMiss, Wire::WarmHit, Wire::WarmHit],
                Place::Gutter | Place::Fallback => [Wire::GutterMiss, Wire::GutterHit, Wire::GutterHit],
                _ => [Wire::CacheMiss, Wire::CacheHit, Wire::CacheStale],
            };
            self.clusters[cluster].note(wires[usize::from(found) + usize::from(outdated.is_some())], home);
        }
        Some(reply)
    }

    #[inline(never)]
    fn note_dead_server(&mut self, request: &Request, watched: Option<(Store, Held)>) {
        if request.call.place == Place::Cache {
            self.clusters[usize::from(request.cluster)].note(Wire::CacheDown, request.home);
        }
        if watched.is_some() {
            self.trace_call(request, watched, Value::DOWN, self.now);
        }
    }

    #[inline(always)]
    pub(super) fn serve(&mut self, index: u16, key: Key, op: Op) -> Served {
        if let Op::Delete { hold_off } = op {
            return self.delete(index, key, hold_off);
        }
        let weight = self.weight_of(key);
        self.servers[usize::from(index)].cache.serve_inline(key, weight, op, self.now)
    }

    #[inline(never)]
    pub(super) fn delete(&mut self, index: u16, key: Key, hold_off: Time) -> Served {
        let (server, protocol) = (&mut self.servers[usize::from(index)], &self.settings.protocol);
        let mut op = Op::Delete { hold_off };
        if self.clusters[usize::from(server.cluster)].situation.cold {
            op = op.in_cold_cluster(protocol.hold_off);
        }
        let keep_for = if protocol.stale_values { protocol.stale_ttl } else { Time::ZERO };
        let held = server.cache.serve_delete(key, op, keep_for, self.now);
        self.traffic.deletes += 1;
        self.traffic.deletes_found += u64::from(held.is_item());
        Served { reply: Value::OK.into(), outdated: None }
    }

    #[inline(never)]
    pub(super) fn call_recent(&mut self, mut request: Box<Request>, index: u16) {
        let server = &self.servers[usize::from(index)];
        let watched =
            self.watch(request.key, || Store::Recent(self.clusters[usize::from(server.cluster)].id));
        let value = server.cache.recent(request.key, self.now);
        if server.down {
            return self.stay_silent(request);
        }
        if value.is_item() {
            request.suspect = Some(Cause::StaleValue);
            self.clusters[usize::from(request.cluster)].note(Wire::CacheStale, request.home);
        }
        if watched.is_some() {
            self.trace_call(&request, watched, value, self.now);
        }
        self.reply_with(request, value, false);
    }

    #[inline(never)]
    fn serve_marker(&mut self, key: Key, region: RegionId, op: Op) -> Value {
        let (cache, key) = match self.marker_in_pool(key, self.regions[region.index()].clusters[0]) {
            Some((server, marker)) => (&mut self.servers[server].cache, marker),
            None => (&mut self.regions[region.index()].markers, key),
        };
        cache.serve(key, 1, op, self.now).reply.value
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
        self.reply_with(request, reply, false);
    }

    pub(super) fn clear_marker(&mut self, key: Key, region: RegionId) {
        let watched = self.watch(key, || Store::Markers(region));
        self.serve_marker(key, region, Op::Delete { hold_off: Time::ZERO });
        if watched.is_some() {
            self.trace(StepKind::ClearMarker, watched, self.now, None);
        }
    }
}
