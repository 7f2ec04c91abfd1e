//! What a site's memory holds, for its checkpoints and its allowance.

use super::{Server, Site};
use crate::allowance::Pile;

impl Site {
    /// Counts steps that are about to be taken, and gives whether they may be.
    #[inline(always)]
    pub(super) fn may_take(&mut self, steps: usize) -> bool {
        !self.meter.count(steps) || self.is_within_allowance()
    }

    #[cold]
    #[inline(never)]
    fn is_within_allowance(&mut self) -> bool {
        let piles = self.piles();
        self.meter.check(self.now, &piles)
    }

    pub(super) fn piles(&self) -> [Pile; 5] {
        let servers = self.servers.iter().map(|server| size_of::<Server>() + server.cache.bytes());
        let markers = self.regions.iter().map(|region| region.markers.bytes());
        let rows_behind = self.regions.iter().map(|region| 13 * region.behind.capacity());
        let logs = self.shards.iter().map(|shard| shard.log.bytes());
        let pipelines = self.clusters.iter().map(|cluster| cluster.pipeline.bytes());
        let travelling = self.events.bytes() + self.parcels.bytes() + self.deletes_due.bytes();
        [
            ("the caches' items, leases and hold-offs", servers.chain(markers).sum()),
            ("writes that replicas have yet to apply", rows_behind.chain(logs).sum()),
            ("deletes and other messages on their way", travelling + pipelines.sum::<usize>()),
            ("the versions of written keys", self.ledger.bytes()),
            ("operations in flight", self.requests.bytes()),
        ]
    }
}
