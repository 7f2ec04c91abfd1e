//! A race in words and diagrams.

use super::Race;
use super::world::World;
use crate::diagram::Diagram;
use crate::path::Role;
use crate::protocol::Store;
use crate::scenario::Fault;
use crate::search::{Explain, Model, Move, Question, Schedule, scores_of};
use crate::topology::RegionId;
use crate::trace::{Participant, Parties};
use crate::words::counted;

impl Race {
    fn parties(&self, start: &[u8]) -> Parties {
        let mut start = start.to_vec();
        let world = World::of(self, &mut start);
        let mut stores: Vec<Store> = self.clusters.iter().map(|cluster| Store::Cache(cluster.id)).collect();
        stores.extend((0..self.regions as u8).map(|region| Store::Database(RegionId(region))));
        stores.extend(self.calls().filter_map(|(cluster, call)| Store::at(call.place, cluster, self.record)));
        let participant = |(client, (cluster, does)): (u32, &(_, Vec<Role>))| Participant {
            client,
            cluster: *cluster,
            writes: does.contains(&Role::Write),
        };
        let clients = (0..).zip(&self.explore.clients).map(participant).collect();
        stores.sort();
        stores.dedup();
        let stores = stores.into_iter().map(|store| (store, world.held(store))).collect();
        Parties {
            clients,
            stores,
            primary: self.record.master,
            several_clusters: self.clusters.len() > 1,
            several_regions: self.regions > 1,
        }
    }
}

impl Explain for Race {
    fn diagram(&self, schedule: &Schedule) -> Diagram {
        let Some(mut state) = self.starts().into_iter().nth(schedule.start) else {
            return Diagram::default();
        };
        let (parties, mut log) = (self.parties(&state), Vec::new());
        for &wanted in &schedule.moves {
            let mut next = None;
            self.transitions(&state, |transition| {
                next = next.or((Move::from(transition) == wanted).then_some(transition))
            });
            let Some(transition) = next.filter(|_| !self.overflowed(&state)) else { break };
            let mut world = World::of(self, &mut state);
            world.log = Some(&mut log);
            world.apply(transition);
        }
        parties.diagram(log.into_iter().map(|step| (None, step)))
    }

    fn outcome(&self, state: &[u8], question: &Question) -> String {
        let index = self.questions().iter().position(|known| known == question).unwrap_or(0);
        match self.stuck_store(state) {
            Some((store, value, latest)) if index == 0 => {
                let name = self.parties(state).store_name(store);
                format!("{name} holds {value}, the database holds {latest}, and no delete is on its way.")
            }
            _ if question.is_anomaly => question.meaning.into(),
            _ => format!(
                "{} went to the database for one key.",
                counted(scores_of(self, state)[index] as usize, "read")
            ),
        }
    }

    fn bounds(&self) -> String {
        let client = |(cluster, does): &(_, Vec<Role>)| {
            let verbs: Vec<_> =
                does.iter().map(|role| if *role == Role::Read { "reads" } else { "writes" }).collect();
            let place = if self.clusters.len() > 1 { format!(" in {cluster}") } else { String::new() };
            format!("one{place} {}", verbs.join(", then "))
        };
        let clients: Vec<_> = self.explore.clients.iter().map(client).collect();
        let faults = self.explore.faults_in_words();
        format!("{} on one key: {}. {faults}.", counted(clients.len(), "client"), clients.join("; "))
    }

    fn assumptions(&self) -> String {
        let expires = self.explore.has(Fault::Expire);
        let ending = if expires {
            "a lease or hold-off ends only as a fault"
        } else {
            "no lease or hold-off ends early"
        };
        format!("Time does not pass: {ending}, and a stuck value lasts only until its TTL.")
    }

    fn listings(&self) -> Vec<(&'static str, String)> {
        vec![("read", self.programs[0].text().into()), ("write", self.programs[1].text().into())]
    }
}
