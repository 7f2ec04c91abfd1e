use crate::node::Value;
use crate::path::{Place, Role, Verb};
use crate::topology::{ClusterId, RegionId};

/// Somewhere that can hold the key, in the order in which a diagram shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Store {
    Cache(ClusterId),
    /// The values just deleted from a cluster's cache.
    Recent(ClusterId),
    /// Gutter, or the server that stands in for a failed one.
    Gutter(ClusterId),
    Markers(RegionId),
    Database(RegionId),
}

impl Store {
    /// What `place` means to a client of `cluster`.
    pub fn at(place: Place, cluster: ClusterId) -> Option<Store> {
        Some(match place {
            Place::Cache => Store::Cache(cluster),
            Place::Warm => Store::Cache(ClusterId { number: 0, ..cluster }),
            Place::Gutter | Place::Fallback => Store::Gutter(cluster),
            Place::Recent => Store::Recent(cluster),
            Place::Markers => Store::Markers(cluster.region),
            Place::Db => Store::Database(cluster.region),
            Place::Primary | Place::App => Store::Database(RegionId::PRIMARY),
            Place::Everywhere => return None,
        })
    }

    pub fn region(self) -> RegionId {
        match self {
            Store::Cache(cluster) | Store::Recent(cluster) | Store::Gutter(cluster) => cluster.region,
            Store::Markers(region) | Store::Database(region) => region,
        }
    }
}

/// What a store has for the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    /// The item or row, or `WAIT` for a lease, or `MISS`.
    pub value: Value,
    pub held_off: bool,
    pub down: bool,
}

impl From<Value> for Held {
    fn from(value: Value) -> Held {
        Held { value, held_off: false, down: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub kind: StepKind,
    /// The store that the step reached, with what it held before and after.
    pub touched: Option<(Store, Held, Held)>,
}

impl From<StepKind> for Step {
    fn from(kind: StepKind) -> Step {
        Step { kind, touched: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Call(Called),
    /// A client's path ends. It is told with that client's last call.
    Return {
        client: u32,
        role: Role,
        value: Value,
    },
    /// A database's delete arrives.
    Invalidate,
    /// One of the deletes of `everywhere.delete()` arrives.
    Broadcast,
    /// A database's new value arrives.
    Push,
    Apply,
    ClearMarker,
    LoseDelete,
    Evict,
    Expire,
    Crash {
        client: u32,
    },
    /// Steps that are left out changed the store.
    Meanwhile,
    GoDown,
    ComeBack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Called {
    pub client: u32,
    pub role: Role,
    /// In the path's text, from 1.
    pub line: u16,
    pub place: Place,
    pub verb: Verb,
    /// What a store was asked to hold.
    pub operand: Value,
    pub reply: Value,
}

impl Step {
    pub fn client(&self) -> Option<u32> {
        match self.kind {
            StepKind::Call(Called { client, .. })
            | StepKind::Return { client, .. }
            | StepKind::Crash { client } => Some(client),
            _ => None,
        }
    }

    pub fn store(&self) -> Option<Store> {
        self.touched.map(|touched| touched.0)
    }

    pub fn call(&self) -> Option<Called> {
        if let StepKind::Call(call) = self.kind { Some(call) } else { None }
    }
}
