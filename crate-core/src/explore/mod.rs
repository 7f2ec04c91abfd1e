//! Searches every schedule of a scenario's `[explore]` table.

mod breaker;
mod check;

use std::sync::Arc;

pub(crate) use breaker::Attack;
pub use breaker::{Breach, Breaker};
pub use check::{Check, Found};

use crate::Scenario;
use crate::batch::{Hire, NO_WORKERS};
use crate::counter::CounterRace;
use crate::race::Race;
use crate::scenario::System;
pub use crate::search::*;

/// The model that a scenario's `[explore]` table describes.
pub fn model_of(scenario: &Scenario) -> Result<Arc<dyn Explain>, String> {
    scenario.check_search_limits().map_err(|(_, message)| message)?;
    let (explore, nothing) = (&scenario.explore, |needs| Err(format!("there is nothing to check: {needs}")));
    match (&scenario.system, explore.client_count()) {
        (System::Counter(_), 0) => nothing("a counter needs an [explore] table with `tasks`"),
        (System::Site(_), 0) => nothing("the scenario needs an [explore] table with `clients`"),
        (System::Counter(counter), _) => Ok(Arc::new(CounterRace::new(counter, explore))),
        (System::Site(site), _) => Ok(Arc::new(Race::new(site, explore)?)),
    }
}

/// Searches a scenario to the end.
pub fn check(scenario: &Scenario) -> Result<Findings, String> {
    check_with(scenario, NO_WORKERS)
}

/// Gives the same findings, sooner.
pub fn check_with(scenario: &Scenario, hire: Hire) -> Result<Findings, String> {
    Ok(finish(whole_search(scenario, hire)?))
}

fn whole_search(scenario: &Scenario, hire: Hire) -> Result<Search, String> {
    let (system, explore) = (scenario.system.clone(), scenario.explore.clone());
    let race = Scenario { system, explore, duration: scenario.duration, ..Scenario::new(scenario.kind()) };
    Ok(Search::new(model_of(scenario)?, scenario.explore.max_states, Help { hire, scenario: race.to_toml() }))
}

/// A search so small that it is over within a frame of the page. It may be incomplete.
pub fn glance(scenario: &Scenario) -> Result<Findings, String> {
    let model = model_of(scenario)?;
    Ok(finish(Search::asking(model, 5_000, |_| true)))
}

fn finish(mut search: Search) -> Findings {
    while !search.work() {}
    search.findings()
}
