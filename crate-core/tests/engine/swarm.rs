//! Random sites under random actions.

use std::cell::Cell;
use std::collections::HashMap;

use lookaside_core::KeyEvent;
use lookaside_core::Measure::*;
use lookaside_core::node::{Condition, Key, Value, Version};
use lookaside_core::path::{Role, Verb};
use lookaside_core::protocol::Protocol;
use lookaside_core::protocol::Store;
use lookaside_core::scenario::SiteAction;
use lookaside_core::scenario::{Change, Contents, Setting};
use lookaside_core::topology::{ClusterId, RegionId};
use lookaside_core::trace::{StepKind, Touch};
use lookaside_core::{Action, Frame, Part, Scenario, Simulation, Site, Time};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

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

fn region() -> impl Strategy<Value = RegionId> {
    (0..3u8).prop_map(RegionId)
}

fn cluster() -> impl Strategy<Value = ClusterId> {
    (region(), 0..3u8).prop_map(|(region, number)| ClusterId { region, number })
}

fn part() -> impl Strategy<Value = Part> {
    select(&["A", "B", "A1", "A2", "B1", "A1.1", "A2.1", "A2.2", "B1.1", "A1.G1", "A.db", "A.db1", "B.db2"])
        .prop_map(|name| name.parse().unwrap())
}

/// What the protocol is meant to withstand. Some name parts that do not exist, and are refused.
fn fair_action() -> impl Strategy<Value = Action> {
    let (key, from) = (Key(0), ClusterId { region: RegionId::PRIMARY, number: 0 });
    let load = vec![
        Action::Site(SiteAction::Read { key, from }),
        Action::Site(SiteAction::Write { key, from }),
        Action::Site(SiteAction::HotKey { key, share: 0.5 }),
        Action::Set(Setting::Rate.to(2_000.0)),
        Action::Set(Setting::WriteShare.to(0.2)),
    ];
    prop_oneof![
        3 => part().prop_map(|it| Action::Site(SiteAction::Fail(it))),
        2 => Just(Action::Site(SiteAction::Fail(Part::Server(from, 0)))),
        3 => part().prop_map(|part| Action::Site(SiteAction::Recover(part, Contents::Empty))),
        1 => part().prop_map(|it| Action::Site(SiteAction::Flush(it))),
        2 => region().prop_map(|it| Action::Site(SiteAction::AddCluster(it))),
        1 => cluster().prop_map(|it| Action::Site(SiteAction::EndWarmUp(it))),
        1 => cluster().prop_map(|it| Action::Site(SiteAction::CutInvalidation(it))),
        1 => region().prop_map(|it| Action::Site(SiteAction::CutReplication(it))),
        1 => region().prop_map(|it| Action::Site(SiteAction::HealReplication(it))),
        1 => region().prop_map(|region| Action::Site(SiteAction::LagReplication(region, Time::millis(700)))),
        1 => (0..20u32).prop_map(|length| Action::Set(Setting::Queue.to(length.into()))),
        2 => select(load),
    ]
}

fn any_action() -> impl Strategy<Value = Action> {
    use Setting::*;
    let switch =
        select(&[Leases, DbInvalidation, Gutter, WarmUp, HoldOff, RemoteMarkers, StaleValues, DbPushes]);
    prop_oneof![
        12 => fair_action(),
        2 => part().prop_map(|part| Action::Site(SiteAction::Recover(part, Contents::Old))),
        3 => (switch, any::<bool>()).prop_map(|(switch, on)| Action::Set(switch.switched(on))),
        1 => (0..Design.choices().len()).prop_map(|design| Action::Set(Design.to(design as f64))),
    ]
}

fn script(action: impl Strategy<Value = Action>) -> impl Strategy<Value = Vec<Action>> {
    prop::collection::vec(action, 0..12)
}

