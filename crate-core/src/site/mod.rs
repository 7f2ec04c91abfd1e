//! The timed site: web servers run paths against caches and databases over a network with delays.
//!
//! Each part owns its state, and knows neither the others nor the observer. The [`Site`] carries messages
//! between them (in `calls`, `packets` and `writes`), and tells the observer what it sees.
//!
//! An event is a message reaching a server. The reply is no event: the client takes its next step at
//! once, on a clock of its own, and only its next call is queued. A client never runs past the end of the
//! current tick, so everything is settled whenever a caller can look.

mod actions;
mod caches;
mod calls;
mod close_up;
mod context;
mod databases;
mod ejection;
mod invalidation;
mod network;
mod observer;
mod packets;
mod placement;
mod prefetch;
mod warm_start;
mod web;
mod workload;
mod writes;

use self::caches::Caches;
pub use self::close_up::{CloseUp, Item, Lease, ServerContents};
use self::context::{Context, Event};
use self::databases::Databases;
use self::invalidation::Invalidation;
use self::network::Network;
pub use self::observer::{End, Exchange, Followed, KeyEvent, Outcome, Read, Sender, Trip};
use self::observer::{Observations, Observer, Stores};
use self::placement::Placement;
use self::web::{Connection, Request, WebTier};
use self::workload::{Arrival, Workload};
use crate::allowance::MemoryUse;
use crate::measure::SiteFrame;
use crate::node::{Key, Version};
use crate::path::Role;
use crate::protocol::{Design, Store};
use crate::scenario::{Scenario, SiteSettings, SystemKind};
use crate::simulation::{Clock, Timed};
use crate::topology::{RegionId, Shape};
use crate::{Action, Allowance, Part, Simulation, Time};

/// Arrivals are drawn this far ahead at a time, in a loop of their own.
const BATCH: Time = Time(500);
const HOUSEKEEPING: Time = Time::secs(1);
/// A path can loop without a call. About this many statements cost what one event does.
const STATEMENTS_IN_A_STEP: usize = 128;

#[derive(Clone)]
pub struct Site {
    cx: Context,
    workload: Workload,
    web: WebTier,
    network: Network,
    caches: Caches,
    databases: Databases,
    invalidation: Invalidation,
    observations: Observations,
    /// The latest batch, kept for its memory.
    arrivals: Vec<Arrival>,
    /// Memory has been prefetched for the arrivals before this.
    foreseen: Time,
}

pub struct SiteStatus {
    /// With every change made since the start.
    pub settings: SiteSettings,
    pub shape: Shape,
    /// For each [`Role`], the path that new requests run.
    pub paths: [String; 2],
    pub hot_key: Option<Key>,
}

impl Site {
    pub fn shape(&self) -> &Shape {
        self.cx.placement.shape()
    }

    /// Operations that have begun and not ended, and calls that servers still hold for ones that gave up.
    pub fn in_flight(&self) -> usize {
        self.web.requests.len()
    }

    /// The region where a key is written.
    pub(crate) fn master(&self, key: Key) -> RegionId {
        self.cx.placement.home(key).record.master
    }

    /// Traces one key from now on, or none.
    pub fn follow(&mut self, key: Option<Key>) {
        self.observations.tracer.follow(key);
    }

    /// What has happened to the followed key since this was last called.
    pub fn take_key_events(&mut self) -> Vec<KeyEvent> {
        self.observations.tracer.take_events()
    }

    /// Every database and cache server that could hold `key`, with the version that it holds now.
    pub fn copies(&self, key: Key) -> Vec<(Part, Option<Version>)> {
        let (stores, stand_ins) = (self.stores(), self.observations.blame.has_seen_stand_ins());
        let spare =
            if stand_ins && !self.cx.settings.protocol.gutter { Store::Fallback } else { Store::Gutter };
        let ids = self.cx.placement.clusters().map(|cluster| self.cx.placement.id_of(cluster));
        let all = self
            .shape()
            .regions()
            .map(Store::Database)
            .chain(ids.flat_map(|id| [Store::Cache(id), spare(id)]));
        all.filter_map(|store| Some((self.part_of(store, key)?, stores.held(store, key).value.version())))
            .collect()
    }

