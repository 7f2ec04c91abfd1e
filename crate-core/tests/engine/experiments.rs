//! Each experiment shows its effect with one choice and not with another, whatever the seed.

use std::ops::RangeBounds;

use lookaside_core::Measure::{self, *};
use lookaside_core::scenario::BuiltIn;
use lookaside_core::sweep::Sweep;
use lookaside_core::{Allowance, Figures, Report};

const SEEDS: usize = 3;

/// One choice's summary for each seed.
struct Runs(Vec<Figures>);

impl Runs {
    #[track_caller]
    fn has(&self, measure: Measure, range: impl RangeBounds<f64>) -> &Runs {
        let values: Vec<f64> = self.0.iter().map(|summary| summary[measure]).collect();
        assert!(values.iter().all(|value| range.contains(value)), "{measure:?} is {values:?}");
        self
    }

    #[track_caller]
    fn near(&self, measure: Measure, expected: f64, share: f64) -> &Runs {
        self.has(measure, expected * (1.0 - share)..=expected * (1.0 + share))
    }
}

/// Runs the first `N` choices.
fn choices<const N: usize>(name: &str, overrides: &[&str]) -> [Runs; N] {
    let sweep = Sweep::new(BuiltIn::named(name).unwrap().text, overrides, &[], SEEDS).unwrap();
    let summary = |choice, seed| {
        Report::of(&sweep.run(choice * SEEDS + seed, Allowance::BATCH).scenario).unwrap().summary
    };
    std::array::from_fn(|choice| Runs((0..SEEDS).map(|seed| summary(choice, seed)).collect()))
}

#[test]
fn churn_evicts_valuable_keys_until_it_has_a_pool_of_its_own() {
    let [shared, apart] = choices("pools", &[]);
    shared.has(FirstFamilyHitRate, ..0.65);
    apart.has(FirstFamilyHitRate, 1.0..);
}

#[test]
fn a_regional_pool_trades_traffic_and_time_for_memory() {
    let [own, regional] = choices("regional-pool", &[]);
    let (large, small) = (2_000.0 * 16.0, 10_000.0);
    own.near(Items, 4.0 * (large + small), 0.02).has(BetweenClustersPerS, ..=0.0);
    // Three in four of the 4,000 large reads go to another cluster and back.
    regional.near(Items, large + 4.0 * small, 0.02).near(BetweenClustersPerS, 6_000.0, 0.03);
    regional.near(MeanReadMs, own.0[0][MeanReadMs] + 0.15 * 0.4, 0.03);
}

#[test]
fn a_hot_key_is_relieved_by_copies_and_not_by_more_servers() {
    let [four, sixteen, two_clusters, replicated] = choices("hot-server", &[]);
    let load = |servers: f64| 10_000.0 * 200e-6 * (0.6 + 0.4 / servers);
    four.near(BusiestServerLoad, load(4.0), 0.05).near(Items, 2_000.0, 0.02);
    sixteen.near(BusiestServerLoad, load(16.0), 0.05);
    two_clusters.near(BusiestServerLoad, load(4.0) / 2.0, 0.05).near(Items, 4_000.0, 0.02);
    replicated.near(BusiestServerLoad, 0.5, 0.05).near(Items, 8_000.0, 0.02);
    replicated.has(DeletesPerS, 2.5 * four.0[0][DeletesPerS]..);
}

#[test]
fn a_hundred_keys_fit_two_servers_only_if_both_hold_them_all() {
    let [split, replicated] = choices("hundred-keys", &[]);
    split.near(BusiestServerLoad, 1_000.0 * (1.8e-3 + 50e-6), 0.05);
    replicated.near(BusiestServerLoad, 500.0 * (1.8e-3 + 100e-6), 0.05);
}

#[test]
fn page_time_is_least_at_a_window_that_is_neither_large_nor_small() {
    let [large, _, _, middle, _, _, _, small] = choices("incast", &["duration=3s"]);
    large.has(P95PageMs, 20.0..).has(LostReplyRate, 0.2..);
    middle.has(P95PageMs, ..2.0).has(LostReplyRate, ..=0.0);
    // 50 rounds of 0.3 ms.
    small.near(P50PageMs, 15.0, 0.15).has(LostReplyRate, ..=0.0);
}

#[test]
fn smaller_clusters_touch_fewer_servers_and_lose_fewer_replies() {
    let [one, two] = choices("cluster-size", &[]);
    let touched = |servers: f64| servers * (1.0 - (1.0 - 1.0 / servers).powi(100));
    one.near(ServersPerPage, touched(64.0), 0.02).has(LostReplyRate, 0.02..);
    two.near(ServersPerPage, touched(32.0), 0.02).has(LostReplyRate, ..0.001);
    one.near(CrossSectionPerS, 20_000.0, 0.05);
    two.near(CrossSectionPerS, 10_000.0, 0.05);
}

#[test]
fn batches_save_packets_and_cost_stale_reads() {
    let [single, short, _, long] = choices("batching", &[]);
    single.near(InvalidationPacketsPerS, 4_000.0, 0.03).has(StaleReadsPerS, ..1.0);
    // A shard's batch holds the delete that began it, and that shard's deletes of the next 34 ms.
    short.near(InvalidationPacketsPerS, 4_000.0 / (1.0 + 500.0 * 34e-3), 0.03);
    short.near(DeletesFoundRate, 0.04, 0.1);
    long.has(InvalidationPacketsPerS, ..17.0).has(StaleReadsPerS, 10.0..);
}

#[test]
fn deletes_grow_with_the_clusters_and_gets_do_not() {
    for (runs, clusters) in choices::<4>("more-clusters", &[]).iter().zip([1.0, 2.0, 4.0, 8.0]) {
        runs.near(InvalidationPacketsPerS, 2_000.0 * clusters, 0.05).near(GetsPerS, 38_000.0, 0.02);
    }
}

