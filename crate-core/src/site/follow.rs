//! Follows one key, so that a person can watch a write spread or ask why a read was stale.

use super::Site;
use super::request::Request;
use crate::node::{Key, Value, Version};
use crate::path::{Place, Role};
use crate::topology::ClusterId;
use crate::trace::{Called, Held, Step, StepKind, Store};
use crate::{Part, Time};

/// A step of the followed key, with the cluster of the client that took it, if one did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyEvent {
    pub at: Time,
    pub step: Step,
    pub cluster: Option<ClusterId>,
}

impl Site {
    pub fn follow(&mut self, key: Option<Key>) {
        self.followed = key;
        self.key_events.clear();
    }

    /// What has happened to the followed key since this was last called.
    pub fn take_key_events(&mut self) -> Vec<KeyEvent> {
        std::mem::take(&mut self.key_events)
    }

    /// Every database and cache server that could hold `key`, with the version that it holds now.
    pub fn copies(&self, key: Key) -> Vec<(Part, Option<Version>)> {
        let databases = self.shape.regions().map(Store::Database);
        let caches =
            self.clusters.iter().flat_map(|cluster| [Store::Cache(cluster.id), Store::Gutter(cluster.id)]);
        let copy = |store| Some((self.part_of(store, key)?, self.held(store, key).value.version()));
        databases.chain(caches).filter_map(copy).collect()
    }

    /// The part of the map that is this store, for this key.
    pub fn part_of(&self, store: Store, key: Key) -> Option<Part> {
        match store {
            Store::Database(region) => {
                Some(Part::Database(region)).filter(|_| self.database_for(region, key) == region)
            }
            Store::Recent(_) => None,
            _ => self.server_of(store, key).map(|server| self.server_part(server)),
        }
    }

    fn server_of(&self, store: Store, key: Key) -> Option<u16> {
        let (place, id) = match store {
            Store::Cache(id) => (Place::Cache, id),
            Store::Recent(id) => (Place::Recent, id),
            Store::Gutter(id) if self.stand_ins_used && !self.settings.protocol.gutter => {
                (Place::Fallback, id)
            }
            Store::Gutter(id) => (Place::Gutter, id),
            Store::Markers(_) | Store::Database(_) => return None,
        };
        self.route(place, self.placement.home(key), self.cluster_index(id) as u8)
    }

    fn held(&self, store: Store, key: Key) -> Held {
        let (cache, down) = match (store, self.server_of(store, key)) {
            (Store::Database(region), _) => return Value::of(self.row(region, key)).into(),
            (Store::Markers(region), _) => match self
                .marker_in_pool(key, self.regions[region.index()].clusters[0])
            {
                Some((server, marker)) => return self.servers[server].cache.peek(marker, self.now).0.into(),
                None => (&self.regions[region.index()].markers, false),
            },
            (Store::Recent(_), Some(server)) => {
                return self.servers[usize::from(server)].cache.recent(key, self.now).into();
            }
            (_, Some(server)) => {
                (&self.servers[usize::from(server)].cache, self.servers[usize::from(server)].down)
            }
            (_, None) => return Held { down: true, ..Value::MISS.into() },
        };
        let (value, held_off) = cache.peek(key, self.now);
        Held { value, held_off, down }
    }

    /// The store and what it holds before a step, if this is the followed key.
    #[inline(always)]
    pub(super) fn watch(&self, key: Key, store: impl FnOnce() -> Store) -> Option<(Store, Held)> {
        (self.followed == Some(key)).then(|| self.look(key, store()))
    }

    #[inline(never)]
    fn look(&self, key: Key, store: Store) -> (Store, Held) {
        (store, self.held(store, key))
    }

    pub(super) fn store_asked(&self, request: &Request, server: u16) -> Store {
        let stands_in = request.call.place == Place::Fallback;
        if stands_in {
            Store::Gutter(self.clusters[usize::from(request.cluster)].id)
        } else {
            self.store_of(server)
        }
    }

    pub(super) fn store_of(&self, server: u16) -> Store {
        match self.server_part(server) {
            Part::Gutter(cluster, _) => Store::Gutter(cluster),
            _ => Store::Cache(self.clusters[usize::from(self.servers[usize::from(server)].cluster)].id),
        }
    }

    #[inline(never)]
    pub(super) fn trace(
        &mut self,
        kind: StepKind,
        watched: Option<(Store, Held)>,
        at: Time,
        by: Option<&Request>,
    ) {
        let Some(key) = self.followed else { return };
        let touched = watched.map(|(store, before)| (store, before, self.held(store, key)));
        let cluster = by.map(|request| self.clusters[usize::from(request.cluster)].id);
        self.key_events.push(KeyEvent { at, step: Step { kind, touched }, cluster });
    }

    #[inline(never)]
    pub(super) fn trace_call(
        &mut self,
        request: &Request,
        watched: Option<(Store, Held)>,
        reply: Value,
        at: Time,
    ) {
        let (call, program) = (&request.call, &self.programs[request.program as usize]);
        if call.place == Place::Everywhere && watched.is_some() {
            return self.trace(StepKind::Broadcast, watched, at, None);
        }
        let (line, operand) = (request.client.line(program), request.client.operand(call));
        let (client, role) = (request.serial, request.operation.role());
        let called = Called { client, role, line, place: call.place, verb: call.verb, operand, reply };
        self.trace(StepKind::Call(called), watched, at, Some(request));
    }

    #[inline(never)]
    pub(super) fn trace_return(&mut self, request: &Request, value: Value, at: Time) {
        let role: Role = request.operation.role();
        self.trace(StepKind::Return { client: request.serial, role, value }, None, at, Some(request));
    }
}