    /// The part of the map that is this store, for this key.
    pub fn part_of(&self, store: Store, key: Key) -> Option<Part> {
        let home = self.cx.placement.home(key);
        match store {
            Store::Database(region) => {
                let exists = self.cx.settings.protocol.design != Design::NoDatabase;
                (exists && home.record.database_for(region) == region).then_some(Part::Database(region))
            }
            Store::Local(_) | Store::Recent(_) | Store::Markers(_) | Store::ReadReplica(_) => None,
            Store::Cache(_) | Store::Gutter(_) | Store::Fallback(_) => {
                self.caches.server_of(store, home, &self.cx).map(|server| self.cx.placement.name_of(server))
            }
        }
    }

    fn stores(&self) -> Stores<'_> {
        Stores { cx: &self.cx, caches: &self.caches, databases: &self.databases }
    }

    fn observer(&mut self) -> Observer<'_> {
        self.observations.observer(&mut self.cx, &mut self.caches, &self.databases)
    }

    #[inline(always)]
    fn with(&mut self, request: u32, handle: impl FnOnce(&mut Site, Box<Request>)) {
        let request = self.web.requests.take(request);
        handle(self, request);
    }
}

impl Timed for Site {
    type Event = Event;

    fn clock(&self) -> &Clock<Event> {
        &self.cx.clock
    }

    fn clock_mut(&mut self) -> &mut Clock<Event> {
        &mut self.cx.clock
    }

    fn perform(&mut self, action: Action) -> Result<(), String> {
        match action {
            Action::Set(change) => self.change(change),
            Action::Site(action) => {
                self.cx.settings.check_action(action, self.shape()).map(|()| self.carry_out(action))
            }
            Action::Counter(_) => Err(SystemKind::Site.refusal()),
        }
    }

    fn start_arrivals(&mut self, limit: Time) -> Time {
        // Batches that would be empty are passed over together.
        let idle = self.workload.next_arrival().min(self.cx.clock.horizon()) - self.cx.now();
        let until = limit.min(self.cx.now() + Time((idle.0 / BATCH.0).max(1) * BATCH.0));
        if self.workload.next_arrival() >= until {
            return until;
        }
        let mut arrivals = std::mem::take(&mut self.arrivals);
        self.workload.draw(until, &self.cx.settings, &self.cx.placement, &mut arrivals);
        let statements = self.web.path(Role::Read).longest_run.max(self.web.path(Role::Write).longest_run);
        let steps = self.cx.settings.load.fan_out as usize * statements / STATEMENTS_IN_A_STEP;
        if self.may_take(arrivals.len() * steps) {
            self.prefetch(&arrivals, until);
            arrivals.iter().for_each(|arrival| self.arrive(arrival));
        }
        self.arrivals = arrivals;
        until
    }

    #[inline(always)]
    fn handle(&mut self, event: Event) {
        match event {
            Event::InQueue { request, server } => self.with(request, |site, it| site.queue_call(it, server)),
            Event::AtCache { request, server } => {
                // Nearly every event is one of these, and a closure would not be inlined.
                let request = self.web.requests.take(request);
                self.call_cache(request, server)
            }
            Event::AtLocal { request, server } => self.with(request, |site, it| site.call_local(it, server)),
            Event::TimedOut { server, cluster, web_server } => {
                self.count_timeout(Connection { cluster, web_server, server })
            }
            Event::AtRecent { request, server } => {
                self.with(request, |site, it| site.call_recent(it, server))
            }
            Event::AtMarkers { request } => self.with(request, Site::call_markers),
            Event::AtApp { request } => self.with(request, Site::call_app),
            Event::AtDatabase { request, shard } => {
                self.with(request, |site, it| site.admit_query(it, shard))
            }
            Event::QueryDone { request, shard } => {
                self.with(request, |site, it| site.finish_query(it, shard))
            }
            Event::Deadline { request } => self.check_deadline(request),
            Event::Resume { request } => self.with(request, Site::resume),
            Event::Packet { packet, leg } => self.move_packet(packet, leg),
            Event::Replicate { shard } => self.apply_writes(shard),
            Event::Applied { shard } => self.free_slot(shard),
            Event::BatchDue { shard, cluster } => self.send_batches(shard, cluster),
            Event::AtRouter { batch, cluster } => self.route_batch(batch, cluster),
            Event::Notice { notice, server } => self.deliver(notice, server),
            Event::ClearMarker { key, region } => self.clear_marker(key, region),
        }
    }

