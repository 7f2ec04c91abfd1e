//! One pass over a model's reduced states, nearest first.

use std::sync::Arc;
use std::task::Poll;

use super::counts::{Graph, Tally};
use super::expansion::{Chunk, Expansion, Help, States};
use super::replay::replay;
use super::seen::Seen;
use super::{Answer, Explain, QuestionSet, Scope};
use crate::batch::{Hirer, Pipeline};

/// Whatever its limit on states, a pass keeps about this many bytes at most.
const MOST_BYTES: usize = 1 << 29;
/// They take well under a frame of the page, and far longer than a message to a worker.
const STATES_IN_A_CHUNK: u32 = 500;

/// A breadth-first search that can stop and resume. An anomaly is no longer asked about once it is found, so
/// the states that differ only in what it needed become one.
pub(crate) struct BreadthFirst {
    model: Arc<dyn Explain>,
    asked: QuestionSet,
    scope: Scope,
    /// The questions that are counts. They stay open until every state has been seen.
    counts: QuestionSet,
    most_states: usize,
    seen: Seen,
    /// States before this one have had their successors found. The rest are the queue.
    expanded: u32,
    /// The states from `expanded` up to this one are in the pipeline.
    sent: u32,
    pipeline: Pipeline<Chunk>,
    /// For workers, as in a [`Chunk`].
    scenario: String,
    bounds: String,
    /// Whether some schedule was not followed to its end.
    cut_short: bool,
    graph: Graph,
    tally: Option<Tally>,
    answers: Vec<Answer>,
}

impl BreadthFirst {
    pub(crate) fn new(model: Arc<dyn Explain>, scope: Scope, most_states: u32, help: Help) -> Self {
        let questions = model.questions();
        let mut search = BreadthFirst {
            counts: scope.open & QuestionSet::of(questions, |question| !question.is_anomaly),
            answers: questions.iter().map(Answer::none).collect(),
            model: model.clone(),
            asked: scope.open,
            scope,
            most_states: most_states as usize,
            seen: Seen::default(),
            expanded: 0,
            sent: 0,
            pipeline: Pipeline::new(help.hire, Hirer::Works),
            scenario: help.scenario,
            bounds: model.bounds(),
            cut_short: false,
            graph: Graph::default(),
            tally: None,
        };
        for mut start in model.starts() {
            let scored = model.reduce(&mut start, scope.open);
            search.reach(None, scored, &start);
        }
        search
    }

    /// Does a little more, and gives whether the search has ended.
    pub(crate) fn work(&mut self) -> bool {
        if self.scope.open.is_empty() {
            return true;
        }
        match self.next_expansion() {
            Poll::Ready(Some(expansion)) => self.take_in(&expansion),
            Poll::Ready(None) => return self.count(),
            Poll::Pending => {}
        }
        false
    }

    fn take_in(&mut self, expansion: &Expansion) {
        let (scope, mut moves) =
            (self.next_scope(), expansion.scored.iter().zip(expansion.successors.iter()));
        for &(shown, count) in &expansion.states {
            let number = self.expanded;
            self.settle(shown, Some(number), None);
            if self.next_scope() != scope {
                break;
            }
            self.cut_short |= scope.is_none();
            moves.by_ref().take(count).for_each(|(&scored, next)| self.reach(Some(number), scored, next));
            self.graph.end_state();
            self.expanded += 1;
        }
        // What was expanded ahead is done again, so that no result depends on the number of workers.
        if self.next_scope() != scope {
            self.pipeline.clear();
            self.sent = self.expanded;
        }
    }

    /// Of the states at the front of the queue.
    fn next_expansion(&mut self) -> Poll<Option<Expansion>> {
        let (scope, end) = (self.next_scope(), self.states() as u32);
        self.pipeline.poll(|| {
            let numbers = self.sent..end.min(self.sent + STATES_IN_A_CHUNK);
            // A chunk that is not needed yet can wait until it is full, so a small search starts no worker.
            let fewest = if self.sent == self.expanded { 1 } else { STATES_IN_A_CHUNK };
            if numbers.len() < fewest as usize {
                return None;
            }
            self.sent = numbers.end;
            let mut states = States::default();
            numbers.for_each(|number| states.push(self.seen.state(number)));
            let (scenario, bounds) = (self.scenario.clone(), self.bounds.clone());
            Some(Chunk { model: Some(self.model.clone()), scenario, bounds, scope, states })
        })
    }

    /// Nothing once there is no room for more states.
    fn next_scope(&self) -> Option<Scope> {
        let has_room =
            self.states() < self.most_states && self.seen.bytes() + self.graph.bytes() <= MOST_BYTES;
        has_room.then_some(self.scope)
    }

    fn reach(&mut self, parent: Option<u32>, scored: QuestionSet, state: &[u8]) {
        if self.model.overflowed(state) {
            self.cut_short = true;
            return;
        }
        self.settle(scored, parent, Some(state));
        let number = self.seen.add(state, parent);
        if parent.is_some() && !self.counts.is_empty() {
            self.graph.add_move(number, scored);
        }
    }

    /// Answers the open anomalies among `shown`, which are met on the way to `number` and on to `next`.
    fn settle(&mut self, shown: QuestionSet, number: Option<u32>, next: Option<&[u8]>) {
        for question in (shown & self.scope.open).without(self.counts).indices() {
            let mut route = number.map(|number| self.seen.route_to(number)).unwrap_or_default();
            route.extend(next);
            self.accept(question, replay(&*self.model, self.scope, &route, question), 1);
        }
    }

    /// Works out the counts, for about as long as a chunk takes. Gives whether they are known.
    fn count(&mut self) -> bool {
        let counts = self.counts & self.scope.open;
        // There is no start if every one has overflowed.
        let starts = self.seen.starts();
        let Some(question) = counts.indices().next().filter(|_| starts > 0) else { return true };
        let tally = self.tally.get_or_insert_with(|| Tally::new(&self.graph, starts, question));
        if let Some((most, route)) = tally.work(&self.graph, 20 * STATES_IN_A_CHUNK as usize) {
            let route = Vec::from_iter(route.into_iter().map(|number| self.seen.state(number)));
            self.accept(question, replay(&*self.model, self.scope, &route, question), most);
            self.tally = None;
        }
        false
    }

    /// A schedule can overflow the plain state where the reduced one did not, and then falls short.
    fn accept(&mut self, question: usize, answer: Answer, expected: u32) {
        self.cut_short |= answer.score < expected;
        self.answers[question] = answer;
        self.scope.open = self.scope.open.without(QuestionSet::only(question));
    }

    pub(crate) fn states(&self) -> usize {
        self.seen.len()
    }

    /// Once it has ended, whether every question that was asked has its final answer.
    pub(crate) fn is_complete(&self) -> bool {
        let is_found = |question: usize| self.answers[question].score > 0;
        !self.cut_short || self.counts.is_empty() && self.asked.indices().all(is_found)
    }

    /// For each of the model's questions, the highest score so far, with a shortest schedule that reaches it.
    pub(crate) fn answers(&self) -> &[Answer] {
        &self.answers
    }
}
