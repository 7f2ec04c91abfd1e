//! Clients racing for one key: where they can start, what can happen next, and what counts as wrong.

mod explain;
mod state;
mod world;

use self::state::{ClusterState, Travelling};
use self::world::{FaultStep, Transition, World};
use crate::node::{Key, Value, Version};
use crate::path::{Call, Client, Place, Program, Role, Situation, Verb};
use crate::protocol::{Protocol, Record, Store, path_text};
use crate::scenario::{Contents, Explore, Fault, SiteSettings, Start};
use crate::search::{Model, Move, Question, SITE_QUESTIONS};
use crate::topology::{ClusterId, Shape};
use crate::trace::Held;

/// The key that the clients race for.
const KEY: Key = Key(0);

pub(crate) struct Race {
    explore: Explore,
    regions: usize,
    clusters: Vec<Cluster>,
    clients: Vec<RaceClient>,
    programs: [Program; 2],
    path_width: usize,
    protocol: Protocol,
    record: Record,
    derived_share: f64,
    has_gutter: bool,
    clusters_each: usize,
}

#[derive(Clone, Copy)]
struct Cluster {
    id: ClusterId,
    situation: Situation,
}

struct RaceClient {
    cluster: usize,
    does: Vec<Role>,
}

const KINDS: [Travelling; 3] =
    [Travelling::Invalidation, Travelling::Broadcast, Travelling::BroadcastWithHoldOff];

impl Race {
    pub(crate) fn new(site: &SiteSettings, explore: &Explore) -> Race {
        let (protocol, topology) = (&site.protocol, site.topology);
        let record = site.db.masters.record(KEY, topology.regions);
        let cluster = |id| Cluster { id, situation: record.situation(id, explore.cold.contains(&id)) };
        let programs = [Role::Read, Role::Write].map(|role| {
            let text = path_text(protocol, explore.reach(topology), role);
            Program::compile(&text, role).expect("paths are checked when a scenario is read")
        });
        let mut race = Race {
            explore: Explore {
                start: if protocol.uses_caches() { explore.start } else { Start::Empty },
                ..explore.clone()
            },
            regions: topology.regions as usize,
            clusters: Shape::new(topology).all_clusters().map(cluster).collect(),
            clients: Vec::new(),
            path_width: programs.iter().map(Client::packed_width).fold(0, usize::max),
            programs,
            protocol: protocol.clone(),
            record,
            derived_share: site.load.derived_share,
            has_gutter: topology.gutter_servers > 0,
            clusters_each: topology.clusters as usize,
        };
        let client = |(cluster, does): &(ClusterId, Vec<Role>)| RaceClient {
            cluster: race.index_of(*cluster),
            does: does.clone(),
        };
        race.clients = explore.clients.iter().map(client).collect();
        race
    }

    fn index_of(&self, cluster: ClusterId) -> usize {
        cluster.region.index() * self.clusters_each + usize::from(cluster.number)
    }

    /// Whether some client might make a call to this cluster's cache whose reply depends on what it holds.
    fn is_read(&self, cluster: usize) -> bool {
        let target = Some(Store::Cache(self.clusters[cluster].id));
        let reaches = |from, place| {
            Store::at(if place == Place::Recent { Place::Cache } else { place }, from, self.record) == target
        };
        self.calls().any(|(from, call)| call.verb != Verb::Delete && reaches(from, call.place))
    }

    /// Each call that a client might make, with that client's cluster.
    fn calls(&self) -> impl Iterator<Item = (ClusterId, Call)> {
        self.clients.iter().flat_map(move |client| {
            let Cluster { id, situation } = self.clusters[client.cluster];
            client
                .does
                .iter()
                .flat_map(move |&role| self.programs[role as usize].calls_in(situation))
                .map(move |call| (id, call))
        })
    }

    fn counts(&self) -> [usize; 3] {
        [self.regions, self.clusters.len(), self.clients.len()]
    }

    /// Visits all that can happen next. A fault that would change nothing is left out.
    fn transitions(&self, state: &[u8], mut visit: impl FnMut(Transition)) {
        let (head, regions, clusters, clients, paths) = state::parts(state, self.counts());
        let role = |client: usize| self.clients[client].does.get(usize::from(clients[client].done));
        let running = || (0..clients.len()).filter(|&client| role(client).is_some());
        let travelling =
            |cluster: ClusterState| KINDS.into_iter().filter(move |&kind| cluster.deletes[kind as usize] > 0);

        running().for_each(|client| visit(Transition::Call(client)));
        for (index, cluster) in clusters.iter().enumerate() {
            travelling(*cluster).for_each(|kind| visit(Transition::Deliver(index, kind)));
            if cluster.cache.held().down {
                visit(Transition::ComeBack(index, Contents::Empty));
                if self.explore.comes_back == Contents::Old
                    && cluster.cache.held() != (Held { down: true, ..Value::MISS.into() })
                {
                    visit(Transition::ComeBack(index, Contents::Old));
                }
            }
        }
        for (index, region) in regions.iter().enumerate() {
            if region.row < regions[0].row {
                visit(Transition::Apply(index));
            }
            if region.clearings > 0 {
                visit(Transition::ClearMarker(index));
            }
        }
        if u32::from(head.faults) >= self.explore.max_faults {
            return;
        }

        let mut offer = |possible: bool, fault| {
            if possible {
                visit(Transition::Fault(fault));
            }
        };
        let caches =
            || clusters.iter().map(|cluster| cluster.cache.held()).enumerate().filter(|cache| !cache.1.down);
        for fault in &self.explore.faults {
            match fault {
                Fault::Evict => {
                    caches().for_each(|(index, held)| {
                        offer(
                            held != Value::MISS.into(),
                            FaultStep::Evict(Store::Cache(self.clusters[index].id)),
                        )
                    });
                    for (id, region) in (0..).map(crate::topology::RegionId).zip(regions) {
                        offer(region.marker.held().value.is_item(), FaultStep::Evict(Store::Markers(id)));
                    }
                }
                Fault::Crash => running().for_each(|client| offer(true, FaultStep::Crash(client))),
                Fault::LoseDelete => {
                    for (index, cluster) in clusters.iter().enumerate() {
                        travelling(*cluster)
                            .for_each(|kind| offer(true, FaultStep::LoseTravelling(index, kind)));
                    }
                    for (client, &role) in
                        (0..clients.len()).filter_map(|client| Some((client, role(client)?)))
                    {
                        let program = &self.programs[role as usize];
                        let call = Client::unpack(program, &paths[client * self.path_width..]).call(program);
                        offer(
                            (call.place, call.verb) == (Place::Cache, Verb::Delete),
                            FaultStep::LoseOwnDelete(client),
                        );
                    }
                }
                Fault::Expire => {
                    for (index, held) in caches() {
                        offer(held.value == Value::WAIT, FaultStep::EndLease(index));
                        offer(held.held_off, FaultStep::EndHoldOff(index));
                    }
                }
                Fault::FalseError => {}
                Fault::ServerDown => caches().for_each(|(index, _)| offer(true, FaultStep::GoDown(index))),
            }
        }
    }

