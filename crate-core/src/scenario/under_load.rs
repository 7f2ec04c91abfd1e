use super::{Action, CounterSettings, Fault, Part, Scenario, Shape};
use crate::Time;
use crate::path::Role;

impl Scenario {
    /// A timed run of this race's protocol, busy enough on few enough keys for its races to come up.
    pub fn under_load(&self) -> Scenario {
        let (explore, mut timed) = (&self.explore, Scenario::default());
        let has = |fault| explore.faults.contains(&fault) && explore.max_faults > 0;
        timed.title = format!("{}, under load", self.title);
        if self.is_counter {
            let false_errors = if has(Fault::FalseError) { 0.05 } else { 0.0 };
            let counter = CounterSettings {
                increment_rate: 40.0,
                read_rate: 20.0,
                transaction: Time::millis(20),
                cache_latency: Time::millis(5),
                false_errors,
                ..self.counter
            };
            return Scenario {
                about: "The race's settings, with many increments and readers.".into(),
                is_counter: true,
                counter,
                ..timed
            };
        }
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
            ..timed.load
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
