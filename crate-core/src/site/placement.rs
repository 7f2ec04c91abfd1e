//! Where keys live. Nothing else knows which server or shard has a key.

use super::families::Family;
use super::{Cluster, Site};
use crate::Scenario;
use crate::kernel::mix;
use crate::node::Key;
use crate::path::Place;
use crate::scenario::{Failover, Layout, Masters};
use crate::topology::RegionId;

/// Keys hash to this many slices, and whole slices are dealt to servers.
pub const SLICES: usize = 1 << 14;

/// A consistent hash that is even to within one slice and takes one look-up.
pub struct Placement {
    server: Box<[u8; SLICES]>,
    gutter: Box<[u8; SLICES]>,
    shard: Box<[u8; SLICES]>,
    pub families: Vec<Family>,
}

/// A key's numbers within any cluster and any region.
#[derive(Clone, Copy)]
pub struct Home {
    pub server: u8,
    /// Whether the region has one copy for all its clusters.
    pub regional: bool,
    pub slices: [u16; 2],
}

impl Placement {
    pub fn new(scenario: &Scenario) -> Placement {
        let topology = scenario.topology;
        Placement {
            server: deal(topology.cache_servers),
            gutter: deal(topology.gutter_servers),
            shard: deal(topology.db_shards),
            families: Family::all_of(scenario),
        }
    }

    #[inline]
    pub fn home(&self, key: Key) -> Home {
        let hash = mix(u64::from(key.0) + 1);
        let (server, regional) = match self.family_of(key) {
            None => (self.server[hash as usize % SLICES], false),
            Some(family) => (family.server_of(hash), family.layout == Layout::Regional),
        };
        Home { server, regional, slices: [(hash >> 16) as u16, (hash >> 32) as u16] }
    }
}

/// Each new owner takes its share from those that have most, so no slice moves between old owners.
pub fn deal(owners: u32) -> Box<[u8; SLICES]> {
    let mut table = Box::new([0; SLICES]);
    let mut hands = vec![(0..SLICES).collect::<Vec<_>>()];
    for newcomer in 1..owners as usize {
        let mut donors: Vec<usize> = (0..newcomer).collect();
        donors.sort_by_key(|&donor| std::cmp::Reverse(hands[donor].len()));
        let taken =
            donors.iter().cycle().take(SLICES / (newcomer + 1)).filter_map(|&donor| hands[donor].pop());
        let hand: Vec<usize> = taken.collect();
        hand.iter().for_each(|&slice| table[slice] = newcomer as u8);
        hands.push(hand);
    }
    table
}

/// The region of the user whose key this is.
pub fn own_region(key: Key, regions: u32) -> RegionId {
    RegionId((key.0 % regions) as u8)
}

impl Site {
    /// The server that `place` means for a key and a client of this cluster, if there is one.
    #[inline(always)]
    pub(super) fn route(&self, place: Place, home: Home, cluster: u8) -> Option<u16> {
        let cluster = &self.clusters[usize::from(cluster)];
        match place {
            Place::Cache | Place::Warm | Place::Recent if home.regional => {
                Some(self.clusters[self.host_of(home, cluster)].home_server(home) as u16)
            }
            Place::Fallback => self.stand_in(home, cluster),
            Place::Cache | Place::Recent => Some(cluster.first_server + u16::from(home.server)),
            Place::Warm => {
                let warm = self.regions[cluster.id.region.index()].clusters[0];
                Some(self.clusters[usize::from(warm)].first_server + u16::from(home.server))
            }
            Place::Gutter if self.settings.topology.gutter_servers > 0 => {
                let number = self.placement.gutter[usize::from(home.slices[0]) % SLICES];
                Some(cluster.first_server + self.settings.topology.cache_servers as u16 + u16::from(number))
            }
            Place::Gutter | Place::Everywhere | Place::Markers | Place::Db | Place::Primary | Place::App => {
                None
            }
        }
    }

    /// The server that takes a failed one's key: the next one up, or any survivor by hash.
    #[inline(never)]
    fn stand_in(&self, home: Home, cluster: &Cluster) -> Option<u16> {
        let count = self.settings.topology.cache_servers as u16;
        let others = (1..count).map(|step| cluster.first_server + (u16::from(home.server) + step) % count);
        let mut survivors = others.filter(|&server| !self.servers[usize::from(server)].down);
        match self.settings.protocol.failover {
            Failover::Rehash => {
                survivors.max_by_key(|&server| mix(u64::from(home.slices[0]) << 16 | u64::from(server)))
            }
            Failover::Neighbour | Failover::Database => survivors.next(),
        }
    }

    /// The region where a key is written.
    #[inline(always)]
    pub(crate) fn master(&self, key: Key) -> RegionId {
        match self.settings.db.masters {
            Masters::Primary => RegionId::PRIMARY,
            Masters::PerRecord | Masters::Partitioned => own_region(key, self.settings.topology.regions),
        }
    }

    /// The database that `db` means for a key in this region.
    #[inline(always)]
    pub(super) fn database_for(&self, region: RegionId, key: Key) -> RegionId {
        if self.settings.db.masters == Masters::Partitioned { self.master(key) } else { region }
    }

    #[inline(always)]
    pub(super) fn shard_of(&self, home: Home, region: RegionId) -> u16 {
        let number = self.placement.shard[usize::from(home.slices[1]) % SLICES];
        u16::from(region.0) * self.settings.topology.db_shards as u16 + u16::from(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_are_dealt_evenly_and_move_only_to_a_new_owner() {
        for owners in [2, 3, 8, 100, 256] {
            let (before, after) = (deal(owners - 1), deal(owners));
            assert!(
                before.iter().zip(after.iter()).all(|(old, new)| old == new || u32::from(*new) == owners - 1)
            );
            for owner in 0..owners {
                let held = after.iter().filter(|&&slice| u32::from(slice) == owner).count();
                assert!(held.abs_diff(SLICES / owners as usize) <= 1, "{owner} of {owners} has {held}");
            }
        }
    }
}
