//! Carries calls and replies over the network, and times them out.

use super::clients::Stage;
use super::{Event, Site};
use crate::Time;
use crate::node::{Reply, Value};
use crate::path::{Place, Verb};
use crate::scenario::RegionId;

impl Site {
    /// The time that one message takes.
    #[inline(always)]
    pub(super) fn hop(&mut self, between_regions: bool) -> Time {
        let network = &self.settings.network;
        let base = if between_regions { network.between_regions } else { network.latency };
        base + self.network_random.delay(network.jitter)
    }

    /// Sends the client's call at `at`. A call that nobody waits for gives its value at once.
    #[inline(always)]
    pub(super) fn send(&mut self, id: u32, at: Time) -> Option<Value> {
        let request = &mut self.requests[id];
        request.deadline = at + self.settings.network.timeout;
        let (place, home, cluster, deadline) =
            (request.call.place, request.home, request.cluster, request.deadline);
        let mut far = false;
        let event = match place {
            Place::Cache | Place::Warm | Place::Gutter => match self.route(place, home, cluster) {
                Some(server) => Event::AtCache { request: id, server },
                None => return Some(Value::DOWN),
            },
            Place::Db | Place::Primary => {
                let (key, mine) = (request.key, self.clusters[usize::from(cluster)].id.region);
                request.asked_db = true;
                let region = if place == Place::Db { mine } else { self.master(key) };
                far = region != mine;
                Event::AtDatabase { request: id, shard: self.shard_of(home, region) }
            }
            Place::Markers => {
                request.set_marker |= matches!(request.call.verb, Verb::Store(_));
                Event::AtMarkers { request: id }
            }
            Place::Everywhere => {
                self.delete_everywhere(id, at);
                return Some(Value::OK);
            }
        };
        let arrives = at + self.hop(far);
        self.events.push(arrives, event);
        if arrives > deadline {
            self.abandon(id);
        }
        None
    }

    /// Sends a server's reply, which the client gets if it is in time.
    #[inline(always)]
    pub(super) fn reply(&mut self, id: u32, reply: Reply, far: bool) {
        let arrives = self.now + self.hop(far);
        let request = &mut self.requests[id];
        if arrives > request.deadline {
            return self.stay_silent(id);
        }
        if request.call.verb == Verb::Write && reply.value.is_item() {
            request.wrote = reply.value;
        }
        self.answer(id, reply, arrives);
    }

    /// The call gets no reply in time, so its client waits out the timeout.
    #[inline(never)]
    pub(super) fn stay_silent(&mut self, id: u32) {
        if self.requests[id].stage == Stage::Abandoned {
            return self.discard(id);
        }
        self.hand_over(id, Value::DOWN.into());
        self.events.push(self.requests[id].deadline, Event::Resume { request: id });
    }

    /// The client gives up at its deadline, while the call stays where it is and is still served.
    #[inline(never)]
    fn abandon(&mut self, id: u32) {
        let goes_on = self.requests.insert(self.requests[id].clone());
        self.requests[id].stage = Stage::Abandoned;
        // Any reply is then too late, which spares the common path a test.
        self.requests[id].deadline = Time::ZERO;
        self.stay_silent(goes_on);
    }

    pub(super) fn watch_deadline(&mut self, id: u32) {
        let request = &self.requests[id];
        if request.stage == Stage::AtDatabase {
            self.events.push(request.deadline, Event::Deadline { request: id });
        }
    }

    /// The number may be another request's by now, but then that one is due as well.
    pub(super) fn check_deadline(&mut self, id: u32) {
        let request = &self.requests[id];
        if request.stage == Stage::AtDatabase && request.deadline == self.now {
            self.abandon(id);
        }
    }

    pub(super) fn region_of(&self, id: u32) -> RegionId {
        self.clusters[usize::from(self.requests[id].cluster)].id.region
    }
}
