//! The cause of each stale read of random sites, against what its key's trace shows.
//!
//! The engine blames as it goes, from tags and from what is travelling. This looks back over a whole trace.

use std::collections::HashMap;

use lookaside_core::measure::{Cause, SiteFrame};
use lookaside_core::node::{Key, Value, Version};
use lookaside_core::path::{Role, Verb};
use lookaside_core::protocol::Store;
use lookaside_core::scenario::{Contents, Setting, SiteAction};
use lookaside_core::topology::RegionId;
use lookaside_core::trace::StepKind;
use lookaside_core::{Action, KeyEvent, Part, Scenario, Sender, Simulation, Site, TICK};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{RngSeed, TestRunner};

const KEYS: u32 = 2;
const BUSY_TICKS: usize = 48;

const READS: [&str; 4] = [
    "v = cache.get(); if v is hit { return v }; w = db.read(); sleep 3ms; cache.set(w); return w",
    "v = cache.get(); if v is hit { return v }; w = warm.get(); if w is not hit { w = db.read() }; cache.add(w); return w",
    "v = cache.get(); if v is hit { w = db.read(); return v }; s = recent.get(); if s is hit { cache.add(s); return s }
    w = db.read(); cache.set(w); return w",
    "v = cache.get(); if v is hit { return v }; f = fallback.get(); if f is hit { cache.set(f); return f }
    w = primary.read(); fallback.set(w, ttl = 40ms); return w",
];

const WRITES: [&str; 8] = [
    "primary.write()",
    "primary.write(); everywhere.delete()",
    "primary.write(); cache.delete(); sleep 30ms",
    "primary.write(); cache.delete(); sleep 15ms; cache.delete()",
    "primary.write(); gutter.delete(); warm.delete()",
    "v = primary.write(); cache.set(v)",
    "cache.delete(); primary.write()",
    "everywhere.delete(); primary.write()",
];

struct Trace<'a> {
    events: &'a [KeyEvent],
    /// Whether the write path ends with its write, so that any delete of its own came first.
    deletes_first: bool,
}

impl Trace<'_> {
    fn commit(&self, version: Version) -> Option<usize> {
        let made = |event: &KeyEvent| {
            event.step.call().is_some_and(|call| call.verb == Verb::Write && call.reply == Value::of(version))
        };
        self.events.iter().position(made)
    }

    /// The latest reply that gave a client this version, before it stored or returned that at `end`.
    fn reply(&self, client: u32, version: Version, end: usize) -> usize {
        // A store that has timed out may arrive after the replies to later lines.
        let line = self.events[end].step.call().map_or(u16::MAX, |store| store.line);
        let gives = |event: &KeyEvent| {
            event.sender.is_none()
                && event.step.call().is_some_and(|call| {
                    (call.client, call.reply) == (client, Value::of(version)) && call.line <= line
                })
        };
        self.events[..end].iter().rposition(gives).unwrap()
    }

    fn is_behind(&self, region: RegionId, write: Version, at: usize) -> bool {
        self.events[at..].iter().filter(|event| event.step.kind == StepKind::Apply).any(|event| {
            let touched = event.step.touched.unwrap();
            (touched.store, touched.after.value) == (Store::Database(region), Value::of(write))
        })
    }

    /// Where each of a write's deletes reaches a server.
    fn deletes(&self, write: Version, server: Option<Part>) -> Vec<usize> {
        let writer = self.events[self.commit(write).unwrap()].step.client().unwrap();
        let is_its = |event: &KeyEvent| match event.step.call() {
            Some(call) => {
                (call.client, call.role) == (writer, Role::Write)
                    && matches!(call.verb, Verb::Delete | Verb::Store(_))
            }
            None => [Some(Sender::Database(write)), Some(Sender::Client(writer))].contains(&event.sender),
        };
        (0..self.events.len())
            .filter(|&at| self.events[at].server == server && is_its(&self.events[at]))
            .collect()
    }

    fn is_own(&self, server: Option<Part>) -> bool {
        let as_cache = |event: &KeyEvent| matches!(event.step.touched.unwrap().store, Store::Cache(_));
        self.events.iter().any(|event| event.server == server && as_cache(event))
    }

    /// Nothing for a reply that was current, and came from where it should.
    fn cause(&self, reply: usize) -> Option<Cause> {
        let KeyEvent { step, server, cluster, .. } = self.events[reply];
        let (call, touched) = (step.call().unwrap(), step.touched.unwrap());
        let old = call.reply.version().unwrap();
        let write = Version(old.0 + 1);
        let commit = self.commit(write).unwrap();
        assert!(
            call.verb == Verb::Write || touched.before.value == call.reply,
            "the trace has the wrong server"
        );
        let asks_own = |event: &&KeyEvent| {
            event.step.call().is_some_and(|it| (it.client, it.place.name()) == (call.client, "cache"))
        };
        let is_copied =
            call.place.name() == "warm" && self.events.iter().find(asks_own).unwrap().server != server;
        match touched.store {
            Store::Database(_) => return (commit < reply).then_some(Cause::ReplicaLag),
            Store::Recent(_) => return Some(Cause::StaleValue),
            _ if commit < reply && self.is_behind(cluster.unwrap().region, write, reply) => {
                return Some(Cause::ReplicaLag);
            }
            _ if is_copied => return Some(Cause::ColdCopy),
            _ if reply < commit => return None,
            _ => {}
        }
        let deletes = self.deletes(write, server);
        Some(match server {
            _ if deletes.last() > Some(&reply) => Cause::DeleteOnItsWay,
            Some(Part::Gutter(..)) => Cause::Gutter,
            _ if !self.is_own(server) => Cause::StandIn,
            _ => {
                match (commit..reply).rfind(|&at| self.events[at].server == server && self.stores(at, old)) {
                    Some(store) => self.cause_of_store(store, old, &deletes),
                    None => Cause::MissedDelete,
                }
            }
        })
    }

    fn stores(&self, at: usize, version: Version) -> bool {
        let (step, value) = (self.events[at].step, Value::of(version));
        match step.call() {
            Some(call) => call.operand == value && call.reply.to_string() == "ok",
            None => step.touched.is_some_and(|it| it.before.value != value && it.after.value == value),
        }
    }

    fn cause_of_store(&self, store: usize, old: Version, deletes: &[usize]) -> Cause {
        let source =
            self.events[store].step.client().and_then(|client| self.cause(self.reply(client, old, store)));
        let follows =
            |&at: &usize| !self.deletes_first || matches!(self.events[at].sender, Some(Sender::Database(_)));
        match source {
            Some(cause @ (Cause::ReplicaLag | Cause::StaleValue | Cause::ColdCopy)) => cause,
            _ if deletes.iter().any(follows) && deletes.last() < Some(&store) => Cause::StaleSet,
            _ => Cause::MissedDelete,
        }
    }

    /// Each stale read's tick, serial and cause.
    fn stale_reads(&self) -> impl Iterator<Item = (usize, u32, Cause)> {
        self.events.iter().enumerate().filter_map(|(index, event)| {
            let StepKind::Return { client, role: Role::Read, value } = event.step.kind else { return None };
            let old = value.version()?;
            self.commit(Version(old.0 + 1)).filter(|&commit| Some(self.events[commit].at) <= event.began)?;
            Some((
                (event.at.0 / TICK.0) as usize,
                client,
                self.cause(self.reply(client, old, index)).unwrap(),
            ))
        })
    }
}

