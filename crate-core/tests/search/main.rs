//! Tests of the search, against known answers, `stateright` and the timed site.

mod named;
mod oracle;
mod random;
mod why;

use lookaside_core::explore::{self, Findings};
use lookaside_core::{Scenario, Simulation, Site};

fn shortest(findings: &Findings, name: &str) -> Option<usize> {
    findings.answer(name).unwrap().schedule.as_ref().map(|schedule| schedule.moves.len())
}

fn assert_stateright_agrees(findings: &Findings) {
    let anomalies = findings.answers.iter().filter(|answer| answer.question.is_anomaly);
    let possible = anomalies.map(|answer| answer.score > 0).collect();
    assert_eq!(oracle::consult(findings.model.clone()), (findings.states - findings.late_states, possible));
}

/// Each file states its answers in lines such as `# expect stuck is 5`: a shortest schedule has five steps.
#[test]
fn the_search_gives_the_known_answers_and_stateright_agrees() {
    let mut checked = 0;
    for file in std::fs::read_dir("tests/search/known").unwrap() {
        let path = file.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let findings = explore::check(&Scenario::parse(&text).unwrap()).unwrap();
        assert!(findings.complete);
        for (name, expected) in
            text.lines().filter_map(|line| line.strip_prefix("# expect ")?.split_once(" is "))
        {
            let answer = findings.answer(name).unwrap();
            let got = if answer.question.is_anomaly {
                shortest(&findings, name)
            } else {
                Some(answer.score as usize)
            };
            assert_eq!(got, expected.parse().ok(), "{path:?}: {name}");
            checked += 1;
        }
        // The benchmark compares the one large case.
        if findings.states < 50_000 {
            assert_stateright_agrees(&findings);
        }
    }
    assert!(checked > 150);
}

#[test]
fn a_search_that_hits_a_limit_never_says_impossible() {
    let race =
        "format = 1\nexplore.clients = [{ in = 'A1', does = ['read'] }, { in = 'B1', does = ['write'] }]";
    for limit in ["explore.max_states=20", "protocol.read=repeat 300 { v = db.read() }"] {
        let findings = explore::check(&Scenario::parse_with(race, &[limit]).unwrap()).unwrap();
        let json = findings.to_json();
        assert!(json.contains(r#""complete":false"#) && !json.contains(r#""possible":false"#), "{json}");
    }
}

#[test]
fn the_examples_in_the_manual_do_what_it_says() {
    let blocks =
        |page: &'static str, kind| page.split(kind).skip(1).map(|rest| rest.split("```").next().unwrap());
    let manual = [include_str!("../../../docs/paths.md"), include_str!("../../../docs/races.md")];
    let mut verdicts = 0;
    for example in manual.into_iter().flat_map(|page| blocks(page, "```toml\n")) {
        let findings = explore::check(&Scenario::parse(example).unwrap()).unwrap();
        for (name, verdict) in example.lines().filter_map(|line| line.strip_prefix("# ")?.split_once(": ")) {
            assert_eq!(findings.verdict(findings.answer(name).unwrap()), verdict);
            verdicts += 1;
        }
    }
    assert!(verdicts >= 4);
    let site = Site::of(&Scenario::default()).unwrap();
    let written = [("read", lookaside_core::path::Role::Read), ("write", lookaside_core::path::Role::Write)];
    let written = written.map(|(name, role)| format!("# {name}\n{}\n", site.status().paths[role as usize]));
    assert_eq!(blocks(manual[0], "```path\n").collect::<Vec<_>>(), written);
}
