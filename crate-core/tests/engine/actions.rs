//! What each action and each failure does, on sites small enough to reason about.

use lookaside_core::Measure::{self, *};
use lookaside_core::node::{Key, Version};
use lookaside_core::scenario::SiteAction;
use lookaside_core::{Frame, Report, Scenario, Simulation, Site, Time};

use crate::{mean, peak, run};

const SITE: &str = r#"
format = 1
duration = "8s"
topology = { regions = 2, clusters = 2, cache_servers = 2, db_shards = 2 }
load = { rate = 4000, keys = 200, zipf = 0, write_share = 0 }
network = { jitter = "0s", timeout = "200ms" }
"#;

/// Each event is `SECONDS DO [TARGET] [KEY=VALUE]`.
fn with_events(events: &[&str]) -> String {
    let table = |event: &&str| {
        let mut words = event.split(' ');
        let head =
            format!("[[event]]\nat = '{}s'\ndo = '{}'\n", words.next().unwrap(), words.next().unwrap());
        words.fold(head, |table, word| {
            table + &if word.contains('=') { format!("{word}\n") } else { format!("target = '{word}'\n") }
        })
    };
    SITE.to_owned() + &events.iter().map(table).collect::<String>()
}

fn story(events: &[&str], overrides: &str) -> Report {
    run(&with_events(events), overrides)
}

fn of_part(report: &Report, part: &str, measure: Measure) -> f64 {
    report.parts.iter().find(|known| known.0 == part).unwrap().1[measure]
}

fn site_at(events: &[&str], overrides: &[&str], seconds: f64) -> Site {
    let mut site = Site::of(&Scenario::parse_with(&with_events(events), overrides).unwrap()).unwrap();
    while site.now().as_secs() < seconds {
        site.advance();
    }
    site
}

#[test]
fn a_write_is_stale_in_the_replica_region_for_as_long_as_the_lag() {
    let report = story(&["1 write key=1"], "load.keys=1 db.replication_lag=2s");
    assert!((mean(&report, StaleRate, 1..3) - 0.5).abs() < 0.03);
    assert_eq!(mean(&report, StaleRate, 4..8), 0.0);
    assert_eq!(report.series[1][StaleItems], 2.0);
    assert_eq!(report.summary[StaleItems], 0.0);
    assert!((report.summary[MaxStaleAgeMs] - 2_000.0).abs() < 5.0);
    assert!((report.summary[MeanStaleAgeMs] - 1_000.0).abs() < 40.0);
    assert!(of_part(&report, "A", StaleRate) < 0.001 && of_part(&report, "B2", StaleRate) > 0.2);
}

#[test]
fn a_server_that_returns_with_old_contents_has_missed_its_deletes() {
    let stale_items = |contents| {
        let events = ["1 fail A2", "2 write key=7", &format!("3 recover A2 contents='{contents}'")];
        story(&events, "").summary[StaleItems]
    };
    assert_eq!((stale_items("old"), stale_items("empty")), (1.0, 0.0));
}

#[test]
fn recovering_what_is_up_changes_nothing() {
    assert_eq!(story(&["1 recover A"], "").digest, story(&[], "").digest);
}

#[test]
fn the_users_of_a_failed_cluster_go_to_the_others() {
    let report = story(&["0 fail B1"], "");
    assert_eq!((of_part(&report, "B1", Reads), report.summary[HitRate]), (0.0, 1.0));
    assert!((of_part(&report, "A2", Reads) / report.summary[Reads] - 1.0 / 3.0).abs() < 0.02);
    assert_eq!(story(&["0 fail A", "0 fail B"], "").summary[FailedRate], 1.0);
}

#[test]
fn gutter_hears_of_no_writes_and_is_stale_until_its_ttl() {
    let events = ["0 fail A1.1", "0 fail A1.2", "1 write key=1"];
    let report = story(&events, "load.keys=1 topology.regions=1 protocol.gutter_ttl=4s");
    assert!((mean(&report, StaleRate, 2..4) - 0.5).abs() < 0.03);
    let stale_items = [2, 5].map(|second| report.series[second][StaleItems]);
    assert_eq!(stale_items, [2.0, 1.0], "the dead server keeps its copy, and Gutter's expires");
    assert_eq!(mean(&report, StaleRate, 5..8), 0.0);
}

#[test]
fn a_failed_primary_shard_fails_its_share_of_the_writes_until_it_recovers() {
    let report = story(&["1 fail A.db1", "4 recover A.db1"], "load.write_share=1 load.keys=10000");
    assert!((mean(&report, FailedWriteRate, 2..4) - 0.5).abs() < 0.03);
    assert_eq!(mean(&report, FailedWriteRate, 5..8), 0.0);
}

