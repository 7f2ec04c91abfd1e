//! What each move does to a race's state.
//!
//! The rules are the timed site's own: [`Client`] steps the paths and [`Slot::apply`] serves the calls.
//! Time is frozen. Tokens are renumbered: a slot keeps only which clients hold its current one.

use bytemuck::{Pod, Zeroable};

use super::Race;
use super::state::*;
use crate::Time;
use crate::node::{Condition, LeaseTerms, Op, Slot, Token, Value, Version};
use crate::path::{Call, Client, Next, Place, Role, Verb};
use crate::scenario::Contents;
use crate::topology::RegionId;
use crate::trace::{Called, Held, Step, StepKind, Store};

const CURRENT: Token = Token(1);
const FRESH: Token = Token(2);

/// Something that can happen. Indices are the race's own, of clients, clusters and regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happening {
    Call(usize),
    Deliver(usize, Travelling),
    Apply(usize),
    ClearMarker(usize),
    ComeBack(usize, Contents),
    Fault(Mishap),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    Evict(Store),
    Crash(usize),
    LoseTravelling(usize, Travelling),
    LoseOwnDelete(usize),
    EndLease(usize),
    EndHoldOff(usize),
    GoDown(usize),
}

/// A state's bytes, seen as its parts.
pub struct World<'a> {
    race: &'a Race,
    pub head: &'a mut Head,
    pub regions: &'a mut [RegionState],
    pub clusters: &'a mut [ClusterState],
    pub clients: &'a mut [ClientState],
    /// Each client's place in its path, packed.
    paths: &'a mut [u8],
    /// Takes the steps, when they are being told and not only searched.
    pub log: Option<&'a mut Vec<Step>>,
}

fn carve<'a, T: Pod>(bytes: &mut &'a mut [u8], count: usize) -> &'a mut [T] {
    let (part, rest) = std::mem::take(bytes).split_at_mut(count * size_of::<T>());
    *bytes = rest;
    bytemuck::cast_slice_mut(part)
}

fn count(counter: &mut u8, found: &mut u8) {
    *counter += 1;
    if *counter > MOST_COUNTED {
        *found |= OVERFLOWED;
    }
}

impl<'a> World<'a> {
    pub fn width(race: &Race) -> usize {
        size_of::<Head>()
            + race.regions * size_of::<RegionState>()
            + race.clusters.len() * size_of::<ClusterState>()
            + race.clients.len() * (size_of::<ClientState>() + race.path_width)
    }

