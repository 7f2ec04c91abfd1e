//! What each move does to a race's state.
//!
//! The rules are the timed site's: [`Client`] steps the paths, [`Slot::apply`] serves the calls, and
//! `protocol` says where they go and what follows from a write.
//! Time is frozen. Tokens are renumbered: a slot keeps only which clients hold its current one.

use bytemuck::{Pod, Zeroable};

use super::state::*;
use super::{KEY, Race};
use crate::Time;
use crate::node::{LeaseTerms, Op, Slot, Token, Value, Version};
use crate::path::{Call, Client, Next, Role, Verb};
use crate::protocol::{Announcement, Onward, Store, Write, read_row};
use crate::scenario::Contents;
use crate::topology::RegionId;
use crate::trace::{Called, Held, Step, StepKind, Touch};

const CURRENT: Token = Token(1);
const FRESH: Token = Token(2);

/// Something that can happen. Indices are the race's own, of clients, clusters and regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    Call(usize),
    Deliver(usize, Travelling),
    Apply(usize),
    ClearMarker(usize),
    ComeBack(usize, Contents),
    Fault(FaultStep),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultStep {
    Evict(Store),
    Crash(usize),
    LoseTravelling(usize, Travelling),
    LoseOwnDelete(usize),
    EndLease(usize),
    EndHoldOff(usize),
    GoDown(usize),
}

