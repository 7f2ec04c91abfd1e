//! The timed site: web servers run paths against caches and databases over a network with delays.
//!
//! An event is a message reaching a server. The reply is no event: the client takes its next step at
//! once, on a clock of its own, and only its next call is queued. A client never runs past the end of the
//! current tick, so everything is settled whenever a caller can look.

mod actions;
mod build;
mod caches;
mod causes;
mod clients;
mod databases;
mod families;
mod follow;
mod frames;
mod invalidation;
mod load;
mod memory;
mod pages;
mod placement;
mod prefetch;
mod queueing;
mod replication;
mod request;
mod transport;
mod warm_up;

use std::collections::VecDeque;
use std::sync::Arc;

pub use follow::KeyEvent;

use self::causes::DeletesDue;
use self::databases::Shard;
use self::invalidation::{Parcels, Pipeline};
use self::load::{Arrival, Load};
use self::pages::{Leg, Pages};
use self::placement::Placement;
use self::request::{Request, Requests};
use self::warm_up::WarmUp;
use crate::allowance::{Meter, total};
use crate::kernel::{Delays, Wheel};
use crate::measure::{Cause, Flow, Ledger, ServerFrame, SiteFrame, StaleRead, Traffic, Wire};
use crate::node::{Cache, Key, Version};
use crate::path::{Program, Role, Situation};
use crate::topology::{ClusterId, RegionId, Shape};
use crate::{Action, Allowance, Scenario, Simulation, TICK, Time};

/// Arrivals are drawn this far ahead at a time, in a loop of their own.
const BATCH: Time = Time(500);
const HOUSEKEEPING: Time = Time::secs(1);

#[derive(Clone)]
pub struct Site {
    /// The scenario, with every change made since it started.
    settings: Scenario,
    shape: Shape,
    placement: Arc<Placement>,

    now: Time,
    tick_end: Time,
    events: Wheel<Event>,
    meter: Meter,
    script: VecDeque<(Time, Action)>,
    actions: Vec<(Time, Action)>,

    load: Load,
    arrivals: Vec<Arrival>,
    /// Keeps the reads that prefetch for arrivals from being optimised away.
    prefetched: u32,
    jitter: Delays,
    service: Delays,

    /// Every program so far, because a request ends on the one that it began with.
    programs: Vec<Program>,
    /// Which of them new reads and writes run.
    paths: [u32; 2],
    requests: Requests,
    pages: Pages,
    parcels: Parcels,
    /// Whether there are pools or servers of finite speed, so that calls cannot take the plain way.
    detours: bool,
    stand_ins_used: bool,

    regions: Vec<Region>,
    clusters: Vec<Cluster>,
    servers: Vec<Server>,
    shards: Vec<Shard>,

    ledger: Ledger,
    deletes_due: DeletesDue,
    digest: u64,
    frame_began: Time,
    traffic: Traffic,
    stale_reads: [Option<StaleRead>; Cause::ALL.len() + 1],
    followed: Option<Key>,
    key_events: Vec<KeyEvent>,
}

pub struct SiteStatus {
    pub settings: Scenario,
    pub shape: Shape,
    /// For each [`Role`].
    pub paths: [String; 2],
    pub hot_key: Option<Key>,
}

#[derive(Clone, Copy)]
enum Event {
    /// A request's call reaches a cache server.
    AtCache {
        request: u32,
        server: u16,
    },
    InQueue {
        request: u32,
        server: u16,
    },
    AtRecent {
        request: u32,
        server: u16,
    },
    /// A write that no database takes.
    AtApp {
        request: u32,
    },
    Packet {
        packet: u32,
        leg: Leg,
    },
    BatchDue {
        cluster: u8,
    },
    AtRouter {
        batch: u32,
        cluster: u8,
    },
    Push {
        push: u32,
        server: u16,
    },
    AtMarkers {
        request: u32,
    },
    AtDatabase {
        request: u32,
        shard: u16,
    },
    QueryDone {
        request: u32,
        shard: u16,
    },
    /// The timeout of a call that a database may still be holding.
    Deadline {
        request: u32,
    },
    /// A client goes on from where the end of a tick stopped it.
    Resume {
        request: u32,
    },
    /// A database's delete reaches a cache server.
    Invalidate {
        key: Key,
        server: u16,
    },
    ClearMarker {
        key: Key,
        region: RegionId,
    },
    Replicate {
        shard: u16,
    },
}

#[derive(Clone)]
struct Region {
    markers: Cache,
    /// For each key whose writes a replica has not all applied: its row, and the last version on its way.
    /// Every other row is the ledger's.
    behind: rustc_hash::FxHashMap<Key, (Version, Version)>,
    /// Their places in `Site::clusters`.
    clusters: Vec<u8>,
    lag: Time,
    cut: bool,
}

#[derive(Clone)]
struct Cluster {
    id: ClusterId,
    /// Its cache servers start here in `Site::servers`, and its Gutter servers follow them.
    first_server: u16,
    situation: Situation,
    warm_up: WarmUp,
    pipeline: Pipeline,
    down: bool,
    traffic: [Flow; Wire::ALL.len()],
}

