//! What the caches hold when a run begins.

use std::collections::BTreeSet;

use lookaside_core::Measure::*;
use lookaside_core::scenario::limits::KEYS;
use proptest::sample::select;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::{mean, run};

/// Its caches take seconds to turn over, so a wrong start shows, and a short run reaches the long run.
fn random_site(runner: &mut TestRunner) -> String {
    let mut pick = |choices: &str| {
        let choices = Vec::from_iter(choices.split('|').map(String::from));
        select(choices).new_tree(runner).unwrap().current()
    };
    let mut lines = vec![
        "format = 1\nduration = '30s'\ntopology.cache_servers = 3\nload.keys = 3000".into(),
        "db.slots = 500\ndb.replication_lag = '40ms'\nnetwork.between_regions = '2ms'".into(),
        format!("topology.regions = {}\ntopology.clusters = {}", pick("1|2"), pick("1|2")),
        format!("load.zipf = {}\nload.write_share = {}", pick("0|0.5|0.9"), pick("0|0.05|0.3")),
        format!("cache.items = {}", pick("300|700|5000")),
        pick("|cache.ttl = '1s'|cache.ttl = '3s'"),
        pick("load.rate = 6000|load.rate = 6000|load.rate = 1500\nload.fan_out = 4"),
        pick("||load.read_back = 0.8"),
        pick("||load.locality = 0.9"),
        pick("|||protocol.db_invalidation = false|protocol.db_pushes = true|protocol.design = 'expiry'"),
    ];
    if pick("plain|families|families") == "plain" {
        lines.push(pick("|load.write_zipf = 0"));
    } else {
        lines.extend([
            format!("[[family]]\nname = 'a'\n{}", pick("|churn = 300|size = 3")),
            format!("[[family]]\nname = 'b'\nkeys = 1500\nwrite_share = 0.1\nshare = {}", pick("0.5|2")),
        ]);
        let layout = pick("|partitioned|replicated|regional");
        if !layout.is_empty() {
            lines.push(format!("pool = 'p'\n[[pool]]\nname = 'p'\nservers = 2\nlayout = '{layout}'"));
        }
    }
    lines.join("\n")
}

#[test]
fn the_first_second_hits_as_often_as_the_long_run() {
    const FEATURES: &str = "ttl fan_out read_back locality db_invalidation db_pushes expiry write_zipf churn size \
        partitioned replicated regional 0.3";
    let (mut runner, mut met) = (TestRunner::deterministic(), BTreeSet::new());
    for seed in 0..48 {
        let site = random_site(&mut runner);
        let first =
            |start| run(&site, &format!("seed={seed} duration=1s cache.start={start}")).summary[HitRate];
        // From empty caches, so that the long run owes nothing to the start that is on trial.
        let long_run = mean(&run(&site, "cache.start=empty"), HitRate, 18..30);
        let steady = first("steady");
        assert!((steady - long_run).abs() < 0.025, "{steady}, then {long_run}, with seed {seed} in\n{site}");
        // A site counts only if it tells the starts apart.
        if ["hottest", "empty"].iter().all(|start| (first(start) - long_run).abs() > 0.04) {
            met.extend(FEATURES.split(' ').filter(|feature| site.contains(feature)));
        }
    }
    assert_eq!(met, FEATURES.split(' ').collect());
}

#[test]
fn each_start_holds_what_it_says() {
    // Every key fits, and in the long run the last operation on a fifth of them is a write.
    let site = "format = 1\nduration = '10ms'\ntopology = { regions = 1, clusters = 1 }\n\
        load = { rate = 1, keys = 50_000, zipf = 0, write_share = 0.2 }";
    let items = |overrides| run(site, overrides).summary[Items];
    assert!((39_700.0..40_300.0).contains(&items("")));
    assert_eq!(
        ["cache.start=hottest", "load.rate=0", "cache.start=empty"].map(items),
        [50_000.0, 50_000.0, 0.0]
    );
}

#[test]
fn a_few_servers_are_filled_from_the_most_keys_that_there_may_be() {
    for zipf in ["0", "0.99"] {
        let site =
            format!("format = 1\nduration = '10ms'\nload = {{ rate = 1, keys = {KEYS}, zipf = {zipf} }}");
        assert_eq!(run(&site, "cache.items=1000").summary[Items], 32_000.0);
    }
}
