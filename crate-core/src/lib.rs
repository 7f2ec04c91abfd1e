//! Lookaside's engine. It has no I/O, clock, DOM or threads, so the same code runs natively and in wasm.
//!
//! Text becomes a [`Scenario`], which starts a [`Site`]. The site is a [`Simulation`]: its owner advances
//! it, hands it [`Action`]s, and takes frames of measures from it. [`Report::of`] does that for a whole
//! scenario. A [`Counter`] is the other simulation, and [`explore`] searches every schedule of either.
//!
//! # Order
//!
//! 1. Time is a whole number of microseconds. Events due in the same one happen in the order in which
//!    they were scheduled, after any action due then.
//! 2. Replication keeps commit order for each shard and region. A database serves its queue in order.
//!    Any other two messages may overtake each other.
//! 3. The scenario, its seed and the timed actions decide a run, bit for bit, on every platform.
//!    Taking frames, following a key and cloning change nothing.

mod allowance;
pub mod chart;
pub mod counter;
pub mod diagram;
pub mod explore;
mod kernel;
pub mod lesson;
pub mod measure;
mod moment;
pub mod node;
pub mod path;
pub mod protocol;
mod race;
pub mod recording;
mod report;
pub mod scenario;
mod search;
mod simulation;
pub mod site;
mod suggest;
pub mod sweep;
mod time;
pub mod topology;
pub mod trace;
mod why;
pub mod words;

pub use allowance::Allowance;
pub use counter::Counter;
pub use measure::{Figures, Frame, Measure, series_as_csv};
pub use moment::{Moment, Position, Source};
pub use recording::Recording;
pub use report::{Report, Ticker};
pub use scenario::{Action, Scenario};
pub use simulation::Simulation;
pub use site::Site;
pub use time::{TICK, Time};
pub use topology::Part;
pub use why::Inquiry;
