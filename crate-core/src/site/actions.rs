//! What each action does to a running site.

use super::Site;
use super::load::{Arrival, Operation};
use crate::node::Key;
use crate::scenario::{Change, Contents};
use crate::topology::{ClusterId, RegionId};
use crate::{Action, Part, Time};

impl Site {
    pub fn hot_key(&self) -> Option<Key> {
        self.load.hot_key()
    }

    pub(super) fn run_script(&mut self) {
        while let Some((_, action)) = self.script.pop_front_if(|event| event.0 <= self.now) {
            // The file's events were checked when it was read. One is refused only where the user has
            // since added clusters up to the limit, and the run then goes on without it.
            self.perform(action).ok();
        }
    }

    pub(super) fn perform(&mut self, action: Action) -> Result<(), String> {
        action.check(&self.settings, &self.shape)?;
        self.actions.push((self.now, action));
        // No client runs ahead from inside an action, whether that comes between ticks or during one.
        let tick_end = std::mem::replace(&mut self.tick_end, self.now);
        match action {
            Action::Read { key, from } | Action::Write { key, from } => {
                let operation =
                    if matches!(action, Action::Read { .. }) { Operation::Read } else { Operation::Write };
                let (at, home, cluster) =
                    (self.now, self.placement.home(key), self.cluster_index(from) as u8);
                let request = self.begin(&Arrival { at, key, home, cluster, operation });
                self.resume_at(request, at);
            }
            Action::HotKey { key, share } => self.load.set_hot(key, share),
            Action::Set(change) => self.change(change),
            Action::Fail(part) => self.fail(part),
            Action::Recover(part, contents) => self.recover(part, contents),
            Action::Flush(part) => {
                self.servers_in(part).into_iter().for_each(|server| self.servers[server].cache.flush())
            }
            Action::AddCluster(region) => {
                let id = self.shape.add_cluster(region);
                self.add_cluster(id, Vec::new());
                self.make_cold(self.cluster_index(id));
                self.write_paths();
            }
            Action::EndWarmUp(id) => {
                let cluster = self.cluster_index(id);
                self.clusters[cluster].situation.cold = false;
            }
            Action::LagReplication(region, lag) => self.set_replication(region, lag, false),
            Action::CutReplication(region) => {
                self.set_replication(region, self.regions[region.index()].lag, true)
            }
            Action::HealReplication(region) => {
                self.set_replication(region, self.settings.db.replication_lag, false)
            }
            Action::CutInvalidation(id) | Action::HealInvalidation(id) => {
                let cluster = self.cluster_index(id);
                self.clusters[cluster].pipeline.cut = matches!(action, Action::CutInvalidation(_));
                self.send_batch(cluster as u8);
            }
            Action::Increment(_) | Action::Evict => unreachable!("the check refuses a counter's actions"),
        }
        self.tick_end = tick_end;
        Ok(())
    }

    fn change(&mut self, change: Change) {
        change.apply(&mut self.settings);
        match change {
            Change::Rate(rate) => self.load.set_rate(rate, self.now),
            Change::WriteShare(share) => self.load.set_write_share(share),
            Change::Locality(share) => self.load.set_locality(share, self.settings.topology.regions),
            Change::Queue(length) => {
                (0..self.shards.len() as u16).for_each(|shard| self.shed_queue(shard, length))
            }
            Change::GutterTtl(_)
            | Change::HoldOff(_)
            | Change::Switch(..)
            | Change::Design(_)
            | Change::Counter(..) => self.write_paths(),
        }
    }

    fn fail(&mut self, part: Part) {
        for server in self.servers_in(part) {
            self.servers[server].down = true;
        }
        for shard in self.shards_in(part) {
            self.shards[usize::from(shard)].down = true;
            self.shed_queue(shard, 0);
        }
        for cluster in self.clusters_in(part) {
            self.clusters[cluster].down = true;
        }
        self.steer_users();
    }

    fn recover(&mut self, part: Part, contents: Contents) {
        for server in self.servers_in(part) {
            let server = &mut self.servers[server];
            if std::mem::take(&mut server.down) && contents == Contents::Empty {
                server.cache.flush();
            }
        }
        for shard in self.shards_in(part) {
            self.shards[usize::from(shard)].down = false;
            self.schedule_replication(shard);
        }
        for index in self.clusters_in(part) {
            let cluster = &mut self.clusters[index];
            // A region's first cluster is the one that the others copy from, so it is never cold.
            if std::mem::take(&mut cluster.down)
                && contents == Contents::Empty
                && !cluster.situation.first_cluster
            {
                self.make_cold(index);
            }
        }
        self.replay_held_deletes();
        self.steer_users();
    }

    /// Users go to the clusters that are up. With none up, they try all of them in vain.
    pub(super) fn steer_users(&mut self) {
        let all_down = self.clusters.iter().all(|cluster| cluster.down);
        let serving = (0..).zip(&self.clusters).filter(|(_, cluster)| all_down || !cluster.down);
        self.load.clusters = serving.map(|(index, _)| index).collect();
    }

    fn set_replication(&mut self, id: RegionId, lag: Time, cut: bool) {
        let region = &mut self.regions[id.index()];
        (region.lag, region.cut) = (lag, cut);
        self.shards_in(Part::Database(id)).into_iter().for_each(|shard| self.schedule_replication(shard));
    }

    pub(super) fn cluster_index(&self, id: ClusterId) -> usize {
        self.clusters_in(Part::Cluster(id))[0]
    }

    fn clusters_in(&self, part: Part) -> Vec<usize> {
        (0..self.clusters.len())
            .filter(|&index| part.contains(Part::Cluster(self.clusters[index].id)))
            .collect()
    }

    fn servers_in(&self, part: Part) -> Vec<usize> {
        let (mains, spares) =
            (self.settings.topology.cache_servers as usize, self.settings.topology.gutter_servers as usize);
        let (around, numbers) = match part {
            Part::Server(id, number) => (Part::Cluster(id), usize::from(number)..usize::from(number) + 1),
            Part::Gutter(id, number) => {
                (Part::Cluster(id), mains + usize::from(number)..mains + usize::from(number) + 1)
            }
            _ => (part, 0..mains + spares),
        };
        let firsts =
            self.clusters_in(around).into_iter().map(|index| usize::from(self.clusters[index].first_server));
        firsts.flat_map(|first| first + numbers.start..first + numbers.end).collect()
    }

    fn shards_in(&self, part: Part) -> Vec<u16> {
        let each = self.settings.topology.db_shards as u16;
        let name = |index: u16| Part::Shard(self.shards[usize::from(index)].region, index % each);
        (0..self.shards.len() as u16).filter(|&index| part.contains(name(index))).collect()
    }

    pub(super) fn server_part(&self, index: u16) -> Part {
        let cluster = &self.clusters[usize::from(self.servers[usize::from(index)].cluster)];
        let number = index - cluster.first_server;
        match number.checked_sub(self.settings.topology.cache_servers as u16) {
            None => Part::Server(cluster.id, number),
            Some(number) => Part::Gutter(cluster.id, number),
        }
    }
}
