//! Each experiment shows its effect with one choice and not with another, whatever the seed.

use std::ops::RangeBounds;

use lookaside_core::scenario::BuiltIn;
use lookaside_core::sweep::Sweep;
use lookaside_core::{Figures, Report};

const SEEDS: usize = 3;

/// One choice's summary for each seed.
struct Runs(Vec<Figures>);

impl Runs {
    #[track_caller]
    fn has(&self, measure: &str, range: impl RangeBounds<f64>) -> &Runs {
        let values: Vec<f64> = self.0.iter().map(|summary| summary[measure]).collect();
        assert!(values.iter().all(|value| range.contains(value)), "{measure} is {values:?}");
        self
    }

    #[track_caller]
    fn near(&self, measure: &str, expected: f64, share: f64) -> &Runs {
        self.has(measure, expected * (1.0 - share)..=expected * (1.0 + share))
    }
}

/// Runs the first `N` choices.
fn choices<const N: usize>(name: &str, overrides: &[&str]) -> [Runs; N] {
    let sweep = Sweep::new(BuiltIn::named(name).unwrap().text, overrides, &[], SEEDS).unwrap();
    let summary = |choice, seed| Report::of(&sweep.run(choice * SEEDS + seed)).unwrap().summary;
    std::array::from_fn(|choice| Runs((0..SEEDS).map(|seed| summary(choice, seed)).collect()))
}

#[test]
fn churn_evicts_valuable_keys_until_it_has_a_pool_of_its_own() {
    let [shared, apart] = choices("pools", &[]);
    shared.has("first_family_hit_rate", ..0.7);
    apart.has("first_family_hit_rate", 1.0..);
}

#[test]
fn a_regional_pool_trades_traffic_and_time_for_memory() {
    let [own, regional] = choices("regional-pool", &[]);
    let (large, small) = (2_000.0 * 16.0, 10_000.0);
    own.near("items", 4.0 * (large + small), 0.02).has("between_clusters_per_s", ..=0.0);
    // Three in four of the 4,000 large reads go to another cluster and back.
    regional.near("items", large + 4.0 * small, 0.02).near("between_clusters_per_s", 6_000.0, 0.03);
    regional.near("mean_read_ms", own.0[0]["mean_read_ms"] + 0.15 * 0.4, 0.03);
}

#[test]
fn a_hot_key_is_relieved_by_copies_and_not_by_more_servers() {
    let [four, sixteen, two_clusters, replicated] = choices("hot-server", &[]);
    let load = |servers: f64| 10_000.0 * 200e-6 * (0.6 + 0.4 / servers);
    four.near("busiest_server_load", load(4.0), 0.05).near("items", 2_000.0, 0.02);
    sixteen.near("busiest_server_load", load(16.0), 0.05);
    two_clusters.near("busiest_server_load", load(4.0) / 2.0, 0.05).near("items", 4_000.0, 0.02);
    replicated.near("busiest_server_load", 0.5, 0.05).near("items", 8_000.0, 0.02);
    replicated.has("deletes_per_s", 2.5 * four.0[0]["deletes_per_s"]..);
}

#[test]
fn a_hundred_keys_fit_two_servers_only_if_both_hold_them_all() {
    let [split, replicated] = choices("hundred-keys", &[]);
    split.near("busiest_server_load", 1_000.0 * (1.8e-3 + 50e-6), 0.05);
    replicated.near("busiest_server_load", 500.0 * (1.8e-3 + 100e-6), 0.05);
}

#[test]
fn page_time_is_least_at_a_window_that_is_neither_large_nor_small() {
    let [large, _, _, middle, _, _, _, small] = choices("incast", &["duration=3s"]);
    large.has("p95_page_ms", 20.0..).has("lost_reply_rate", 0.2..);
    middle.has("p95_page_ms", ..2.0).has("lost_reply_rate", ..=0.0);
    // 50 rounds of 0.3 ms.
    small.near("p50_page_ms", 15.0, 0.15).has("lost_reply_rate", ..=0.0);
}

#[test]
fn smaller_clusters_touch_fewer_servers_and_lose_fewer_replies() {
    let [one, two] = choices("cluster-size", &[]);
    let touched = |servers: f64| servers * (1.0 - (1.0 - 1.0 / servers).powi(100));
    one.near("servers_per_page", touched(64.0), 0.02).has("lost_reply_rate", 0.02..);
    two.near("servers_per_page", touched(32.0), 0.02).has("lost_reply_rate", ..0.001);
    one.near("cross_section_per_s", 20_000.0, 0.05);
    two.near("cross_section_per_s", 10_000.0, 0.05);
}

#[test]
fn batches_save_packets_and_cost_stale_reads() {
    let [single, short, _, long] = choices("batching", &[]);
    single.near("invalidation_packets_per_s", 4_000.0, 0.03).has("stale_reads_per_s", ..1.0);
    // A batch holds the delete that began it, and those of the next 8.5 ms.
    short.near("invalidation_packets_per_s", 4_000.0 / (1.0 + 2_000.0 * 8.5e-3), 0.03);
    short.near("deletes_found_rate", 0.04, 0.1);
    long.has("invalidation_packets_per_s", ..5.0).has("stale_reads_per_s", 10.0..);
}

