//! A search as tasks for workers: the whole of one, and a chunk of its states.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Answer, Chunk, Expansion, Explain, Findings, model_of, whole_search};
use crate::Scenario;
use crate::batch::{self, Hire, Steps, Task};

#[derive(Serialize, Deserialize)]
pub struct Check(pub Scenario);

/// [`Findings`] without their models.
#[derive(Clone, Serialize, Deserialize)]
pub struct Found {
    /// Tells which of the smaller models it is of, if any.
    bounds: String,
    complete: bool,
    pub states: usize,
    pub answers: Vec<Answer>,
    smaller: Option<Box<Found>>,
}

impl Found {
    fn of(Findings { model, complete, states, answers, smaller }: Findings) -> Found {
        let smaller = smaller.map(|smaller| Box::new(Found::of(*smaller)));
        Found { bounds: model.bounds(), complete, states, answers, smaller }
    }

    /// `model` is that of the scenario that was checked.
    pub fn findings(self, model: Arc<dyn Explain>) -> Findings {
        let Found { bounds, complete, states, answers, smaller } = self;
        let model = within(model, &bounds);
        let smaller = smaller.map(|smaller| Box::new(smaller.findings(model.clone())));
        Findings { model, complete, states, answers, smaller }
    }
}

/// This model, or the smaller one that has these bounds.
fn within(model: Arc<dyn Explain>, bounds: &str) -> Arc<dyn Explain> {
    let mut models = std::iter::successors(Some(model), |model| model.smaller());
    models.find(|model| model.bounds() == bounds).expect("it is the model that was checked")
}

impl Task for Check {
    const KIND: &str = "check";
    type Output = Found;

    fn start(&self, hire: Hire) -> Steps<Found> {
        let mut search = whole_search(&self.0, hire).expect("only a race that has a model is checked");
        Box::new(move || match search.work() {
            true => ControlFlow::Break(Found::of(search.findings())),
            false => ControlFlow::Continue(Some(Found::of(search.findings()))),
        })
    }
}

impl Task for Chunk {
    const KIND: &str = "chunk";
    type Output = Expansion;

    fn start(&self, _: Hire) -> Steps<Expansion> {
        batch::done(self.expand(&*self.model.clone().unwrap_or_else(|| workers_model(self))))
    }
}

/// A worker gets chunk after chunk of one model, so it keeps the last that it made.
fn workers_model(Chunk { scenario, bounds, .. }: &Chunk) -> Arc<dyn Explain> {
    thread_local!(static LAST: RefCell<Option<(String, Arc<dyn Explain>)>> = const { RefCell::new(None) });
    let name = format!("{scenario}{bounds}");
    let make = || {
        let scenario = Scenario::parse(scenario).expect("a scenario reads back as it was written");
        within(model_of(&scenario).expect("its search has begun"), bounds)
    };
    LAST.with_borrow_mut(|last| {
        last.take_if(|(known, _)| *known != name);
        last.get_or_insert_with(|| (name, make())).1.clone()
    })
}
