//! A search of every schedule of any model, and what it finds.

mod breadth_first;
mod counts;
mod expansion;
mod findings;
mod marking;
mod phases;
mod questions;
mod replay;
mod seen;

pub(crate) use breadth_first::BreadthFirst;
pub(crate) use expansion::{Chunk, Expansion, Help};
pub use findings::{Answer, Findings, Trace};
pub use marking::Marking;
pub use phases::Search;
pub(crate) use questions::COUNTER_QUESTIONS;
pub use questions::{Question, QuestionSet, SITE_QUESTIONS};

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagram::Diagram;

/// One of the things that can happen next. What the number means is the model's business.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move(pub u16);

impl Move {
    const LATE: u16 = 1 << 15;

    pub(crate) fn late(self) -> Move {
        Move(self.0 | Move::LATE)
    }

    /// Whether it ends a long timer that nothing allows to end. What follows holds only unless that happens.
    pub fn is_late(self) -> bool {
        self.0 & Move::LATE != 0
    }
}

/// What one pass of a search is for.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// The questions that have no answer yet.
    pub open: QuestionSet,
    /// Whether late moves are made too.
    pub late: bool,
}

/// A system whose schedules can be searched. Its states are strings of bytes, and no schedule meets one twice.
///
/// People see plain states and moves. A search visits only *reduced* states, each of which stands for all those
/// from which the open questions have the same answers, in as many steps.
pub trait Model: Send + Sync {
    fn starts(&self) -> Vec<Vec<u8>>;

    /// Visits each move that `state` allows, with the state that it leads to.
    fn successors(&self, state: &[u8], visit: &mut dyn FnMut(Move, &[u8]));

    /// The same, for the late moves.
    fn late_successors(&self, _state: &[u8], _visit: &mut dyn FnMut(Move, &[u8])) {}

    fn has_late_moves(&self) -> bool {
        false
    }

    fn questions(&self) -> &'static [Question];

    /// Scores a state for each question. The search finds the highest score of each.
    fn score(&self, state: &[u8], scores: &mut [u32]);

    /// Whether the state is past what its bytes can count. It has no successors, and the search is incomplete.
    fn overflowed(&self, _state: &[u8]) -> bool {
        false
    }

    /// Reduces a state. That drops its record of the past, so this gives the anomalies that its last move
    /// showed and the counts that were above 0. A move adds at most 1 to a count.
    fn reduce(&self, state: &mut Vec<u8>, open: QuestionSet) -> QuestionSet;

    /// Visits what [`Model::reduce`] makes of the successors. It may leave out a move if no shortest schedule
    /// needs it here.
    fn reduced_successors(&self, state: &[u8], scope: Scope, visit: &mut dyn FnMut(QuestionSet, &[u8]));

    /// The same system with one client or fault less.
    fn smaller(&self) -> Option<Arc<dyn Explain>>;
}

/// A model that can explain itself to a person.
pub trait Explain: Model {
    fn diagram(&self, schedule: &Schedule) -> Diagram;

    /// What has gone wrong in this state, for a question on which it scores.
    fn outcome(&self, state: &[u8], question: &Question) -> String;

    /// Which cache holds what in this state, and for how long.
    fn contents(&self, state: &[u8]) -> String;

    /// The timers whose ends a schedule depends on, such as "2 s hold-off".
    fn timers(&self, _schedule: &Schedule) -> Vec<String> {
        Vec::new()
    }

    /// The clients and faults, in words.
    fn bounds(&self) -> String;

    /// What a verdict of "not possible" takes for granted.
    fn assumptions(&self) -> String;

    /// The name and text of each program. A row's line is in one of these.
    fn listings(&self) -> Vec<(&'static str, String)>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
            let mut next = None;
            if let Some(state) = states.last() {
                let mut visit =
                    |step, state: &[u8]| next = next.take().or((step == *wanted).then(|| state.to_vec()));
                match wanted.is_late() {
                    true => model.late_successors(state, &mut visit),
                    false => model.successors(state, &mut visit),
                }
            }
            let Some(state) = next else { break };
            states.push(state);
        }
        states
    }
}

pub fn moves_from(model: &dyn Model, state: &[u8]) -> Vec<(Move, Vec<u8>)> {
    let mut moves = Vec::new();
    model.successors(state, &mut |step, next| moves.push((step, next.to_vec())));
    moves
}

pub fn scores_of(model: &dyn Model, state: &[u8]) -> Vec<u32> {
    let mut scores = vec![0; model.questions().len()];
    model.score(state, &mut scores);
    scores
}
