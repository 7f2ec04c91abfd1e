//! Reads memory shortly before it is needed. In a loop with nothing else to do, the processor waits for
//! all of its cache misses at once. No result depends on any of this.

use super::Site;
use super::load::{Arrival, Operation};
use crate::Time;

impl Site {
    pub(super) fn prefetch_for(&mut self, arrivals: &[Arrival]) {
        // A lone miss has no other to overlap with.
        if arrivals.len() < 2 {
            return;
        }
        let mut words = self.prefetched;
        for arrival in arrivals {
            let server = self.clusters[usize::from(arrival.cluster)].home_server(arrival.home);
            words ^= self.servers[server].cache.prefetch(arrival.key);
        }
        // A commit looks at the key's copy in every cluster.
        for write in arrivals.iter().filter(|arrival| arrival.operation != Operation::Read) {
            for cluster in &self.clusters {
                words ^= self.servers[cluster.home_server(write.home)].cache.prefetch_entry(write.key);
            }
            words ^= self.ledger.latest(write.key).0;
        }
        self.prefetched = words;
    }

    /// A replica that applies a write deletes its key in each of its clusters, long after it was last touched.
    pub(super) fn prefetch_for_replicas(&mut self, until: Time) {
        let mut words = self.prefetched;
        for shard in self.shards.iter().filter(|shard| shard.log.is_due_by(until)) {
            let region = &self.regions[shard.region.index()];
            for key in shard.log.keys_due_by(until, region.lag) {
                let home = self.placement.home(key);
                words ^= region.behind.get(&key).map_or(0, |row| row.0.0);
                for cluster in region.clusters.iter().map(|&index| &self.clusters[usize::from(index)]) {
                    words ^= self.servers[cluster.home_server(home)].cache.prefetch_entry(key);
                }
            }
        }
        self.prefetched = words;
    }
}
