//! App Engine's sharded counter. Its programs are written once, and run in time and under the search.

mod adaptive;
mod client;
mod frame;
mod prediction;
mod program;
mod race;
mod telling;
mod timed;

pub use frame::{Accounts, CasOutcome, CounterFrame, ShardState, Sums};
pub use prediction::Prediction;
pub use race::{CounterRace, QUESTIONS};
pub use timed::Counter;
