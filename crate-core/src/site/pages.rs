//! Pages that fetch many keys: batching by server, the client's window, and replies that overflow its buffer.
//!
//! A page starts a path for each key. Their first calls go out together, in a packet for each server.
//! Any later call goes alone.

use std::collections::VecDeque;

use super::load::Arrival;
use super::{Event, Site};
use crate::Time;
use crate::kernel::Slab;
use crate::measure::Wire;
use crate::node::{Reply, Value};
use crate::path::Next;

#[derive(Clone)]
pub struct Pages {
    pages: Slab<Page>,
    packets: Slab<Packet>,
    /// For each server, the place of its batch in the latest page that asked it.
    batch_of: Vec<usize>,
}

#[derive(Clone, Default)]
struct Page {
    began: Time,
    /// Paths that have not ended, and when the latest of the others did.
    running: u32,
    ended: Time,
    unsent: VecDeque<(u16, Vec<u32>)>,
    /// Keys asked for and not yet answered or given up on.
    outstanding: u32,
    /// When the client will have read all that is in its buffer.
    drained: Time,
}

#[derive(Clone, Default)]
struct Packet {
    page: u32,
    server: u16,
    deadline: Time,
    requests: Vec<u32>,
    /// Empty until the server has answered.
    replies: Vec<Reply>,
}

#[derive(Clone, Copy)]
pub enum Leg {
    AtServer,
    Served,
    Back,
    /// The client has read the replies, or given up on them.
    Done,
}

impl Pages {
    pub fn new() -> Pages {
        Pages { pages: Slab::new(), packets: Slab::new(), batch_of: Vec::new() }
    }
}

impl Site {
    #[inline(never)]
    pub(super) fn start_page(&mut self, first: &Arrival) {
        let count = self.settings.load.fan_out;
        let id = self.pages.pages.insert(Page { began: first.at, running: count, ..Page::default() });
        let (mut by_server, client) = (VecDeque::<(u16, Vec<u32>)>::new(), self.load.draw_client());
        let part = |number| {
            let key = if number == 0 { first.key } else { self.load.draw_another(first, &self.placement) };
            Arrival { key, home: self.placement.home_for(key, client), ..*first }
        };
        let parts = Vec::from_iter((0..count).map(part));
        self.prefetch_for(&parts);
        self.pages.batch_of.resize(self.servers.len(), 0);
        for part in &parts {
            let mut request = self.begin(part);
            request.page = Some(id);
            let (mut peek, cluster) = (request.client, request.cluster);
            let next = peek.step(&self.programs[request.program as usize], self.situation_of(&request));
            let call = if let Next::Call(call) = next {
                Some(*call).filter(|call| call.is_cache_get())
            } else {
                None
            };
            let Some((call, server)) =
                call.and_then(|call| Some((call, self.route(call.place, request.home, cluster)?)))
            else {
                self.resume_at(request, first.at);
                continue;
            };
            (request.client, request.call) = (peek, call);
            let batch = &mut self.pages.batch_of[usize::from(server)];
            if by_server.get(*batch).is_none_or(|known| known.0 != server) {
                *batch = by_server.len();
                by_server.push_back((server, Vec::new()));
            }
            by_server[*batch].1.push(self.requests.park(request));
        }
        self.traffic.page_servers += by_server.len() as u64;
        self.pages.pages[id].unsent = by_server;
        self.fill_window(id, first.at);
    }

    fn fill_window(&mut self, id: u32, at: Time) {
        let network = self.settings.network;
        loop {
            let page = &mut self.pages.pages[id];
            let room = (network.window - page.outstanding) as usize;
            let Some((server, waiting)) = page.unsent.front_mut().filter(|_| room > 0) else { return };
            let left_over = waiting.split_off(room.min(waiting.len()));
            let (server, requests) = (*server, std::mem::replace(waiting, left_over));
            page.unsent.pop_front_if(|batch| batch.1.is_empty());
            page.outstanding += requests.len() as u32;
            let packet =
                Packet { page: id, server, deadline: at + network.timeout, requests, replies: Vec::new() };
            let (packet, arrives) = (self.pages.packets.insert(packet), at + self.hop(false));
            self.traffic.page_packets += 1;
            self.events.push(arrives, Event::Packet { packet, leg: Leg::AtServer });
        }
    }

    #[inline(never)]
    pub(super) fn move_packet(&mut self, id: u32, leg: Leg) {
        let mut packet = std::mem::take(&mut self.pages.packets[id]);
        let next = match leg {
            Leg::AtServer => {
                self.work_on(packet.server, packet.requests.len()).map(|done| (done, Leg::Served))
            }
            Leg::Served => self.serve_packet(&mut packet).map(|back| (back, Leg::Back)),
            Leg::Back => self.buffer_replies(&packet).map(|read| (read, Leg::Done)),
            Leg::Done => {
                self.pages.packets.free(id);
                return self.finish_packet(packet);
            }
        };
        let (at, leg) = next.filter(|next| next.0 <= packet.deadline).unwrap_or_else(|| {
            packet.replies.clear();
            (packet.deadline.max(self.now), Leg::Done)
        });
        self.pages.packets[id] = packet;
        self.events.push(at, Event::Packet { packet: id, leg });
    }

    fn serve_packet(&mut self, packet: &mut Packet) -> Option<Time> {
        for &id in &packet.requests {
            let mut request = self.requests.take(id);
            packet.replies.extend(self.serve_call(&mut request, packet.server));
            self.requests.park(request);
        }
        (!packet.replies.is_empty()).then(|| self.now + self.hop(false))
    }

    /// Gives when the client will have read the packet, unless there is no room for it.
    fn buffer_replies(&mut self, packet: &Packet) -> Option<Time> {
        let (network, page, keys) =
            (self.settings.network, &mut self.pages.pages[packet.page], packet.requests.len() as u64);
        let drained = page.drained.max(self.now) + network.packet_time + Time(network.reply_time.0 * keys);
        if network.reply_time == Time::ZERO
            || (drained - self.now).0 <= network.reply_time.0 * u64::from(network.buffer)
        {
            page.drained = drained;
            return Some(drained);
        }
        self.traffic.lost_replies += keys;
        if let Some(request) = self.requests.peek(packet.requests[0]) {
            self.clusters[usize::from(request.cluster)].note(Wire::CacheDown, request.home);
        }
        None
    }

    fn finish_packet(&mut self, packet: Packet) {
        self.pages.pages[packet.page].outstanding -= packet.requests.len() as u32;
        self.fill_window(packet.page, self.now);
        for (index, &id) in packet.requests.iter().enumerate() {
            let mut request = self.requests.take(id);
            self.hand_over(&mut request, packet.replies.get(index).copied().unwrap_or(Value::DOWN.into()));
            self.resume(request);
        }
    }

    #[inline(never)]
    pub(super) fn end_part_of_page(&mut self, id: u32, at: Time) {
        let page = &mut self.pages.pages[id];
        (page.running, page.ended) = (page.running - 1, page.ended.max(at));
        if page.running == 0 {
            self.traffic.pages += 1;
            self.traffic.page_latencies.record(page.ended - page.began);
            self.pages.pages.free(id);
        }
    }
}
