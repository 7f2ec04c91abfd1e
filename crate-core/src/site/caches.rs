//! What happens when calls and deletes reach cache servers and markers.

use super::placement::Home;
use super::request::Request;
use super::{Cluster, Event, KeyChange, Site};
use crate::Time;
use crate::measure::{Flow, Wire};
use crate::node::{Key, Op, Served, Value};
use crate::path::{Place, Verb};
use crate::scenario::RegionId;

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
        let target = &mut self.servers[usize::from(server)];
        target.frame.gets += u64::from(is_get);
        if target.down {
            if place == Place::Cache {
                self.clusters[cluster].note(Wire::CacheDown, home);
            }
            return self.stay_silent(request);
        }
        let op =
            request.client.cache_op(&request.call, self.clusters[cluster].situation, self.settings.cache.ttl);
        let Served { reply, outdated } = self.serve(server, key, op);
        if is_get {
            let found = reply.value.version().is_some();
            self.servers[usize::from(server)].frame.gets_found += u64::from(found);
            request.suspect |= outdated;
            let wires = match place {
                Place::Warm => [Wire::WarmMiss, Wire::WarmHit, Wire::WarmHit],
                Place::Gutter => [Wire::GutterMiss, Wire::GutterHit, Wire::GutterHit],
                _ => [Wire::CacheMiss, Wire::CacheHit, Wire::CacheStale],
            };
            self.clusters[cluster].note(wires[usize::from(found) + usize::from(outdated)], home);
        }
        self.reply(request, reply, false);
    }

    #[inline(always)]
    fn serve(&mut self, index: u16, key: Key, mut op: Op) -> Served {
        let server = &mut self.servers[usize::from(index)];
        if let Op::Delete { hold_off } = &mut op
            && self.clusters[usize::from(server.cluster)].situation.cold
        {
            *hold_off = self.settings.protocol.hold_off.max(*hold_off);
        }
        let served = server.cache.serve(key, ITEM_WEIGHT, op, self.now);
        if served.reply.value == Value::OK {
            let stored = if let Op::Store { value, .. } = op { value.version() } else { None };
            if stored.is_some_and(|version| version < self.ledger.latest(key)) {
                server.cache.mark_outdated(key, self.now);
            }
            if self.followed == Some(key) {
                self.trace(self.server_part(index), stored.map_or(KeyChange::Deleted, KeyChange::Filled));
            }
        }
        served
    }

    pub(super) fn call_markers(&mut self, request: Box<Request>) {
        let region = self.region_of(&request);
        let op = request.client.cache_op(&request.call, Default::default(), Time::NEVER);
        let served = self.regions[region.index()].markers.serve(request.key, ITEM_WEIGHT, op, self.now);
        self.reply(request, served.reply.value.into(), false);
    }

    pub(super) fn clear_marker(&mut self, key: Key, region: RegionId) {
        self.regions[region.index()].markers.serve(
            key,
            ITEM_WEIGHT,
            Op::Delete { hold_off: Time::ZERO },
            self.now,
        );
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
        if !self.servers[usize::from(server)].down {
            self.serve(server, key, Op::Delete { hold_off: Time::ZERO });
        }
    }

    /// Tells the measures that every cached copy of a key has just become old.
    pub(super) fn outdate_copies(&mut self, key: Key, home: Home) {
        for cluster in 0..self.clusters.len() as u8 {
            for place in [Place::Cache, Place::Gutter] {
                if let Some(server) = self.route(place, home, cluster) {
                    self.servers[usize::from(server)].cache.mark_outdated(key, self.now);
                }
            }
        }
    }
}
