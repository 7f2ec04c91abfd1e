//! Reads memory shortly before it is needed. In a loop with nothing else to do, the processor waits for
//! all of its cache misses at once. No result depends on any of this.

use super::Site;
use super::load::{Arrival, Operation};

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
        }
        self.prefetched = words;
    }
}
