use crate::Time;
use crate::node::{Key, Version};
use crate::scenario::ClusterId;

/// Why a read found an old version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    ReplicaLag,
    DeleteOnItsWay,
    StaleSet,
    ColdCopy,
    Gutter,
    MissedDelete,
}

impl Cause {
    pub const ALL: [Cause; 6] = [
        Cause::ReplicaLag,
        Cause::DeleteOnItsWay,
        Cause::StaleSet,
        Cause::ColdCopy,
        Cause::Gutter,
        Cause::MissedDelete,
    ];

    pub fn title(self) -> &'static str {
        ["Replica lag", "Delete on its way", "Stale set", "Cold copy", "Gutter", "Missed delete"]
            [self as usize]
    }

    /// The measure that counts reads with this cause.
    pub fn measure(self) -> &'static str {
        match self {
            Cause::ReplicaLag => "stale_by_replica_lag",
            Cause::DeleteOnItsWay => "stale_by_delete_on_its_way",
            Cause::StaleSet => "stale_by_stale_set",
            Cause::ColdCopy => "stale_by_cold_copy",
            Cause::Gutter => "stale_by_gutter",
            Cause::MissedDelete => "stale_by_missed_delete",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Cause::ReplicaLag => "the write had not yet reached this region's database.",
            Cause::DeleteOnItsWay => "the read came between the write and its delete.",
            Cause::StaleSet => "an old value was stored after the delete that should have removed it.",
            Cause::ColdCopy => "a cold cluster took an old value from the warm one.",
            Cause::Gutter => "Gutter hears of no writes, so its copy lasts until its TTL.",
            Cause::MissedDelete => "no delete for the write removed this copy.",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StaleRead {
    /// The request's number in its run.
    pub serial: u32,
    pub began: Time,
    pub ended: Time,
    pub cluster: ClusterId,
    pub key: Key,
    pub returned: Version,
    /// When the read ended.
    pub latest: Version,
    /// How long before the read began its version was overwritten.
    pub age: Time,
    pub cause: Cause,
    pub missed_own_write: bool,
}
