//! Collects the sums that the parts of a site keep, and adds their present state.

use std::mem::{replace, take};

use super::{Server, Shard, Site};
use crate::measure::{ClusterFrame, RegionFrame, ServerFrame, ShardFrame, SiteFrame};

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

        SiteFrame {
            span: now - replace(&mut self.frame_began, now),
            regions: regions.collect(),
            clusters: clusters.collect(),
            stale_reads: take(&mut self.stale_reads),
        }
    }
}
