//! The parts of a race's state, as plain bytes.

use bytemuck::{Pod, Zeroable};

use crate::node::Value;
use crate::trace::Held;

pub(crate) const STALE_READ: u8 = 1;
pub(crate) const STALE_AFTER_WRITE: u8 = 2;
pub(crate) const MISSED_OWN_WRITE: u8 = 4;
pub(crate) const FAILED_READ: u8 = 8;
pub(crate) const OVERFLOWED: u8 = 16;
/// Counts stop well short of 255, so that a version still fits in a byte once it is a value.
pub(crate) const MOST_COUNTED: u8 = 240;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    /// What the move into this state showed.
    pub found: u8,
    /// The latest version whose write path has returned.
    pub acknowledged: u8,
    pub faults: u8,
    pub db_reads: u8,
    pub herd: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RegionState {
    pub row: u8,
    /// A bit for each write not yet applied here, the next lowest: whether it clears the marker.
    pub marked_writes: u8,
    pub clearings: u8,
    pub marker: SlotState,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ClusterState {
    pub cache: SlotState,
    pub gutter: SlotState,
    /// The value last deleted from `cache`, where those are kept.
    pub recent: u8,
    /// Deletes on their way, by [`Travelling`] kind.
    pub deletes: [u8; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Travelling {
    Invalidation,
    Broadcast,
    BroadcastWithHoldOff,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SlotState {
    value: u8,
    /// Held off, and down.
    flags: u8,
    pub token_holders: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ClientState {
    /// How many of its operations have ended.
    pub done: u8,
    pub flags: u8,
    /// The primary's and the acknowledged version when this read began.
    pub floors: [u8; 2],
    pub own_write: u8,
}

pub(crate) const BEGUN: u8 = 1;
pub(crate) const TOLD_TO_WAIT: u8 = 2;
pub(crate) const SET_MARKER: u8 = 4;

impl SlotState {
    pub(crate) fn held(self) -> Held {
        Held { value: Value::from_byte(self.value), held_off: self.flags & 1 != 0, down: self.flags & 2 != 0 }
    }

    pub(crate) fn hold(&mut self, held: Held) {
        (self.value, self.flags) = (held.value.to_byte(), u8::from(held.held_off) | u8::from(held.down) << 1);
    }
}

/// Splits a state into its head, regions, clusters, clients and their packed places in their paths.
pub(super) fn parts(
    state: &[u8],
    [regions, clusters, clients]: [usize; 3],
) -> (&Head, &[RegionState], &[ClusterState], &[ClientState], &[u8]) {
    let (head, rest) = state.split_at(size_of::<Head>());
    let (regions, rest) = rest.split_at(regions * size_of::<RegionState>());
    let (clusters, rest) = rest.split_at(clusters * size_of::<ClusterState>());
    let (clients, paths) = rest.split_at(clients * size_of::<ClientState>());
    (
        bytemuck::from_bytes(head),
        bytemuck::cast_slice(regions),
        bytemuck::cast_slice(clusters),
        bytemuck::cast_slice(clients),
        paths,
    )
}
