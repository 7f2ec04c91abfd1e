//! Where keys live. Nothing else knows which server or shard has a key.

use super::Site;
use crate::kernel::mix;
use crate::node::Key;
use crate::ordered::sorted_by_key;
use crate::path::Place;
use crate::scenario::{RegionId, Topology};

/// Keys hash to this many slices, and whole slices are dealt to servers.
const SLICES: usize = 1 << 14;

/// A consistent hash that is even to within one slice and takes one look-up.
pub struct Placement {
    server: Box<[u8; SLICES]>,
    gutter: Box<[u8; SLICES]>,
    shard: Box<[u8; SLICES]>,
}

/// A key's numbers within any cluster and any region.
#[derive(Clone, Copy)]
pub struct Home {
    pub server: u8,
    slices: [u16; 2],
}

impl Placement {
    pub fn new(topology: Topology) -> Placement {
        Placement {
            server: deal(topology.cache_servers),
            gutter: deal(topology.gutter_servers),
            shard: deal(topology.db_shards),
        }
    }

    #[inline]
    pub fn home(&self, key: Key) -> Home {
        let hash = mix(u64::from(key.0) + 1);
        Home {
            server: self.server[hash as usize % SLICES],
            slices: [(hash >> 16) as u16, (hash >> 32) as u16],
        }
    }
}

/// Each new owner takes its share from those that have most, so no slice moves between old owners.
fn deal(owners: u32) -> Box<[u8; SLICES]> {
    let mut table = Box::new([0; SLICES]);
    let mut hands = vec![(0..SLICES).collect::<Vec<_>>()];
    for newcomer in 1..owners as usize {
        let donors = sorted_by_key(0..newcomer, |&donor| std::cmp::Reverse(hands[donor].len()));
        let taken =
            donors.iter().cycle().take(SLICES / (newcomer + 1)).filter_map(|&donor| hands[donor].pop());
        let hand: Vec<usize> = taken.collect();
        hand.iter().for_each(|&slice| table[slice] = newcomer as u8);
        hands.push(hand);
    }
    table
}

impl Site {
    /// The server that `place` means for a key and a client of this cluster, if there is one.
    #[inline(always)]
    pub(super) fn route(&self, place: Place, home: Home, cluster: u8) -> Option<u16> {
        let cluster = &self.clusters[usize::from(cluster)];
        match place {
            Place::Cache => Some(cluster.first_server + u16::from(home.server)),
            Place::Warm => {
                let warm = self.regions[cluster.id.region.index()].first_cluster;
                Some(self.clusters[usize::from(warm)].first_server + u16::from(home.server))
            }
            Place::Gutter if self.settings.topology.gutter_servers > 0 => {
                let number = self.placement.gutter[usize::from(home.slices[0]) % SLICES];
                Some(cluster.first_server + self.settings.topology.cache_servers as u16 + u16::from(number))
            }
            Place::Gutter | Place::Everywhere | Place::Markers | Place::Db | Place::Primary => None,
        }
    }

    /// The region where a key is written.
    #[inline(always)]
    pub(super) fn master(&self, _key: Key) -> RegionId {
        RegionId::PRIMARY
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
