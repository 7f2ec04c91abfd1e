//! A race in words and diagrams.

use super::world::World;
use super::{Explain, Model, Move, Question, Race, Schedule, scores_of};
use crate::path::Role;
use crate::scenario::Fault;
use crate::topology::RegionId;
use crate::trace::{Cast, Diagram, Player, Store};
use crate::words::counted;

impl Race {
    fn cast(&self, start: &[u8]) -> Cast {
        let mut start = start.to_vec();
        let world = World::of(self, &mut start);
        let mut stores: Vec<Store> = self.clusters.iter().map(|cluster| Store::Cache(cluster.id)).collect();
        stores.extend((0..self.regions as u8).map(|region| Store::Database(RegionId(region))));
        stores.extend(self.calls().filter_map(|(cluster, call)| Store::at(call.place, cluster)));
        let player = |(client, (cluster, does)): (u32, &(_, Vec<Role>))| Player {
            client,
            cluster: *cluster,
            writes: does.contains(&Role::Write),
        };
        let players = (0..).zip(&self.explore.clients).map(player).collect();
        stores.sort();
        stores.dedup();
        let stores = stores.into_iter().map(|store| (store, world.held(store))).collect();
        Cast {
            players,
            stores,
            primary: RegionId::PRIMARY,
            several: (self.clusters.len() > 1, self.regions > 1),
        }
    }
}

impl Explain for Race {
    fn diagram(&self, schedule: &Schedule) -> Diagram {
        let Some(mut state) = self.starts().into_iter().nth(schedule.start) else {
            return Diagram::default();
        };
        let (cast, mut log) = (self.cast(&state), Vec::new());
        for &wanted in &schedule.moves {
            let mut next = None;
            self.happenings(&state, |happening| {
                next = next.or((Move::from(happening) == wanted).then_some(happening))
            });
            let Some(happening) = next.filter(|_| !self.overflowed(&state)) else { break };
            let mut world = World::of(self, &mut state);
            world.log = Some(&mut log);
            world.happen(happening);
        }
        cast.tell(log.into_iter().map(|step| (None, step)))
    }

    fn outcome(&self, state: &[u8], question: &Question) -> String {
        let index = self.questions().iter().position(|known| known == question).unwrap_or(0);
        match self.stuck_store(state) {
            Some((store, value, latest)) if index == 0 => {
                let name = self.cast(state).store_name(store);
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
        let expires = self.explore.faults.contains(&Fault::Expire) && self.explore.max_faults > 0;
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
