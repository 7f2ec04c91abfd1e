//! One of our models as `stateright` wants it: the same packed states and the same successor function.

use std::sync::Arc;

use lookaside_core::explore::Explain;
use stateright::{Checker, Property};

pub struct Oracle(pub Arc<dyn Explain>);

impl stateright::Model for Oracle {
    type State = Vec<u8>;
    /// The successor itself, so that each is computed once.
    type Action = Vec<u8>;

    fn init_states(&self) -> Vec<Vec<u8>> {
        self.0.starts()
    }

    fn actions(&self, state: &Vec<u8>, actions: &mut Vec<Vec<u8>>) {
        self.0.successors(state, &mut state.clone(), &mut |_, next| actions.push(next.to_vec()));
    }

    fn next_state(&self, _: &Vec<u8>, next: Vec<u8>) -> Option<Vec<u8>> {
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        fn scores<const QUESTION: usize>(oracle: &Oracle, state: &[u8]) -> bool {
            let mut scores = [0; 16];
            oracle.0.score(state, &mut state.to_vec(), &mut scores[..oracle.0.questions().len()]);
            scores[QUESTION] > 0
        }
        let conditions: [fn(&Oracle, &Vec<u8>) -> bool; 8] = [
            |oracle, state| scores::<0>(oracle, state),
            |oracle, state| scores::<1>(oracle, state),
            |oracle, state| scores::<2>(oracle, state),
            |oracle, state| scores::<3>(oracle, state),
            |oracle, state| scores::<4>(oracle, state),
            |oracle, state| scores::<5>(oracle, state),
            |oracle, state| scores::<6>(oracle, state),
            |oracle, state| scores::<7>(oracle, state),
        ];
        let anomalies = self.0.questions().iter().filter(|question| question.is_anomaly).zip(conditions);
        let properties = anomalies.map(|(question, condition)| Property::sometimes(question.name, condition));
        // It would stop once it had an example of every property.
        properties.chain([Property::always("goes on", |_, _| true)]).collect()
    }
}

/// The number of states, and whether each anomaly is possible.
pub fn consult(model: Arc<dyn Explain>) -> (usize, Vec<bool>) {
    let checker = stateright::Model::checker(Oracle(model.clone())).threads(1).spawn_bfs().join();
    let anomalies = model.questions().iter().filter(|question| question.is_anomaly);
    (
        checker.unique_state_count(),
        anomalies.map(|question| checker.discovery(question.name).is_some()).collect(),
    )
}
