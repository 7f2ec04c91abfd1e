//! What happened to one key, step by step, and the sequence diagram that tells it.
//!
//! The search and the timed site both record [`Step`]s, so a schedule and a live stale read are told by
//! the same code, for any protocol.

mod step;
mod teller;
mod wording;

pub use crate::diagram::{Diagram, Holding, Lane, Mark, Row};
pub use step::{Called, Held, Step, StepKind, Store};
pub use teller::{Cast, Player};
