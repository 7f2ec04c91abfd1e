use super::{Histogram, share};

/// Sums that belong to the site as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Traffic {
    /// Calls of paths that have ended, with a reply or without.
    pub calls: u64,
    /// Messages.
    pub between_regions: u64,
    pub between_clusters: u64,
    /// Packets that databases sent to caches or routers.
    pub invalidation_packets: u64,
    /// Deletes that reached a working server, and those that removed an item.
    pub deletes: u64,
    pub deletes_found: u64,
    pub pages: u64,
    pub page_latencies: Histogram,
    pub page_servers: u64,
    pub page_packets: u64,
    pub lost_replies: u64,
    /// Reads and hits, for each family.
    pub families: Vec<(String, u64, u64)>,
}

impl Traffic {
    pub fn merge(&mut self, later: &Traffic) {
        self.calls += later.calls;
        self.between_regions += later.between_regions;
        self.between_clusters += later.between_clusters;
        self.invalidation_packets += later.invalidation_packets;
        self.deletes += later.deletes;
        self.deletes_found += later.deletes_found;
        self.pages += later.pages;
        self.page_latencies.merge(&later.page_latencies);
        self.page_servers += later.page_servers;
        self.page_packets += later.page_packets;
        self.lost_replies += later.lost_replies;
        for (family, later) in self.families.iter_mut().zip(&later.families) {
            (family.1, family.2) = (family.1 + later.1, family.2 + later.2);
        }
    }

    pub fn figures(&self, seconds: f64, gets: u64) -> [(&'static str, f64); 13] {
        let of = |part: u64, whole: u64| share(part as f64, whole as f64);
        let per_second = |count: u64| share(count as f64, seconds);
        [
            ("calls", self.calls as f64),
            ("between_regions_per_s", per_second(self.between_regions)),
            ("between_clusters_per_s", per_second(self.between_clusters)),
            ("invalidation_packets_per_s", per_second(self.invalidation_packets)),
            ("deletes_per_s", per_second(self.deletes)),
            ("deletes_found_rate", of(self.deletes_found, self.deletes)),
            ("pages", self.pages as f64),
            ("p50_page_ms", self.page_latencies.quantile(0.5).as_millis()),
            ("p95_page_ms", self.page_latencies.quantile(0.95).as_millis()),
            ("servers_per_page", of(self.page_servers, self.pages)),
            ("page_packets_per_s", per_second(self.page_packets)),
            ("lost_reply_rate", of(self.lost_replies, gets)),
            ("first_family_hit_rate", self.families.first().map_or(0.0, |family| of(family.2, family.1))),
        ]
    }
}
