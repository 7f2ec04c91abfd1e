use lookaside_core::Measure::*;
use lookaside_core::recording::{Budget, FRAME};
use lookaside_core::scenario::Event;
use lookaside_core::{Counter, Recording, Report, Scenario, Simulation, Site, Time};
use proptest::prelude::*;

use crate::{add, events, seeded};

const SITE: &str = "format = 1\nload = { rate = 1500, keys = 300, write_share = 0.1 }\ncache.items = 50
    topology.cache_servers = 2\ninvalidation.pipeline = true";
const COUNTER: &str = "format = 1\ncounter = { read_rate = 20, cached_total = 'cas-retry' }";
const END: Time = Time::secs(9);

fn go<S: Simulation>(recording: &mut Recording<S>, goal: Time) -> String {
    while !recording.is_at(goal) {
        recording.approach(goal, &mut |_| {});
    }
    format!("{:016x}", recording.snapshot(goal).digest)
}

fn straight(scenario: &Scenario, duration: Time) -> Report {
    Report::of(&Scenario { duration, ..scenario.clone() }).unwrap()
}

/// Goes to each stop in turn, and there forks the run by adding an event.
fn wander<S: Simulation>(text: &str, events: &[Event], stops: &[u64], forks: &[Event], checkpoints: usize) {
    let mut scenario = Scenario::parse(text).unwrap();
    add(&mut scenario, events);
    let budget = Budget { simulations: checkpoints * S::of(&scenario).unwrap().bytes(), snapshots: 100_000 };
    let mut recording = Recording::<S>::new(&scenario, budget).unwrap();
    assert_eq!(go(&mut recording, END), straight(&scenario, END).digest);
    for (index, stop) in stops.iter().map(|frames| Time(frames * FRAME.0)).enumerate() {
        assert_eq!(go(&mut recording, stop), straight(&scenario, stop).digest, "at {stop}");
        let fork = forks.get(index).map(|&(at, action)| (if index % 2 == 0 { stop } else { at }, action));
        add(&mut scenario, fork.as_slice());
        recording.rewrite(&scenario.events);
    }
    let report = straight(&scenario, END);
    assert_eq!(go(&mut recording, END), report.digest);
    let reads = |series: &[lookaside_core::Figures]| {
        Vec::from_iter(series.iter().map(|row| (row[Second], row[Reads])))
    };
    assert_eq!(reads(&recording.series(END)), reads(&report.series));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn rewinding_and_forking_give_the_digest_of_the_straight_run(
        events in events(), stops in prop::collection::vec(1..90u64, 1..5), forks in events(), checkpoints in 0..8usize,
    ) {
        wander::<Site>(SITE, &events, &stops, &forks, checkpoints);
        wander::<Counter>(COUNTER, &events, &stops, &forks, checkpoints);
    }
}
