//! App Engine's sharded counter. Its programs are written once, and run in time and under the search.

mod adaptive;
mod client;
mod prediction;
mod program;
mod race;
mod telling;
mod timed;

pub use race::{CounterRace, QUESTIONS};
pub use timed::Counter;

pub use crate::measure::{Accounts, CasOutcome, CounterFrame, Prediction, ShardState, Sums};
