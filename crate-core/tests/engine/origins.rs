//! Where queries come from, and why operations fail.

use lookaside_core::measure::{Failure, Origin, SiteFrame};
use lookaside_core::scenario::BuiltIn;
use lookaside_core::{Measure, Report, Scenario, Simulation, Site, Time};

/// The frame from the scenario's trouble, at 3 s, to two seconds later.
fn troubled(name: &str, overrides: &[&str]) -> SiteFrame {
    let scenario = Scenario::parse_with(BuiltIn::named(name).unwrap().text, overrides).unwrap();
    let mut site = Site::of(&scenario).unwrap();
    let mut run_to = |end| {
        while site.now() < Time::secs(end) {
            site.advance();
        }
        site.take_frame()
    };
    run_to(3);
    run_to(5)
}

#[test]
fn each_query_has_one_origin_and_each_failure_one_reason() {
    let cases = [
        ("server-failure", Origin::ServerDown, Failure::Refused),
        ("cold-cluster", Origin::ColdCluster, Failure::Refused),
        ("thundering-herd", Origin::HotKey, Failure::Refused),
        ("collapse", Origin::Flush, Failure::Late),
    ];
    for (name, origin, failure) in cases {
        let frame = troubled(name, &["db.queue=40"][..usize::from(failure == Failure::Refused)]);
        let (totals, failures) = (frame.totals(), frame.traffic.failures);
        let queries = totals.tally.db_reads + totals.tally.db_writes;
        assert_eq!(totals.origins.iter().sum::<u64>(), queries, "{name}");
        assert!(2 * totals.origins[origin as usize] > queries, "{name}: {:?}", totals.origins);
        let failed = totals.tally.failed_reads + totals.tally.failed_writes;
        assert!(failed > 0 && failures[failure as usize] == failed, "{name}: {failures:?}");
    }
}

#[test]
fn with_no_database_a_read_fails_for_want_of_a_value() {
    let frame = troubled("no-database", &[]);
    assert_eq!(frame.traffic.failures, [frame.totals().tally.failed_reads.max(1), 0, 0, 0, 0]);
}

#[test]
fn a_race_under_load_shows_its_own_trouble_or_is_not_offered() {
    let race = |name| BuiltIn::named(name).unwrap().scenario();
    let load = |race: Scenario| {
        Report::of(&Scenario { duration: Time::secs(8), ..race.under_load() }).unwrap().summary
            [Measure::DbLoad]
    };
    assert!(load(race("herd")) > 1.0 && load(race("herd").fix.unwrap().scenario) < 1.0);
    let offered =
        ["lost-update", "one-group", "snapshot", "torn-gets"].map(|it| race(it).can_run_under_load());
    assert_eq!(offered, [true, true, false, false]);
}
