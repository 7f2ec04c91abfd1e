//! The figures that charts and summaries give of a site in trouble.

use lookaside_core::Measure::{self, *};
use lookaside_core::{Report, Time};

use crate::run;

const SITE: &str = "format = 1
    duration = '3s'
    topology = { regions = 1, clusters = 1, cache_servers = 4, db_shards = 1 }
    load = { rate = 2_000, keys = 1_000, zipf = 0, write_share = 0 }
    ";

#[test]
fn a_site_that_refuses_its_reads_does_not_look_quick() {
    let [sound, overloaded] = ["", "db.slots=1 db.queue=0"].map(|more| {
        run(SITE, &format!("cache.items=0 protocol.leases=false db.service=5ms load.write_share=0.1 load.fan_out=2 {more}"))
            .summary
    });
    assert!(sound[FailedRate] == 0.0 && overloaded[FailedRate] > 0.6);
    for plain in [MeanReadMs, P50ReadMs, P99ReadMs, MeanWriteMs, P95PageMs] {
        let charted = sound.charted(plain);
        assert_eq!(sound[charted], sound[plain], "with no failures they are the same");
        assert!(overloaded[plain] < 10.0 && overloaded[charted] > 500.0, "{plain:?}");
    }
}

#[test]
fn the_hit_rate_falls_in_the_first_second_of_an_outage() {
    let family = "family = [{ name = 'all' }]\n";
    for (event, overrides, expected) in [
        ("do = 'fail', target = 'A1.1'", "", 0.75),
        ("do = 'fail', target = 'A1.1'", "load.fan_out=10 load.rate=200", 0.75),
        ("do = 'fail', target = 'A1.1'", "cache.packet_cost=10us", 0.75),
        ("do = 'flush', target = 'A1' }, { at = '1s', do = 'fail', target = 'A.db'", "", 0.0),
    ] {
        let report = run(&format!("{SITE}{family}event = [{{ at = '1s', {event} }}]"), overrides);
        let (before, first) = (&report.series[0], &report.series[1]);
        for plain in [HitRate, FirstFamilyHitRate] {
            let charted = first.charted(plain);
            assert_eq!(before[charted], 1.0);
            assert!(
                (first.shown(charted).unwrap() - expected).abs() < 0.04,
                "{event} {overrides}: {first:?}"
            );
        }
    }
}

#[test]
fn once_every_read_has_ended_both_hit_rates_have_counted_the_same() {
    let events =
        "event = [{ at = '500ms', do = 'fail', target = 'A1.1' }, { at = '1s', do = 'set', rate = 0 }]";
    for overrides in ["", "network.timeout=300us", "load.fan_out=5", "protocol.design=read-any"] {
        let overrides = format!("load.write_share=0.1 load.read_back=0.5 {overrides}");
        let summary = run(&format!("{SITE}{events}"), &overrides).summary;
        assert_eq!(summary[HitRateAtGet], summary[HitRate], "{overrides}");
    }
}

#[test]
fn a_second_with_no_reads_is_blank_to_a_person_and_0_to_a_program() {
    let report = run(&format!("{SITE}event = [{{ at = '1s', do = 'set', rate = 0 }}]"), "");
    for measure in [HitRate, HitRateAtGet, StaleRate, FailedRate, MeanAnswerMs, P99ReadMs, P99AnswerMs] {
        let (busy, idle) = (&report.series[0], &report.series[2]);
        assert_eq!((busy.shown(measure).is_some(), idle.shown(measure), idle[measure]), (true, None, 0.0));
    }
    assert_eq!(report.series[2].shown(DbLoad), Some(0.0));
}

#[test]
fn a_report_tells_a_server_that_toppled_from_one_that_was_failed() {
    let events = "event = [{ at = '500ms', do = 'fail', target = 'A1.G1' }, { at = '1s', do = 'hot-key', share = 0.9 }]";
    let report = run(&format!("{SITE}{events}"), "cache.packet_cost=1ms cache.topples_after=200ms");
    let [(at, _)] = report.toppled[..] else { panic!("{:?}", report.toppled) };
    assert!((Time::millis(1_100)..Time::millis(1_400)).contains(&at));
}

fn drifting(report: &Report) -> Vec<Measure> {
    report.drifts().iter().map(|drift| drift.measure).collect()
}

#[test]
fn a_steady_run_is_not_said_to_drift() {
    let site = "format = 1\nload = { rate = 1_000, keys = 5_000 }\ncache.items = 100";
    let failing =
        format!("{site}\nevent = [{{ at = '2s', do = 'fail', target = 'A1.1' }}]\nprotocol.gutter = false");
    for (text, overrides) in [
        (site, ""),
        (site, "load.rate=20"),
        (site, "cache.ttl=2s load.write_share=0.2"),
        (site, "topology.db_shards=1 db.slots=1 db.service=3ms"),
        (site, "protocol.design=expiry cache.ttl=1s"),
        (&failing, ""),
        ("format = 1\n[counter]", ""),
    ] {
        for (seed, seconds) in (1..=12).zip([5, 6, 8, 12, 20, 40].into_iter().cycle()) {
            let report = run(text, &format!("seed={seed} duration={seconds}s {overrides}"));
            assert_eq!(report.drifts(), [], "{overrides}, seed {seed}");
        }
    }
}

#[test]
fn a_run_that_has_not_settled_is_said_to_drift() {
    let site = "format = 1\nduration = '15s'\nload = { rate = 10_000, keys = 100_000 }";
    for (overrides, measure) in [
        ("cache.start=empty", HitRate),
        ("protocol.db_invalidation=false load.write_share=0.05", StaleItems),
        ("cache.items=0 topology.db_shards=1 db.slots=1 db.queue=100000 network.timeout=1m", DbQueue),
    ] {
        for seed in 1..=4 {
            let found = drifting(&run(site, &format!("seed={seed} {overrides}")));
            assert!(found.contains(&measure), "{overrides}, seed {seed}: {found:?}");
        }
    }
}
