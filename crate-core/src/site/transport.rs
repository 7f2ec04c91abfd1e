//! Carries calls and replies over the network, and times them out.

use super::request::{Request, Stage};
use super::{Event, Site};
use crate::Time;
use crate::node::{Reply, Value};
use crate::path::{Place, Verb};
use crate::topology::RegionId;

impl Site {
    /// The time that one message takes.
    #[inline(always)]
    pub(super) fn hop(&mut self, between_regions: bool) -> Time {
        let network = &self.settings.network;
        self.traffic.between_regions += u64::from(between_regions);
        self.jitter.next() + if between_regions { network.between_regions } else { network.latency }
    }

    /// Sends the client's call at `at`.
    #[inline(always)]
    pub(super) fn send(&mut self, mut request: Box<Request>, at: Time) {
        let (place, home) = (request.call.place, request.home);
        match place {
            Place::Cache if !self.detours => {
                let server = self.clusters[usize::from(request.cluster)].home_server(home) as u16;
                self.dispatch(request, at, false, |request| Event::AtCache { request, server })
            }
            Place::Cache | Place::Warm | Place::Gutter | Place::Fallback | Place::Recent => {
                self.stand_ins_used |= place == Place::Fallback;
                match self.route(place, home, request.cluster) {
                    Some(server) if place == Place::Recent => {
                        self.dispatch(request, at, false, |request| Event::AtRecent { request, server })
                    }
                    Some(server) if self.detours => self.send_by_detour(request, server, at),
                    Some(server) => {
                        self.dispatch(request, at, false, |request| Event::AtCache { request, server })
                    }
                    None => self.answer_at_once(request, Value::DOWN, at),
                }
            }
            Place::App => self.events.push(at, Event::AtApp { request: self.requests.park(request) }),
            Place::Db | Place::Primary => {
                let mine = self.region_of(&request);
                let region = if place == Place::Db {
                    self.database_for(mine, request.key)
                } else {
                    self.master(request.key)
                };
                let shard = self.shard_of(home, region);
                request.asked_db = true;
                self.dispatch(request, at, region != mine, |request| Event::AtDatabase { request, shard });
            }
            Place::Markers => {
                request.set_marker |= matches!(request.call.verb, Verb::Store(_));
                self.dispatch(request, at, false, |request| Event::AtMarkers { request });
            }
            Place::Everywhere => self.broadcast(request, at),
        }
    }

    #[inline(always)]
    pub(super) fn dispatch(
        &mut self,
        mut request: Box<Request>,
        at: Time,
        far: bool,
        arrival: impl FnOnce(u32) -> Event,
    ) {
        let arrives = at + self.hop(far);
        request.deadline = at + self.settings.network.timeout;
        if arrives > request.deadline {
            self.give_up_on(&mut request);
        }
        self.events.push(arrives, arrival(self.requests.park(request)));
    }

    /// Sends the call to the key's server in every cluster, and waits for none of them.
    #[inline(never)]
    fn broadcast(&mut self, request: Box<Request>, at: Time) {
        if self.followed == Some(request.key) {
            self.trace_call(&request, None, Value::OK, at);
        }
        let holders =
            |cluster| self.holders(request.key, request.home, cluster).map(move |server| (cluster, server));
        for (cluster, server) in (0..self.clusters.len()).flat_map(holders).collect::<Vec<_>>() {
            let mut call = self.requests.copy(&request);
            call.abandon();
            self.note_delete_due(request.key, cluster as u8);
            let arrives = at + self.hop(self.clusters[cluster].id.region != self.region_of(&request));
            self.events.push(arrives, Event::AtCache { request: self.requests.park(call), server });
        }
        self.answer_at_once(request, Value::OK, at);
    }

    #[inline(never)]
    pub(super) fn answer_at_once(&mut self, mut request: Box<Request>, value: Value, at: Time) {
        self.hand_over(&mut request, value.into());
        self.resume_at(request, at);
    }

    /// Sends a server's reply, which the client gets if it is in time.
    #[inline(always)]
    pub(super) fn reply(&mut self, mut request: Box<Request>, reply: Reply, far: bool) {
        let arrives = self.now + self.hop(far);
        if arrives > request.deadline {
            return self.stay_silent(request);
        }
        if request.call.verb == Verb::Write && reply.value.is_item() {
            request.wrote = reply.value;
        }
        self.hand_over(&mut request, reply);
        self.run(request, arrives);
    }

    /// The same, for the less common replies: each inlined copy adds kilobytes to the page.
    #[inline(never)]
    pub(super) fn reply_with(&mut self, request: Box<Request>, value: Value, far: bool) {
        self.reply(request, value.into(), far);
    }

    /// The call gets no reply in time, so its client waits out the timeout.
    #[inline(never)]
    pub(super) fn stay_silent(&mut self, request: Box<Request>) {
        if request.stage == Stage::Abandoned {
            return self.requests.end(request);
        }
        let deadline = request.deadline;
        self.answer_at_once(request, Value::DOWN, deadline);
    }

    /// The client goes on at its deadline, as a copy. The call stays where it is, and is still served.
    #[inline(never)]
    pub(super) fn give_up_on(&mut self, call: &mut Request) {
        let client = self.requests.copy(call);
        self.stay_silent(client);
        call.abandon();
    }

    /// Parks a request that a database may hold past its deadline.
    pub(super) fn park_with_deadline(&mut self, request: Box<Request>) -> u32 {
        let (stage, deadline) = (request.stage, request.deadline);
        let request = self.requests.park(request);
        if stage == Stage::AtDatabase {
            self.events.push(deadline, Event::Deadline { request });
        }
        request
    }

    pub(super) fn check_deadline(&mut self, id: u32) {
        if self.requests.times_out(id, self.now) {
            let mut call = self.requests.take(id);
            self.give_up_on(&mut call);
            self.requests.park(call);
        }
    }

    #[inline(always)]
    pub(super) fn region_of(&self, request: &Request) -> RegionId {
        self.clusters[usize::from(request.cluster)].id.region
    }
}
