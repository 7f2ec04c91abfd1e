//! The scenario file: its settings, defaults, limits and errors.

mod action;
mod built_in;
mod counter;
mod error;
pub(crate) mod events;
mod experiment;
mod explore;
mod families;
pub(crate) mod field;
mod file;
pub mod limits;
mod parse;
mod reference;
pub(crate) mod settings;
mod under_load;
pub(crate) mod value;
mod write;

pub use action::{Action, Change, Contents, Switch};
pub use built_in::{BUILT_INS, BuiltIn, COUNTERS, EXPERIMENTS, LECTURES, LESSONS, RACES};
pub use counter::{CachedTotal, CounterSettings, Knob, Task, TotalBy};
pub use error::{Location, ScenarioError};
pub use events::{Event, event_kinds};
pub use experiment::Experiment;
pub use explore::{Explore, Fault, Start};
pub use families::{Family, Layout, Pool};
pub(crate) use file::{File, Keys};
pub use reference::{Entry, reference};
pub use settings::setting_names;
pub use value::Form;

use crate::Time;
use crate::node::LeaseTerms;
use crate::protocol::{Design, Failover, Masters, Protocol};
use crate::topology::{ClusterId, Part, RegionId, Shape, Topology};

#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub title: String,
    pub about: String,
    /// The overrides of the twin that the page offers first.
    pub twin: Vec<String>,
    pub seed: u64,
    pub duration: Time,
    pub topology: Topology,
    pub load: Load,
    pub cache: CacheSettings,
    pub network: NetworkSettings,
    pub db: DbSettings,
    pub protocol: Protocol,
    pub invalidation: Invalidation,
    pub families: Vec<Family>,
    pub pools: Vec<Pool>,
    /// Whether the file has a `[counter]` table, and so simulates that and no site.
    pub is_counter: bool,
    pub counter: CounterSettings,
    /// In order of time.
    pub events: Vec<Event>,
    pub explore: Explore,
    pub experiment: Option<Experiment>,
    pub fix: Option<Box<Fix>>,
}

/// A change of settings that removes what the scenario shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub name: String,
    pub about: String,
    /// The scenario with the change made.
    pub scenario: Scenario,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Load {
    pub rate: f64,
    pub keys: u32,
    pub zipf: f64,
    pub write_share: f64,
    /// `None` follows `zipf`.
    pub write_zipf: Option<f64>,
    pub read_back: f64,
    pub fan_out: u32,
    /// `None` is no tie between a key and a region.
    pub locality: Option<f64>,
    pub derived_share: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheSettings {
    pub items: u32,
    pub ttl: Time,
    pub packet_cost: Time,
    pub key_cost: Time,
    pub topples_after: Time,
    pub lease_lifetime: Time,
    pub lease_interval: Time,
}

impl CacheSettings {
    /// A server's time for a packet of this many keys.
    pub(crate) fn cost_of(&self, keys: usize) -> Time {
        self.packet_cost + Time(self.key_cost.0 * keys as u64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NetworkSettings {
    pub latency: Time,
    pub between_regions: Time,
    pub jitter: Time,
    pub timeout: Time,
    pub between_clusters: Time,
    pub window: u32,
    pub buffer: u32,
    pub reply_time: Time,
    pub packet_time: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DbSettings {
    pub slots: u32,
    pub service: Time,
    pub queue: u32,
    pub replication_lag: Time,
    pub masters: Masters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invalidation {
    pub pipeline: bool,
    pub batch_size: u32,
    pub batch_interval: Time,
}

impl Default for Scenario {
    fn default() -> Scenario {
        Scenario {
            title: String::new(),
            about: String::new(),
            twin: Vec::new(),
            seed: 1,
            duration: Time::secs(60),
            topology: Topology { regions: 2, clusters: 2, cache_servers: 8, gutter_servers: 1, db_shards: 4 },
            load: Load {
                rate: 20_000.0,
                keys: 100_000,
                zipf: 0.99,
                write_share: 0.01,
                write_zipf: None,
                read_back: 0.0,
                fan_out: 1,
                locality: None,
                derived_share: 0.0,
            },
            cache: CacheSettings {
                items: 20_000,
                ttl: Time::NEVER,
                packet_cost: Time::ZERO,
                key_cost: Time::ZERO,
                topples_after: Time::NEVER,
                lease_lifetime: LeaseTerms::USUAL.lifetime,
                lease_interval: LeaseTerms::USUAL.interval,
            },
            network: NetworkSettings {
                latency: Time(100),
                between_regions: Time::millis(35),
                jitter: Time(50),
                timeout: Time::secs(1),
                between_clusters: Time(200),
                window: limits::FAN_OUT,
                buffer: limits::FAN_OUT,
                reply_time: Time::ZERO,
                packet_time: Time::ZERO,
            },
            db: DbSettings {
                slots: 32,
                service: Time::millis(1),
                queue: 10_000,
                replication_lag: Time::millis(500),
                masters: Masters::Primary,
            },
            protocol: Protocol::default(),
            invalidation: Invalidation { pipeline: false, batch_size: 100, batch_interval: Time::millis(10) },
            families: Vec::new(),
            pools: Vec::new(),
            experiment: None,
            is_counter: false,
            counter: CounterSettings::default(),
            events: Vec::new(),
            explore: Explore::default(),
            fix: None,
        }
    }
}