    /// Where a reader would find something wrong, once every client has ended and nothing is on its way.
    fn stuck_store(&self, state: &[u8]) -> Option<(Store, Value, Version)> {
        let (_, regions, clusters, clients, _) = state::parts(state, self.counts());
        let latest = Version(regions[0].row.into());
        let quiet = clients
            .iter()
            .zip(&self.clients)
            .all(|(state, client)| usize::from(state.done) == client.does.len())
            && regions.iter().all(|region| region.row == regions[0].row && region.clearings == 0)
            && clusters.iter().all(|cluster| cluster.deletes == [0; 3]);
        let wrong = |(state, cluster): (&ClusterState, &Cluster)| {
            let (store, slot) = match state.cache.held().down {
                false => (Store::Cache(cluster.id), state.cache),
                true => (Store::Gutter(cluster.id), state.gutter),
            };
            let value = slot.held().value;
            (value.is_item() && value != Value::of(latest)).then_some((store, value, latest))
        };
        quiet.then(|| clusters.iter().zip(&self.clusters).find_map(wrong)).flatten()
    }
}

/// A move keeps its number when the protocol changes, so that a schedule can be tried on another.
impl From<Transition> for Move {
    fn from(transition: Transition) -> Move {
        let (kind, index) = match transition {
            Transition::Call(client) => (0, client),
            Transition::Deliver(cluster, kind) => (1 + kind as usize, cluster),
            Transition::Apply(region) => (4, region),
            Transition::ClearMarker(region) => (5, region),
            Transition::ComeBack(cluster, contents) => (6 + contents as usize, cluster),
            Transition::Fault(FaultStep::Evict(Store::Cache(id))) => {
                (8, id.region.index() * 16 + usize::from(id.number))
            }
            Transition::Fault(FaultStep::Evict(marker)) => (9, marker.region().index()),
            Transition::Fault(FaultStep::Crash(client)) => (10, client),
            Transition::Fault(FaultStep::LoseTravelling(cluster, kind)) => (11 + kind as usize, cluster),
            Transition::Fault(FaultStep::LoseOwnDelete(client)) => (14, client),
            Transition::Fault(FaultStep::EndLease(cluster)) => (15, cluster),
            Transition::Fault(FaultStep::EndHoldOff(cluster)) => (16, cluster),
            Transition::Fault(FaultStep::GoDown(cluster)) => (17, cluster),
        };
        Move((kind << 8 | index) as u16)
    }
}

impl Model for Race {
    fn starts(&self) -> Vec<Vec<u8>> {
        // Where no client looks, a cached key can do all the harm that an empty cache can, in as few steps.
        let seen = |index: usize| self.explore.start == Start::Either && self.is_read(index);
        let free: Vec<usize> = (0..self.clusters.len())
            .filter(|&index| !self.clusters[index].situation.cold && seen(index))
            .collect();
        let start = |choice: u32| {
            let cached = |cluster: usize| match free.iter().position(|&index| index == cluster) {
                Some(bit) => choice >> bit & 1 != 0,
                None => self.explore.start != Start::Empty && !self.clusters[cluster].situation.cold,
            };
            let mut state = vec![0; World::width(self)];
            World::of(self, &mut state).start(cached);
            state
        };
        (0..1 << free.len()).map(start).collect()
    }

    fn successors(&self, state: &[u8], scratch: &mut [u8], visit: &mut dyn FnMut(Move, &[u8])) {
        if self.overflowed(state) {
            return;
        }
        self.transitions(state, |transition| {
            scratch.copy_from_slice(state);
            World::of(self, scratch).apply(transition);
            visit(transition.into(), scratch);
        });
    }

    fn questions(&self) -> &'static [Question] {
        &SITE_QUESTIONS
    }

    fn score(&self, state: &[u8], scores: &mut [u32]) {
        let head = state::parts(state, self.counts()).0;
        let found = |anomaly: u8| u32::from(head.found & anomaly != 0);
        scores.copy_from_slice(&[
            self.stuck_store(state).is_some().into(),
            found(state::STALE_READ),
            found(state::STALE_AFTER_WRITE),
            found(state::MISSED_OWN_WRITE),
            found(state::FAILED_READ),
            head.herd.into(),
            head.db_reads.into(),
        ]);
    }

    fn overflowed(&self, state: &[u8]) -> bool {
        state::parts(state, self.counts()).0.found & state::OVERFLOWED != 0
    }
}