    fn end_tick(&mut self) {
        if self.cx.now() >= self.foreseen {
            self.foresee();
        }
        let (now, requests) = (self.cx.now(), &self.web.requests);
        if now.0.is_multiple_of(HOUSEKEEPING.0) {
            self.caches.tidy(now);
            self.observations.blame.tidy(now, || requests.earliest_beginning());
            // Under a long timeout, the deadlines of calls that have been answered would pile up.
            self.cx.clock.tidy(
                |at, event| !matches!(event, Event::Deadline { request } if !requests.times_out(request, at)),
            );
            self.web.ejections.tidy(now);
            self.web.end_finished_warm_ups(now);
        }
    }

    fn memory(&self) -> Vec<MemoryUse> {
        let blame = &self.observations.blame;
        let travelling = self.cx.clock.bytes() + self.invalidation.bytes() + blame.bytes_of_deletes_due();
        vec![
            MemoryUse { what: "the caches' items, leases and hold-offs", bytes: self.caches.bytes() },
            MemoryUse {
                what: "writes that replicas have yet to apply",
                bytes: self.databases.bytes_of_logs(),
            },
            MemoryUse { what: "deletes and other messages on their way", bytes: travelling },
            MemoryUse {
                what: "the versions of written keys",
                bytes: self.databases.bytes_of_rows() + blame.bytes_of_ledger(),
            },
            MemoryUse { what: "operations in flight", bytes: self.web.requests.bytes() },
            MemoryUse { what: "web servers' counts of timeouts", bytes: self.web.ejections.bytes() },
        ]
    }
}

impl Simulation for Site {
    type Frame = SiteFrame;
    type Status = SiteStatus;
    type Detail = CloseUp;
    type Settings = SiteSettings;

    fn settings_in(scenario: &Scenario) -> Option<&SiteSettings> {
        scenario.site()
    }

    fn start(settings: &SiteSettings, seed: u64, allowance: Allowance) -> Site {
        let clock = Clock::new(allowance, Event::Resume { request: 0 });
        let cx = Context { clock, settings: settings.clone(), placement: Placement::new(settings) };
        Site {
            workload: Workload::new(settings, seed, cx.placement.clusters().collect()),
            web: WebTier::new(&cx, seed),
            network: Network::new(&settings.network, seed),
            caches: Caches::new(settings, seed, &cx.placement),
            databases: Databases::new(settings, seed, &cx.placement),
            invalidation: Invalidation::new(cx.placement.clusters().len()),
            observations: Observations::new(&cx),
            arrivals: Vec::new(),
            foreseen: Time::ZERO,
            cx,
        }
    }

    fn status(&self) -> SiteStatus {
        SiteStatus {
            settings: self.cx.settings.clone(),
            shape: self.shape().clone(),
            paths: [Role::Read, Role::Write].map(|role| self.web.path(role).text().into()),
            hot_key: self.workload.hot_key(),
        }
    }

    fn watch(&mut self) {
        self.observations.journal = self.cx.settings.fits_close_up().then(Box::default);
    }

    fn detail(&self) -> Option<CloseUp> {
        self.close_up()
    }

    fn take_frame(&mut self) -> SiteFrame {
        let Site { cx, web, caches, databases, invalidation, .. } = self;
        self.observations.tallies.take_frame(cx, web, caches, databases, invalidation)
    }

    fn release(&mut self) {
        let mut empty = SiteSettings::default();
        empty.cache.items = 0;
        *self = Site::start(&empty, 0, Allowance::LIVE);
    }

    fn longest_path(&self, role: Role) -> Time {
        self.cx.now() - self.web.requests.earliest_in(role).min(self.cx.now())
    }

    fn digest(&self) -> u64 {
        self.observations.tallies.digest()
    }
}
