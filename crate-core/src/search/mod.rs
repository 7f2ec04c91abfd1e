//! A search of every schedule of any model, and what it finds.

mod breadth_first;
mod findings;
mod marking;
mod questions;

pub use breadth_first::Search;
pub use findings::{Answer, Findings};
pub use marking::Marking;
pub(crate) use questions::COUNTER_QUESTIONS;
pub use questions::{Question, SITE_QUESTIONS};

use crate::diagram::Diagram;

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
