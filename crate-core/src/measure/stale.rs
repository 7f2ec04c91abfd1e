use super::Measure;
use crate::Time;
use crate::node::{Key, Version};
use crate::topology::ClusterId;

/// Why a read found an old version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    ReplicaLag,
    DeleteOnItsWay,
    StaleSet,
    ColdCopy,
    Gutter,
    MissedDelete,
    StaleValue,
}

impl Cause {
    pub const ALL: [Cause; 7] = [
        Cause::ReplicaLag,
        Cause::DeleteOnItsWay,
        Cause::StaleSet,
        Cause::ColdCopy,
        Cause::Gutter,
        Cause::MissedDelete,
        Cause::StaleValue,
    ];

    pub fn title(self) -> &'static str {
        [
            "Replica lag",
            "Delete on its way",
            "Stale set",
            "Cold copy",
            "Gutter",
            "Missed delete",
            "Stale value",
        ][self as usize]
    }

    /// The measure that counts reads with this cause.
    pub fn measure(self) -> Measure {
        match self {
            Cause::ReplicaLag => Measure::StaleByReplicaLag,
            Cause::DeleteOnItsWay => Measure::StaleByDeleteOnItsWay,
            Cause::StaleSet => Measure::StaleByStaleSet,
            Cause::ColdCopy => Measure::StaleByColdCopy,
            Cause::Gutter => Measure::StaleByGutter,
            Cause::MissedDelete => Measure::StaleByMissedDelete,
            Cause::StaleValue => Measure::StaleByStaleValue,
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Cause::ReplicaLag => "the write had not yet reached this region's database.",
            Cause::DeleteOnItsWay => {
                "the read came after the write, and before the write reached this cache."
            }
            Cause::StaleSet => "an old value was stored after the write had reached this cache.",
            Cause::ColdCopy => "a cold cluster took an old value from the warm one.",
            Cause::Gutter => "Gutter hears of no writes, so its copy lasts until its TTL.",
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
