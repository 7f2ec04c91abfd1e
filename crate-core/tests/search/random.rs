//! Random paths, searched and then run in time.

use std::cell::RefCell;

use lookaside_core::Measure::*;
use lookaside_core::explore::{self, scores_of};
use lookaside_core::node::{Key, Value};
use lookaside_core::path::{Role, Verb};
use lookaside_core::scenario::SiteAction;
use lookaside_core::scenario::{Fault, SystemKind};
use lookaside_core::topology::RegionId;
use lookaside_core::trace::StepKind;
use lookaside_core::{Action, Frame, Part, Scenario, Simulation, Site, Time};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{RngSeed, TestRunner};

use crate::assert_stateright_agrees;

const GETS: &[&str] = &[
    "v = cache.get(); if v is hit { return v }",
    "v = cache.lease_get(); if v is hit { return v }",
    "repeat 2 { v = cache.lease_get(); if v is not wait { break }; sleep 5ms }; if v is hit { return v }",
    "v = cache.get(); if v is miss { cache.add(pending); v = cache.get() }; if v is hit { return v }",
    "v = cache.lease_get(); if v is wait { return }",
    "v = gutter.get(); if v is hit { return v }",
];
const FETCHES: &[&str] = &[
    "w = db.read()",
    "w = primary.read()",
    "m = markers.get(); if m is hit { w = primary.read() } else { w = db.read() }",
    "if cold { w = warm.get() }; if w is not hit { w = db.read() }",
];
const FILLS: &[&str] = &[
    "cache.set(w)",
    "cache.add(w)",
    "cache.cas(w)",
    "cache.lease_set(w)",
    "cache.set_if_newer(w)",
    "gutter.set(w)",
    "",
];
const BEFORE_WRITE: &[&str] = &["", "", "cache.delete()", "markers.set()", "cache.set(pending)"];
const AFTER_WRITE: &[&str] = &[
    "cache.delete()",
    "cache.delete(hold_off = 1h)",
    "everywhere.delete()",
    "cache.set(v)",
    "cache.set_if_newer(v)",
    "",
];

fn race() -> impl Strategy<Value = Scenario> {
    let read = (select(GETS), select(FETCHES), select(FILLS))
        .prop_map(|(get, fetch, fill)| format!("{get}; {fetch}; {fill}; return w"));
    let write = (select(BEFORE_WRITE), select(AFTER_WRITE))
        .prop_map(|(before, after)| format!("{before}; v = primary.write(); {after}"));
    let site = select(&[(1, 1, "A1", "[]"), (2, 1, "B1", "[]"), (1, 2, "A2", "['A2']")]);
    let clients = prop::collection::vec(
        (any::<bool>(), select(&["'read'", "'write'", "'write', 'read'", "'read', 'read'"])),
        2..=3,
    );
    (read, write, site, clients, any::<bool>()).prop_map(|(read, write, (regions, clusters, other, cold), clients, invalidates)| {
        let client = |(away, does): &(bool, &str)| format!("{{ in = '{}', does = [{does}] }}", if *away { other } else { "A1" });
        let clients = clients.iter().map(client).collect::<Vec<_>>().join(", ");
        let text = format!(
            "format = 1
            topology = {{ regions = {regions}, clusters = {clusters}, cache_servers = 1, db_shards = 1 }}
            load = {{ rate = 0, keys = 1 }}
            network = {{ latency = '1ms', between_regions = '1ms', jitter = '15ms', timeout = 'never' }}
            db = {{ service = '10ms', replication_lag = '80ms' }}
            protocol = {{ read = '{read}', write = '{write}', db_invalidation = {invalidates}, hold_off = '1h' }}
            explore = {{ clients = [{clients}], cold = {cold}, max_states = 100_000 }}"
        );
        Scenario::parse(&text).unwrap()
    })
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })
}

#[test]
fn every_schedule_that_is_reported_replays_to_its_anomaly() {
    let replayed = RefCell::new(0);
    let cases = (race(), subsequence(Fault::of(SystemKind::Site), 0..=2));
    let result = runner(120).run(&cases, |(mut scenario, faults)| {
        scenario.explore.faults = faults;
        let findings = explore::check(&scenario).unwrap();
        for (index, answer) in findings.answers.iter().enumerate() {
            let Some(schedule) = &answer.schedule else { continue };
            let states = schedule.states(&*findings.model);
            prop_assert_eq!(states.len(), schedule.moves.len() + 1);
            prop_assert_eq!(scores_of(&*findings.model, states.last().unwrap())[index], answer.score);
            prop_assert_eq!(findings.model.diagram(schedule).rows.len(), schedule.moves.len());
            *replayed.borrow_mut() += 1;
        }
        if findings.states < 3_000 {
            assert_stateright_agrees(&findings);
        }
        Ok(())
    });
    result.unwrap();
    assert!(replayed.into_inner() > 300);
}

