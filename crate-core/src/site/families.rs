//! Key families and pools: which key an operation is for, and which servers hold it.

use std::ops::Range;

use super::placement::{Home, Placement, SLICES, deal};
use super::{Cluster, Site};
use crate::kernel::{Chance, Random, Zipf, mix};
use crate::node::{Cache, Key};
use crate::scenario::Layout;
use crate::{Scenario, Time};

const MARKER: u32 = 1 << 31;

pub struct Family {
    /// The chance of this family or an earlier one.
    up_to: Chance,
    popularity: Zipf,
    churn: f64,
    pub size: u16,
    pub servers: Range<u32>,
    pub layout: Layout,
    hands: Box<[u8; SLICES]>,
}

impl Family {
    pub fn all_of(scenario: &Scenario) -> Vec<Family> {
        let (whole, mut so_far) = (scenario.families.iter().map(|family| family.share).sum::<f64>(), 0.0);
        let family = |family: &crate::scenario::Family| {
            so_far += family.share;
            let (servers, layout) = scenario.servers_of(family);
            Family {
                up_to: Chance::of(so_far / whole),

                popularity: Zipf::new(family.keys, family.zipf),
                churn: family.churn,
                size: family.size as u16,
                hands: deal(servers.len() as u32),
                servers,
                layout,
            }
        };
        scenario.families.iter().map(family).collect()
    }

    pub fn server_of(&self, hash: u64) -> u8 {
        self.servers.start as u8 + self.hands[hash as usize % SLICES]
    }
}

impl Placement {
    pub fn family_of(&self, key: Key) -> Option<&Family> {
        self.families.get(key.family())
    }

    pub fn draw_family(&self, random: &mut Random) -> usize {
        let bits = random.pair().0;
        self.families.iter().position(|family| family.up_to.comes_up(bits)).unwrap_or(self.families.len() - 1)
    }

    pub fn draw_key(&self, family: usize, now: Time, random: &mut Random) -> Key {
        let Family { popularity, churn, .. } = &self.families[family];
        Key::in_family(family, popularity.sample(random).wrapping_sub((churn * now.as_secs()) as u64 as u32))
    }

    /// A client always asks the same replica, so `client` stands for its address.
    pub fn home_for(&self, key: Key, client: u32) -> Home {
        let mut home = self.home(key);
        if let Some(family) = self.family_of(key).filter(|family| family.layout == Layout::Replicated) {
            home.server = (family.servers.start + Random::below(client, family.servers.len() as u32)) as u8;
        }
        home
    }
}

impl Site {
    #[inline(always)]
    pub(super) fn weight_of(&self, key: Key) -> u16 {
        self.placement.family_of(key).map_or(1, |family| family.size)
    }

    /// The cluster whose server holds a region's one copy of a key. It is one that the region began with.
    pub(super) fn host_of(&self, home: Home, near: &Cluster) -> usize {
        let first = self.regions[near.id.region.index()].clusters[0];
        usize::from(first) + usize::from(home.slices[0]) % self.settings.topology.clusters as usize
    }

    /// The servers of a cluster that may hold a copy of a key.
    pub(super) fn holders(&self, key: Key, home: Home, cluster: usize) -> Range<u16> {
        let first = self.clusters[cluster].first_server;
        match self.placement.family_of(key) {
            Some(family) if family.layout == Layout::Replicated => {
                first + family.servers.start as u16..first + family.servers.end as u16
            }
            _ if home.regional && self.host_of(home, &self.clusters[cluster]) != cluster => first..first,
            _ => first + u16::from(home.server)..first + u16::from(home.server) + 1,
        }
    }

    /// The server and key of a remote marker, where a regional pool holds those among its other items.
    pub(super) fn marker_in_pool(&self, key: Key, first_cluster: u8) -> Option<(usize, Key)> {
        let family = self.placement.families.iter().find(|family| family.layout == Layout::Regional)?;
        let home = Home { server: family.server_of(mix(key.0.into())), ..self.placement.home(key) };
        let host = self.host_of(home, &self.clusters[usize::from(first_cluster)]);
        Some((self.clusters[host].home_server(home), Key(key.0 | MARKER)))
    }

    /// Fills each server with the keys of its families that are read most for their size.
    pub(super) fn warm_pools(&mut self, store: impl Fn(&mut Cache, Key, u16)) {
        let mut hottest = vec![Vec::new(); self.servers.len()];
        let mut room = vec![self.settings.cache.items; self.servers.len()];
        let families = &self.settings.families;
        let mut ranks = vec![0; families.len()];
        // A family stops once this many of its keys in a row have found no room.
        let mut patience = vec![64 * self.settings.topology.cache_servers; families.len()];
        let total = Vec::from_iter(self.placement.families.iter().map(|it| it.popularity.total_weight()));
        let rate = |index: usize, rank: u32| {
            let family = &families[index];
            family.share * libm::pow(f64::from(rank + 1), -family.zipf)
                / total[index]
                / f64::from(family.size)
        };
        let mut rates = Vec::from_iter((0..families.len()).map(|index| rate(index, 0)));
        loop {
            let left = (0..families.len())
                .filter(|&index| ranks[index] < families[index].keys && patience[index] > 0);
            let Some(index) = left.max_by(|&a, &b| rates[a].total_cmp(&rates[b])) else { break };
            let (key, size) = (Key::in_family(index, ranks[index]), families[index].size);
            ranks[index] += 1;
            rates[index] = rate(index, ranks[index]);
            patience[index] -= 1;
            let home = self.placement.home(key);
            for server in
                (0..self.clusters.len()).flat_map(|cluster| self.holders(key, home, cluster)).map(usize::from)
            {
                if let Some(left) = room[server].checked_sub(size) {
                    (room[server], patience[index]) = (left, 64 * self.settings.topology.cache_servers);
                    hottest[server].push((key, size as u16));
                }
            }
        }
        for (server, keys) in self.servers.iter_mut().zip(hottest) {
            server.cache.reserve(keys.len());
            keys.into_iter().rev().for_each(|(key, size)| store(&mut server.cache, key, size));
        }
    }
}
