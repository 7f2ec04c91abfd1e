//! Reads ahead the memory that a batch of time will need, so that the waits for it overlap. It changes no result.

use std::hint::black_box;

use super::context::{Context, Event};
use super::web::Request;
use super::workload::{Arrival, Operation};
use super::{BATCH, Site};
use crate::Time;

/// With fewer arrivals in a batch, too few queries end in it to be worth looking for.
const BUSY: usize = 16;
/// Under a light load, about this many arrivals are foreseen at a time.
const FORESEEN: f64 = 64.0;
/// The entries of fewer keys stay in the processor's cache.
const MANY_KEYS: u32 = 50_000;

impl Site {
    /// A lone miss of the processor's cache has no other to overlap with. So where batches are nearly empty, a
    /// copy of the workload tells which keys come next, unless an action changes that.
    pub(super) fn foresee(&mut self) {
        let (Context { settings, placement, .. }, now) = (&self.cx, self.cx.now());
        let rate = settings.load.rate.max(1.0);
        // A family's keys depend on where the batches end.
        if rate * BATCH.as_secs() < 2.0 && settings.load.keys >= MANY_KEYS && settings.families.is_empty() {
            self.foreseen = now + Time((FORESEEN * 1e6 / rate) as u64);
            self.workload.clone().draw(self.foreseen, settings, placement, &mut self.arrivals);
            self.caches.prefetch(&self.arrivals, placement);
        }
    }

    pub(super) fn prefetch(&self, arrivals: &[Arrival], until: Time) {
        if arrivals.len() > 1 {
            self.caches.prefetch(arrivals, &self.cx.placement);
        }
        if arrivals.len() >= BUSY {
            self.prefetch_queries(until);
        }
        if arrivals.len() > self.cx.placement.shards().len() {
            self.prefetch_replicated(until);
        }
    }

    /// A query that ends reads its row. Then a reader fills its cache, and a write reaches every copy.
    fn prefetch_queries(&self, until: Time) {
        let (placement, mut ending) = (&self.cx.placement, Vec::new());
        self.cx.clock.preview(until, |event| {
            if let Event::QueryDone { request, .. } = event {
                ending.push(request);
            }
        });
        let queries = ending.iter().filter_map(|&id| self.web.requests.get(id));
        let row_and_entry = |&Request { key, home_server, .. }: &Request| {
            self.databases.latest(key).0 ^ self.caches.cache(home_server).prefetch_entry(key)
        };
        black_box(queries.clone().map(row_and_entry).fold(0, |words, word| words ^ word));
        for write in queries.filter(|query| query.operation != Operation::Read) {
            self.caches.prefetch_copies(write.key, write.home, placement.clusters(), placement);
        }
    }

    fn prefetch_replicated(&self, until: Time) {
        let placement = &self.cx.placement;
        for (region, key) in self.databases.keys_due_by(until) {
            let clusters = self.shape().clusters_in(region).map(|id| placement.index_of(id));
            self.caches.prefetch_copies(key, placement.home(key), clusters, placement);
            black_box(self.databases.row(region, key));
        }
    }
}