/// A state's bytes, seen as its parts.
pub(super) struct World<'a> {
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
    pub(super) fn width(race: &Race) -> usize {
        size_of::<Head>()
            + race.regions * size_of::<RegionState>()
            + race.clusters.len() * size_of::<ClusterState>()
            + race.clients.len() * (size_of::<ClientState>() + race.path_width)
    }

    pub(super) fn of(race: &'a Race, mut bytes: &'a mut [u8]) -> World<'a> {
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
    pub(super) fn start(&mut self, cached: impl Fn(usize) -> bool) {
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
    pub(crate) fn role(&self, client: usize) -> Option<Role> {
        self.race.clients[client].does.get(usize::from(self.clients[client].done)).copied()
    }

    /// The client, and the call that it will make next.
    pub(crate) fn next_call(&self, index: usize) -> Option<(Client, Role, &'a Call)> {
        let (role, width) = (self.role(index)?, self.race.path_width);
        let program = &self.race.programs[role as usize];
        let client = Client::unpack(program, &self.paths[index * width..][..width]);
        Some((client, role, client.call(program)))
    }

    pub(crate) fn held(&self, store: Store) -> Held {
        match store {
            Store::Cache(cluster) => self.clusters[self.race.index_of(cluster)].cache.held(),
            Store::Gutter(cluster) | Store::Fallback(cluster) => {
                self.clusters[self.race.index_of(cluster)].gutter.held()
            }
            Store::Recent(cluster) => {
                let cluster = self.clusters[self.race.index_of(cluster)];
                Held { down: cluster.cache.held().down, ..Value::from_byte(cluster.recent).into() }
            }
            Store::Markers(region) => self.regions[region.index()].marker.held(),
            Store::Database(region) => Value::of(Version(self.regions[region.index()].row.into())).into(),
        }
    }

    fn slot(&mut self, store: Store) -> &mut SlotState {
        match store {
            Store::Cache(cluster) | Store::Recent(cluster) => {
                &mut self.clusters[self.race.index_of(cluster)].cache
            }
            Store::Gutter(cluster) | Store::Fallback(cluster) => {
                &mut self.clusters[self.race.index_of(cluster)].gutter
            }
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
            let touched =
                store.zip(before).map(|(store, before)| Touch { store, before, after: self.held(store) });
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

    pub(super) fn apply(&mut self, transition: Transition) {
        self.head.found = 0;
        let cache = |index: usize| Store::Cache(self.race.clusters[index].id);
        match transition {
            Transition::Call(client) => self.call(client, false),
            Transition::Deliver(cluster, kind) => self.deliver(cluster, kind),
            Transition::Apply(region) => {
                let id = RegionId(region as u8);
                let apply = |world: &mut Self| {
                    let marked = world.regions[region].marked_writes & 1 != 0;
                    world.regions[region].marked_writes >>= 1;
                    let write = world.write_row(id, marked.then_some(id));
                    world.announce(write, id);
                };
                self.touch(Some(Store::Database(id)), apply, |()| StepKind::Apply);
            }
            Transition::ClearMarker(region) => {
                self.regions[region].clearings -= 1;
                self.alter(Store::Markers(RegionId(region as u8)), StepKind::ClearMarker, |held| {
                    held.value = Value::MISS
                });
            }
            Transition::ComeBack(cluster, contents) => {
                self.alter(cache(cluster), StepKind::ComeBack, |held| {
                    *held = if contents == Contents::Old {
                        Held { down: false, ..*held }
                    } else {
                        Value::MISS.into()
                    };
                })
            }
            Transition::Fault(fault) => self.inject(fault),
        }
        if self.head.acknowledged > 0 && !self.has_reads_to_begin() {
            self.head.acknowledged = 0;
        }
    }

    fn deliver(&mut self, cluster: usize, kind: Travelling) {
        let id = self.race.clusters[cluster].id;
        let waiting = &mut self.clusters[cluster].deletes[kind as usize];
        *waiting -= 1;
        let (op, step) = match kind {
            Travelling::Broadcast => (Op::DELETE, StepKind::Broadcast),
            Travelling::BroadcastWithHoldOff => (Op::Delete { hold_off: Time::NEVER }, StepKind::Broadcast),
            Travelling::Invalidation => {
                // They keep the log's order, so the next is of the oldest write that waits.
                let version = Version((self.regions[id.region.index()].row - *waiting).into());
                let write = Write { key: KEY, version, marked_in: None };
                let Some(notice) = self.announcement(write, id.region).notice else { return };
                (notice.op(Time::NEVER), notice.into())
            }
        };
        self.touch(Some(Store::Cache(id)), |world| world.serve(Store::Cache(id), op, 0), |_| step);
    }

    fn has_reads_to_begin(&self) -> bool {
        self.clients.iter().zip(&self.race.clients).any(|(state, client)| {
            client.does[usize::from(state.done + u8::from(state.flags & BEGUN != 0))..].contains(&Role::Read)
        })
    }

    fn inject(&mut self, fault: FaultStep) {
        self.head.faults += 1;
        let cache = |index: usize| Store::Cache(self.race.clusters[index].id);
        match fault {
            FaultStep::Evict(store) => self.alter(store, StepKind::Evict, |held| *held = Value::MISS.into()),
            FaultStep::Crash(client) => {
                self.touch(
                    None,
                    |world| world.end_run(client, u8::MAX),
                    |()| StepKind::Crash { client: client as u32 },
                );
            }
            FaultStep::LoseTravelling(cluster, kind) => {
                let store = cache(cluster);
                self.clusters[cluster].deletes[kind as usize] -= 1;
                self.alter(store, StepKind::LoseDelete, |_| {});
            }
            FaultStep::LoseOwnDelete(client) => self.call(client, true),
            FaultStep::EndLease(cluster) => {
                self.alter(cache(cluster), StepKind::Expire, |held| held.value = Value::MISS)
            }
            FaultStep::EndHoldOff(cluster) => {
                self.alter(cache(cluster), StepKind::Expire, |held| held.held_off = false)
            }
            FaultStep::GoDown(cluster) => {
                self.alter(cache(cluster), StepKind::GoDown, |held| held.down = true)
            }
        }
    }

    fn call(&mut self, index: usize, lost: bool) {
        let Some((mut client, role, call)) = self.next_call(index) else { return };
        let cluster = self.race.clusters[self.race.clients[index].cluster];
        let state = &mut self.clients[index];
        if role == Role::Read && state.flags & BEGUN == 0 {
            state.flags |= BEGUN;
            state.floors = [self.regions[0].row, self.head.acknowledged];
        }
        let store = Store::at(call.place, cluster.id, self.race.record);
        let make = |world: &mut Self| match store {
            _ if lost => Value::DOWN,
            Some(Store::Database(region)) => world.query(index, region, call.verb),
            Some(Store::Gutter(_)) if !world.race.has_gutter => Value::DOWN,
            Some(store @ Store::Recent(_)) => {
                Some(world.held(store)).filter(|held| !held.down).map_or(Value::DOWN, |held| held.value)
            }
            Some(store) => {
                world.serve(store, client.cache_op(call, cluster.situation, Time::NEVER), 1 << index)
            }
            None => world.broadcast(call),
        };
        let called =
            |reply| StepKind::Call(Called::new(index as u32, role, call, client.operand(call), reply));
        let reply = self.touch(store, make, called);
        let flags = &mut self.clients[index].flags;
        match call.verb {
            Verb::LeaseGet => {
                *flags = *flags & !TOLD_TO_WAIT | if reply == Value::WAIT { TOLD_TO_WAIT } else { 0 }
            }
            _ if call.sets_marker() => *flags |= SET_MARKER,
            _ => {}
        }
        client.receive(call, cluster.situation, reply.into());
        self.go_on(index, client);
    }

    /// Serves a cache operation for the clients in the bit set `asker`.
    fn serve(&mut self, store: Store, mut op: Op, asker: u8) -> Value {
        let mut deletion = None;
        if let Op::Delete { hold_off } = op {
            let is_cold =
                store.cluster().is_some_and(|id| self.race.clusters[self.race.index_of(id)].situation.cold);
            op = deletion.insert(self.race.protocol.deletion(hold_off, is_cold)).op;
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
        if let Store::Cache(cluster) = store
            && deletion.is_some_and(|it| it.keep(held.value).is_some())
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

    fn query(&mut self, client: usize, region: RegionId, verb: Verb) -> Value {
        let ClientState { flags, own_write, .. } = self.clients[client];
        if verb == Verb::Write {
            return Value::of(self.commit(client));
        }
        count(&mut self.head.db_reads, &mut self.head.found);
        self.head.herd += u8::from(flags & TOLD_TO_WAIT == 0);
        read_row(verb, Version(self.regions[region.index()].row.into()), Some(Version(own_write.into())))
    }

    fn commit(&mut self, client: usize) -> Version {
        let (record, home) =
            (self.race.record, self.race.clusters[self.race.clients[client].cluster].id.region);
        let write =
            self.write_row(record.master, (self.clients[client].flags & SET_MARKER != 0).then_some(home));
        self.clients[client].own_write = write.version.0 as u8;
        for onward in record.after_commit(self.regions.len() as u32) {
            match onward {
                Onward::Caches(region) => self.announce(write, region),
                // A replica's log is the versions that it lacks, and a bit for each that will clear the marker.
                Onward::Replica(region) if self.announcement(write, region).clears_marker => {
                    let replica = &mut self.regions[region.index()];
                    match 1u8.checked_shl(write.version.0 - 1 - u32::from(replica.row)) {
                        Some(bit) => replica.marked_writes |= bit,
                        None => self.head.found |= OVERFLOWED,
                    }
                }
                Onward::Replica(_) => {}
            }
        }
        write.version
    }

    fn write_row(&mut self, region: RegionId, marked_in: Option<RegionId>) -> Write {
        let row = &mut self.regions[region.index()].row;
        count(row, &mut self.head.found);
        Write { key: KEY, version: Version((*row).into()), marked_in }
    }

    fn announcement(&self, write: Write, region: RegionId) -> Announcement {
        self.race.protocol.announcement(write, region, self.race.derived_share)
    }

    fn announce(&mut self, write: Write, region: RegionId) {
        let Announcement { notice, clears_marker } = self.announcement(write, region);
        self.regions[region.index()].clearings += u8::from(clears_marker);
        for (state, cluster) in self.clusters.iter_mut().zip(&self.race.clusters) {
            state.deletes[Travelling::Invalidation as usize] +=
                u8::from(notice.is_some() && cluster.id.region == region);
        }
    }

    /// Runs a client up to its next call, through the ends of as many operations as that takes.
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