/// Runs a second of load with these actions and `followed` traced, then mends everything and lets it drain.
fn drained(scenario: &Scenario, actions: &[Action], followed: Key) -> Site {
    /// Longer than the lag of replication and any delete's way after it.
    const QUIET_TICKS: u32 = 80;
    let mut site = Site::of(scenario).unwrap();
    site.follow(Some(followed));
    for tick in 0..100 {
        if let Some(&action) = actions.get(tick / 8).filter(|_| tick % 8 == 0) {
            site.act(action).ok();
        }
        site.advance();
    }
    site.act(Action::Set(Setting::Rate.to(0.0))).unwrap();
    // What is still queued can topple a server again, so the mending is done twice.
    for _ in 0..2 {
        let shape = site.shape().clone();
        for cluster in shape.all_clusters() {
            site.act(Action::Site(SiteAction::Recover(Part::Region(cluster.region), Contents::Empty)))
                .unwrap();
            site.act(Action::Site(SiteAction::HealReplication(cluster.region))).ok();
            site.act(Action::Site(SiteAction::HealInvalidation(cluster))).ok();
        }
        while site.in_flight() > 0 {
            assert!(site.now() < Time::secs(60), "some request never ends");
            site.advance();
        }
        (0..QUIET_TICKS).for_each(|_| site.advance());
    }
    site
}

/// Each copy that is older than the latest version.
fn census(site: &Site) -> Vec<(Key, Part, Version)> {
    let old_copies = |key| {
        let copies = site.copies(key);
        let latest = copies.iter().filter_map(|copy| copy.1).max();
        copies.into_iter().filter_map(move |(part, held)| Some((key, part, held.filter(|_| held < latest)?)))
    };
    (0..site.status().settings.load.keys).map(Key).flat_map(old_copies).collect()
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_operation_ends_exactly_once(scenario in any_scenario(), actions in script(any_action())) {
        let is_load = |action: &Action| {
            matches!(action, Action::Site(SiteAction::Read { .. }) | Action::Site(SiteAction::Write { .. }) | Action::Site(SiteAction::HotKey { .. }))
                || matches!(action, Action::Set(Change { setting: Setting::Rate | Setting::WriteShare, .. }))
        };
        let harmless = Action::Set(Setting::Queue.to(scenario.site().unwrap().db.queue.into()));
        let load_alone: Vec<_> = actions.iter().map(|it| if is_load(it) { *it } else { harmless }).collect();
        let [mut troubled, mut calm] = [actions, load_alone].map(|it| drained(&scenario, &it, Key(0)));
        let (troubled_figures, calm_figures) = (troubled.take_frame().figures(), calm.take_frame().figures());
        for count in [Reads, Writes] {
            prop_assert_eq!(troubled_figures[count], calm_figures[count]);
        }
        prop_assert_eq!((troubled_figures[DbQueue], troubled_figures[ReplicationLagMs]), (0.0, 0.0));

        let mut endings = HashMap::new();
        for KeyEvent { step, .. } in troubled.take_key_events() {
            let Some(client) = step.client() else { continue };
            *endings.entry(client).or_insert(0) += u32::from(matches!(step.kind, StepKind::Return { .. }));
        }
        prop_assert!(endings.values().all(|&count| count == 1), "{endings:?}");
    }

    #[test]
    fn the_count_of_stale_items_is_what_a_census_finds(scenario in scenario(), actions in script(any_action())) {
        let mut site = drained(&scenario, &actions, Key(0));
        // The census needs a database to tell it the latest version.
        site.act(Action::Set(Setting::Design.to(0.0))).unwrap();
        prop_assert_eq!(site.take_frame().figures()[StaleItems], census(&site).len() as f64);
    }
}

/// Whether an old value was copied from the warm cluster while an action took the hold-off away from its
/// cluster. That is the one way past every switch, and `an_action_can_take_a_hold_off_away` shows each kind.
fn slipped_past_the_hold_off(site: &mut Site, cluster: ClusterId, old: Version) -> bool {
    let events = site.take_key_events();
    let changes = |event: &&KeyEvent, store, to: Version| {
        event.step.touched.is_some_and(|Touch { store: at, before, after }| {
            at == store && before != after && after.value == Value::of(to)
        })
    };
    let stored = events.iter().rfind(|event| changes(event, Store::Cache(cluster), old));
    let Some((stored, copy)) = stored.and_then(|event| Some((event.at, event.step.call()?))) else {
        return false;
    };
    let is_cause = |event: &&KeyEvent| {
        event.step.client() == Some(copy.client)
            || changes(event, Store::Database(cluster.region), Version(old.0 + 1))
    };
    let race = events.iter().find(is_cause).unwrap().at..=stored;
    let takes_hold_off = |action: Action| match action {
        Action::Site(SiteAction::AddCluster(region)) => region == cluster.region,
        Action::Site(SiteAction::EndWarmUp(ended)) => ended == cluster,
        Action::Site(SiteAction::Flush(part)) | Action::Site(SiteAction::Recover(part, _)) => {
            part.contains(Part::Cluster(cluster)) || part.cluster() == Some(cluster)
        }
        _ => false,
    };
    (copy.role, copy.verb) == (Role::Read, Verb::Store(Condition::Absent))
        && site.actions().iter().any(|(at, action)| race.contains(at) && takes_hold_off(*action))
}