    #[inline]
    pub fn of(race: &'a Race, mut bytes: &'a mut [u8]) -> World<'a> {
        World {
            race,
            head: &mut carve(&mut bytes, 1)[0],
            regions: carve(&mut bytes, race.regions),
            clusters: carve(&mut bytes, race.clusters.len()),
            clients: carve(&mut bytes, race.clients.len()),
            paths: bytes,
            log: None,
        }
    }

    /// Turns zeroed bytes into a start, in which the clusters for which `cached` holds have version 0.
    pub fn start(&mut self, cached: impl Fn(usize) -> bool) {
        for region in self.regions.iter_mut() {
            region.marker.hold(Value::MISS.into());
        }
        for (index, cluster) in self.clusters.iter_mut().enumerate() {
            cluster.cache.hold(if cached(index) { Value::of(Version(0)) } else { Value::MISS }.into());
            cluster.gutter.hold(Value::MISS.into());
            cluster.recent = Value::MISS.to_byte();
        }
        (0..self.clients.len()).for_each(|client| self.go_on(client, Client::default()));
    }

    /// The operation that a client is in, unless it has ended or crashed.
    #[inline]
    pub fn role(&self, client: usize) -> Option<Role> {
        self.race.clients[client].does.get(usize::from(self.clients[client].done)).copied()
    }

    /// The client, and the call that it will make next.
    #[inline]
    pub fn next_call(&self, index: usize) -> Option<(Client, Role, &'a Call)> {
        let (role, width) = (self.role(index)?, self.race.path_width);
        let program = &self.race.programs[role as usize];
        let client = Client::unpack(program, &self.paths[index * width..][..width]);
        Some((client, role, client.call(program)))
    }

    pub fn held(&self, store: Store) -> Held {
        match store {
            Store::Cache(cluster) => self.clusters[self.race.index_of(cluster)].cache.held(),
            Store::Gutter(cluster) => self.clusters[self.race.index_of(cluster)].gutter.held(),
            Store::Recent(cluster) => {
                let cluster = self.clusters[self.race.index_of(cluster)];
                Held { down: cluster.cache.held().down, ..Value::from_byte(cluster.recent).into() }
            }
            Store::Markers(region) => self.regions[region.index()].marker.held(),
            Store::Database(region) => Value::of(Version(self.regions[region.index()].row.into())).into(),
        }
    }

    #[inline]
    fn slot(&mut self, store: Store) -> &mut SlotState {
        match store {
            Store::Cache(cluster) | Store::Recent(cluster) => {
                &mut self.clusters[self.race.index_of(cluster)].cache
            }
            Store::Gutter(cluster) => &mut self.clusters[self.race.index_of(cluster)].gutter,
            Store::Markers(region) | Store::Database(region) => &mut self.regions[region.index()].marker,
        }
    }

    /// Does something to a store, and logs it as `kind` says.
    #[inline(always)]
    fn touch<T: Copy>(
        &mut self,
        store: Option<Store>,
        change: impl FnOnce(&mut Self) -> T,
        kind: impl FnOnce(T) -> StepKind,
    ) -> T {
        let before = store.filter(|_| self.log.is_some()).map(|store| self.held(store));
        let result = change(self);
        if self.log.is_some() {
            let touched = store.zip(before).map(|(store, before)| (store, before, self.held(store)));
            if let Some(log) = &mut self.log {
                log.push(Step { kind: kind(result), touched });
            }
        }
        result
    }

    fn alter(&mut self, store: Store, kind: StepKind, change: impl FnOnce(&mut Held)) {
        let change = |world: &mut Self| {
            let slot = world.slot(store);
            let mut held = slot.held();
            change(&mut held);
            if held.value != slot.held().value {
                slot.token_holders = 0;
            }
            slot.hold(held);
        };
        self.touch(Some(store), change, |()| kind);
    }

    #[inline]
    pub fn happen(&mut self, happening: Happening) {
        self.head.found = 0;
        let cache = |index: usize| Store::Cache(self.race.clusters[index].id);
        match happening {
            Happening::Call(client) => self.call(client, false),
            Happening::Deliver(cluster, Travelling::Invalidation) if self.race.db_pushes => {
                let (store, waiting) =
                    (cache(cluster), &mut self.clusters[cluster].deletes[Travelling::Invalidation as usize]);
                // Pushes keep the log's order, so the next is the oldest that waits.
                *waiting -= 1;
                let value = Value::of(Version((self.regions[store.region().index()].row - *waiting).into()));
                let push =
                    Op::Store { condition: Condition::Newer, value, token: Token::NONE, ttl: Time::NEVER };
                self.touch(Some(store), |world| world.serve(store, push, 0), |_| StepKind::Push);
            }
            Happening::Deliver(cluster, kind) => {
                let store = cache(cluster);
                self.clusters[cluster].deletes[kind as usize] -= 1;
                let hold_off =
                    if kind == Travelling::BroadcastWithHoldOff { Time::NEVER } else { Time::ZERO };
                let kind =
                    if kind == Travelling::Invalidation { StepKind::Invalidate } else { StepKind::Broadcast };
                self.touch(Some(store), |world| world.serve(store, Op::Delete { hold_off }, 0), |_| kind);
            }
            Happening::Apply(region) => {
                let apply = |world: &mut Self| {
                    let marked = world.regions[region].marked_writes & 1 != 0;
                    world.regions[region].marked_writes >>= 1;
                    world.write_row(region, marked);
                };
                self.touch(Some(Store::Database(RegionId(region as u8))), apply, |()| StepKind::Apply);
            }
            Happening::ClearMarker(region) => {
                self.regions[region].clearings -= 1;
                self.alter(Store::Markers(RegionId(region as u8)), StepKind::ClearMarker, |held| {
                    held.value = Value::MISS
                });
            }
            Happening::ComeBack(cluster, contents) => {
                self.alter(cache(cluster), StepKind::ComeBack, |held| {
                    *held = if contents == Contents::Old {
                        Held { down: false, ..*held }
                    } else {
                        Value::MISS.into()
                    };
                })
            }
            Happening::Fault(mishap) => self.suffer(mishap),
        }
        if self.head.acknowledged > 0 && !self.has_reads_to_begin() {
            self.head.acknowledged = 0;
        }
    }

    fn has_reads_to_begin(&self) -> bool {
        self.clients.iter().zip(&self.race.clients).any(|(state, client)| {
            client.does[usize::from(state.done + u8::from(state.flags & BEGUN != 0))..].contains(&Role::Read)
        })
    }

    fn suffer(&mut self, mishap: Mishap) {
        self.head.faults += 1;
        let cache = |index: usize| Store::Cache(self.race.clusters[index].id);
        match mishap {
            Mishap::Evict(store) => self.alter(store, StepKind::Evict, |held| *held = Value::MISS.into()),
            Mishap::Crash(client) => {
                self.touch(
                    None,
                    |world| world.end_run(client, u8::MAX),
                    |()| StepKind::Crash { client: client as u32 },
                );
            }
            Mishap::LoseTravelling(cluster, kind) => {
                let store = cache(cluster);
                self.clusters[cluster].deletes[kind as usize] -= 1;
                self.alter(store, StepKind::LoseDelete, |_| {});
            }
            Mishap::LoseOwnDelete(client) => self.call(client, true),
            Mishap::EndLease(cluster) => {
                self.alter(cache(cluster), StepKind::Expire, |held| held.value = Value::MISS)
            }
            Mishap::EndHoldOff(cluster) => {
                self.alter(cache(cluster), StepKind::Expire, |held| held.held_off = false)
            }
            Mishap::GoDown(cluster) => self.alter(cache(cluster), StepKind::GoDown, |held| held.down = true),
        }
    }

    #[inline]
    fn call(&mut self, index: usize, lost: bool) {
        let Some((mut client, role, call)) = self.next_call(index) else { return };
        let cluster = self.race.clusters[self.race.clients[index].cluster];
        let state = &mut self.clients[index];
        if role == Role::Read && state.flags & BEGUN == 0 {
            state.flags |= BEGUN;
            state.floors = [self.regions[0].row, self.head.acknowledged];
        }
        let store = Store::at(call.place, cluster.id);
        let make = |world: &mut Self| match store {
            _ if lost => Value::DOWN,
            Some(Store::Database(region)) => world.query(index, region.index(), call.verb),
            Some(Store::Gutter(_)) if call.place == Place::Gutter && !world.race.has_gutter => Value::DOWN,
            Some(store @ Store::Recent(_)) => {
                Some(world.held(store)).filter(|held| !held.down).map_or(Value::DOWN, |held| held.value)
            }
            Some(store) => {
                world.serve(store, client.cache_op(call, cluster.situation, Time::NEVER), 1 << index)
            }
            None => world.broadcast(call),
        };
        let (line, operand) = (client.line(&self.race.programs[role as usize]), client.operand(call));
        let (place, verb) = (call.place, call.verb);
        let called =
            |reply| StepKind::Call(Called { client: index as u32, role, line, place, verb, operand, reply });
        let reply = self.touch(store, make, called);
        let flags = &mut self.clients[index].flags;
        match verb {
            Verb::LeaseGet => {
                *flags = *flags & !TOLD_TO_WAIT | if reply == Value::WAIT { TOLD_TO_WAIT } else { 0 }
            }
            Verb::Store(_) if place == Place::Markers => *flags |= SET_MARKER,
            _ => {}
        }
        client.receive(call, cluster.situation, reply.into());
        self.go_on(index, client);
    }

    /// Serves a cache operation for the clients in the bit set `asker`.
    #[inline]
    fn serve(&mut self, store: Store, mut op: Op, asker: u8) -> Value {
        if let Store::Cache(cluster) = store
            && self.race.clusters[self.race.index_of(cluster)].situation.cold
        {
            op = op.in_cold_cluster(self.race.hold_off);
        }
        let state = self.slot(store);
        let held = state.held();
        if held.down {
            return Value::DOWN;
        }
        if let Op::Store { token, .. } = &mut op {
            *token = if state.token_holders & asker != 0 { CURRENT } else { Token::NONE };
        }
        let mut slot = Slot::frozen(held.value, held.held_off, CURRENT);
        let reply = slot.apply(op, Time::ZERO, FRESH, &LeaseTerms::USUAL);
        let (value, held_off, token) = slot.thaw();
        state.hold(Held { value, held_off, down: false });
        if token != CURRENT {
            state.token_holders = 0;
        }
        if reply.token != Token::NONE && !matches!(store, Store::Markers(_)) {
            state.token_holders |= asker;
        }
        if let (Store::Cache(cluster), Op::Delete { .. }, Some(_), true) =
            (store, op, held.value.version(), self.race.stale_values)
        {
            self.clusters[self.race.index_of(cluster)].recent = held.value.to_byte();
        }
        reply.value
    }

    fn broadcast(&mut self, call: &Call) -> Value {
        let holds_off = call.duration.is_some_and(|time| time > Time::ZERO);
        let kind = if holds_off { Travelling::BroadcastWithHoldOff } else { Travelling::Broadcast };
        self.clusters
            .iter_mut()
            .for_each(|cluster| count(&mut cluster.deletes[kind as usize], &mut self.head.found));
        Value::OK
    }

    fn query(&mut self, client: usize, region: usize, verb: Verb) -> Value {
        let flags = self.clients[client].flags;
        if verb == Verb::Write {
            let home = self.race.clusters[self.race.clients[client].cluster].id.region.index();
            let marks = flags & SET_MARKER != 0 && self.race.db_invalidation;
            if marks && home != region {
                let behind = self.regions[region].row - self.regions[home].row;
                match 1u8.checked_shl(behind.into()) {
                    Some(bit) => self.regions[home].marked_writes |= bit,
                    None => self.head.found |= OVERFLOWED,
                }
            }
            self.write_row(region, marks && home == region);
            self.clients[client].own_write = self.regions[region].row;
        } else {
            count(&mut self.head.db_reads, &mut self.head.found);
            self.head.herd += u8::from(flags & TOLD_TO_WAIT == 0);
            if verb == Verb::ReadCritical && self.regions[region].row < self.clients[client].own_write {
                return Value::MISS;
            }
        }
        Value::of(Version(self.regions[region].row.into()))
    }

    fn write_row(&mut self, region: usize, clears_marker: bool) {
        count(&mut self.regions[region].row, &mut self.head.found);
        self.regions[region].clearings += u8::from(clears_marker);
        for (state, cluster) in self.clusters.iter_mut().zip(&self.race.clusters) {
            if self.race.db_invalidation && cluster.id.region.index() == region {
                state.deletes[Travelling::Invalidation as usize] += 1;
            }
        }
    }

    /// Runs a client up to its next call, through the ends of as many operations as that takes.
    #[inline]
    fn go_on(&mut self, index: usize, mut client: Client) {
        let (width, situation) =
            (self.race.path_width, self.race.clusters[self.race.clients[index].cluster].situation);
        while let Some(role) = self.role(index) {
            let program = &self.race.programs[role as usize];
            match client.step(program, situation) {
                Next::Sleep(_) => {}
                Next::Call(_) => return client.pack(program, &mut self.paths[index * width..][..width]),
                Next::Return(value) => {
                    self.touch(
                        None,
                        |world| world.judge(index, role, value),
                        |()| StepKind::Return { client: index as u32, role, value },
                    );
                    self.end_run(index, self.clients[index].done + 1);
                    client = Client::default();
                }
            }
        }
    }

    fn judge(&mut self, client: usize, role: Role, result: Value) {
        let ClientState { floors: [primary, acknowledged], own_write, .. } = self.clients[client];
        match (role, result.version()) {
            (Role::Write, _) => self.head.acknowledged = self.head.acknowledged.max(own_write),
            (Role::Read, None) => self.head.found |= FAILED_READ,
            (Role::Read, Some(Version(version))) => {
                for (floor, anomaly) in
                    [(primary, STALE_READ), (acknowledged, STALE_AFTER_WRITE), (own_write, MISSED_OWN_WRITE)]
                {
                    self.head.found |= if version < floor.into() { anomaly } else { 0 };
                }
            }
        }
    }

    /// Forgets all that belonged to a client's run of a path, so that equal futures are equal bytes.
    fn end_run(&mut self, index: usize, done: u8) {
        let (width, total) = (self.race.path_width, self.race.clients[index].does.len() as u8);
        let own_write = if done < total { self.clients[index].own_write } else { 0 };
        self.clients[index] = ClientState { done: done.min(total), own_write, ..Zeroable::zeroed() };
        self.paths[index * width..][..width].fill(0);
        for cluster in self.clusters.iter_mut() {
            cluster.cache.token_holders &= !(1 << index);
            cluster.gutter.token_holders &= !(1 << index);
        }
    }
}
