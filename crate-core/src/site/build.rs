//! Builds a site, warm, and the clusters that join it later.

use std::sync::Arc;

use super::caches::ITEM_WEIGHT;
use super::{Cluster, Event, Load, Placement, Region, Requests, Server, Shard, Site, WarmUp};
use crate::kernel::{Delays, Purpose, Random, Wheel};
use crate::measure::Ledger;
use crate::node::{Cache, Condition, Key, Op, Token, Value, Version};
use crate::path::{Program, Reach, Role, Situation, path_text};
use crate::scenario::{ClusterId, Shape};
use crate::{Scenario, Time};

impl Site {
    pub fn new(scenario: &Scenario) -> Site {
        let topology = scenario.topology;
        let shape = Shape::new(topology);
        let region = |index: u32| Region {
            markers: Cache::new(scenario.cache.items),
            rows: Default::default(),
            first_cluster: (index * topology.clusters) as u8,
            lag: scenario.db.replication_lag,
            cut: false,
        };
        let shards_of = |region| (0..topology.db_shards).map(move |_| Shard::new(region, scenario.db.slots));
        let mut site = Site {
            settings: scenario.clone(),
            placement: Arc::new(Placement::new(topology)),
            now: Time::ZERO,
            tick_end: Time::ZERO,
            events: Wheel::new(Event::Replicate { shard: 0 }),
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
            regions: (0..topology.regions).map(region).collect(),
            clusters: Vec::new(),

            servers: Vec::new(),
            shards: shape.regions().flat_map(shards_of).collect(),
            ledger: Ledger::default(),
            deletes_due: Default::default(),
            digest: 0,
            frame_began: Time::ZERO,
            stale_reads: Default::default(),
            followed: None,
            key_events: Vec::new(),
            shape: shape.clone(),
        };
        let warm = std::iter::repeat_n(site.warm_caches(), shape.all_clusters().count());
        shape.all_clusters().zip(warm).for_each(|(id, caches)| site.add_cluster(id, caches));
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
            down: false,
            traffic: Default::default(),
        });

        caches.resize(
            (topology.cache_servers + topology.gutter_servers) as usize,
            Cache::new(self.settings.cache.items),
        );
        // A clone has no spare space, and would move all its items for the first lease.
        caches.iter_mut().for_each(|cache| cache.reserve(cache.used() as usize / 16));
        let server = |cache| Server { cache, cluster: index, frame: Default::default(), down: false };
        self.servers.extend(caches.into_iter().map(server));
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
            server.reserve(keys.len());
            for &key in keys.iter().rev() {
                let (value, ttl) = (Value::of(Version(0)), ttl_left(key, cache.ttl));
                let set = Op::Store { condition: Condition::Always, value, token: Token::NONE, ttl };
                server.serve(key, ITEM_WEIGHT, set, Time::ZERO);
            }
            server
        };
        hottest.into_iter().map(fill).collect()
    }

    /// Points new requests at the paths that the protocol and the site's shape now call for.
    pub(super) fn write_paths(&mut self) {
        let reach = Reach::of(&self.shape);
        for role in [Role::Read, Role::Write] {
            let text = path_text(&self.settings.protocol, reach, role);
            let known = self.programs.iter().position(|program| program.text() == text);
            self.paths[role as usize] = known.unwrap_or_else(|| {
                let program =
                    Program::compile(&text, role).expect("paths are checked when a scenario is read");
                self.programs.push(program);
                self.programs.len() - 1
            }) as u16;
        }
    }
}

/// Multiples of the golden ratio spread any run of keys evenly over the TTL.
fn ttl_left(key: Key, ttl: Time) -> Time {
    if ttl.is_never() {
        return ttl;
    }
    let fraction = (key.0 + 1).wrapping_mul(0x9e37_79b9);
    ttl - Time(((u128::from(ttl.0) * u128::from(fraction)) >> 32) as u64)
}
