//! The route that each wire takes between the parts.

use lookaside_core::measure::Wire;
use lookaside_core::topology::RegionId;

use super::layout::{ClusterLayout, MapLayout, RegionLayout, SPINE};
use crate::board::Route;

impl MapLayout {
    /// The route of a message about a key that lives on `server`, in the direction in which its dot moves.
    pub fn route(&self, cluster: &ClusterLayout, wire: Wire, server: u16) -> Option<Route> {
        let region = &self.regions[cluster.id.region.index()];
        let leaving = |lane: usize| Route::from((cluster.lanes[lane], cluster.web.bottom()));
        Some(match wire {
            Wire::CacheHit | Wire::CacheMiss | Wire::CacheStale => fan(cluster, server).reversed(),
            Wire::CacheDown => fan(cluster, server),
            Wire::GutterHit | Wire::GutterMiss => {
                let pool = cluster.gutter?.0;
                leaving(2).along(pool.centre().1).across(pool.x).reversed()
            }
            Wire::WarmHit | Wire::WarmMiss | Wire::Regional => {
                // A regional pool is in all the other clusters, and its wire goes to the nearest.
                let nearest = usize::from(cluster.id.number).checked_sub(1).unwrap_or(1);
                let warm = region.clusters.get(if wire == Wire::Regional { nearest } else { 0 })?;
                let mut route = leaving(2).along(cluster.card.bottom() + 7.0);
                if warm.card.y != cluster.card.y {
                    route = route.across(region.card.right() - 26.0).along(warm.card.bottom() + 7.0);
                }
                route.across(warm.servers.area.x + 24.0).along(warm.card.bottom()).reversed()
            }
            Wire::DbRead => down_to_database(region, cluster, leaving(1), 1.0),
            Wire::Write => down_to_database(region, cluster, leaving(0), 0.0),
            Wire::FarWrite | Wire::FarRead => {
                let from_primary = region.id == RegionId::PRIMARY;
                let other = self.regions.get(usize::from(from_primary))?.database;
                let (spine, edge) = match (self.side_by_side, from_primary) {
                    (true, false) => (region.card.x - 6.0, other.right()),
                    (true, true) => (region.card.right() + 16.0, other.x),
                    (false, _) => (SPINE - 6.0, other.x),
                };
                let lower = if from_primary { 12.0 } else { 0.0 };
                leaving(0)
                    .along(cluster.card.bottom() + 13.0 + lower)
                    .across(spine)
                    .along(other.y + 13.0 + lower)
                    .across(edge)
            }
            Wire::Invalidation => {
                let mut route = Route::from((cluster.invalidation_lane(), cluster.servers.area.bottom()));
                if !is_in_last_row(region, cluster) {
                    route = route.along(cluster.card.bottom() + 14.0).across(region.card.right() - 17.0);
                }
                land(route, region, 16.0).reversed()
            }
        })
    }

    /// From the primary database into a replica's log, and from the log on to the replica.
    pub fn replication(&self, region: &RegionLayout) -> Option<[Route; 2]> {
        let (primary, log) = (self.regions[0].database, region.log?);
        let (x, y) = log.centre();
        Some(if self.side_by_side {
            [
                Route::from((primary.right(), y)).across(log.x),
                Route::from((log.right(), y)).across(region.database.x),
            ]
        } else {
            let into_log =
                Route::from((primary.x, primary.bottom() - 13.0)).across(5.0).along(y).across(log.x);
            [into_log, Route::from((x, log.y)).along(region.database.bottom())]
        })
    }
}

/// From the web tier to a cache server.
pub fn fan(cluster: &ClusterLayout, server: u16) -> Route {
    let (area, tile) = (cluster.servers.area, cluster.servers.cell(server.into()));
    Route::bend((area.centre().0, cluster.web.bottom()), (tile.centre().0, area.y)).along(tile.y)
}

fn is_in_last_row(region: &RegionLayout, cluster: &ClusterLayout) -> bool {
    region.clusters.last().is_some_and(|last| last.card.y == cluster.card.y)
}

/// Wires of different `order` keep apart where they run side by side.
fn down_to_database(region: &RegionLayout, cluster: &ClusterLayout, mut route: Route, order: f64) -> Route {
    if !is_in_last_row(region, cluster) {
        route = route
            .along(cluster.card.bottom() + 9.0 + 11.0 * order)
            .across(region.card.x + 16.0 + 11.0 * order);
    }
    land(route, region, 22.0)
}

/// Goes down to the database, with a jog at `height` above it where that is not straight below.
fn land(route: Route, region: &RegionLayout, height: f64) -> Route {
    let (database, x) = (region.database, route.end().0);
    if (database.x + 5.0..database.right() - 5.0).contains(&x) {
        return route.along(database.y);
    }
    route
        .along(database.y - height)
        .across(x.clamp(database.x + 22.0, database.right() - 22.0))
        .along(database.y)
}
