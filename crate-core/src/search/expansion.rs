//! Scoring states and finding their successors, which is most of a search, and the part that workers can share.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Explain, Model, QuestionSet, Scope};
use crate::batch::{Hire, NO_WORKERS};

/// Where a search finds workers, and the text from which they make its model.
#[derive(Clone)]
pub(crate) struct Help {
    pub hire: Hire,
    pub scenario: String,
}

impl Help {
    pub(crate) const NONE: Help = Help { hire: NO_WORKERS, scenario: String::new() };
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct States {
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    lengths: Vec<usize>,
}

impl States {
    pub(super) fn push(&mut self, state: &[u8]) {
        self.bytes.extend_from_slice(state);
        self.lengths.push(state.len());
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.bytes[..];
        self.lengths.iter().map_while(move |&length| rest.split_off(..length))
    }
}

/// Some states from the queue of a search.
#[derive(Serialize, Deserialize)]
pub(crate) struct Chunk {
    /// A worker has none, and makes it from the scenario and the bounds.
    #[serde(skip)]
    pub model: Option<Arc<dyn Explain>>,
    pub scenario: String,
    pub bounds: String,
    /// Nothing if the search has no room for successors.
    pub scope: Option<Scope>,
    pub states: States,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Expansion {
    /// For each state of the chunk, the questions on which it scores, and how many moves it has.
    pub(super) states: Vec<(QuestionSet, usize)>,
    /// For each move, what it shows and where it leads.
    pub(super) scored: Vec<QuestionSet>,
    pub(super) successors: States,
}

impl Chunk {
    pub(crate) fn expand(&self, model: &dyn Model) -> Expansion {
        let (mut all, mut scores) = (Expansion::default(), vec![0; model.questions().len()]);
        for state in self.states.iter() {
            let before = all.scored.len();
            if let Some(scope) = self.scope {
                model.reduced_successors(state, scope, &mut |scored, next| {
                    all.scored.push(scored);
                    all.successors.push(next);
                });
            }
            model.score(state, &mut scores);
            all.states.push((QuestionSet::of(&scores, |&score| score > 0), all.scored.len() - before));
        }
        all
    }
}
