//! Builds a site, warm, and the clusters that join it later.

use std::sync::Arc;

use super::{
    Cluster, DeletesDue, Event, Load, Pages, Parcels, Placement, Region, Requests, Server, Shard, Site,
    WarmUp,
};
use crate::allowance::Meter;
use crate::kernel::{Delays, Purpose, Random, Wheel};
use crate::measure::{Ledger, Traffic};
use crate::node::{Cache, Condition, Key, LeaseTerms, Op, Token, Value, Version};
use crate::path::{Program, Reach, Role, Situation, path_text};
use crate::topology::{ClusterId, Shape};
use crate::{Allowance, Scenario, Time};

/// A full cache gets a sixteenth more space, or it would move all its items for the first lease.
const SPARE_SHARE: usize = 16;
/// A file can change the paths tens of thousands of times, so only the latest are looked through.
const PROGRAMS_REUSED: usize = 64;

impl Site {
    pub fn new(scenario: &Scenario) -> Site {
        let topology = scenario.topology;
        let shape = Shape::new(topology);
        let region = |_| Region {
            markers: Cache::new(scenario.cache.items),
            behind: Default::default(),
            clusters: Vec::new(),
            lag: scenario.db.replication_lag,
            cut: false,
        };
        let shards_of = |region| (0..topology.db_shards).map(move |_| Shard::new(region, scenario.db.slots));
        let mut site = Site {
            settings: scenario.clone(),
            placement: Arc::new(Placement::new(scenario)),
            now: Time::ZERO,
            tick_end: Time::ZERO,
            events: Wheel::new(Event::Replicate { shard: 0 }),
            meter: Meter::new(Allowance::BATCH),
            script: scenario.events.iter().copied().collect(),
            actions: Vec::new(),
            load: Load::new(scenario),
            arrivals: Vec::new(),
            prefetched: 0,
            jitter: Delays::new(scenario.network.jitter, Random::new(scenario.seed, Purpose::Network)),
            service: Delays::new(scenario.db.service, Random::new(scenario.seed, Purpose::Service)),
            programs: Vec::new(),
            paths: [0; 2],
            requests: Requests::default(),
            pages: Pages::new(),
            stand_ins_used: false,
            parcels: Parcels::new(),
            detours: !scenario.pools.is_empty()
                || scenario.cache.packet_cost + scenario.cache.key_cost > Time::ZERO,
            traffic: Traffic {
                families: scenario.families.iter().map(|family| (family.name.clone(), 0, 0)).collect(),
                ..Traffic::default()
            },
            regions: (0..topology.regions).map(region).collect(),
            clusters: Vec::new(),

            servers: Vec::new(),
            shards: shape.regions().flat_map(shards_of).collect(),
            ledger: Ledger::default(),
            deletes_due: DeletesDue::new(),
            digest: 0,
            frame_began: Time::ZERO,
            stale_reads: Default::default(),
            followed: None,
            key_events: Vec::new(),
            shape: shape.clone(),
        };
        let (starts_warm, has_families) = (scenario.protocol.uses_caches(), !scenario.families.is_empty());
        let caches = if starts_warm && !has_families { site.warm_caches() } else { Vec::new() };
        let copies = std::iter::repeat_n(caches, shape.all_clusters().count());
        shape.all_clusters().zip(copies).for_each(|(id, caches)| site.add_cluster(id, caches));
        if starts_warm && has_families {
            site.warm_pools(|cache, key, weight| store_warm(cache, key, weight, scenario.cache.ttl));
        }
        site.write_paths();
        site
    }

    /// Servers beyond `caches`, Gutter's among them, start empty.
    pub(super) fn add_cluster(&mut self, id: ClusterId, mut caches: Vec<Cache>) {
        let (topology, index) = (self.settings.topology, self.clusters.len() as u8);
        self.clusters.push(Cluster {
            id,
            first_server: self.servers.len() as u16,
            situation: Situation::of(id, false),
            warm_up: WarmUp::default(),
            pipeline: Default::default(),
            down: false,
            traffic: Default::default(),
        });

        caches.resize(
            (topology.cache_servers + topology.gutter_servers) as usize,
            Cache::new(self.settings.cache.items),
        );
        for cache in &mut caches {
            cache.reserve(cache.used() as usize / SPARE_SHARE);
            cache.lease_terms = LeaseTerms {
                lifetime: self.settings.cache.lease_lifetime,
                interval: self.settings.cache.lease_interval,
            };
        }
        let server = |cache| Server {
            cache,
            cluster: index,
            frame: Default::default(),
            busy_until: Time::ZERO,
            down: false,
        };
        self.servers.extend(caches.into_iter().map(server));
        self.regions[id.region.index()].clusters.push(index);
        self.deletes_due.add_cluster();
        self.load.regions.push(id.region);
        self.steer_users();
    }

    /// One cluster's caches, each with its hottest keys, the hottest most recently used.
    fn warm_caches(&self) -> Vec<Cache> {
        let Scenario { topology, cache, load, .. } = self.settings;
        let mut hottest = vec![Vec::new(); topology.cache_servers as usize];
        let mut room_left = u64::from(topology.cache_servers) * u64::from(cache.items);
        for key in (0..load.keys).map(Key) {
            if room_left == 0 {
                break;
            }
            let keys = &mut hottest[usize::from(self.placement.home(key).server)];
            if keys.len() < cache.items as usize {
                keys.push(key);
                room_left -= 1;
            }
        }
        let fill = |keys: Vec<Key>| {
            let mut server = Cache::new(cache.items);
            server.reserve(keys.len() + keys.len() / SPARE_SHARE);
            keys.iter().rev().for_each(|&key| store_warm(&mut server, key, 1, cache.ttl));
            server
        };
        hottest.into_iter().map(fill).collect()
    }

    /// Points new requests at the paths that the protocol and the site's shape now call for.
    pub(super) fn write_paths(&mut self) {
        let reach = Reach::of(&self.shape);
        for role in [Role::Read, Role::Write] {
            let text = path_text(&self.settings.protocol, reach, role);
            let recent = self.programs.len().saturating_sub(PROGRAMS_REUSED)..self.programs.len();
            let known = recent.into_iter().find(|&index| self.programs[index].text() == text);
            self.paths[role as usize] = known.unwrap_or_else(|| {
                let program =
                    Program::compile(&text, role).expect("paths are checked when a scenario is read");
                self.programs.push(program);
                self.programs.len() - 1
            }) as u32;
        }
    }
}

fn store_warm(cache: &mut Cache, key: Key, weight: u16, ttl: Time) {
    let (value, ttl) = (Value::of(Version(0)), ttl_left(key, ttl));
    cache.serve(
        key,
        weight,
        Op::Store { condition: Condition::Always, value, token: Token::NONE, ttl },
        Time::ZERO,
    );
}

/// Multiples of the golden ratio spread any run of keys evenly over the TTL.
fn ttl_left(key: Key, ttl: Time) -> Time {
    if ttl.is_never() {
        return ttl;
    }
    let fraction = (key.0 + 1).wrapping_mul(0x9e37_79b9);
    ttl - Time(((u128::from(ttl.0) * u128::from(fraction)) >> 32) as u64)
}