fn site() -> impl Strategy<Value = Scenario> {
    let switches = vec![
        "protocol.leases=false",
        "protocol.db_invalidation=false",
        "protocol.remote_markers=false",
        "protocol.hold_off=0s",
        "protocol.gutter=false",
        "protocol.stale_values=true",
        "protocol.db_pushes=true",
        "load.derived_share=0.5",
        "load.read_back=0.5",
        "invalidation.pipeline=true",
        "topology.gutter_servers=0",
        "network.jitter=2ms",
        "network.timeout=6ms",
        "cache.ttl=20ms",
        "cache.packet_cost=200us",
    ];
    let one_of = |name: &'static str, values: &[&'static str]| {
        select(values.to_vec()).prop_map(move |value| format!("{name}={value}"))
    };
    let choices = [
        one_of("topology.regions", &["1", "2", "3"]),
        one_of("topology.clusters", &["1", "2"]),
        one_of("load.fan_out", &["1", "1", "1", "2"]),
        one_of("db.masters", &["primary", "primary", "per-record", "partitioned"]),
        one_of("protocol.failover", &["database", "neighbour", "rehash"]),
        one_of("protocol.design", &[&["look-aside"; 7][..], &["expiry", "no-database", "read-any"]].concat()),
        one_of("protocol.read", &[&["''"; 5][..], &READS].concat()),
        one_of("protocol.write", &[&["''"; 5][..], &WRITES].concat()),
    ];
    let layout = select(&["", "", "partitioned", "replicated", "regional"]);
    (any::<u32>(), subsequence(switches, 0..9), choices, layout).prop_map(|(seed, switches, choices, layout)| {
        let pools = format!(
            "family = [{{ name = 'f', pool = 'p' }}]\npool = [{{ name = 'p', servers = 2, layout = '{layout}' }}]"
        );
        let text = format!(
            "format = 1
            seed = {seed}
            topology.cache_servers = 3
            load = {{ rate = 1_500, keys = {KEYS}, write_share = 0.06 }}
            network = {{ timeout = '25ms', between_regions = '5ms' }}
            db.replication_lag = '20ms'
            {}",
            if layout.is_empty() { "" } else { &pools }
        );
        let overrides = Vec::from_iter(switches.into_iter().chain(choices.iter().map(String::as_str)));
        Scenario::parse_with(&text, &overrides).unwrap()
    })
}

