//! `lookaside check --svg`.

use std::process::Command;

use lookaside_core::explore::{self, Move};
use lookaside_core::scenario::{BuiltIn, RACES};
use lookaside_core::{Moment, Position};

struct Output {
    code: i32,
    svg: String,
    errors: String,
}

fn check(arguments: &[&str]) -> Output {
    let output = Command::new(env!("CARGO_BIN_EXE_lookaside"))
        .args(["check", "--svg"])
        .args(arguments)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output { code: output.status.code().unwrap(), svg: text(output.stdout), errors: text(output.stderr) }
}

impl Output {
    fn steps(&self) -> usize {
        self.svg.matches("<circle").count()
    }

    fn title(&self) -> String {
        let document = roxmltree::Document::parse(&self.svg).unwrap();
        assert!(document.root_element().has_tag_name(("http://www.w3.org/2000/svg", "svg")));
        document.descendants().find(|node| node.has_tag_name("title")).unwrap().text().unwrap().into()
    }
}

#[test]
fn each_race_is_drawn_with_the_schedule_that_it_shows() {
    for race in RACES {
        let scenario = race.scenario();
        let findings = explore::check(&scenario).unwrap();
        let answer = findings.answer(&scenario.explore.shows).unwrap_or(&findings.answers[0]);
        let output = check(&[race.name]);
        assert_eq!((output.code, output.errors.as_str()), (0, ""), "{}", race.name);
        assert!(output.title().starts_with(&format!("{}: {}", scenario.title, answer.question.title)));
        assert_eq!(output.steps(), answer.schedule.as_ref().unwrap().moves.len(), "{}", race.name);
        assert!(output.svg.contains(r##"fill="#ffffff""##), "{} is not in the light theme", race.name);
        assert!(!output.svg.contains("var("), "{} needs the page's styles", race.name);
    }
}

#[test]
fn otherwise_the_first_possible_anomaly_is_drawn() {
    let findings = explore::check(&BuiltIn::named("stale-set").unwrap().scenario()).unwrap();
    let first = findings.answers.iter().find(|it| it.question.is_anomaly && it.score > 0).unwrap().question;
    let unnamed = check(&["stale-set", "--set", "explore.shows=\"\""]);
    assert!(unnamed.title().contains(first.title) && unnamed.errors.is_empty());
    let impossible = check(&["stale-set", "--set", "explore.shows=failed_read"]);
    assert_eq!(impossible.svg, unnamed.svg);
    assert!(impossible.errors.contains("no schedule for `failed_read`"), "{}", impossible.errors);
}

#[test]
fn with_nothing_to_draw_it_says_why() {
    let cases = [
        (["lost-update", "--fixed"].as_slice(), "nothing to draw: no anomaly is possible"),
        (&["stale-set", "--set", "explore.max_states=1"], "nothing to draw: no anomaly was found before"),
        (&["stale-set", "--json"], "cannot be used with"),
    ];
    for (arguments, message) in cases {
        let output = check(arguments);
        assert_eq!((output.code, output.svg.as_str()), (2, ""));
        assert!(output.errors.contains(message), "{}", output.errors);
    }
}

#[test]
fn a_link_is_drawn_as_far_as_its_schedule_is_allowed() {
    let mut moment = Moment::from(BuiltIn::named("stale-set").unwrap());
    let mut schedule =
        explore::check(&moment.scenario).unwrap().answer("stuck").unwrap().schedule.clone().unwrap();
    schedule.moves[2] = Move(999);
    moment.position = Position::Race(Some(schedule));
    let output = check(&[&moment.to_link()]);
    assert_eq!((output.code, output.steps(), output.title()), (0, 2, moment.scenario.title.clone()));
    assert!(output.errors.contains("step 3 is not allowed"), "{}", output.errors);
    assert_eq!(check(&[&moment.to_link(), "--search"]).svg, check(&["stale-set"]).svg);
}

#[test]
fn a_denial_still_comes_with_the_drawing_and_any_title_is_escaped() {
    let output = check(&["stale-set", "--deny", "stuck", "--set", "title=\"a <b> & c\""]);
    assert_eq!(output.code, 1);
    assert!(output.title().starts_with("a <b> & c: "));
}
