use super::{Cause, SiteFrame, Tally};
use crate::{Figures, Part, Time};

/// A frame added up over the whole site or one part of it. Each measure is defined here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    part: Option<Part>,
    seconds: f64,
    /// Of the operations that began in the part. Where it has databases, queries are those that came to it.
    pub tally: Tally,
    pub gets: u64,
    pub gets_found: u64,
    pub items: u64,
    pub room: u64,
    pub stale_items: u64,
    pub busiest_server_load: f64,
    pub servers_down: u64,
    /// Queries that came against those that could be served, in the busiest region.
    pub db_load: f64,
    pub busiest_shard_load: f64,
    pub queued: u64,
    pub unapplied: u64,
    pub lag: Time,
}

/// A share of nothing is 0.
pub(crate) fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl SiteFrame {
    pub fn totals(&self) -> Totals {
        self.add_up(None)
    }

    pub fn totals_of(&self, part: Part) -> Totals {
        self.add_up(Some(part))
    }

    fn add_up(&self, part: Option<Part>) -> Totals {
        let inside = |other| part.is_none_or(|part| part.contains(other));
        let mut totals = Totals { part, seconds: self.span.as_secs(), ..Totals::default() };
        let only_cluster = part.and_then(Part::cluster);
        let clusters = self.clusters.iter().filter(|cluster| only_cluster.is_none_or(|id| id == cluster.id));
        for (name, server) in
            clusters.flat_map(|cluster| cluster.all_servers()).filter(|server| inside(server.0))
        {
            totals.tally.merge(&server.tally);
            totals.gets += server.gets;
            totals.gets_found += server.gets_found;
            totals.busiest_server_load =
                totals.busiest_server_load.max(share(server.work.as_secs(), totals.seconds));
            totals.servers_down += u64::from(server.down);
            totals.stale_items += server.stale_items;
            // Gutter stands empty by design, so it is no part of how full a cluster is.
            if matches!(name, Part::Server(..)) || part == Some(name) {
                totals.items += server.items;
                totals.room += server.room;
            }
        }
        if only_cluster.is_some() {
            return totals;
        }
        (totals.tally.db_reads, totals.tally.db_writes) = (0, 0);
        for region in &self.regions {
            let (mut queries, mut capacity) = (0.0, 0.0);
            for (_, shard) in region.all_shards().filter(|shard| inside(shard.0)) {
                let rate = self.per_second(shard.reads + shard.writes);
                queries += rate;
                capacity += shard.capacity;
                totals.busiest_shard_load = totals.busiest_shard_load.max(rate / shard.capacity);
                totals.tally.db_reads += shard.reads;
                totals.tally.db_writes += shard.writes;
                totals.queued += shard.queued;
                totals.unapplied += shard.unapplied;
                totals.lag = totals.lag.max(shard.lag);
            }
            totals.db_load = totals.db_load.max(share(queries, capacity));
        }
        totals
    }
}

impl Totals {
    pub fn per_second(&self, count: u64) -> f64 {
        share(count as f64, self.seconds)
    }

    pub fn of_reads(&self, count: u64) -> f64 {
        share(count as f64, self.tally.reads as f64)
    }

    pub fn hit_rate(&self) -> f64 {
        self.of_reads(self.tally.hits)
    }

    pub fn fullness(&self) -> f64 {
        share(self.items as f64, self.room as f64)
    }

    /// The measures that mean something for this part.
    pub fn figures(&self) -> Figures {
        let (operations, caches, databases) = match self.part {
            None | Some(Part::Region(_)) => (true, true, true),
            Some(Part::Cluster(_) | Part::Server(..)) => (true, true, false),
            Some(Part::Gutter(..)) => (false, true, false),
            Some(Part::Database(_) | Part::Shard(..)) => (false, false, true),
        };
        let tally = &self.tally;
        let mut figures = Vec::new();
        if operations {
            figures.extend([
                ("reads", tally.reads as f64),
                ("writes", tally.writes as f64),
                ("hit_rate", self.hit_rate()),
                ("served_without_db_rate", self.of_reads(tally.served_without_db)),
                ("stale_rate", self.of_reads(tally.stale_reads)),
                ("stale_reads_per_s", self.per_second(tally.stale_reads)),
                ("mean_stale_age_ms", share(tally.stale_millis, tally.stale_reads as f64)),
                ("max_stale_age_ms", tally.stalest.as_millis()),
                ("missed_own_write_rate", share(tally.missed_own_writes as f64, tally.read_backs as f64)),
                ("failed_rate", self.of_reads(tally.failed_reads)),
                ("failed_write_rate", share(tally.failed_writes as f64, tally.writes as f64)),
                ("mean_read_ms", self.of_reads(tally.read_micros) / 1e3),
                ("mean_write_ms", share(tally.write_micros as f64, tally.writes as f64) / 1e3),
                ("p50_read_ms", tally.latencies.quantile(0.5).as_millis()),
                ("p99_read_ms", tally.latencies.quantile(0.99).as_millis()),
            ]);
            figures.extend(
                Cause::ALL.map(|cause| (cause.measure(), tally.stale_by_cause[cause as usize] as f64)),
            );
        }
        if caches {
            figures.extend([
                ("gets_per_s", self.per_second(self.gets)),
                ("gets_found_rate", share(self.gets_found as f64, self.gets as f64)),
                ("items", self.items as f64),
                ("busiest_server_load", self.busiest_server_load),
                ("servers_down", self.servers_down as f64),
                ("stale_items", self.stale_items as f64),
            ]);
        }
        if operations || databases {
            figures.extend([
                ("db_reads_per_s", self.per_second(tally.db_reads)),
                ("db_writes_per_s", self.per_second(tally.db_writes)),
            ]);
        }
        if databases {
            figures.extend([
                ("db_load", self.db_load),
                ("busiest_shard_load", self.busiest_shard_load),
                ("db_queue", self.queued as f64),
                ("replication_lag_ms", self.lag.as_millis()),
            ]);
        }
        Figures(figures)
    }
}
