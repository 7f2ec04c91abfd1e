//! Clients racing for one key: who they are, where they can start, and what counts as wrong.

mod explain;
mod kinds;
mod moves;
mod state;
mod stuck;
mod timers;
mod world;

use std::sync::Arc;

use self::kinds::KeyKind;
use self::moves::{Ending, Transition};
use self::state::{Sizes, SlotState, head_of};
use self::timers::Timers;
use self::world::World;
use crate::Time;
use crate::node::{Condition, Key, Op, Value, Version};
use crate::path::{Call, Client, Place, Program, Role, Situation, Verb};
use crate::protocol::{Protocol, Record, Store, path_text};
use crate::scenario::{Explore, Fault, Layout, SiteSettings, Start};
use crate::search::{Explain, Model, Move, Question, SITE_QUESTIONS};
use crate::topology::{ClusterId, Shape};

/// The key that the clients race for.
const KEY: Key = Key(0);
/// A move's number has room for this many.
const MOST_MESSAGE_KINDS: usize = 18;

#[derive(Clone)]
pub(crate) struct Race {
    explore: Explore,
    protocol: Protocol,
    kinds: Vec<KeyKind>,
    /// Of each cache server.
    room: u32,
    ttl: Time,
    has_pipeline: bool,
    /// Whether a pool has more copies of a key than clusters, or fewer.
    ignores_pools: bool,
    clusters: Vec<Cluster>,
    clusters_each: usize,
    clients: Vec<RaceClient>,
    programs: [Program; 2],
    /// Every cluster's cache, and whatever else the paths use. Each has a slot in a state.
    stores: Vec<Store>,
    messages: Vec<Message>,
    timers: Timers,
    has_short_timers: bool,
    sizes: Sizes,
    /// Whether long timers end as freely as short ones. Nothing is counted then.
    is_relaxed: bool,
    /// The anomalies that a state keeps track of, as in `Head::found`.
    sought: u8,
}

#[derive(Clone, Copy)]
struct Cluster {
    id: ClusterId,
    cold: bool,
}

impl Cluster {
    fn situation(self, record: Record) -> Situation {
        record.situation(self.id, self.cold)
    }
}

#[derive(Clone)]
struct RaceClient {
    cluster: usize,
    does: Vec<Role>,
}

/// A kind of message that travels to a cluster's cache.
#[derive(Clone, Copy, PartialEq)]
enum Message {
    /// The database's delete or push.
    Notice,
    Broadcast {
        hold_off: Time,
    },
}

impl Message {
    fn sent_by(broadcast: &Call) -> Message {
        Message::Broadcast { hold_off: broadcast.duration.unwrap_or_default() }
    }
}

/// For each question that one move can show, its bit in `Head::found`.
const SHOWN_BY_A_MOVE: [(&str, u8); 4] = [
    ("missed_own_write", state::MISSED_OWN_WRITE),
    ("stale_after_write", state::STALE_AFTER_WRITE),
    ("failed_read", state::FAILED_READ),
    ("stale_read", state::STALE_READ),
];