#[test]
fn a_hot_key_topples_whoever_inherits_it_but_gutter() {
    let [rehash, neighbour, database, gutter] = choices("failover", &[]);
    rehash.has(ServersDown, 5.0..);
    neighbour.has(ServersDown, 5.0..);
    database.has(ServersDown, ..=1.0).has(DbReadsPerS, 3_000.0..);
    gutter.has(ServersDown, ..=1.0).has(DbReadsPerS, ..200.0);

    let no_hot_key = BuiltIn::named("failover").unwrap().text.replace("share = 0.105", "share = 0");
    assert_eq!(crate::run(&no_hot_key, "").summary[ServersDown], 1.0);
}

#[test]
fn stale_values_trade_waiting_for_staleness() {
    let [wait, take] = choices("stale-values", &[]);
    wait.has(MeanReadMs, 3.0..).has(StaleRate, ..0.001);
    take.has(MeanReadMs, ..0.6).has(StaleRate, 0.1..).has(StaleByStaleValue, 10_000.0..);
}

#[test]
fn pushes_mend_the_miss_after_a_write_and_break_four_things() {
    let [deletes, pushes, hot_deletes, hot_pushes, racing, lists] = choices("push-values", &[]);
    hot_deletes.has(HitRate, ..0.5);
    hot_pushes.has(HitRate, 0.8..).has(StaleByStaleSet, ..=0.0);
    deletes.has(HitRate, 0.76..).has(MissedOwnWriteRate, ..0.01);
    pushes.has(HitRate, ..0.75).has(MissedOwnWriteRate, 0.45..).has(StaleItems, ..100.0);
    racing.has(StaleByStaleSet, 1.0..);
    lists.has(StaleItems, 200.0..);
}

#[test]
fn pnuts_writes_nearby_and_pays_for_fresh_reads() {
    let [memcache, any, critical, latest] = choices("pnuts", &[]);
    // A query takes about 1.3 ms, and one in the other region 70 ms more.
    memcache.near(MeanWriteMs, 1.6 + 0.5 * 70.0, 0.1).has(MissedOwnWriteRate, ..0.01);
    any.near(MeanWriteMs, 1.3 + 0.15 * 70.0, 0.15).near(MissedOwnWriteRate, 0.15, 0.15);
    critical.has(MissedOwnWriteRate, ..=0.0).has(StaleRate, 0.002..).has(MeanReadMs, ..1.5);
    latest.has(StaleRate, ..=0.0).near(MeanReadMs, 1.3 + 0.15 * 70.0, 0.03);
}

#[test]
fn expiry_alone_trades_staleness_for_database_load() {
    let [long, _, short] = choices("expiry-alone", &[]);
    long.has(StaleRate, 0.15..).has(DbLoad, ..0.1);
    // Each key is read 1.98 times a second, and its item is refilled by the first read after 3 s.
    short.has(StaleRate, ..0.03).near(DbReadsPerS, 5_000.0 / (3.0 + 1.0 / 1.98), 0.03);
}

#[test]
fn without_a_database_a_restart_loses_values() {
    let [alone, backed] = choices("no-database", &[]);
    // A quarter of the keys, for three quarters of the run, less the few written again.
    alone.near(FailedRate, 0.25 * 0.75 * 0.956, 0.04).has(DbWritesPerS, ..=0.0);
    backed.has(FailedRate, ..=0.0);
}

#[test]
fn partitioned_users_are_quick_only_while_reads_stay_local() {
    let [mail, _, _, social, replicas] = choices("partitioned-users", &[]);
    mail.near(MeanReadMs, 1.3 + 0.01 * 70.0, 0.05).near(Rows, 100_000.0, 0.0);
    social.near(MeanReadMs, 1.3 + 0.5 * 70.0, 0.02);
    replicas.near(MeanReadMs, 1.3, 0.02).near(Rows, 200_000.0, 0.0);
}

#[test]
fn each_fix_brings_a_cause_of_staleness_that_was_not_there_before() {
    for seed in 1..=SEEDS {
        let report = crate::run(BuiltIn::named("every-fix").unwrap().text, &format!("seed={seed}"));
        for (cause, from) in [
            (StaleByReplicaLag, 3),
            (StaleByDeleteOnItsWay, 6),
            (StaleByStaleSet, 6),
            (StaleByStaleValue, 11),
            (StaleByGutter, 20),
        ] {
            let peak = |seconds| crate::peak(&report, cause, seconds);
            assert!(peak(0..from) == 0.0 && peak(from..30) > 0.0, "{cause:?}");
        }
        assert!(crate::mean(&report, DbLoad, 25..30) < crate::mean(&report, DbLoad, 0..3) / 10.0);
    }
    let [_, unfixed] = choices("every-fix", &[]);
    unfixed.has(StaleRate, ..=0.0);
}

#[test]
fn deletes_would_overload_gutter_and_a_short_ttl_does_not() {
    let [long, deletes, short] = choices("gutter-deletes", &[]);
    long.has(BusiestServerLoad, ..0.4).has(StaleByGutter, 500.0..);
    // It gets 1,500 deletes a second, and the gets and sets of one server.
    deletes.has(BusiestServerLoad, 1.5..2.0);
    short.has(BusiestServerLoad, ..0.4).has(StaleByGutter, ..150.0);
}

#[test]
fn shards_relieve_write_load_and_replicas_do_not() {
    let [one, _, replicas, shards] = choices("write-load", &[]);
    for overloaded in [one, replicas] {
        overloaded.has(DbLoad, 1.15..1.35);
    }
    shards.near(DbLoad, 1.3 / 4.0, 0.1).has(FailedWriteRate, ..=0.0);
}
