//! Tests of the search, against known answers, `stateright` and the timed site.

mod named;
mod oracle;
mod races;
mod random;
mod timed;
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
/// Any other line of the kind has the verdict's words, or `never` for any that is not "possible".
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
            if expected.contains(' ') {
                assert_eq!(findings.verdict(answer), expected, "{path:?}: {name}");
            } else {
                assert_eq!(got, expected.parse().ok(), "{path:?}: {name}");
            }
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
fn only_a_search_refuses_what_only_a_search_cannot_do() {
    let reader = "{ in = 'A1', does = ['read'] }";
    let cases = [
        format!("explore.clients = [{}]", [reader; 9].join(", ")),
        format!("explore.clients = [{{ in = 'A1', does = [{}] }}]", ["'read'"; 9].join(", ")),
        format!("topology = {{ regions = 4, clusters = 4 }}\nexplore.clients = [{reader}]"),
        format!("explore = {{ clients = [{reader}], max_faults = 9 }}"),
        "counter.shards = 20\nexplore.tasks = [['increment']]".into(),
    ];
    for text in cases.map(|text| format!("format = 1\nduration = '10ms'\n{text}")) {
        let scenario = Scenario::parse(&text).unwrap();
        lookaside_core::Report::of(&scenario).unwrap();
        let Err(refusal) = explore::check(&scenario) else { panic!("{text}") };
        assert_eq!(Scenario::parse_race(&text, &[]).unwrap_err().message, refusal.to_string());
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
