use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::{Answer, Explain, Move, Schedule};

/// Whatever its limit on states, a search keeps at most this many bytes of them.
const MOST_BYTES: usize = 1 << 29;
const NO_PARENT: u32 = u32::MAX;

/// A breadth-first search that can stop and resume. It keeps and compares whole states.
pub(crate) struct BreadthFirst {
    model: Arc<dyn Explain>,
    seen: Seen,
    /// States before this one have had their successors found. The rest are the queue.
    expanded: u32,
    overflowed: bool,
    /// For each question, the highest score and the first state that has it.
    best: Vec<(u32, u32)>,
}

struct Seen {
    width: usize,
    limit: usize,
    full: bool,
    bytes: Vec<u8>,
    /// Each state's parent and the move from there. A start's move is its number.
    parents: Vec<(u32, Move)>,
    /// Each state's number, with a part of its hash that spares growing the table from reading states.
    index: HashTable<(u32, u32)>,
}

impl Seen {
    fn state(&self, number: u32) -> &[u8] {
        &self.bytes[number as usize * self.width..][..self.width]
    }

    fn add(&mut self, state: &[u8], parent: (u32, Move)) {
        let spread = |hash: u32| u64::from(hash) * 0x1_0000_0001;
        let hash = FxBuildHasher.hash_one(state) as u32;
        let is_it = |&(number, other): &(u32, u32)| {
            other == hash && self.bytes[number as usize * self.width..][..self.width] == *state
        };
        if let Entry::Vacant(place) = self.index.entry(spread(hash), is_it, |known| spread(known.1)) {
            if self.parents.len() == self.limit {
                self.full = true;
                return;
            }
            place.insert((self.parents.len() as u32, hash));
            self.bytes.extend_from_slice(state);
            self.parents.push(parent);
        }
    }
}

impl BreadthFirst {
    pub(crate) fn new(model: Arc<dyn Explain>, most_states: u32) -> Self {
        let starts = model.starts();
        let width = starts[0].len();
        let limit = (MOST_BYTES / width).min(most_states as usize);
        let mut seen = Seen {
            width,
            limit,
            full: false,
            bytes: Vec::new(),
            parents: Vec::new(),
            index: HashTable::new(),
        };
        for (number, start) in starts.iter().enumerate() {
            seen.add(start, (NO_PARENT, Move(number as u16)));
        }
        BreadthFirst {
            best: vec![(0, 0); model.questions().len()],
            model,
            seen,
            expanded: 0,
            overflowed: false,
        }
    }

    /// Looks at up to this many more states, and gives whether the search has ended.
    pub(crate) fn work(&mut self, states: usize) -> bool {
        let (mut state, mut scratch) = (vec![0; self.seen.width], vec![0; self.seen.width]);
        let mut scores = vec![0; self.best.len()];
        for _ in 0..states {
            let number = self.expanded;
            if number as usize == self.states() {
                return true;
            }
            self.expanded += 1;
            state.copy_from_slice(self.seen.state(number));
            if self.model.overflowed(&state) {
                self.overflowed = true;
                continue;
            }
            self.model.score(&state, &mut scratch, &mut scores);
            for (best, &score) in self.best.iter_mut().zip(&scores).filter(|(best, score)| **score > best.0) {
                *best = (score, number);
            }
            if !self.seen.full {
                self.model
                    .successors(&state, &mut scratch, &mut |step, next| self.seen.add(next, (number, step)));
            }
        }
        false
    }

    pub(crate) fn states(&self) -> usize {
        self.seen.parents.len()
    }

    /// Whether every schedule has been seen.
    pub(crate) fn is_complete(&self) -> bool {
        self.expanded as usize == self.states() && !self.seen.full && !self.overflowed
    }

    /// The highest score so far for each question, with a shortest schedule that reaches it.
    pub(crate) fn answers(&self) -> Vec<Answer> {
        let answer = |(question, &(score, state)): (_, &(u32, u32))| Answer {
            question,
            score,
            schedule: (score > 0).then(|| self.schedule_to(state)),
            unless: None,
        };
        self.model.questions().iter().zip(&self.best).map(answer).collect()
    }

    fn schedule_to(&self, mut state: u32) -> Schedule {
        let mut moves = Vec::new();
        loop {
            match self.seen.parents[state as usize] {
                (NO_PARENT, Move(start)) => {
                    moves.reverse();
                    return Schedule { start: start.into(), moves };
                }
                (parent, step) => {
                    moves.push(step);
                    state = parent;
                }
            }
        }
    }
}
