//! The event queue, storage and random draws that a timed simulation runs on.

mod random;
mod slab;
mod table;
mod wheel;
mod zipf;

pub use random::{Chance, Delays, Purpose, Random, mix};
pub use slab::Slab;
pub use table::{SPARE, Table};
pub use wheel::Wheel;
pub use zipf::Zipf;
