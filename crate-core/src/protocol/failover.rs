//! Where a reader turns when its server is down.

use super::Protocol;
use crate::kernel::mix;
use crate::path::Place;

/// Where a failed server's keys go when Gutter is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failover {
    Database,
    Neighbour,
    Rehash,
}

impl Failover {
    pub(crate) const NAMES: [(&str, Failover); 3] =
        [("database", Failover::Database), ("neighbour", Failover::Neighbour), ("rehash", Failover::Rehash)];

    /// The server that `fallback` means for a key with this hash. `survivors` start after the key's own.
    pub(crate) fn stand_in<S: Copy + Into<u64>>(
        self,
        hash: u16,
        mut survivors: impl Iterator<Item = S>,
    ) -> Option<S> {
        match self {
            Failover::Rehash => survivors.max_by_key(|&server| mix(u64::from(hash) << 16 | server.into())),
            Failover::Neighbour | Failover::Database => survivors.next(),
        }
    }
}

impl Protocol {
    /// The cache that the switches' read path asks in place of a server that is down.
    pub(super) fn spare(&self, has_gutter: bool) -> Option<Place> {
        match self.failover {
            _ if self.gutter && has_gutter => Some(Place::Gutter),
            Failover::Neighbour | Failover::Rehash => Some(Place::Fallback),
            Failover::Database => None,
        }
    }
}
