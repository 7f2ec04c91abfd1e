//! Cache servers of finite speed, and calls that take more than the plain way to their server.

use super::request::Request;
use super::{Event, Site};
use crate::measure::Wire;
use crate::path::{Place, Verb};
use crate::{Action, Time};

/// A server with this much work waiting drops what more comes.
const LONGEST_BACKLOG: Time = Time::secs(1);

impl Site {
    /// Sends a call to a cache server, in a site with pools or finite speed.
    #[inline(never)]
    pub(super) fn send_by_detour(&mut self, request: Box<Request>, server: u16, mut at: Time) {
        if request.call.place == Place::Cache && request.call.verb == Verb::Delete {
            self.delete_other_replicas(&request, server, at);
        }
        let cluster = usize::from(request.cluster);
        if request.call.place == Place::Cache && self.servers[usize::from(server)].cluster != request.cluster
        {
            self.traffic.between_clusters += 2;
            self.clusters[cluster].note(Wire::Regional, request.home);
            at += self.settings.network.between_clusters + self.settings.network.between_clusters;
        }
        self.dispatch(request, at, false, |request| Event::InQueue { request, server });
    }

    fn delete_other_replicas(&mut self, request: &Request, asked: u16, at: Time) {
        let cluster = self.servers[usize::from(asked)].cluster;
        for server in
            self.holders(request.key, request.home, cluster.into()).filter(|&server| server != asked)
        {
            let mut call = self.requests.copy(request);
            call.abandon();
            call.call.place = Place::Everywhere;
            self.note_delete_due(request.key, cluster);
            let arrives = at + self.hop(false);
            self.events.push(arrives, Event::AtCache { request: self.requests.park(call), server });
        }
    }

    #[inline(never)]
    pub(super) fn queue_call(&mut self, mut request: Box<Request>, server: u16) {
        let Some(done) = self.work_on(server, 1) else { return self.stay_silent(request) };
        if done > request.deadline && request.deadline > Time::ZERO {
            self.give_up_on(&mut request);
        }
        self.events.push(done, Event::AtCache { request: self.requests.park(request), server });
    }

    /// Queues one packet of this many keys, and gives when it will have been served, unless it is dropped.
    pub(super) fn work_on(&mut self, index: u16, keys: usize) -> Option<Time> {
        let (cache, server) = (&self.settings.cache, &mut self.servers[usize::from(index)]);
        if server.down {
            return Some(self.now);
        }
        let cost = cache.packet_cost + Time(cache.key_cost.0 * keys as u64);
        server.frame.work += cost;
        let backlog = server.busy_until.max(self.now) - self.now;
        if backlog > cache.topples_after {
            (server.down, server.busy_until) = (true, self.now);
            self.actions.push((self.now, Action::Fail(self.server_part(index))));
            return Some(self.now);
        }
        (backlog <= LONGEST_BACKLOG).then(|| {
            server.busy_until = self.now + backlog + cost;
            server.busy_until
        })
    }
}
