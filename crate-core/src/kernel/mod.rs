//! The event queue, storage and random draws that a timed simulation runs on.

mod random;
mod slab;
mod table;
mod wheel;
mod zipf;

pub(crate) use random::{Chance, Delays, Purpose, Random, mix};
pub(crate) use slab::Slab;
pub(crate) use table::{SPARE, Table};
pub(crate) use wheel::Wheel;
pub(crate) use zipf::Zipf;
