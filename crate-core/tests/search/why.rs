//! Asking a stale read why.

use lookaside_core::diagram::{Diagram, Row};
use lookaside_core::measure::{Cause, StaleRead};
use lookaside_core::recording::Budget;
use lookaside_core::scenario::BuiltIn;
use lookaside_core::{Inquiry, Recording, Scenario, Site, Time};

fn under_load(race: &str) -> Scenario {
    BuiltIn::named(race).unwrap().scenario().under_load()
}

/// Runs for eight seconds, and explains the stale reads that are wanted.
fn explained(scenario: &Scenario, wanted: impl Fn(&StaleRead) -> bool) -> Vec<(StaleRead, Diagram)> {
    let (mut recording, mut reads) = (
        Recording::<Site>::new(scenario, Budget { simulations: 1 << 22, snapshots: 0 }).unwrap(),
        Vec::new(),
    );
    for goal in (1..=80).map(|frame| Time::millis(100 * frame)) {
        while !recording.is_at(goal) {
            recording.approach(goal, &mut |frame| {
                reads.extend(frame.stale_reads.into_iter().flatten().filter(&wanted))
            });
        }
    }
    assert!(!reads.is_empty());
    let explain = |&read: &StaleRead| {
        let mut inquiry = Inquiry::new(&recording, read);
        while !inquiry.work() {}
        (read, inquiry.diagram())
    };
    reads.iter().step_by(reads.len().div_ceil(12)).map(explain).collect()
}

#[test]
fn each_cause_is_shown_by_the_few_requests_that_made_it() {
    let cases: [(_, _, &[&str]); 7] = [
        (
            "stale-set",
            Cause::StaleSet,
            &["db.read() gives OLD", "primary.write()", "cache.delete()", "cache.set(OLD)"],
        ),
        ("stale-set", Cause::DeleteOnItsWay, &["primary.write()", "gives OLD"]),
        ("own-write-unseen", Cause::ReplicaLag, &["primary.write()", "gives OLD"]),
        ("cold-copy", Cause::ColdCopy, &["warm.get() gives OLD"]),
        ("stale-gutter", Cause::Gutter, &["gives down", "gutter.get() gives OLD"]),
        ("old-contents", Cause::MissedDelete, &["primary.write()", "is back, with OLD", "gives OLD"]),
        ("delete-before-write", Cause::MissedDelete, &["primary.write()", "gives OLD"]),
    ];
    for (race, cause, in_order) in cases {
        for (read, diagram) in
            explained(&under_load(race), |read| read.cause == cause && read.age > Time(500))
        {
            let steps: Vec<String> = diagram.rows.iter().map(Row::summary).collect();
            let mut rest = steps.iter();
            let shown = in_order
                .iter()
                .all(|text| rest.any(|step| step.contains(&text.replace("OLD", &read.returned.to_string()))));
            let ends =
                diagram.rows.iter().any(|row| row.caption.ends_with(&format!("returns {}.", read.returned)));
            assert!(shown && ends && steps.len() <= 18, "{race}: {read:?} {steps:#?}");
            assert!(diagram.rows.iter().map(|row| row.at.unwrap()).is_sorted(), "{race}: {diagram:#?}");
        }
    }
}

#[test]
fn a_writer_that_misses_its_own_write_has_one_lane() {
    for (read, diagram) in explained(&under_load("own-write-unseen"), |read| read.missed_own_write) {
        let last = diagram.rows.iter().rfind(|row| row.caption.contains(" returns ")).unwrap();
        let wrote = |row: &Row| row.from == last.from && row.label.0 == "primary.write()";
        assert!(diagram.rows.iter().any(wrote), "{read:?}");
    }
}

#[test]
fn the_primary_of_a_story_is_wherever_its_key_is_written() {
    let overrides = ["db.masters=per-record", "protocol.design=read-any"];
    let scenario = Scenario::parse_with("format = 1", &overrides).unwrap();
    for (_, diagram) in explained(&scenario, |read| read.cluster.region.index() == 0) {
        let said = |words| diagram.rows.iter().any(|row| row.caption.contains(words));
        assert!(said("Primary commits") && diagram.lanes.iter().any(|lane| lane.name == "Replica A"));
    }
}

#[test]
fn a_story_shows_the_very_server_that_was_asked() {
    let site = "format = 1
        topology = { regions = 1, clusters = 1, cache_servers = 3, gutter_servers = 0 }
        load = { rate = 1_000, keys = 10, write_share = 0.1 }
        network = { jitter = '2ms', timeout = '50ms' }
        ";
    let replicated = "family = [{ name = 'f', pool = 'p' }]
        pool = [{ name = 'p', servers = 3, layout = 'replicated' }]";
    let failed = "protocol.failover = 'rehash'\nevent = [{ at = '1s', do = 'fail', target = 'A1.1' }]";
    for (rest, cause) in [(replicated, Cause::DeleteOnItsWay), (failed, Cause::StandIn)] {
        let scenario = Scenario::parse(&format!("{site}{rest}")).unwrap();
        for (read, diagram) in explained(&scenario, |read| read.cause == cause) {
            let old = read.returned.to_string();
            let get = diagram.rows.iter().rfind(|row| row.summary().ends_with(&format!("get() gives {old}")));
            assert!(get.is_some_and(|row| row.holdings[row.to].text == old), "{read:?} {diagram:#?}");
        }
    }
}
