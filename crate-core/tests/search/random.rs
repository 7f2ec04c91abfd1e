//! The schedules that the search gives for random races.

use std::cell::RefCell;

use lookaside_core::explore::{self, scores_of};
use lookaside_core::scenario::{Fault, SystemKind};
use proptest::prelude::*;
use proptest::sample::subsequence;

use crate::assert_stateright_agrees;
use crate::races::{race, runner};

#[test]
fn every_schedule_that_is_reported_replays_to_its_anomaly() {
    let replayed = RefCell::new(0);
    let cases = (race(), subsequence(Fault::of(SystemKind::Site), 0..=2));
    let result = runner(120).run(&cases, |(race, faults)| {
        let mut scenario = race.scenario();
        scenario.explore.faults = faults;
        let findings = explore::check(&scenario).unwrap();
        for (index, answer) in findings.answers.iter().enumerate() {
            let Some(schedule) = answer.any_schedule() else { continue };
            let states = schedule.states(&*findings.model);
            prop_assert_eq!(states.len(), schedule.moves.len() + 1);
            prop_assert_eq!(scores_of(&*findings.model, states.last().unwrap())[index], answer.score.max(1));
            prop_assert_eq!(findings.model.diagram(schedule).rows.len(), schedule.moves.len());
            *replayed.borrow_mut() += 1;
        }
        if findings.states < 3_000 {
            assert_stateright_agrees(&findings);
        }
        Ok(())
    });
    result.unwrap();
    assert!(replayed.into_inner() > 300);
}
