//! What is measured, and the record of truth that judges reads. No node can see any of it.

mod figures;
mod frame;
mod histogram;
mod ledger;
mod stale;
mod tally;
mod totals;
mod traffic;

pub use figures::{Figures, Frame, series_as_csv};
pub use frame::{ClusterFrame, Flow, RegionFrame, ServerFrame, ShardFrame, SiteFrame, Wire};
pub use histogram::Histogram;
pub use ledger::Ledger;
pub use stale::{Cause, StaleRead};
pub use tally::Tally;
pub use totals::Totals;
pub(crate) use totals::share;
pub use traffic::Traffic;
