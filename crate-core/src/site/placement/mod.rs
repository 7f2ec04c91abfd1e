//! Where everything is. Nothing else knows which server or shard has a key.

mod pools;
mod slices;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use self::pools::Pool;
use self::slices::Slices;
use crate::Part;
use crate::kernel::mix;
use crate::node::Key;
use crate::protocol::{Failover, Masters, Record, Store};
use crate::scenario::SiteSettings;
use crate::scenario::limits;
use crate::topology::{ClusterId, RegionId, Shape};

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident($number:ty);)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub $number);

        impl<T> Index<$name> for Vec<T> {
            type Output = T;

            fn index(&self, index: $name) -> &T {
                &self[index.0 as usize]
            }
        }

        impl<T> IndexMut<$name> for Vec<T> {
            fn index_mut(&mut self, index: $name) -> &mut T {
                &mut self[index.0 as usize]
            }
        }
    )+};
}

indices! {
    /// Clusters are numbered in the order in which they were made.
    ClusterIndex(u8);
    /// Each cluster's cache servers, and then its Gutter servers.
    ServerIndex(u16);
    /// Each region's database shards.
    ShardIndex(u16);
}

impl From<ServerIndex> for u64 {
    fn from(server: ServerIndex) -> u64 {
        server.0.into()
    }
}

/// A key's place within any cluster and any region.
#[derive(Clone, Copy)]
pub(super) struct Home {
    /// Which of a cluster's cache servers.
    pub server: u16,
    pub record: Record,
    /// Whether the region has one copy for all its clusters.
    regional: bool,
    cache_hash: u16,
    shard_hash: u16,
}

#[derive(Clone)]
pub(super) struct Placement {
    shape: Shape,
    ids: Vec<ClusterId>,
    indices: [[ClusterIndex; limits::CLUSTERS as usize]; limits::REGIONS as usize],
    servers_each: u16,
    masters: Masters,
    tables: Arc<Tables>,
}

/// What never changes, and clones share.
struct Tables {
    pools: Vec<Pool>,
    gutter: Slices,
    shards: Slices,
}

impl Placement {
    pub(super) fn new(settings: &SiteSettings) -> Placement {
        let topology = settings.topology;
        let mut placement = Placement {
            shape: Shape { topology, clusters: vec![0; topology.regions as usize] },
            ids: Vec::new(),
            indices: [[ClusterIndex(0); _]; _],
            servers_each: (topology.cache_servers + topology.gutter_servers) as u16,
            masters: settings.db.masters,
            tables: Arc::new(Tables {
                pools: Pool::all_of(settings),
                gutter: Slices::deal(topology.gutter_servers),
                shards: Slices::deal(topology.db_shards),
            }),
        };
        for cluster in Shape::new(topology).all_clusters() {
            placement.add_cluster(cluster.region);
        }
        placement
    }

    pub(super) fn add_cluster(&mut self, region: RegionId) -> ClusterIndex {
        let (id, index) = (self.shape.add_cluster(region), ClusterIndex(self.ids.len() as u8));
        self.ids.push(id);
        self.indices[region.index()][usize::from(id.number)] = index;
        index
    }

    pub(super) fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(crate) fn id_of(&self, cluster: ClusterIndex) -> ClusterId {
        self.ids[cluster]
    }

    pub(crate) fn index_of(&self, cluster: ClusterId) -> ClusterIndex {
        self.indices[cluster.region.index()][usize::from(cluster.number)]
    }

    pub(crate) fn clusters(&self) -> impl ExactSizeIterator<Item = ClusterIndex> + use<> {
        (0..self.ids.len() as u8).map(ClusterIndex)
    }

    pub(crate) fn servers(&self) -> impl ExactSizeIterator<Item = ServerIndex> + use<> {
        (0..self.ids.len() as u16 * self.servers_each).map(ServerIndex)
    }

    pub(crate) fn shards(&self) -> impl ExactSizeIterator<Item = ShardIndex> + use<> {
        (0..(self.shape.topology.regions * self.shape.topology.db_shards) as u16).map(ShardIndex)
    }

    pub(crate) fn server(&self, cluster: ClusterIndex, number: u16) -> ServerIndex {
        ServerIndex(u16::from(cluster.0) * self.servers_each + number)
    }

    pub(crate) fn cluster_of(&self, server: ServerIndex) -> ClusterIndex {
        ClusterIndex((server.0 / self.servers_each) as u8)
    }

    pub(crate) fn region_of(&self, shard: ShardIndex) -> RegionId {
        RegionId((u32::from(shard.0) / self.shape.topology.db_shards) as u8)
    }

    pub(super) fn name_of(&self, server: ServerIndex) -> Part {
        let (cluster, number) = (self.id_of(self.cluster_of(server)), server.0 % self.servers_each);
        match number.checked_sub(self.shape.topology.cache_servers as u16) {
            None => Part::Server(cluster, number),
            Some(number) => Part::Gutter(cluster, number),
        }
    }

    pub(super) fn clusters_in(&self, part: Part) -> Vec<ClusterIndex> {
        self.clusters().filter(|&cluster| part.contains(Part::Cluster(self.id_of(cluster)))).collect()
    }

    pub(crate) fn servers_in(&self, part: Part) -> Vec<ServerIndex> {
        let all_of = |cluster| (0..self.servers_each).map(move |number| self.server(cluster, number));
        let clusters = self.clusters_in(part.cluster().map_or(part, Part::Cluster));
        clusters.into_iter().flat_map(all_of).filter(|&server| part.contains(self.name_of(server))).collect()
    }

    pub(crate) fn shards_in(&self, part: Part) -> Vec<ShardIndex> {
        let name = |shard| Part::Shard(self.region_of(shard), shard.0 % self.shape.topology.db_shards as u16);
        self.shards().filter(|&shard| part.contains(name(shard))).collect()
    }

    #[inline(always)]
    pub(crate) fn home(&self, key: Key) -> Home {
        let (hash, pool) = (mix(key.seed() + 1), self.pool_of(key));
        Home {
            server: pool.server_for(hash as u16),
            record: self.masters.record(key, self.shape.topology.regions),
            regional: pool.is_regional(),
            cache_hash: (hash >> 16) as u16,
            shard_hash: (hash >> 32) as u16,
        }
    }

    pub(super) fn shard(&self, home: Home, region: RegionId) -> ShardIndex {
        let first = u16::from(region.0) * self.shape.topology.db_shards as u16;
        ShardIndex(first + self.tables.shards.owner(home.shard_hash))
    }

    /// The cache server that is this store for a key, if there is one.
    pub(crate) fn server_of(
        &self,
        store: Store,
        home: Home,
        failover: Failover,
        is_down: impl Fn(ServerIndex) -> bool,
    ) -> Option<ServerIndex> {
        let count = self.shape.topology.cache_servers as u16;
        match store {
            Store::Cache(id) | Store::Recent(id) => Some(self.server(self.host(home, id), home.server)),
            Store::Gutter(id) => self.gutter_server(home, self.index_of(id)),
            Store::Fallback(id) => {
                let others =
                    (1..count).map(|step| self.server(self.index_of(id), (home.server + step) % count));
                failover.stand_in(home.cache_hash, others.filter(|&server| !is_down(server)))
            }
            Store::Markers(_) | Store::Database(_) => None,
        }
    }

    pub(crate) fn gutter_server(&self, home: Home, cluster: ClusterIndex) -> Option<ServerIndex> {
        let number = self.shape.topology.cache_servers as u16 + self.tables.gutter.owner(home.cache_hash);
        (number < self.servers_each).then(|| self.server(cluster, number))
    }
}
