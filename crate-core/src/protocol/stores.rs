//! Which store a place means, and what a database answers.

use super::Record;
use crate::node::{Value, Version};
use crate::path::{Place, Verb};
use crate::topology::{ClusterId, RegionId};

/// Somewhere that can hold a key, in the order in which a diagram shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Store {
    Cache(ClusterId),
    /// The values just deleted from a cluster's cache.
    Recent(ClusterId),
    Gutter(ClusterId),
    /// The server that stands in for a failed one.
    Fallback(ClusterId),
    Markers(RegionId),
    Database(RegionId),
}

impl Store {
    /// What `place` means to a client of `cluster`. `everywhere` is no one store.
    pub(crate) fn at(place: Place, cluster: ClusterId, record: Record) -> Option<Store> {
        Some(match place {
            Place::Cache => Store::Cache(cluster),
            Place::Warm => Store::Cache(ClusterId { number: 0, ..cluster }),
            Place::Gutter => Store::Gutter(cluster),
            Place::Fallback => Store::Fallback(cluster),
            Place::Recent => Store::Recent(cluster),
            Place::Markers => Store::Markers(cluster.region),
            Place::Db => Store::Database(record.database_for(cluster.region)),
            Place::Primary | Place::App => Store::Database(record.master),
            Place::Everywhere => return None,
        })
    }

    pub(crate) fn cluster(self) -> Option<ClusterId> {
        match self {
            Store::Cache(id) | Store::Recent(id) | Store::Gutter(id) | Store::Fallback(id) => Some(id),
            Store::Markers(_) | Store::Database(_) => None,
        }
    }

    pub(crate) fn region(self) -> RegionId {
        match self {
            Store::Cache(id) | Store::Recent(id) | Store::Gutter(id) | Store::Fallback(id) => id.region,
            Store::Markers(region) | Store::Database(region) => region,
        }
    }
}

/// What a database that holds `row` gives a read. `read_critical` takes nothing older than the client's own write.
pub(crate) fn read_row(verb: Verb, row: Version, own_write: Option<Version>) -> Value {
    if verb == Verb::ReadCritical && own_write > Some(row) { Value::MISS } else { Value::of(row) }
}
