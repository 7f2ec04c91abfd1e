use lookaside_core::Measure::*;
use lookaside_core::node::Key;
use lookaside_core::scenario::BuiltIn;
use lookaside_core::{Frame, Scenario, Simulation, Site, Time};

use crate::run;

fn finish(mut site: Site, mut each_tick: impl FnMut(&mut Site)) -> u64 {
    while site.now() < Time::secs(5) {
        each_tick(&mut site);
        site.advance();
    }
    site.digest()
}

fn cold_cluster() -> Scenario {
    BuiltIn::named("cold-cluster").unwrap().scenario()
}

/// A commit that moves these says why.
#[test]
fn a_seeded_run_gives_the_counts_that_it_always_has() {
    for (overrides, expected) in [
        ("", (240_213.0, [237_426.0, 27.0], "f96fa5f9cd45d483")),
        ("cache.start=hottest db.spread=1", (240_216.0, [239_501.0, 26.0], "6d5ae30b3583f6c6")),
    ] {
        let report = run(BuiltIn::named("steady-site").unwrap().text, &format!("duration=10s {overrides}"));
        let counts =
            [HitRate, StaleRate].map(|share| (report.summary[share] * report.summary[Reads]).round());
        assert_eq!((report.summary[Reads], counts, report.digest.as_str()), expected);
    }
}

#[test]
fn watching_and_cloning_change_nothing_and_the_seed_does() {
    let plain = finish(Site::of(&cold_cluster()).unwrap(), |_| {});
    let watched = finish(Site::of(&cold_cluster()).unwrap(), |site| {
        site.take_frame();
        site.follow(Some(Key(0)));
        if site.now() == Time::millis(3_500) {
            *site = site.clone();
        }
    });
    assert_eq!(watched, plain);
    assert_ne!(finish(Site::of(&Scenario { seed: 2, ..cold_cluster() }).unwrap(), |_| {}), plain);
}

#[test]
fn a_live_action_does_what_the_same_event_in_a_file_does() {
    let scripted = cold_cluster();
    let (at, action) = scripted.events[0];
    let live = finish(Site::of(&Scenario { events: Vec::new(), ..cold_cluster() }).unwrap(), |site| {
        if site.now() == at {
            site.act(action).unwrap();
        }
    });
    assert_eq!(live, finish(Site::of(&scripted).unwrap(), |_| {}));
}

#[test]
fn a_switch_leaves_the_load_as_it_was() {
    let text = "format = 1\nduration = '4s'\n[[event]]\nat = '2s'\ndo = 'set'\nrate = 0";
    let operations = |overrides| [Reads, Writes].map(|count| run(text, overrides).summary[count]);
    assert_eq!(operations("protocol.leases=false protocol.remote_markers=false"), operations(""));
}

#[test]
fn frames_merge_into_the_frame_of_their_whole_span() {
    let (mut often, mut once) = (Site::of(&cold_cluster()).unwrap(), Site::of(&cold_cluster()).unwrap());
    let mut merged = often.take_frame();
    while often.now() < Time::secs(4) {
        often.advance();
        once.advance();
        merged.merge(&often.take_frame());
    }
    let whole = once.take_frame();
    for ((name, a), (_, b)) in merged.figures().0.into_iter().zip(whole.figures().0) {
        assert!((a - b).abs() <= 1e-9 * b, "{name:?}: {a} {b}");
    }
    assert_eq!(merged.clusters.len(), 5);
}
