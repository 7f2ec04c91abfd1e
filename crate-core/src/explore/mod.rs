//! Searches every schedule of a scenario's `[explore]` table.

mod breaker;

use std::sync::Arc;

pub use breaker::{Breach, Breaker};

use crate::Scenario;
use crate::counter::CounterRace;
use crate::race::Race;
pub use crate::search::*;

/// The model that a scenario's `[explore]` table describes.
pub fn model_of(scenario: &Scenario) -> Result<Arc<dyn Explain>, String> {
    match (scenario.is_counter, scenario.explore.client_count()) {
        (true, 0) => Err("there is nothing to check: a counter needs an [explore] table with `tasks`".into()),
        (false, 0) => {
            Err("there is nothing to check: the scenario needs an [explore] table with `clients`".into())
        }
        (true, _) => Ok(Arc::new(CounterRace::new(scenario))),
        (false, _) => Ok(Arc::new(Race::new(scenario))),
    }
}

/// Searches a scenario to the end.
pub fn check(scenario: &Scenario) -> Result<Findings, String> {
    search(scenario, scenario.explore.max_states)
}

/// A search so small that it is over within a frame of the page. It may be incomplete.
pub fn glance(scenario: &Scenario) -> Result<Findings, String> {
    search(scenario, 15_000)
}

fn search(scenario: &Scenario, max_states: u32) -> Result<Findings, String> {
    let mut search = Search::new(model_of(scenario)?, max_states);
    while !search.work(usize::MAX) {}
    Ok(search.findings())
}
