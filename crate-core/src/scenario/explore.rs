//! The `[explore]` table: who races for the key, and what may go wrong.

use super::field::{Field, Read};
use super::{Action, ClusterId, Contents, Part, Scenario, Shape, limits};
use crate::Time;
use crate::path::Role;
use crate::suggest;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explore {
    /// Each client's cluster, and its operations in order.
    pub clients: Vec<(ClusterId, Vec<Role>)>,
    pub cold: Vec<ClusterId>,
    pub start: Start,
    /// In the order of [`Fault::ALL`].
    pub faults: Vec<Fault>,
    pub max_faults: u32,
    /// `Old` lets a server that went down come back either way.
    pub comes_back: Contents,
    pub max_states: u32,
    /// The question whose schedule the page opens with.
    pub shows: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Either,
    Cached,
    Empty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Evict,
    Crash,
    LoseDelete,
    Expire,
    ServerDown,
}

impl Fault {
    pub const ALL: [Fault; 5] =
        [Fault::Evict, Fault::Crash, Fault::LoseDelete, Fault::Expire, Fault::ServerDown];

    pub fn name(self) -> &'static str {
        ["evict", "crash", "lose-delete", "expire", "server-down"][self as usize]
    }
}

impl Start {
    pub const NAMES: [(&str, Start); 3] =
        [("either", Start::Either), ("cached", Start::Cached), ("empty", Start::Empty)];
}

impl Default for Explore {
    fn default() -> Explore {
        Explore {
            clients: Vec::new(),
            cold: Vec::new(),
            start: Start::Either,
            faults: Vec::new(),
            max_faults: 1,
            comes_back: Contents::Old,
            max_states: 2_000_000,
            shows: "stuck".into(),
        }
    }
}

impl Explore {
    pub fn allow(&mut self, fault: Fault, allowed: bool) {
        let wanted = |&kind: &Fault| if kind == fault { allowed } else { self.faults.contains(&kind) };
        self.faults = Fault::ALL.into_iter().filter(wanted).collect();
    }

    /// Checks the clusters that the table names against the topology, and gives the key at fault.
    pub(super) fn check(&self, shape: &Shape) -> Result<(), (&'static str, String)> {
        let clusters = shape.all_clusters().count();
        if !self.clients.is_empty() && clusters > limits::SEARCHED_CLUSTERS {
            return Err((
                "clients",
                format!("a search covers at most {} clusters, not {clusters}", limits::SEARCHED_CLUSTERS),
            ));
        }
        let mut named = self
            .clients
            .iter()
            .map(|client| ("clients", client.0))
            .chain(self.cold.iter().map(|&id| ("cold", id)));
        named.try_for_each(|(key, id)| shape.check(Part::Cluster(id)).map_err(|message| (key, message)))
    }
}

pub(super) fn read_clients(list: &Field) -> Read<Vec<(ClusterId, Vec<Role>)>> {
    let client = |client: &Field| {
        let (mut cluster, mut does) = (None, None);
        for field in client.table()? {
            match field.name {
                "in" => cluster = Some(field.cluster()?),
                "does" => {
                    does = Some(field.each(1..=limits::OPERATIONS, |role| {
                        role.choice(&[("read", Role::Read), ("write", Role::Write)])
                    })?)
                }
                other => {
                    return Err(field.flaw_in_name(format!(
                        "a client has no `{other}`: {}",
                        suggest::hint(other, ["in", "does"])
                    )));
                }
            }
        }
        cluster.zip(does).ok_or_else(|| {
            client.flaw("a client needs `in` and `does`, as in { in = \"A1\", does = [\"read\"] }")
        })
    };
    list.each(1..=limits::CLIENTS, client)
}

pub(super) fn read_faults(list: &Field) -> Read<Vec<Fault>> {
    let given = list.each(0..=2 * Fault::ALL.len(), |fault| {
        fault.choice(&Fault::ALL.map(|fault| (fault.name(), fault)))
    })?;
    Ok(Fault::ALL.into_iter().filter(|fault| given.contains(fault)).collect())
}

impl Scenario {
    /// A timed run of this race's protocol, busy enough on few enough keys for its races to come up.
    pub fn under_load(&self) -> Scenario {
        let (explore, mut timed) = (&self.explore, Scenario::default());
        let has = |fault| explore.faults.contains(&fault) && explore.max_faults > 0;
        timed.title = format!("{}, under load", self.title);
        timed.about = "The race's paths, with many clients on a few keys.".into();
        if [Fault::Crash, Fault::LoseDelete, Fault::Expire].into_iter().any(has) {
            timed.about += " No client crashes here, and nothing is lost or ends early.";
        }
        timed.protocol = self.protocol.clone();
        timed.topology = super::Topology { cache_servers: 2, db_shards: 1, ..self.topology };
        let reads_back = explore
            .clients
            .iter()
            .any(|client| client.1.windows(2).any(|pair| pair == [Role::Write, Role::Read]));
        timed.load = super::Load {
            rate: 5_000.0,
            keys: 400,
            zipf: 0.6,
            write_share: 0.1,
            write_zipf: None,
            read_back: f64::from(reads_back),
        };
        timed.cache.items = if has(Fault::Evict) { 12 } else { 240 };
        timed.network.jitter = Time::millis(2);
        timed.network.timeout = Time::millis(300);
        timed.db.replication_lag = Time::millis(200);
        if !explore.cold.is_empty() && timed.topology.clusters > 1 {
            timed.topology.clusters -= 1;
            timed.events.extend(
                Shape::new(timed.topology)
                    .regions()
                    .map(|region| (Time::secs(1), Action::AddCluster(region))),
            );
        }
        if let Some(&(cluster, _)) = explore.clients.first().filter(|_| has(Fault::ServerDown)) {
            let server = Part::Server(cluster, 0);
            timed.events.extend([
                (Time::secs(2), Action::Fail(server)),
                (Time::secs(6), Action::Recover(server, explore.comes_back)),
            ]);
        }
        timed
    }
}