#[test]
fn a_cut_or_a_dead_replica_holds_writes_back_and_then_applies_them() {
    for [harm, mend] in [["1 cut-replication B", "5 heal-replication B"], ["1 fail B.db", "5 recover B.db"]] {
        let report = story(&[harm, mend], "load.write_share=0.05");
        assert!((report.series[4][ReplicationLagMs] - 4_500.0).abs() < 50.0, "{harm}");
        assert!(report.series[5][ReplicationLagMs] <= 500.0, "{mend}");
    }
    let healed = story(&["0 lag-replication B lag='1h'", "3 heal-replication B"], "load.write_share=0.05");
    assert!(healed.series[2][ReplicationLagMs] > 2_900.0 && healed.series[3][ReplicationLagMs] <= 500.0);
}

#[test]
fn a_write_that_times_out_on_its_way_is_committed_all_the_same() {
    let mut site = site_at(&["1 write B1 key=3"], &["network.timeout=20ms"], 2.0);
    assert_eq!(site.take_frame().figures()[FailedWriteRate], 1.0);
    assert_eq!(site.copies(Key(2))[0].1, Some(Version(1)));
}

#[test]
fn a_read_takes_two_hops_and_a_dead_server_the_timeout() {
    assert!((story(&[], "").summary[MeanReadMs] - 0.2).abs() < 1e-9);
    let dead = story(&["0 fail A1.1"], "topology.regions=1 topology.clusters=1 topology.cache_servers=1");
    assert!((mean(&dead, MeanReadMs, 2..8) - 200.2).abs() < 1e-9, "and then two hops to Gutter");
    assert_eq!(mean(&dead, ServedWithoutDbRate, 2..8), 1.0);
    assert_eq!(dead.summary[HitRate], 0.0);
}

#[test]
fn a_new_cluster_is_cold_until_it_levels_off_or_is_told() {
    let cold =
        |events: &[&str], seconds| site_at(events, &[], seconds).take_frame().clusters.last().unwrap().cold;
    assert!(cold(&["1 add-cluster B"], 8.0));
    assert!(!cold(&["1 add-cluster B"], 17.0));
    assert!(!cold(&["1 add-cluster B", "2 end-warm-up B3"], 3.0));
    assert!(!cold(&["1 flush B2"], 2.0));
}

#[test]
fn a_hold_off_stops_a_cold_cluster_from_keeping_a_copied_old_value() {
    let busy = "topology.regions=1 load.keys=300 load.rate=60000 load.write_share=0.3 network.jitter=2ms";
    let mut wrong = [0.0; 2];
    for stop in 1..=8 {
        let events = ["0 add-cluster A", "0 add-cluster A", &format!("0.{stop} set rate=0")];
        for (wrong, hold_off) in wrong.iter_mut().zip(["0s", "2s"]) {
            *wrong += story(&events, &format!("{busy} duration=3s protocol.hold_off={hold_off}")).summary
                [StaleItems];
        }
    }
    assert!(wrong[0] > 0.0 && wrong[1] == 0.0, "{wrong:?}");
}

#[test]
fn a_hot_key_takes_its_share_until_it_is_cooled() {
    let report =
        story(&["0 hot-key key=9 share=0.9", "4 hot-key share=0"], "topology.regions=1 topology.clusters=1");
    let gets = ["A1.1", "A1.2"].map(|server| of_part(&report, server, GetsPerS));
    assert!((gets[0].max(gets[1]) / 4_000.0 - (0.95 + 0.5) / 2.0).abs() < 0.03, "{gets:?}");
}

#[test]
fn load_and_write_share_change_when_told() {
    let report = story(&["2 set rate=1000 write_share=0.5", "6 set rate=0"], "");
    assert!(
        (mean(&report, Reads, 3..6) - 500.0).abs() < 50.0
            && (mean(&report, Writes, 3..6) - 500.0).abs() < 50.0
    );
    assert_eq!(peak(&report, Reads, 7..8), 0.0);
}

#[test]
fn everywhere_reaches_every_cluster_without_the_database() {
    let stale_items = |write: &str| {
        let overrides =
            ["protocol.db_invalidation=false", "db.replication_lag=0s", &format!("protocol.write={write}")];
        site_at(&["1 write key=1"], &overrides, 2.0).take_frame().figures()[StaleItems]
    };
    assert_eq!(stale_items("primary.write(); cache.delete()"), 3.0);
    assert_eq!(stale_items("primary.write(); everywhere.delete()"), 0.0);
}

#[test]
fn a_refused_action_changes_nothing() {
    let mut site = site_at(&[], &[], 0.1);
    let refusal =
        site.act(lookaside_core::Action::Site(SiteAction::Fail("A3".parse().unwrap()))).unwrap_err();
    assert!(refusal.contains("there is no A3") && site.actions().is_empty());
    assert_eq!(site.now(), Time::millis(100));
}
