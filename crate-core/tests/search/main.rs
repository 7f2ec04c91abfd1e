//! Tests of the search, against known answers, a plain search and the timed site.

mod named;
mod plain;
mod races;
mod random;
mod timed;
mod why;

use lookaside_core::explore::{self, Findings, Search};
use lookaside_core::{Scenario, Simulation, Site};

fn shortest(findings: &Findings, name: &str) -> Option<usize> {
    findings.answer(name).unwrap().schedule.as_ref().map(|schedule| schedule.moves.len())
}

/// Each file states its answers in lines such as `# expect stuck is 5`: a shortest schedule has five steps.
/// Any other line of the kind has the verdict's words, or `never` for any that is not "possible".
#[test]
fn the_search_gives_the_known_answers_and_a_plain_search_agrees() {
    let (mut checked, mut compared) = (0, 0);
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
        compared += usize::from(plain::assert_agrees(&findings, 50_000));
    }
    assert!(checked > 150 && compared > 25);
}

#[test]
fn a_search_that_hits_a_limit_never_says_impossible() {
    let race =
        "format = 1\nexplore.clients = [{ in = 'A1', does = ['read'] }, { in = 'B1', does = ['write'] }]";
    for limit in [
        "explore.max_states=20",
        "protocol.read=repeat 300 { v = db.read() }",
        "protocol.read=repeat 12 { if chance 0.5 { sleep 1ms } }; v = db.read()",
        "protocol.read=v = db.read(); repeat 12 { if chance 0.5 { sleep 1ms } }",
    ] {
        let findings = explore::check(&Scenario::parse_with(race, &[limit]).unwrap()).unwrap();
        let json = findings.to_json();
        assert!(json.contains(r#""complete":false"#) && !json.contains(r#""possible":false"#), "{json}");
    }
}

#[test]
fn a_search_that_cannot_finish_says_which_smaller_one_did() {
    let [reader, writer] = ["read", "write"].map(|does| format!("{{ in = 'A1', does = ['{does}'] }}"));
    let text = format!(
        "format = 1\ntopology = {{ regions = 1, clusters = 1 }}
        explore = {{ max_states = 2000, clients = [{writer}, {writer}, {}] }}",
        vec![reader; 6].join(", ")
    );
    let findings = explore::check(&Scenario::parse(&text).unwrap()).unwrap();
    let words = findings.smaller_in_words().unwrap();
    assert!(!findings.complete && findings.smaller.unwrap().complete);
    assert!(
        words.contains("one writes; one writes; one reads") && words.contains("no stuck stale"),
        "{words}"
    );
}

#[test]
fn a_search_for_one_anomaly_ends_when_it_is_found() {
    let scenario = Scenario::parse(include_str!("known/whole-protocol.toml")).unwrap();
    let mut search =
        Search::asking(explore::model_of(&scenario).unwrap(), 1_000, |it| it.name == "stale_read");
    while !search.work() {}
    let findings = search.findings();
    assert!(findings.complete && findings.answers.len() == 1 && findings.answers[0].score == 1);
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
