use super::Measure;
use crate::Time;
use crate::node::{Key, Version};
use crate::topology::ClusterId;

/// Why a read found an old version. The last section of `docs/races.md` defines each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cause {
    #[default]
    ReplicaLag,
    DeleteOnItsWay,
    StaleSet,
    ColdCopy,
    MissedDelete,
    StaleValue,
    Gutter,
    StandIn,
}

impl Cause {
    pub const ALL: [Cause; 8] = [
        Cause::ReplicaLag,
        Cause::DeleteOnItsWay,
        Cause::StaleSet,
        Cause::ColdCopy,
        Cause::MissedDelete,
        Cause::StaleValue,
        Cause::Gutter,
        Cause::StandIn,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Cause::ReplicaLag => "Replica lag",
            Cause::DeleteOnItsWay => "Delete on its way",
            Cause::StaleSet => "Stale set",
            Cause::ColdCopy => "Cold copy",
            Cause::MissedDelete => "Missed delete",
            Cause::StaleValue => "Stale value",
            Cause::Gutter => "Gutter",
            Cause::StandIn => "Stand-in",
        }
    }

    /// The measure that counts reads with this cause.
    pub fn measure(self) -> Measure {
        match self {
            Cause::ReplicaLag => Measure::StaleByReplicaLag,
            Cause::DeleteOnItsWay => Measure::StaleByDeleteOnItsWay,
            Cause::StaleSet => Measure::StaleByStaleSet,
            Cause::ColdCopy => Measure::StaleByColdCopy,
            Cause::Gutter => Measure::StaleByGutter,
            Cause::StandIn => Measure::StaleByStandIn,
            Cause::MissedDelete => Measure::StaleByMissedDelete,
            Cause::StaleValue => Measure::StaleByStaleValue,
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Cause::ReplicaLag => "the value was read in a region whose database did not yet have the write.",
            Cause::DeleteOnItsWay => {
                "the read came after the write, and before the write reached this cache."
            }
            Cause::StaleSet => "an old value was stored after the write had reached this cache.",
            Cause::ColdCopy => "a cold cluster took an old value from the warm one.",
            Cause::Gutter => "Gutter hears of no writes, so its copy lasts until its TTL.",
            Cause::StandIn => "a server that stands in for a failed one hears of no writes to its keys.",
            Cause::MissedDelete => "nothing that the write sent removed this copy.",
            Cause::StaleValue => "the reader took a value just deleted, sooner than wait for the refill.",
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