/// Those that name parts which a site does not have are refused.
fn action() -> impl Strategy<Value = Action> {
    let part = || {
        select(&["A1.1", "A1.2", "A1.3", "A2.1", "B1.1", "B1.2", "A1", "A1.G1", "B.db"])
            .prop_map(|name| name.parse::<Part>().unwrap())
    };
    let (first, replica) = ("A1".parse::<Part>().unwrap().cluster().unwrap(), RegionId(1));
    let others = vec![
        SiteAction::AddCluster(first.region),
        SiteAction::AddCluster(replica),
        SiteAction::CutInvalidation(first),
        SiteAction::HealInvalidation(first),
        SiteAction::CutReplication(replica),
        SiteAction::HealReplication(replica),
        SiteAction::Recover(Part::Region(first.region), Contents::Old),
    ];
    let switch = select(&[Setting::Leases, Setting::Gutter, Setting::WarmUp, Setting::StaleValues]);
    prop_oneof![
        4 => part().prop_map(|part| Action::Site(SiteAction::Fail(part))),
        1 => part().prop_map(|part| Action::Site(SiteAction::Flush(part))),
        4 => select(others).prop_map(Action::Site),
        1 => (switch, any::<bool>()).prop_map(|(switch, on)| Action::Set(switch.switched(on))),
    ]
}

/// Gives each tick's frame, and a trace that goes on until nothing is on its way.
fn traced(scenario: &Scenario, actions: &[Action], key: Key) -> (Vec<SiteFrame>, Vec<KeyEvent>) {
    let (mut site, mut frames) = (Site::of(scenario).unwrap(), Vec::new());
    site.follow(Some(key));
    for tick in 0..BUSY_TICKS {
        if let Some(&action) = actions.get(tick / 6).filter(|_| tick % 6 == 0) {
            site.act(action).ok();
        }
        site.advance();
        frames.push(site.take_frame());
    }
    site.act(Action::Set(Setting::Rate.to(0.0))).unwrap();
    for cluster in site.shape().clone().all_clusters() {
        let region = cluster.region;
        site.act(Action::Site(SiteAction::Recover(Part::Database(region), Contents::Old))).unwrap();
        site.act(Action::Site(SiteAction::HealReplication(region))).ok();
        site.act(Action::Site(SiteAction::HealInvalidation(cluster))).ok();
    }
    (0..30).for_each(|_| site.advance());
    (frames, site.take_key_events())
}

#[test]
fn each_stale_read_has_the_cause_that_its_trace_shows() {
    let met = std::cell::RefCell::new([0; Cause::ALL.len()]);
    let config = ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let result = TestRunner::new(config).run(
        &(site(), prop::collection::vec(action(), 0..8)),
        |(scenario, actions)| {
            let write = scenario.site().unwrap().protocol.write.clone();
            let deletes_first = write.is_some_and(|path| path.ends_with("write()"));
            let (mut counts, mut causes) = (vec![[0; Cause::ALL.len()]; BUSY_TICKS], HashMap::new());
            let runs = Vec::from_iter((0..KEYS).map(|key| traced(&scenario, &actions, Key(key))));
            for (_, events) in &runs {
                for (tick, serial, cause) in
                    (Trace { events, deletes_first }).stale_reads().filter(|it| it.0 < BUSY_TICKS)
                {
                    counts[tick][cause as usize] += 1;
                    met.borrow_mut()[cause as usize] += 1;
                    causes.insert(serial, cause);
                }
            }
            prop_assert!(runs[0].0 == runs[1].0, "following a key changes nothing");
            for (frame, counts) in runs[0].0.iter().zip(counts) {
                for read in frame.stale_reads.iter().flatten() {
                    prop_assert_eq!(Some(&read.cause), causes.get(&read.serial), "{:?}", read);
                }
                prop_assert_eq!(frame.totals().tally.stale_by_cause, counts);
            }
            Ok(())
        },
    );
    result.unwrap();
    assert!(met.borrow().iter().all(|&count| count > 50), "{met:?}");
}

#[test]
fn leases_and_deletes_from_the_databases_leave_only_lag_and_deletes_on_their_way() {
    let hot = "format = 1
        duration = '4s'
        topology.clusters = 1
        load = { rate = 800, keys = 500, write_share = 0.2 }
        invalidation.pipeline = true
        event = [{ at = '2700ms', do = 'hot-key', share = 0.5 }]";
    for (text, seed) in [hot, "format = 1\nduration = '10s'"].into_iter().flat_map(|it| [(it, 1), (it, 2)]) {
        let summary = crate::run(text, &format!("seed={seed}")).summary;
        let seen = Cause::ALL.into_iter().filter(|cause| summary[cause.measure()] > 0.0);
        assert_eq!(Vec::from_iter(seen), [Cause::ReplicaLag, Cause::DeleteOnItsWay]);
    }
}
