//! The web tier: starts a path for each operation, steps it, and judges how it ended.

use super::load::Operation;
use super::placement::Home;
use super::{Event, Site};
use crate::Time;
use crate::kernel::Random;
use crate::node::{Key, Reply, Value, Version};
use crate::path::{Call, Client, Next, Role};

/// Past this, the web tier turns new operations away. It is what bounds memory under any overload.
const MOST_IN_FLIGHT: usize = 1_000_000;

#[derive(Clone)]
pub struct Request {
    pub client: Client,
    /// The call that the client is waiting on, and when that times out.
    pub call: Call,
    pub deadline: Time,
    pub stage: Stage,
    pub key: Key,
    pub home: Home,
    pub cluster: u8,
    program: u16,
    operation: Operation,
    began: Time,
    /// For a write, the version that it made. For a read-back, the version that it should see.
    pub wrote: Value,
    /// What the first get at `cache` gave.
    pub first_get: Value,
    pub asked_db: bool,
    pub set_marker: bool,
    /// Some reply held a version that was not the latest, so the ledger must judge the result.
    pub suspect: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Running,
    /// A database has the call in its queue or in a slot.
    AtDatabase,
    /// The client timed out and went on as a copy. This is only the call that a server has yet to serve.
    Abandoned,
    Ended,
}

impl Request {
    pub fn running_since(&self) -> Time {
        if matches!(self.stage, Stage::Running | Stage::AtDatabase) { self.began } else { Time::NEVER }
    }
}

impl Site {
    pub(super) fn start_arrivals(&mut self, until: Time) {
        while let Some(arrival) = self.load.next_before(until) {
            let cluster = match self.serving.len() as u32 {
                0 => Random::below(arrival.spread, self.clusters.len() as u32) as u8,
                count => self.serving[Random::below(arrival.spread, count) as usize],
            };
            let request = self.begin(arrival.operation, arrival.key, cluster, arrival.at);
            if self.serving.is_empty() || self.requests.len() > MOST_IN_FLIGHT {
                self.end(request, Value::UNSET, arrival.at);
            } else {
                self.run(request, arrival.at);
            }
        }
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, operation: Operation, key: Key, cluster: u8, began: Time) -> u32 {
        let role = if operation == Operation::Read { Role::Read } else { Role::Write };
        self.requests.insert(Request {
            client: Client::default(),
            call: Call::NONE,
            deadline: began,
            stage: Stage::Running,
            key,
            home: self.placement.home(key),
            cluster,
            program: self.paths[role as usize],
            operation,
            began,
            wrote: Value::UNSET,
            first_get: Value::UNSET,
            asked_db: false,
            set_marker: false,
            suspect: false,
        })
    }

    /// Steps a client whose own clock says `at`, until it has a call out or has ended.
    #[inline(always)]
    fn run(&mut self, id: u32, mut at: Time) {
        while at < self.tick_end {
            let request = &mut self.requests[id];
            let situation = self.clusters[usize::from(request.cluster)].situation;
            match request.client.step(&self.programs[usize::from(request.program)], situation) {
                Next::Sleep(time) => at += time,
                Next::Return(value) => return self.end(id, value, at),
                Next::Call(call) => {
                    request.call = *call;
                    let Some(value) = self.send(id, at) else { return };
                    self.hand_over(id, value.into());
                }
            }
        }
        self.events.push(at, Event::Resume { request: id });
    }

    #[inline(never)]
    pub(super) fn resume(&mut self, id: u32, at: Time) {
        self.run(id, at);
    }

    /// Ends the client's call with a reply that reaches it at `at`.
    #[inline(always)]
    pub(super) fn answer(&mut self, id: u32, reply: Reply, at: Time) {
        self.hand_over(id, reply);
        self.run(id, at);
    }

    #[inline(always)]
    pub(super) fn hand_over(&mut self, id: u32, reply: Reply) {
        let request = &mut self.requests[id];
        if request.first_get == Value::UNSET && request.call.is_cache_get() {
            request.first_get = reply.value;
        }
        request.stage = Stage::Running;
        request.client.receive(&request.call, self.clusters[usize::from(request.cluster)].situation, reply);
    }

    #[inline(always)]
    fn end(&mut self, id: u32, result: Value, at: Time) {
        let request = &self.requests[id];
        let outcome =
            u64::from(request.key.0) << 32 | u64::from(result.version().map_or(0, |version| version.0 + 1));
        self.digest =
            (self.digest.rotate_left(23) ^ outcome).wrapping_add(at.0).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if request.operation == Operation::Read {
            self.judge_read(id, result.version(), at);
        } else {
            self.end_write(id, at);
        }
        self.discard(id);
    }

    #[inline(always)]
    pub(super) fn discard(&mut self, id: u32) {
        self.requests[id].stage = Stage::Ended;
        self.requests.free(id);
    }

    #[inline(always)]
    fn judge_read(&mut self, id: u32, result: Option<Version>, at: Time) {
        let request = &self.requests[id];
        let cluster = &mut self.clusters[usize::from(request.cluster)];
        let tally = &mut self.servers[cluster.home_server(request.home)].frame.tally;
        let hit = request.first_get.version().is_some();
        tally.reads += 1;
        tally.hits += u64::from(hit);
        tally.failed_reads += u64::from(result.is_none());
        tally.served_without_db += u64::from(result.is_some() & !request.asked_db);
        tally.read_micros += (at - request.began).0;
        tally.latencies.record(at - request.began);
        if cluster.situation.cold {
            cluster.warm_up.count(hit);
        }
        if let Some(own) = request.wrote.version() {
            tally.read_backs += 1;
            tally.missed_own_writes += u64::from(result.is_some_and(|version| version < own));
        }
        if request.suspect
            && let Some(version) = result
            && let Some(age) = self.ledger.staleness(request.key, version, request.began)
        {
            tally.stale_reads += 1;
            tally.stale_millis += age.as_millis();
            tally.stalest = tally.stalest.max(age);
        }
    }

    #[inline(never)]
    fn end_write(&mut self, id: u32, at: Time) {
        let Request { key, home, cluster, wrote, operation, .. } = self.requests[id];
        let tally = &mut self.servers[self.clusters[usize::from(cluster)].home_server(home)].frame.tally;
        tally.writes += 1;
        tally.failed_writes += u64::from(wrote == Value::UNSET);
        if operation == Operation::WriteThenRead && wrote != Value::UNSET {
            let read = self.begin(Operation::Read, key, cluster, at);
            self.requests[read].wrote = wrote;
            self.resume(read, at);
        }
    }
}