#[test]
fn deletes_grow_with_the_clusters_and_gets_do_not() {
    for (runs, clusters) in choices::<4>("more-clusters", &[]).iter().zip([1.0, 2.0, 4.0, 8.0]) {
        runs.near("invalidation_packets_per_s", 2_000.0 * clusters, 0.05).near("gets_per_s", 38_000.0, 0.02);
    }
}

#[test]
fn a_hot_key_topples_whoever_inherits_it_but_gutter() {
    let [rehash, neighbour, database, gutter] = choices("failover", &[]);
    rehash.has("servers_down", 5.0..);
    neighbour.has("servers_down", 5.0..);
    database.has("servers_down", ..=1.0).has("db_reads_per_s", 3_000.0..);
    gutter.has("servers_down", ..=1.0).has("db_reads_per_s", ..200.0);

    let no_hot_key = BuiltIn::named("failover").unwrap().text.replace("share = 0.105", "share = 0");
    assert_eq!(crate::run(&no_hot_key, "").summary["servers_down"], 1.0);
}

#[test]
fn stale_values_trade_waiting_for_staleness() {
    let [wait, take] = choices("stale-values", &[]);
    wait.has("mean_read_ms", 3.0..).has("stale_rate", ..0.001);
    take.has("mean_read_ms", ..0.6).has("stale_rate", 0.1..).has("stale_by_stale_value", 10_000.0..);
}

#[test]
fn pushes_mend_the_miss_after_a_write_and_break_four_things() {
    let [deletes, pushes, hot_deletes, hot_pushes, racing, lists] = choices("push-values", &[]);
    hot_deletes.has("hit_rate", ..0.5);
    hot_pushes.has("hit_rate", 0.8..).has("stale_by_stale_set", ..=0.0);
    deletes.has("hit_rate", 0.77..).has("missed_own_write_rate", ..0.01);
    pushes.has("hit_rate", ..0.76).has("missed_own_write_rate", 0.45..).has("stale_items", ..100.0);
    racing.has("stale_by_stale_set", 1.0..);
    lists.has("stale_items", 200.0..);
}

#[test]
fn pnuts_writes_nearby_and_pays_for_fresh_reads() {
    let [memcache, any, critical, latest] = choices("pnuts", &[]);
    // A query takes about 1.3 ms, and one in the other region 70 ms more.
    memcache.near("mean_write_ms", 1.6 + 0.5 * 70.0, 0.1).has("missed_own_write_rate", ..0.01);
    any.near("mean_write_ms", 1.3 + 0.15 * 70.0, 0.15).near("missed_own_write_rate", 0.15, 0.15);
    critical.has("missed_own_write_rate", ..=0.0).has("stale_rate", 0.002..).has("mean_read_ms", ..1.5);
    latest.has("stale_rate", ..=0.0).near("mean_read_ms", 1.3 + 0.15 * 70.0, 0.03);
}

#[test]
fn expiry_alone_trades_staleness_for_database_load() {
    let [long, _, short] = choices("expiry-alone", &[]);
    long.has("stale_rate", 0.15..).has("db_load", ..0.1);
    // Each key is read 1.98 times a second, and its item is refilled by the first read after 3 s.
    short.has("stale_rate", ..0.03).near("db_reads_per_s", 5_000.0 / (3.0 + 1.0 / 1.98), 0.03);
}

#[test]
fn without_a_database_a_restart_loses_values() {
    let [alone, backed] = choices("no-database", &[]);
    // A quarter of the keys, for three quarters of the run, less the few written again.
    alone.near("failed_rate", 0.25 * 0.75 * 0.956, 0.04).has("db_writes_per_s", ..=0.0);
    backed.has("failed_rate", ..=0.0);
}

#[test]
fn partitioned_users_are_quick_only_while_reads_stay_local() {
    let [mail, _, _, social, replicas] = choices("partitioned-users", &[]);
    mail.near("mean_read_ms", 1.3 + 0.01 * 70.0, 0.05).near("rows", 100_000.0, 0.0);
    social.near("mean_read_ms", 1.3 + 0.5 * 70.0, 0.02);
    replicas.near("mean_read_ms", 1.3, 0.02).near("rows", 200_000.0, 0.0);
}

#[test]
fn each_fix_brings_a_cause_of_staleness_that_was_not_there_before() {
    for seed in 1..=SEEDS {
        let report = crate::run(BuiltIn::named("every-fix").unwrap().text, &format!("seed={seed}"));
        for (cause, from) in
            [("replica_lag", 3), ("delete_on_its_way", 6), ("stale_value", 11), ("gutter", 20)]
        {
            let peak = |seconds| crate::peak(&report, &format!("stale_by_{cause}"), seconds);
            assert!(peak(0..from) == 0.0 && peak(from..30) > 0.0, "{cause}");
        }
        assert!(crate::mean(&report, "db_load", 25..30) < crate::mean(&report, "db_load", 0..3) / 10.0);
    }
    let [_, unfixed] = choices("every-fix", &[]);
    unfixed.has("stale_rate", ..=0.0);
}
