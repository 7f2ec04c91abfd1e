//! The search of every schedule.

mod breaker;
mod findings;
mod marking;
mod race;
mod search;
mod state;
mod telling;
mod world;

use std::sync::Arc;

pub use breaker::{Breach, Breaker};
pub use findings::{Answer, Findings};
pub use marking::Marking;
pub use race::{QUESTIONS, Race};
pub use search::Search;

use crate::Scenario;
use crate::counter::CounterRace;
use crate::trace::Diagram;

/// One of the things that can happen next. What the number means is the model's business.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(pub u16);

/// A system whose schedules can be searched. Its states are strings of bytes, all of one length, that are
/// equal whenever the same things can follow from them.
pub trait Model: Send + Sync {
    fn starts(&self) -> Vec<Vec<u8>>;

    /// Visits each move that `state` allows, with the state that it leads to. `scratch` is as long as a state.
    fn successors(&self, state: &[u8], scratch: &mut [u8], visit: &mut dyn FnMut(Move, &[u8]));

    fn questions(&self) -> &'static [Question];

    /// Scores a state for each question. The search finds the highest score of each.
    fn score(&self, state: &[u8], scores: &mut [u32]);

    /// Whether the state is past what its bytes can count. It has no successors, and the search is incomplete.
    fn overflowed(&self, state: &[u8]) -> bool;
}

/// A model that can explain itself to a person.
pub trait Explain: Model {
    fn diagram(&self, schedule: &Schedule) -> Diagram;

    /// What has gone wrong in this state, for a question on which it scores.
    fn outcome(&self, state: &[u8], question: &Question) -> String;

    /// The clients and faults, in words.
    fn bounds(&self) -> String;

    /// What a verdict of "not possible" takes for granted.
    fn assumptions(&self) -> String;

    /// The name and text of each program. A row's line is in one of these.
    fn listings(&self) -> Vec<(&'static str, String)>;
}

#[derive(Debug, PartialEq, Eq)]
pub struct Question {
    pub name: &'static str,
    pub title: &'static str,
    pub meaning: &'static str,
    /// An anomaly scores 0 or 1. Anything else is a count.
    pub is_anomaly: bool,
}

impl Question {
    pub const fn anomaly(name: &'static str, title: &'static str, meaning: &'static str) -> Question {
        Question { name, title, meaning, is_anomaly: true }
    }

    pub const fn count(name: &'static str, title: &'static str, meaning: &'static str) -> Question {
        Question { name, title, meaning, is_anomaly: false }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    /// Which of the model's starts.
    pub start: usize,
    pub moves: Vec<Move>,
}

impl Schedule {
    /// The states along the schedule, from its start up to any move that is not allowed.
    pub fn states(&self, model: &dyn Model) -> Vec<Vec<u8>> {
        let mut states = Vec::from_iter(model.starts().into_iter().nth(self.start));
        for wanted in &self.moves {
            let next = states
                .last()
                .and_then(|state| moves_from(model, state).into_iter().find(|next| next.0 == *wanted));
            let Some((_, state)) = next else { break };
            states.push(state);
        }
        states
    }
}

pub fn moves_from(model: &dyn Model, state: &[u8]) -> Vec<(Move, Vec<u8>)> {
    let mut moves = Vec::new();
    model.successors(state, &mut state.to_vec(), &mut |step, next| moves.push((step, next.to_vec())));
    moves
}

pub fn scores_of(model: &dyn Model, state: &[u8]) -> Vec<u32> {
    let mut scores = vec![0; model.questions().len()];
    model.score(state, &mut scores);
    scores
}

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
