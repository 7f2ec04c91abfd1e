//! Rewinding, links, saved files and lessons.

mod lessons;
mod links;
mod rewind;
mod stored;

use lookaside_core::node::Key;
use lookaside_core::protocol::Design;
use lookaside_core::scenario::{Change, Contents, Event, Knob, Switch};
use lookaside_core::topology::RegionId;
use lookaside_core::{Action, Part, Scenario, Time};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn action() -> impl Strategy<Value = Action> {
    use Switch::*;
    let part = || {
        select(&["A", "B1", "A1.1", "A3.2", "A1.G1", "A.db", "B.db2"])
            .prop_map(|it| it.parse::<Part>().unwrap())
    };
    let cluster =
        || select(&["A1", "A2", "B1"]).prop_map(|it| it.parse::<Part>().unwrap().cluster().unwrap());
    let (key, replica) = (|| (0..30u32).prop_map(Key), RegionId(1));
    let switch =
        select(&[Leases, DbInvalidation, Gutter, WarmUp, HoldOff, RemoteMarkers, StaleValues, DbPushes]);
    let knob = select(vec![
        (Knob::Shards, 7.0),
        (Knob::Transaction, 12_345.0),
        (Knob::Adaptive, 1.0),
        (Knob::CachedTotal, 4.0),
    ]);
    let plain = select(vec![
        Action::AddCluster(RegionId::PRIMARY),
        Action::CutReplication(replica),
        Action::HealReplication(replica),
        Action::LagReplication(replica, Time(1_234_567)),
        Action::Set(Change::Queue(3)),
        Action::Set(Change::GutterTtl(Time::NEVER)),
        Action::Set(Change::Design(Design::Expiry)),
        Action::Increment(20),
        Action::Evict,
    ]);
    prop_oneof![
        2 => plain,
        1 => (part(), 0..4usize).prop_map(|(part, kind)| {
            [Action::Fail(part), Action::Flush(part), Action::Recover(part, Contents::Old), Action::Recover(part, Contents::Empty)][kind]
        }),
        1 => (key(), cluster(), 0..5usize).prop_map(|(key, from, kind)| {
            [Action::Write { key, from }, Action::Read { key, from }, Action::EndWarmUp(from), Action::CutInvalidation(from), Action::HealInvalidation(from)][kind]
        }),
        1 => (key(), 0.0..1.0, 0..4usize).prop_map(|(key, share, kind)| {
            [Action::HotKey { key, share }, Action::Set(Change::Rate(share * 2e3)), Action::Set(Change::WriteShare(share)), Action::Set(Change::Locality(share))][kind]
        }),
        1 => (switch, any::<bool>()).prop_map(|(switch, on)| Action::Set(switch.flipped(on))),
        1 => knob.prop_map(|(knob, number)| Action::Set(Change::Counter(knob, number))),
    ]
}

/// In the first eight seconds: most at the end of a frame, as on the page, and some at any time, as in a file.
fn events() -> impl Strategy<Value = Vec<Event>> {
    let at = prop_oneof![3 => (0..16u64).prop_map(|half| Time::millis(500 * half)), 1 => (0..8_000_000u64).prop_map(Time)];
    prop::collection::vec((at, action()), 0..12)
}

/// Adds those of the events that the scenario allows.
fn add(scenario: &mut Scenario, events: &[Event]) {
    for &event in events {
        let mut longer = scenario.events.clone();
        longer.insert(longer.partition_point(|other| other.0 <= event.0), event);
        if scenario.check_events(&longer).is_ok() {
            scenario.events = longer;
        }
    }
}
