//! Collects the sums that the parts of a site keep, and adds their present state.

use std::mem::{replace, take};

use super::{Server, Shard, Site};
use crate::measure::{ClusterFrame, RegionFrame, ServerFrame, ShardFrame, SiteFrame, Traffic};
use crate::scenario::{Design, Masters};

impl Site {
    pub(super) fn frame(&mut self) -> SiteFrame {
        let (now, settings) = (self.now, &self.settings);
        let topology = settings.topology;

        let mut servers = self.servers.iter_mut().map(|Server { cache, frame, down, .. }| ServerFrame {
            items: cache.used().into(),
            room: settings.cache.items.into(),
            stale_items: cache.count_outdated(now).into(),
            down: *down,
            ..take(frame)
        });
        let clusters = self.clusters.iter_mut().map(|cluster| ClusterFrame {
            id: cluster.id,
            servers: servers.by_ref().take(topology.cache_servers as usize).collect(),
            gutter: servers.by_ref().take(topology.gutter_servers as usize).collect(),
            traffic: take(&mut cluster.traffic),
            cold: cluster.situation.cold,
            deletes_cut: cluster.pipeline.cut,
            down: cluster.down,
        });

        let mut shards = self.shards.iter_mut().map(|Shard { database, log, frame, down, .. }| ShardFrame {
            capacity: f64::from(settings.db.slots) / settings.db.service.as_secs(),
            queued: database.queued() as u64,
            unapplied: log.len() as u64,
            lag: log.lag(now),
            down: *down,
            ..take(frame)
        });
        let regions = self.shape.regions().zip(&self.regions).map(|(id, region)| RegionFrame {
            id,
            shards: shards.by_ref().take(topology.db_shards as usize).collect(),
            cut: region.cut,
            set_lag: region.lag,
        });

        let families = self.traffic.families.iter().map(|family| (family.0.clone(), 0, 0)).collect();
        let keys = settings
            .families
            .iter()
            .map(|family| family.keys)
            .reduce(|a, b| a + b)
            .unwrap_or(settings.load.keys);
        let copies = match (settings.protocol.design, settings.db.masters) {
            (Design::NoDatabase, _) => 0,
            (_, Masters::Partitioned) => 1,
            _ => topology.regions,
        };
        SiteFrame {
            traffic: replace(&mut self.traffic, Traffic { families, ..Traffic::default() }),
            rows: u64::from(keys) * u64::from(copies),
            span: now - replace(&mut self.frame_began, now),
            regions: regions.collect(),
            clusters: clusters.collect(),
            stale_reads: take(&mut self.stale_reads),
        }
    }
}