impl Race {
    pub(crate) fn new(site: &SiteSettings, explore: &Explore) -> Result<Race, String> {
        let (protocol, topology, shape) = (&site.protocol, site.topology, Shape::new(site.topology));
        let kinds = KeyKind::all(site);
        let cluster = |id| Cluster { id, cold: explore.cold.contains(&id) };
        let clusters: Vec<Cluster> = shape.all_clusters().map(cluster).collect();
        let programs = [Role::Read, Role::Write].map(|role| {
            let text = path_text(protocol, explore.reach(topology), role);
            Program::compile(&text, role).expect("paths are checked when a scenario is read")
        });

        let mut stores: Vec<Store> = clusters.iter().map(|cluster| Store::Cache(cluster.id)).collect();
        let mut messages = vec![Message::Notice, Message::Broadcast { hold_off: Time::ZERO }];
        let mut lengths = vec![site.cache.ttl];
        lengths.extend((!explore.cold.is_empty()).then_some(protocol.hold_off));
        for (cluster, record) in kinds.iter().flat_map(|kind| clusters.iter().map(|it| (it, kind.record))) {
            for call in programs.iter().flat_map(|program| program.calls_in(cluster.situation(record))) {
                let exists = |store: &Store| match store {
                    Store::Gutter(_) => topology.gutter_servers > 0,
                    Store::Fallback(_) => topology.cache_servers > 1,
                    Store::Recent(_) | Store::Markers(_) => true,
                    Store::Cache(_) | Store::Database(_) => false,
                };
                stores.extend(
                    Store::at(call.place, cluster.id, record).filter(|it| exists(it) && !stores.contains(it)),
                );
                if call.place == Place::Everywhere && !messages.contains(&Message::sent_by(&call)) {
                    messages.push(Message::sent_by(&call));
                }
                lengths.extend(call.duration);
                lengths.extend(
                    (call.place == Place::Recent && protocol.stale_values).then_some(protocol.stale_ttl),
                );
                if call.verb == Verb::LeaseGet {
                    let (lifetime, interval) = (site.cache.lease_lifetime, site.cache.lease_interval);
                    lengths.extend([lifetime.max(interval), lifetime.max(interval) - lifetime.min(interval)]);
                }
            }
        }
        let has_replica = shape.regions().any(|region| kinds[0].record.has_replica_in(region));
        let timers = Timers::new(lengths.into_iter(), site, has_replica)
            .filter(|_| messages.len() <= MOST_MESSAGE_KINDS);
        let timers = timers
            .ok_or("these paths have more different TTLs and hold-offs than a search can tell apart")?;

        let client = |(id, does): &(ClusterId, Vec<Role>)| RaceClient {
            cluster: clusters.iter().take_while(|cluster| cluster.id != *id).count(),
            does: does.clone(),
        };
        Ok(Race {
            explore: Explore {
                start: if protocol.uses_caches() { explore.start } else { Start::Empty },
                ..explore.clone()
            },
            protocol: protocol.clone(),
            kinds,
            room: site.cache.items,
            ttl: site.cache.ttl,
            has_pipeline: site.invalidation.pipeline,
            ignores_pools: site
                .families
                .iter()
                .any(|family| site.servers_of(family).1 != Layout::Partitioned),
            clients: explore.clients.iter().map(client).collect(),
            clusters_each: topology.clusters as usize,
            sizes: Sizes {
                regions: topology.regions as usize,
                slots: stores.len(),
                inboxes: clusters.len() * messages.len(),
                clients: explore.clients.len(),
                path_width: programs.iter().map(Client::packed_width).fold(0, usize::max),
            },
            has_short_timers: timers.has_short(),
            is_relaxed: false,
            sought: u8::MAX,
            clusters,
            programs,
            stores,
            messages,
            timers,
        })
    }

    fn index_of(&self, cluster: ClusterId) -> usize {
        cluster.region.index() * self.clusters_each + usize::from(cluster.number)
    }

    fn slot_of(&self, store: Store) -> Option<usize> {
        match store {
            Store::Cache(id) => Some(self.index_of(id)),
            _ => self.stores.iter().position(|&known| known == store),
        }
    }

    /// The slot of the recent values, for that of a cache that has any.
    fn recent_of(&self, slot: usize) -> Option<usize> {
        let Store::Cache(id) = self.stores[slot] else { return None };
        self.slot_of(Store::Recent(id))
    }

    /// Whether some client might make a call to this cluster's cache whose reply depends on what it holds.
    fn is_read(&self, cluster: usize, record: Record) -> bool {
        let target = Some(Store::Cache(self.clusters[cluster].id));
        let reaches = |from, place| {
            Store::at(if place == Place::Recent { Place::Cache } else { place }, from, record) == target
        };
        self.calls(record).any(|(from, call)| call.verb != Verb::Delete && reaches(from, call.place))
    }

    /// Each call that a client might make, with that client's cluster.
    fn calls(&self, record: Record) -> impl Iterator<Item = (ClusterId, Call)> {
        self.clients.iter().flat_map(move |client| {
            let cluster = self.clusters[client.cluster];
            let (id, situation) = (cluster.id, cluster.situation(record));
            let calls =
                client.does.iter().flat_map(move |&role| self.programs[role as usize].calls_in(situation));
            calls.map(move |call| (id, call))
        })
    }

