//! The web tier: starts a path for each operation, steps it, and judges how it ended.

use super::load::{Arrival, Operation};
use super::request::{Request, Stage};
use super::{Event, Site};
use crate::Time;
use crate::node::{Reply, Value, Version};
use crate::path::{Next, Situation};
use crate::scenario::Masters;

/// Past this, the web tier turns new operations away. It is what bounds memory under any overload.
const MOST_IN_FLIGHT: usize = 1_000_000;
/// A path can loop without a call. About this many statements cost what one event does.
const STATEMENTS_IN_A_STEP: usize = 128;

impl Site {
    pub(super) fn start_arrivals(&mut self, until: Time) {
        let mut arrivals = std::mem::take(&mut self.arrivals);
        self.load.draw(until, &self.placement, &mut arrivals);
        let statements = self.paths.iter().map(|&path| self.programs[path as usize].longest_run).max();
        let steps = self.settings.load.fan_out as usize * statements.unwrap_or(0) / STATEMENTS_IN_A_STEP;
        if !self.may_take(arrivals.len() * steps) {
            arrivals.clear();
        }
        self.prefetch_for(&arrivals);
        if arrivals.len() > self.shards.len() {
            self.prefetch_for_replicas(until);
        }
        for arrival in &arrivals {
            let keys = if arrival.operation == Operation::Read { self.settings.load.fan_out } else { 1 };
            if self.clusters[usize::from(arrival.cluster)].down || self.requests.len() > MOST_IN_FLIGHT {
                (0..keys).for_each(|_| self.turn_away(arrival));
            } else if keys > 1 {
                self.start_page(arrival);
            } else {
                let request = self.begin(arrival);
                self.run(request, arrival.at);
            }
        }
        self.arrivals = arrivals;
    }

    /// A client is `remote` where its database has only a replica of its key.
    #[inline(always)]
    pub(super) fn situation_of(&self, request: &Request) -> Situation {
        let (cluster, key) = (&self.clusters[usize::from(request.cluster)], request.key);
        match self.settings.db.masters {
            Masters::Primary => cluster.situation,
            _ => Situation {
                remote: self.database_for(cluster.id.region, key) != self.master(key),
                ..cluster.situation
            },
        }
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, arrival: &Arrival) -> Box<Request> {
        self.requests.begin(arrival, self.paths[arrival.operation.role() as usize])
    }

    #[inline(never)]
    fn turn_away(&mut self, arrival: &Arrival) {
        let request = self.begin(arrival);
        self.cut_short(request, arrival.at);
    }

    #[inline(never)]
    fn cut_short(&mut self, request: Box<Request>, at: Time) {
        self.end(request, Value::UNSET, at);
    }

    /// Steps a client whose own clock says `at`, until it has a call out or has ended.
    #[inline(always)]
    pub(super) fn run(&mut self, mut request: Box<Request>, mut at: Time) {
        let situation = self.situation_of(&request);
        while at < self.tick_end {
            match request.client.step(&self.programs[request.program as usize], situation) {
                Next::Sleep(time) => at += time,
                Next::Return(value) => return self.end(request, value, at),
                Next::Call(call) => {
                    request.call = *call;
                    return self.send(request, at);
                }
            }
        }
        self.resume_at(request, at);
    }

    #[inline(never)]
    pub(super) fn resume_at(&mut self, request: Box<Request>, at: Time) {
        self.events.push(at, Event::Resume { request: self.requests.park(request) });
    }

    #[inline(never)]
    pub(super) fn resume(&mut self, request: Box<Request>) {
        // A path that broadcasts or times out leaves calls behind, and can do so thousands of times.
        if self.requests.len() > 2 * MOST_IN_FLIGHT {
            return self.cut_short(request, self.now);
        }
        self.run(request, self.now);
    }

    /// Ends the call that the client is waiting on.
    #[inline(always)]
    pub(super) fn hand_over(&mut self, request: &mut Request, reply: Reply) {
        self.traffic.calls += 1;
        if request.first_get == Value::UNSET && request.call.is_cache_get() {
            request.first_get = reply.value;
        }
        request.stage = Stage::Running;
        request.client.receive(&request.call, self.clusters[usize::from(request.cluster)].situation, reply);
    }

    #[inline(always)]
    fn end(&mut self, request: Box<Request>, result: Value, at: Time) {
        let outcome =
            u64::from(request.key.0) << 32 | u64::from(result.version().map_or(0, |version| version.0 + 1));
        self.digest =
            (self.digest.rotate_left(23) ^ outcome).wrapping_add(at.0).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if self.followed == Some(request.key) {
            self.trace_return(&request, result, at);
        }
        if request.operation == Operation::Read {
            self.judge_read(&request, result.version(), at);
        } else {
            self.end_write(&request, at);
        }
        if let Some(audience) = request.will_delete {
            self.deletes_due.settle(request.key, audience);
        }
        if let Some(page) = request.page {
            self.end_part_of_page(page, at);
        }
        self.requests.end(request);
    }

    #[inline(always)]
    fn judge_read(&mut self, request: &Request, result: Option<Version>, at: Time) {
        let cluster = &mut self.clusters[usize::from(request.cluster)];
        let tally = &mut self.servers[cluster.home_server(request.home)].frame.tally;
        let hit = request.first_get.version().is_some();
        tally.reads += 1;
        tally.hits += u64::from(hit);
        tally.failed_reads += u64::from(result.is_none());
        tally.served_without_db += u64::from(result.is_some() & !request.asked_db);
        tally.read_micros += (at - request.began).0;
        tally.latencies.record(at - request.began);
        if let Some((_, reads, hits)) = self.traffic.families.get_mut(request.key.family()) {
            (*reads, *hits) = (*reads + 1, *hits + u64::from(hit));
        }
        if cluster.situation.cold {
            cluster.warm_up.count(hit);
        }
        if let Some(own) = request.wrote.version() {
            tally.read_backs += 1;
            tally.missed_own_writes += u64::from(result.is_some_and(|version| version < own));
        }
        if let (Some(cause), Some(version)) = (request.suspect, result) {
            self.judge_suspect(request, version, cause, at);
        }
    }

    #[inline(never)]
    fn end_write(&mut self, write: &Request, at: Time) {
        let Request { key, home, cluster, wrote, .. } = *write;
        let tally = &mut self.servers[self.clusters[usize::from(cluster)].home_server(home)].frame.tally;
        tally.writes += 1;
        tally.write_micros += (at - write.began).0;
        tally.failed_writes += u64::from(wrote == Value::UNSET);
        if write.operation == Operation::WriteThenRead && wrote != Value::UNSET {
            let mut read = self.begin(&Arrival { at, key, home, cluster, operation: Operation::Read });
            (read.wrote, read.serial) = (wrote, write.serial);
            self.resume_at(read, at);
        }
    }
}
