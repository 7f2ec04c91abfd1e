//! The sharded counter in time.

use lookaside_core::Measure::*;
use lookaside_core::scenario::CounterAction;
use lookaside_core::scenario::{BuiltIn, COUNTERS, Setting, SystemKind};
use lookaside_core::{Action, Counter, Report, Scenario, Simulation};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{mean, peak, run};

/// Runs a counter with settings such as `shards=4 attempts=1`.
fn counter(settings: &str) -> Report {
    let overrides: Vec<String> = settings.split(' ').map(|setting| format!("counter.{setting}")).collect();
    run("format = 1\n[counter]", &overrides.join(" "))
}

#[test]
fn the_closed_form_predicts_commits_and_conflicts() {
    for settings in [
        "shards=1",
        "shards=4 attempts=1",
        "shards=8",
        "shards=40 increment_rate=300",
        "shards=40 one_parent=true",
    ] {
        let report = counter(settings).summary;
        for [got, predicted] in [[CommitsPerS, PredictedCommitsPerS], [ConflictsPerS, PredictedConflictsPerS]]
        {
            assert!(
                (report[got] / report[predicted] - 1.0).abs() < 0.1,
                "{settings}: {got:?} {} {}",
                report[got],
                report[predicted]
            );
        }
    }
}

#[test]
fn sharding_gains_nothing_under_one_parent_and_an_uncached_count_is_no_bottleneck() {
    assert!(counter("shards=100 one_parent=true").summary[CommitsPerS] < 10.0);
    for count in ["cache_count=true", "cache_count=false"] {
        let summary = counter(&format!("shards=100 {count}")).summary;
        assert!(summary[CommitsPerS] > 48.0 && summary[PredictedCommitsPerS] > 48.0, "{count}");
    }
}

#[test]
fn a_set_or_a_cas_renews_the_cached_total_and_an_incr_does_not() {
    for (strategy, expires) in
        [("get-set", false), ("cas-once", false), ("cas-retry", false), ("incr", true), ("expire", true)]
    {
        let report = counter(&format!("shards=40 read_rate=50 cache_ttl=2s cached_total={strategy}"));
        assert_eq!(peak(&report, EntitiesPerRead, 2..60) > 0.0, expires, "{strategy}");
    }
}

#[test]
fn without_transactions_nothing_is_dropped_and_updates_are_lost() {
    let report = counter("shards=1 transactions=false").summary;
    assert!(report[Dropped] == 0.0 && report[Lost] > report[Committed] / 2.0);
    assert_eq!(report[ShardSum], report[Committed] - report[Lost]);
}

#[test]
fn a_retry_after_a_false_error_counts_twice_unless_it_has_a_key() {
    let twice = |more: &str| {
        let report = counter(&format!("shards=200 false_errors=0.1 {more}")).summary;
        assert_eq!(report[ShardSum], report[Committed] + report[CountedTwice]);
        report[CountedTwice] / report[Committed]
    };
    assert!((twice("caller_retries=1") - 0.1).abs() < 0.02);
    assert_eq!([twice("caller_retries=0"), twice("caller_retries=3 idempotency_key=true")], [0.0; 2]);
}

#[test]
fn each_way_to_total_has_its_price() {
    let reading = |settings: &str| counter(&format!("read_rate=20 transaction=5ms {settings}")).summary;
    let (few, many) = (reading("shards=4 total_by=gets"), reading("shards=400 total_by=gets"));
    assert_eq!([few[EntitiesPerRead], few[MeanReadMs], many[MeanReadMs]].map(f64::round), [4.0, 12.0, 210.0]);
    assert_eq!([few[MeanReadError], many[MeanReadError]], [0.0; 2]);
    assert!((reading("total_by=query")[MeanReadError] - 50.0 * 0.49).abs() < 2.0, "the rate times the lag");
    let exact = reading("shards=5 total_by=transaction attempts=1");
    // It fails if one of the first four shards has a commit in the 2.5 ms before the fifth is read.
    assert!(
        exact[MeanReadError] == 0.0 && (0.06..0.12).contains(&exact[FailedRate]),
        "{}",
        exact[FailedRate]
    );
    assert_eq!(reading("shards=6 total_by=transaction")[FailedRate], 1.0);
    for way in ["transaction", "ancestor-queries"] {
        let one_group = reading(&format!("shards=6 total_by={way} one_parent=true attempts=1"));
        assert_eq!([one_group[FailedRate], one_group[MeanReadError]], [0.0; 2], "{way}");
    }
}

#[test]
fn each_strategy_errs_in_its_own_way_and_an_eviction_wipes_the_error() {
    let text = "format = 1\nduration = '12s'\n[[event]]\nat = '9.8s'\ndo = 'evict'\n[counter]
        shards = 30\nincrement_rate = 100\nread_rate = 50\ntotal_by = 'gets'\nshard_cost = '1us'\ncache_ttl = 'never'";
    let gaps = ["expire", "cas-once", "cas-retry", "incr", "incr-inside"].map(|strategy| {
        let report = run(text, &format!("counter.cached_total={strategy}"));
        let [before, after] = [8, 9].map(|second| report.series[second][CachedGap]);
        assert!(after.abs() <= 5.0 + before.abs() / 10.0, "{strategy}: {before} {after}");
        before
    });
    let [expire, once, retried, incr, inside] = gaps;
    assert!(
        expire > 800.0 && once > 80.0 && retried < once / 4.0 && incr.abs() < 4.0 && inside < -300.0,
        "{gaps:?}"
    );
}