#[derive(Clone)]
struct Server {
    cache: Cache,
    cluster: u8,
    frame: ServerFrame,
    busy_until: Time,
    down: bool,
}

impl Site {
    /// The scenario, with every setting as it is now.
    pub fn settings(&self) -> &Scenario {
        &self.settings
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The path that new requests run.
    pub fn path(&self, role: Role) -> &str {
        self.programs[self.paths[role as usize] as usize].text()
    }

    /// Operations that have begun and not ended, and calls that servers still hold for ones that gave up.
    pub fn in_flight(&self) -> usize {
        self.requests.len()
    }

    fn run_events(&mut self, until: Time) {
        while self.may_take(1)
            && let Some((now, event)) = self.events.pop_before(until)
        {
            self.now = now;
            match event {
                Event::AtCache { request, server } => {
                    self.with(request, |site, it| site.call_cache(it, server))
                }
                Event::InQueue { request, server } => {
                    self.with(request, |site, it| site.queue_call(it, server))
                }
                Event::AtRecent { request, server } => {
                    self.with(request, |site, it| site.call_recent(it, server))
                }
                Event::AtApp { request } => self.with(request, Site::write_without_database),
                Event::Packet { packet, leg } => self.move_packet(packet, leg),
                Event::BatchDue { cluster } => self.send_batch(cluster),
                Event::AtRouter { batch, cluster } => self.unpack_batch(batch, cluster),
                Event::Push { push, server } => self.deliver_push(push, server),
                Event::AtMarkers { request } => self.with(request, Site::call_markers),
                Event::AtDatabase { request, shard } => {
                    self.with(request, |site, it| site.admit_query(it, shard))
                }
                Event::QueryDone { request, shard } => {
                    self.with(request, |site, it| site.finish_query(it, shard))
                }
                Event::Deadline { request } => self.check_deadline(request),
                Event::Resume { request } => self.with(request, Site::resume),
                Event::Invalidate { key, server } => self.deliver_invalidation(key, server),
                Event::ClearMarker { key, region } => self.clear_marker(key, region),
                Event::Replicate { shard } => self.replicate(shard),
            }
        }
        self.now = until;
    }

    #[inline(always)]
    fn with(&mut self, request: u32, handle: impl FnOnce(&mut Site, Box<Request>)) {
        let request = self.requests.take(request);
        handle(self, request);
    }

    fn keep_house(&mut self) {
        let now = self.now;
        self.servers.iter_mut().for_each(|server| server.cache.tidy(now));
        self.regions.iter_mut().for_each(|region| region.markers.tidy(now));
        self.ledger.tidy(now, || self.requests.earliest_beginning());
        // Under a long timeout, the deadlines of calls that have been answered would pile up.
        self.events.tidy(|at, event| match event {
            Event::Deadline { request } => self.requests.times_out(request, at),
            _ => true,
        });
        self.end_finished_warm_ups();
    }
}

impl Simulation for Site {
    type Frame = SiteFrame;
    type Status = SiteStatus;

    fn start(scenario: &Scenario, allowance: Allowance) -> Site {
        Site { meter: Meter::new(allowance), ..Site::new(scenario) }
    }

    fn status(&self) -> SiteStatus {
        SiteStatus {
            settings: self.settings.clone(),
            shape: self.shape.clone(),
            paths: [Role::Read, Role::Write].map(|role| self.path(role).into()),
            hot_key: self.hot_key(),
        }
    }

    fn schedule(&mut self, event: (Time, Action)) {
        self.script.push_back(event);
    }

    fn now(&self) -> Time {
        self.now
    }

    fn advance(&mut self) {
        self.tick_end = self.now + TICK;
        while self.now < self.tick_end {
            self.run_script();
            let next_action = self.script.front().map_or(Time::NEVER, |event| event.0);
            // Batches that would be empty are passed over together.
            let batches = ((self.load.next_arrival().min(self.tick_end) - self.now).0 / BATCH.0).max(1);
            let until = (self.now + Time(batches * BATCH.0)).min(self.tick_end).min(next_action);
            self.start_arrivals(until);
            self.run_events(until);
        }
        if self.now.0.is_multiple_of(HOUSEKEEPING.0) {
            self.keep_house();
        }
    }

    fn overrun(&self) -> Option<&str> {
        self.meter.overrun.as_deref()
    }

    fn act(&mut self, action: Action) -> Result<(), String> {
        self.run_script();
        self.perform(action)
    }

    fn actions(&self) -> &[(Time, Action)] {
        &self.actions
    }

    fn take_frame(&mut self) -> SiteFrame {
        self.frame()
    }

    fn digest(&self) -> u64 {
        crate::kernel::mix(self.digest)
    }

    fn bytes(&self) -> usize {
        const FIXED: usize = 100_000;
        FIXED + total(&self.piles())
    }
}
