use std::ops::ControlFlow;

use lookaside_core::{Allowance, Report, Scenario};

fn run(text: &str, allowance: Allowance) -> Result<Report, String> {
    let mut tick = Report::tick_by_tick(&Scenario::parse(&format!("format = 1\n{text}")).unwrap(), allowance);
    loop {
        if let ControlFlow::Break(report) = tick() {
            return report;
        }
    }
}

#[test]
fn whatever_piles_up_stops_the_run_and_is_named() {
    let small = Allowance { megabytes: 30, ..Allowance::BATCH };
    let site = "duration = '45s'\ncache.items = 10\ndb.slots = 1000\n";
    let few_keys = format!("{site}load = {{ rate = 30_000, keys = 100, write_share = 1 }}\n");
    let many_keys = format!("{site}load = {{ rate = 30_000, keys = 1e7, zipf = 0, write_share = 0 }}\n");
    let counter = "duration = '14m'\ncounter.shards = 1000\ncounter.increment_rate = 2000\n";
    let cut = "invalidation.pipeline = true\nevent = [{ at = '0s', do = 'cut_invalidation', target = 'A1' }]";
    for (base, trouble, named) in [
        (&few_keys[..], "db.replication_lag = '24h'", "replicas have yet to apply"),
        (&few_keys, cut, "deletes and other messages"),
        (&many_keys, "protocol.read = 'cache.delete(hold_off = 24h); v = db.read(); return v'", "hold-offs"),
        (
            &many_keys,
            "cache.lease_lifetime = '24h'\nprotocol.read = 'v = cache.lease_get(); return v'",
            "leases",
        ),
        (counter, "counter.index_lag = '24h'", "the index"),
    ] {
        let cause = run(&format!("{base}{trouble}"), small).unwrap_err();
        assert!(cause.contains("over 30 MB") && cause.contains(named), "{cause}");
    }
    for base in [&few_keys, &many_keys, counter] {
        assert_eq!(run(base, small).err(), None);
    }
}

#[test]
fn too_many_steps_stop_the_run_but_a_backlog_may_be_worked_off_at_once() {
    let slow = Allowance { steps: 1, ..Allowance::BATCH };
    let site = "duration = '11s'\ncache.items = 10\nload = { rate = 10_000, write_share = 0.5 }\n";
    let looping = "network.latency = '0s'\nprotocol.read = 'repeat 5000 { v = cache.get() }; return v'";
    let cause = run(&format!("{site}{looping}"), slow).unwrap_err();
    assert!(cause.starts_with("the run stopped at 0.") && cause.contains("1 million calls"), "{cause}");

    let healed = "event = [{ at = '0s', do = 'cut_replication', target = 'B' }, \
        { at = '10s', do = 'heal_replication', target = 'B' }]";
    assert_eq!(run(&format!("{site}{healed}"), slow), run(&format!("{site}{healed}"), Allowance::BATCH));
}