#[test]
fn adaptive_shards_meet_a_hundredfold_jump_and_shrink_again() {
    let text = BuiltIn::named("sudden-popularity").unwrap().text.to_owned()
        + "[[event]]\nat = '40s'\ndo = 'set'\nincrement_rate = 10";
    for seed in 1..=5 {
        let report = run(&text, &format!("seed={seed}"));
        assert!(peak(&report, DroppedPerS, 3..5) > 300.0);
        assert!(
            mean(&report, DroppedPerS, 13..23) < 10.0 && mean(&report, DroppedPerS, 23..40) < 10.0,
            "{seed}"
        );
        assert!(peak(&report, Shards, 0..60) <= 2.0 * 230.0 && report.summary[Shards] < 20.0, "{seed}");
        assert_eq!(report.summary[ShardSum], report.summary[Committed]);
    }
}

#[test]
fn each_built_in_shows_its_point_within_ten_seconds_and_not_with_its_fix() {
    let points = [
        (DroppedPerS, 20.0),
        (DroppedPerS, 50.0),
        (MeanReadError, 100.0),
        (CasGaveUpPerS, 100.0),
        (MeanReadError, 50.0),
    ];
    for (built_in, (measure, harm)) in COUNTERS.iter().zip(points) {
        for seed in 1..=5 {
            let scenario =
                Scenario::parse_with(built_in.text, &[&format!("seed={seed}"), "duration=10s"]).unwrap();
            let [broken, fixed] = [&scenario, &scenario.fix.as_ref().unwrap().scenario]
                .map(|it| mean(&Report::of(it).unwrap(), measure, 3..10));
            assert!(broken > harm && fixed < harm / 5.0, "{} {seed}: {broken} {fixed}", built_in.name);
        }
    }
}

#[test]
fn the_search_fails_a_reader_only_across_groups_and_finds_no_conflict_on_the_count() {
    let found = |tasks: &str, settings: &str| {
        let text = format!(
            "format = 1\ncounter = {{ shards = 2, attempts = 1, {settings} }}\nexplore.tasks = {tasks}"
        );
        serde_json::to_value(lookaside_core::explore::check(&Scenario::parse(&text).unwrap()).unwrap())
            .unwrap()
    };
    for (one_parent, fails) in [(true, false), (false, true)] {
        let found =
            found("[['total'], ['move']]", &format!("total_by = 'transaction', one_parent = {one_parent}"));
        assert!(found["failed_total"]["possible"] == fails && found["torn_total"]["possible"] == false);
    }
    assert_eq!(found("[['increment'], ['reshard']]", "cache_count = false")["most_conflicts"], 0);
}

fn action() -> impl Strategy<Value = Action> {
    let turn = |knob: Setting, numbers: &'static [f64]| {
        select(numbers).prop_map(move |number| Action::Set(knob.to(number)))
    };
    let switches =
        select(&[Setting::OneParent, Setting::CacheCount, Setting::Adaptive, Setting::IdempotencyKey]);
    prop_oneof![
        3 => turn(Setting::Shards, &[1.0, 2.0, 7.0, 300.0]),
        1 => turn(Setting::IncrementRate, &[5.0, 900.0]),
        1 => turn(Setting::ReadRate, &[0.0, 100.0]),
        1 => turn(Setting::Attempts, &[1.0, 5.0]),
        1 => turn(Setting::Transaction, &[1e3, 2e5]),
        1 => turn(Setting::IndexLag, &[0.0, 2e6]),
        1 => turn(Setting::TotalBy, &[0.0, 1.0, 2.0, 3.0]),
        1 => turn(Setting::CachedTotal, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]),
        1 => turn(Setting::FalseErrors, &[0.0, 0.3]),
        1 => turn(Setting::CallerRetries, &[0.0, 2.0]),
        3 => (switches, any::<bool>()).prop_map(|(knob, on)| Action::Set(knob.to(on.into()))),
        1 => select(&[Action::Counter(CounterAction::Evict), Action::Counter(CounterAction::Increment(200))]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn with_transactions_the_shards_always_sum_to_the_commits_and_the_index_catches_up(
        seed in 0..1_000u64,
        actions in prop::collection::vec(action(), 0..24),
    ) {
        let mut counter = Counter::of(&Scenario { seed, ..Scenario::new(SystemKind::Counter) }).unwrap();
        let (stop, mut begun) = (Action::Set(Setting::IncrementRate.to(0.0)), 0);
        let may_repeat = actions.contains(&Action::Set(Setting::FalseErrors.to(0.3)));
        for action in actions.into_iter().chain([stop]) {
            counter.act(action).unwrap();
            for _ in 0..30 {
                counter.advance();
                let frame = counter.take_frame();
                let accounts = frame.accounts;
                begun += frame.sums.increments;
                prop_assert_eq!(begun, accounts.committed + accounts.dropped + accounts.in_flight);
                prop_assert_eq!((frame.shard_sum(), accounts.lost), (accounts.committed + accounts.counted_twice, 0));
                prop_assert!(may_repeat || accounts.counted_twice == 0);
            }
        }
        (0..1_200).for_each(|_| counter.advance());
        let frame = counter.take_frame();
        prop_assert_eq!((frame.accounts.in_flight, frame.query_total()), (0, frame.shard_sum()));
    }
}
