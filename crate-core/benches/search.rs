//! Times the search beside stateright's on the largest known case.

#[path = "../tests/search/oracle.rs"]
mod oracle;

use std::time::Instant;

use lookaside_core::{Scenario, explore};

const ROUNDS: usize = 5;

fn timed(search: impl FnOnce() -> usize) -> (f64, usize) {
    let began = Instant::now();
    let states = search();
    (began.elapsed().as_secs_f64(), states)
}

fn median(mut runs: Vec<(f64, usize)>) -> (f64, usize) {
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    runs[runs.len() / 2]
}

fn main() {
    let scenario = Scenario::parse(include_str!("../tests/search/known/whole-protocol.toml")).unwrap();
    // Both sides make both searches: the plain one, and the one in which long timers end.
    let findings = explore::check(&scenario).unwrap();
    let open = findings.answers.iter().filter(|it| it.question.is_anomaly && it.score == 0);
    let relaxed = findings.model.relaxed(&Vec::from_iter(open.map(|it| it.question))).unwrap();
    let round = |_| {
        let ours = timed(|| explore::check(&scenario).unwrap().states);
        (ours, timed(|| oracle::consult(findings.model.clone()).0 + oracle::consult(relaxed.clone()).0))
    };
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..ROUNDS).map(round).unzip();
    let ((ours, states), (theirs, their_states)) = (median(ours), median(theirs));
    assert_eq!(states, their_states);
    println!(
        "whole-protocol.toml, {states} states: {ours:.2} s, stateright {theirs:.2} s, {:.2} times as fast",
        theirs / ours
    );
}