    /// A start in which the clusters for which `cached` holds have version 0.
    fn start(&self, kind: usize, cached: impl Fn(usize) -> bool) -> Vec<u8> {
        let mut state = vec![0; self.sizes.width()];
        self.sizes.split(&mut state).head.kind = kind as u8;
        let mut world = World::of(self, &mut state);
        world.state.slots.fill(SlotState::EMPTY);
        for cluster in (0..self.clusters.len()).filter(|&cluster| cached(cluster)) {
            world.serve(
                self.stores[cluster],
                Op::store(Condition::Always, Value::of(Version(0)), self.ttl),
                0,
            );
        }
        (0..self.clients.len()).for_each(|client| world.go_on(client, Client::default()));
        state
    }

    fn starts_of(&self, kind: usize) -> impl Iterator<Item = Vec<u8>> {
        // Where no client looks, a cached key can do all the harm that an empty cache can, in as few steps.
        let is_free = |&cluster: &usize| {
            let is_either = self.explore.start == Start::Either && !self.clusters[cluster].cold;
            is_either && self.is_read(cluster, self.kinds[kind].record)
        };
        let free: Vec<usize> = (0..self.clusters.len()).filter(is_free).collect();
        (0..1u32 << free.len()).map(move |choice| {
            self.start(kind, |cluster| match free.iter().position(|&index| index == cluster) {
                Some(bit) => choice >> bit & 1 != 0,
                None => self.explore.start != Start::Empty && !self.clusters[cluster].cold,
            })
        })
    }

    /// Makes each of the transitions that `list` gives, from `state`.
    fn visit_each(
        &self,
        state: &[u8],
        scratch: &mut [u8],
        visit: &mut dyn FnMut(Move, &[u8]),
        list: impl FnOnce(&World, &mut Vec<Transition>),
    ) {
        let mut transitions = Vec::with_capacity(32);
        scratch.copy_from_slice(state);
        if !self.overflowed(state) {
            list(&World::of(self, scratch), &mut transitions);
        }
        for transition in transitions {
            scratch.copy_from_slice(state);
            World::of(self, scratch).apply(transition);
            visit(self.number(transition), scratch);
        }
    }
}

impl Model for Race {
    fn starts(&self) -> Vec<Vec<u8>> {
        (0..self.kinds.len()).flat_map(|kind| self.starts_of(kind)).collect()
    }

    fn successors(&self, state: &[u8], scratch: &mut [u8], visit: &mut dyn FnMut(Move, &[u8])) {
        self.visit_each(state, scratch, visit, |world, list| {
            world.transitions(|transition| list.push(transition));
            if self.is_relaxed {
                world.timers(Ending::Late, |transition| list.push(transition));
            }
        });
    }

    fn late_successors(&self, state: &[u8], scratch: &mut [u8], visit: &mut dyn FnMut(Move, &[u8])) {
        self.visit_each(state, scratch, visit, |world, list| world.timers(Ending::Late, |it| list.push(it)));
    }

    fn relaxed(&self, open: &[&Question]) -> Option<Arc<dyn Explain>> {
        let is_open = |name: &str| open.iter().any(|question| question.name == name);
        let sought = SHOWN_BY_A_MOVE.iter().filter(|(name, _)| is_open(name)).map(|(_, bit)| bit).sum();
        let mut relaxed = Race { is_relaxed: true, sought, ..self.clone() };
        relaxed.explore.allow(Fault::Expire, false);
        self.timers.has_long().then(|| Arc::new(relaxed) as _)
    }

    fn questions(&self) -> &'static [Question] {
        &SITE_QUESTIONS
    }

    fn score(&self, state: &[u8], scratch: &mut [u8], scores: &mut [u32]) {
        scratch.copy_from_slice(state);
        let (head, stuck) =
            (head_of(state), World::of(self, scratch).may_be_stuck() && self.stuck(state).is_some());
        let [missed, after_write, failed, stale] =
            SHOWN_BY_A_MOVE.map(|(_, bit)| u32::from(head.found & bit != 0));
        let for_good = stuck && self.stuck_for_good(state).is_some();
        let (herd, db_reads) = (head.herd.into(), head.db_reads.into());
        scores.copy_from_slice(&[
            stuck.into(),
            for_good.into(),
            missed,
            after_write,
            failed,
            stale,
            herd,
            db_reads,
        ]);
    }

    fn overflowed(&self, state: &[u8]) -> bool {
        head_of(state).has_overflowed()
    }
}
