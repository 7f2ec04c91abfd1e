//! Random sites under random actions.

use lookaside_core::node::Key;
use lookaside_core::scenario::{Change, ClusterId, Contents, RegionId, Switch};
use lookaside_core::{Action, Frame, Part, Scenario, Simulation, Site, Time};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const POOLED: &str = "format = 1
    family = [{ name = 'a', pool = 'p' }, { name = 'b', size = 3, churn = 50, pool = 'p' }]
    pool = [{ name = 'p' }]";

/// The opt-in mechanisms, in any mixture.
fn mechanisms() -> impl Strategy<Value = Vec<&'static str>> {
    let overrides = vec![
        "load.fan_out=5",
        "load.locality=0.8",
        "cache.packet_cost=300us",
        "cache.topples_after=50ms",
        "network.window=2",
        "network.buffer=2",
        "network.reply_time=100us",
        "db.masters=per-record",
        "db.masters=partitioned",
        "protocol.stale_values=true",
        "protocol.db_pushes=true",
        "protocol.gutter=false",
        "protocol.failover=rehash",
        "protocol.failover=neighbour",
        "protocol.design=read-critical",
        "protocol.design=no-database",
        "invalidation.pipeline=true",
    ];
    prop::sample::subsequence(overrides, 0..8)
}

fn any_scenario() -> impl Strategy<Value = Scenario> {
    let layout =
        select(&["", "pool.p.layout=partitioned", "pool.p.layout=replicated", "pool.p.layout=regional"]);
    (settings(), mechanisms(), layout).prop_map(|(settings, mechanisms, layout)| {
        let mut overrides: Vec<&str> = settings.iter().map(String::as_str).chain(mechanisms).collect();
        let servers = settings[3].replace("topology.cache_servers", "pool.p.servers");
        if layout.is_empty() {
            return Scenario::parse_with("format = 1", &overrides).unwrap();
        }
        overrides.extend([layout, &servers, "family.a.keys=30"]);
        Scenario::parse_with(POOLED, &overrides).unwrap()
    })
}

fn scenario() -> impl Strategy<Value = Scenario> {
    settings()
        .prop_map(|all| Scenario::parse_with("format = 1", &all.each_ref().map(String::as_str)).unwrap())
}

fn settings() -> impl Strategy<Value = [String; 17]> {
    let choices: [(&str, &[&str]); 17] = [
        ("seed", &["1", "2", "3"]),
        ("topology.regions", &["1", "2", "3"]),
        ("topology.clusters", &["1", "2"]),
        ("topology.cache_servers", &["1", "3"]),
        ("topology.gutter_servers", &["0", "1", "2"]),
        ("topology.db_shards", &["1", "2"]),
        ("load.rate", &["50", "3000"]),
        ("load.keys", &["1", "30", "5000"]),
        ("load.write_share", &["0.01", "0.5"]),
        ("cache.items", &["0", "5", "1000"]),
        ("cache.ttl", &["never", "50ms"]),
        ("network.latency", &["0s", "100us"]),
        ("network.jitter", &["0s", "5ms"]),
        ("network.timeout", &["3ms", "100ms"]),
        ("db.slots", &["1", "16"]),
        ("db.queue", &["0", "300"]),
        ("db.replication_lag", &["0s", "300ms"]),
    ];
    choices.map(|(name, values)| select(values).prop_map(move |value| format!("{name}={value}")))
}

/// Some name parts that do not exist, and are refused.
fn action() -> impl Strategy<Value = Action> {
    use Switch::*;
    let region = || (0..3u8).prop_map(RegionId);
    let cluster = || (region(), 0..3u8).prop_map(|(region, number)| ClusterId { region, number });
    let part = || {
        select(&["A", "B", "A1", "A2", "B1", "A1.1", "A2.2", "B1.1", "A1.G1", "A.db", "A.db1", "B.db2"])
            .prop_map(|name| name.parse::<Part>().unwrap())
    };
    let switch = select(&[Leases, DbInvalidation, Gutter, WarmUp, HoldOff, RemoteMarkers]);
    prop_oneof![
        part().prop_map(Action::Fail),
        (part(), select(&[Contents::Empty, Contents::Old]))
            .prop_map(|(part, contents)| Action::Recover(part, contents)),
        part().prop_map(Action::Flush),
        region().prop_map(Action::AddCluster),
        cluster().prop_map(Action::EndWarmUp),
        region().prop_map(Action::CutReplication),
        region().prop_map(|region| Action::LagReplication(region, Time::millis(700))),
        (switch, any::<bool>()).prop_map(|(switch, on)| Action::Set(Change::Switch(switch, on))),
        (0..20u32).prop_map(|length| Action::Set(Change::Queue(length))),
        Just(Action::HotKey { key: Key(0), share: 0.5 }),
    ]
}

/// Runs a second of load with these actions, then mends everything and lets the site drain.
fn drained(scenario: &Scenario, actions: &[Action]) -> Site {
    let mut site = Site::new(scenario);
    for tick in 0..100 {
        if let Some(&action) = actions.get(tick / 8).filter(|_| tick % 8 == 0) {
            site.act(action).ok();
        }
        site.advance();
    }
    site.act(Action::Set(Change::Rate(0.0))).unwrap();
    for region in site.shape().regions() {
        site.act(Action::Recover(Part::Region(region), Contents::Empty)).unwrap();
        site.act(Action::HealReplication(region)).ok();
    }
    (0..2_000).for_each(|_| site.advance());
    site
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_operation_ends_exactly_once(scenario in any_scenario(), actions in prop::collection::vec(action(), 0..12)) {
        let (mut troubled, mut calm) = (drained(&scenario, &actions), drained(&scenario, &[]));
        let (troubled_figures, calm_figures) = (troubled.take_frame().figures(), calm.take_frame().figures());
        prop_assert_eq!(troubled.in_flight(), 0);
        for count in ["reads", "writes"] {
            prop_assert_eq!(troubled_figures[count], calm_figures[count]);
        }
        prop_assert_eq!((troubled_figures["db_queue"], troubled_figures["replication_lag_ms"]), (0.0, 0.0));
    }

    #[test]
    fn the_count_of_stale_items_is_what_a_census_finds(scenario in scenario(), actions in prop::collection::vec(action(), 0..12)) {
        let mut site = drained(&scenario, &actions);
        let stale_copies = |key| {
            let copies = site.copies(Key(key));
            copies.iter().filter(|copy| copy.1.is_some() && copy.1 < copies[0].1).count()
        };
        let census: usize = (0..scenario.load.keys).map(stale_copies).sum();
        prop_assert_eq!(site.take_frame().figures()["stale_items"], census as f64);
    }

    #[test]
    fn with_every_switch_on_and_no_fault_no_stale_item_stays(scenario in scenario()) {
        prop_assert_eq!(drained(&scenario, &[]).take_frame().figures()["stale_items"], 0.0);
    }
}