/// Few random sites are busy enough for a cold cluster's races, so these are made for them.
fn warming_site() -> impl Strategy<Value = Scenario> {
    let text = "format = 1
        topology = { regions = 1, clusters = 1, cache_servers = 2 }
        load = { rate = 20_000, keys = 1_000, zipf = 0, write_share = 0.1 }
        network = { jitter = '10ms', timeout = '100ms' }
        event = [{ at = '0s', do = 'add-cluster', target = 'A' }]";
    any::<u64>().prop_map(|seed| Scenario { seed, ..Scenario::parse(text).unwrap() })
}

#[test]
fn with_every_switch_on_no_old_version_outlasts_the_queues_or_gutters_ttl() {
    let old_in_gutter = Cell::new(0);
    let cases = (prop_oneof![5 => any_scenario(), 1 => warming_site()], script(fair_action()));
    let result = TestRunner::new(config()).run(&cases, |(mut scenario, actions)| {
        let settings = scenario.site_mut().unwrap();
        let (stale_values, plain) = (settings.protocol.stale_values, settings.families.is_empty());
        // A census cannot tell which of a pool's replicas was copied to, so pools go without the copying.
        settings.protocol = Protocol { stale_values, warm_up: plain, ..Protocol::default() };
        let mut site = drained(&scenario, &actions, Key(0));
        let mut excused = 0;
        for (key, part, version) in if plain { census(&site) } else { Vec::new() } {
            if let Part::Gutter(..) = part {
                old_in_gutter.set(old_in_gutter.get() + 1);
                continue;
            }
            let slipped = |id| slipped_past_the_hold_off(&mut drained(&scenario, &actions, key), id, version);
            prop_assert!(part.cluster().is_some_and(slipped), "{part} holds {version} of {key}");
            excused += 1;
        }
        let frame = site.take_frame();
        let servers = frame.clusters.iter().flat_map(|cluster| &cluster.servers);
        prop_assert_eq!(servers.map(|server| server.stale_items).sum::<u64>(), excused);

        let end = site.now() + scenario.site().unwrap().protocol.gutter_ttl;
        while site.now() < end {
            site.advance();
        }
        prop_assert_eq!(site.take_frame().figures()[StaleItems], excused as f64);
        Ok(())
    });
    result.unwrap();
    assert!(old_in_gutter.get() > 50, "{old_in_gutter:?}");
}

/// The hold-off guards a copy only if the cold server hears the delete while it is cold, and remembers it.
#[test]
fn an_action_can_take_a_hold_off_away() {
    let stuck = |events: &str| {
        let text = format!(
            "format = 1
            topology = {{ regions = 1, clusters = 1, cache_servers = 1 }}
            load = {{ rate = 0, keys = 1 }}
            network = {{ latency = '1ms', jitter = '20ms' }}
            event = [{events}, {{ at = '100ms', do = 'write' }}, {{ at = '130ms', do = 'read', target = 'A2' }}]"
        );
        let ends_stuck = |&seed: &u64| {
            let mut site = Site::of(&Scenario { seed, ..Scenario::parse(&text).unwrap() }).unwrap();
            site.follow(Some(Key(0)));
            (0..60).for_each(|_| site.advance());
            let Some((_, part, old)) = census(&site).pop() else { return false };
            assert!(slipped_past_the_hold_off(&mut site, part.cluster().unwrap(), old), "{seed}: {events}");
            true
        };
        (1..=1_000).filter(ends_stuck).count()
    };
    let added = |at| format!("{{ at = '{at}', do = 'add-cluster', target = 'A' }}");
    let then = |action| format!("{}, {{ at = '140ms', do = '{action}', target = 'A2' }}", added("0s"));
    assert_eq!(stuck(&added("0s")), 0);
    for events in [added("130ms"), then("flush"), then("end-warm-up")] {
        assert!(stuck(&events) > 0, "{events}");
    }
}