/// One operation of a timed client.
struct Operation {
    client: usize,
    began: Time,
    wrote: Option<(Time, Value)>,
    returned: Option<(Time, Value)>,
}

/// Runs the race's clients in time, each operation at a random moment, and scores the five anomalies.
fn run_in_time(race: &Scenario, seed: u64) -> [bool; 5] {
    let mut bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    let mut toss = || {
        bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        bits >> 62 == 0
    };
    let mut timed = Scenario { seed, ..race.clone() };
    timed.site_mut().unwrap().topology.clusters -= race.explore.cold.len() as u32;
    let mut site = Site::of(&timed).unwrap();
    race.explore
        .cold
        .iter()
        .for_each(|_| site.act(Action::Site(SiteAction::AddCluster(RegionId::PRIMARY))).unwrap());
    for cluster in site.shape().clone().all_clusters().filter(|_| toss() || toss()) {
        site.act(Action::Site(SiteAction::Flush(Part::Cluster(cluster)))).unwrap();
    }
    let key = Key(0);
    site.follow(Some(key));
    let mut operations: Vec<Operation> = Vec::new();
    while site.now() < Time::secs(3) {
        for (client, (from, does)) in race.explore.clients.iter().enumerate() {
            let mine = || operations.iter().filter(|operation| operation.client == client);
            if let Some(role) =
                does.get(mine().count()).filter(|_| mine().all(|it| it.returned.is_some()) && toss())
            {
                let from = *from;
                site.act(if *role == Role::Read {
                    Action::Site(SiteAction::Read { key, from })
                } else {
                    Action::Site(SiteAction::Write { key, from })
                })
                .unwrap();
                operations.push(Operation { client, began: site.now(), wrote: None, returned: None });
            }
        }
        site.advance();
        for event in site.take_key_events() {
            match event.step.kind {
                StepKind::Call(call) if call.verb == Verb::Write => {
                    operations[call.client as usize].wrote = Some((event.at, call.reply))
                }
                StepKind::Return { client, value, .. } => {
                    operations[client as usize].returned = Some((event.at, value))
                }
                _ => {}
            }
        }
    }
    assert_eq!(site.in_flight(), 0);
    let figures = site.take_frame().figures();
    let missed = |counts: &dyn Fn(&Operation, &Operation) -> bool| {
        let reads = operations.iter().filter(|it| it.wrote.is_none());
        reads.into_iter().any(|read| {
            let Some(got) = read.returned.unwrap().1.version() else { return false };
            operations.iter().any(|write| {
                write.wrote.is_some_and(|wrote| wrote.1.version() > Some(got)) && counts(write, read)
            })
        })
    };
    let stale = missed(&|write, read| write.wrote.unwrap().0 <= read.began);
    assert_eq!(stale, figures[StaleRate] > 0.0, "the ledger agrees with the trace");
    let copies = site.copies(key);
    [
        copies
            .iter()
            .any(|(part, held)| matches!(part, Part::Server(..)) && held.is_some() && *held < copies[0].1),
        stale,
        missed(&|write, read| write.returned.unwrap().0 <= read.began),
        missed(&|write, read| write.client == read.client && write.began < read.began),
        figures[FailedRate] > 0.0,
    ]
}

#[test]
fn what_the_search_rules_out_never_happens_in_time() {
    const CASES: u32 = 150;
    let counts = RefCell::new([[0; 2]; 5]);
    let result = runner(CASES).run(&race(), |scenario| {
        let findings = explore::check(&scenario).unwrap();
        prop_assume!(findings.complete);
        let runs: Vec<_> = (0..12).map(|seed| run_in_time(&scenario, seed)).collect();
        for (index, answer) in findings.answers.iter().take(5).enumerate() {
            let (possible, happened) = (answer.score > 0, runs.iter().any(|run| run[index]));
            prop_assert!(possible || !happened, "{}", answer.question.name);
            counts.borrow_mut()[index][0] += u32::from(possible);
            counts.borrow_mut()[index][1] += u32::from(happened);
        }
        Ok(())
    });
    result.unwrap();
    let counts = counts.into_inner();
    let fair = |&[possible, happened]: &[u32; 2]| {
        (CASES / 15..CASES * 9 / 10).contains(&possible) && happened > possible / 3
    };
    assert!(counts.iter().all(fair), "{counts:?}");
}
