use std::sync::Arc;

use super::breadth_first::BreadthFirst;
use super::{Answer, Explain, Findings, Help, Question, QuestionSet, Scope};

/// A search that can stop and resume. Once it has seen every schedule, it looks again for the anomalies that
/// it did not find, and now lets long timers end.
pub struct Search {
    model: Arc<dyn Explain>,
    most_states: u32,
    asked: QuestionSet,
    help: Help,
    current: BreadthFirst,
    /// What the first pass found, once the second has begun.
    first: Option<(Vec<Answer>, usize)>,
    has_ended: bool,
    smaller: Option<Box<Smaller>>,
}

/// Searches with fewer clients or faults, from the smallest up to the first that is incomplete too.
#[derive(Default)]
struct Smaller {
    /// The smallest is last. They are listed when the whole search has failed.
    untried: Vec<Arc<dyn Explain>>,
    current: Option<Search>,
    complete: Option<Findings>,
}

impl Search {
    /// Asks every question. Each of the two passes may see `most_states`. If that is too few, it goes on to find
    /// a smaller search that finishes.
    pub(crate) fn new(model: Arc<dyn Explain>, most_states: u32, help: Help) -> Search {
        Search { smaller: Some(Box::default()), ..Search::start(model, most_states, |_| true, help) }
    }

    /// Asks only some questions, which takes fewer states, and ends as soon as they have answers.
    pub fn asking(model: Arc<dyn Explain>, most_states: u32, wanted: impl Fn(&Question) -> bool) -> Search {
        Search::start(model, most_states, wanted, Help::NONE)
    }

    fn start(
        model: Arc<dyn Explain>,
        most_states: u32,
        wanted: impl Fn(&Question) -> bool,
        help: Help,
    ) -> Search {
        let asked = QuestionSet::of(model.questions(), wanted);
        let scope = Scope { open: asked, late: false };
        let current = BreadthFirst::new(model.clone(), scope, most_states, help.clone());
        Search { model, most_states, asked, help, current, first: None, has_ended: false, smaller: None }
    }

    /// Does a little more, and gives whether the search has ended.
    pub fn work(&mut self) -> bool {
        if self.has_ended {
            return self
                .smaller
                .as_mut()
                .is_none_or(|smaller| smaller.work(self.most_states / 4, &self.help));
        }
        if !self.current.work() || self.begin_second_pass() {
            return false;
        }
        self.has_ended = true;
        let Some(smaller) = self.smaller.as_mut().filter(|_| !self.current.is_complete()) else {
            return true;
        };
        smaller.untried.extend(std::iter::successors(self.model.smaller(), |model| model.smaller()));
        false
    }

    /// Gives whether one is needed.
    fn begin_second_pass(&mut self) -> bool {
        let answers = self.current.answers();
        let open = self.asked & QuestionSet::of(answers, |it| it.question.is_anomaly && it.score == 0);
        if self.first.is_some()
            || !self.current.is_complete()
            || open.is_empty()
            || !self.model.has_late_moves()
        {
            return false;
        }
        self.first = Some((answers.to_vec(), self.current.states()));
        let scope = Scope { open, late: true };
        self.current = BreadthFirst::new(self.model.clone(), scope, self.most_states, self.help.clone());
        true
    }

    pub fn states(&self) -> usize {
        self.current.states() + self.first.as_ref().map_or(0, |(_, states)| *states)
    }

    /// Before the search has ended, these are the anomalies found so far.
    pub fn findings(&self) -> Findings {
        let answer = |index: usize| match &self.first {
            Some((first, _)) => {
                Answer { unless: self.current.answers()[index].schedule.clone(), ..first[index].clone() }
            }
            None => self.current.answers()[index].clone(),
        };
        Findings {
            model: self.model.clone(),
            complete: self.has_ended && self.current.is_complete(),
            states: self.states(),
            answers: self.asked.indices().map(answer).collect(),
            smaller: self.smaller.as_ref().and_then(|smaller| smaller.complete.clone()).map(Box::new),
        }
    }
}

impl Smaller {
    fn work(&mut self, most_states: u32, help: &Help) -> bool {
        let Some(search) = &mut self.current else {
            self.current =
                self.untried.pop().map(|model| Search::start(model, most_states, |_| true, help.clone()));
            return self.current.is_none();
        };
        if search.work() {
            match search.findings() {
                findings if findings.complete => self.complete = Some(findings),
                _ => self.untried.clear(),
            }
            self.current = None;
        }
        false
    }
}
