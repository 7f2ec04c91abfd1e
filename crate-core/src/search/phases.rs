use std::sync::Arc;

use super::breadth_first::BreadthFirst;
use super::{Answer, Explain, Findings, Question};

/// A search that can stop and resume. Once it has seen every schedule, it looks again for the anomalies that
/// it did not find, and now lets long timers end.
pub struct Search {
    model: Arc<dyn Explain>,
    most_states: u32,
    current: BreadthFirst,
    /// What the first search found, once the second has begun.
    first: Option<(Vec<Answer>, usize)>,
}

fn open_questions(answers: &[Answer]) -> Vec<&'static Question> {
    answers.iter().filter(|it| it.question.is_anomaly && it.score == 0).map(|it| it.question).collect()
}

impl Search {
    /// Each of the two searches may see this many states.
    pub fn new(model: Arc<dyn Explain>, most_states: u32) -> Search {
        Search { current: BreadthFirst::new(model.clone(), most_states), model, most_states, first: None }
    }

    /// Looks at up to this many more states, and gives whether the search has ended.
    pub fn work(&mut self, states: usize) -> bool {
        let ended = self.current.work(states);
        if self.first.is_some() {
            return ended || self.has_every_answer();
        }
        if !ended || !self.current.is_complete() {
            return ended;
        }
        let answers = self.current.answers();
        let open = open_questions(&answers);
        let Some(relaxed) = self.model.relaxed(&open).filter(|_| !open.is_empty()) else { return true };
        self.first = Some((answers, self.current.states()));
        self.current = BreadthFirst::new(relaxed, self.most_states);
        false
    }

    /// Whether each anomaly has been found, by one search or the other.
    fn has_every_answer(&self) -> bool {
        let is_found =
            |answer: &Answer| !answer.question.is_anomaly || answer.score > 0 || answer.unless.is_some();
        self.first.is_some() && self.answers().iter().all(is_found)
    }

    pub fn states(&self) -> usize {
        self.current.states() + self.first.as_ref().map_or(0, |(_, states)| *states)
    }

    fn answers(&self) -> Vec<Answer> {
        let Some((first, _)) = &self.first else { return self.current.answers() };
        let join = |(answer, late): (&Answer, Answer)| Answer {
            unless: late.schedule.filter(|_| answer.question.is_anomaly && answer.score == 0),
            ..answer.clone()
        };
        first.iter().zip(self.current.answers()).map(join).collect()
    }

    pub fn findings(&self) -> Findings {
        Findings {
            model: self.model.clone(),
            complete: self.current.is_complete() || self.has_every_answer(),
            states: self.states(),
            late_states: if self.first.is_some() { self.current.states() } else { 0 },
            answers: self.answers(),
        }
    }
}
