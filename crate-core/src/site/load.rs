use std::sync::Arc;

use super::placement::{Home, Placement, own_region};
use crate::kernel::{Chance, Purpose, Random, Zipf};
use crate::node::Key;
use crate::path::Role;
use crate::topology::RegionId;
use crate::{Scenario, Time};

/// An open-loop Poisson stream of operations. Nothing that the site does feeds back into it.
#[derive(Clone)]
pub struct Load {
    /// In microseconds, with the fraction that high rates need.
    next: f64,
    mean_gap: f64,
    write_share: Chance,
    /// Each family's, until a change gives them all one.
    family_write_shares: Vec<Chance>,
    read_back: Chance,
    hot: Option<(Key, Chance)>,
    read_keys: Arc<Zipf>,
    write_keys: Arc<Zipf>,
    /// The clusters that users are sent to.
    pub clusters: Vec<u8>,
    /// The region of every cluster.
    pub regions: Vec<RegionId>,
    /// The chance that an operation comes from its key's own region, and the number of regions.
    locality: Option<(Chance, u32)>,
    shaping: Random,
    timing: Random,
    keys: Random,
}

#[derive(Clone, Copy)]
pub struct Arrival {
    pub at: Time,
    pub key: Key,
    pub home: Home,
    pub cluster: u8,
    pub operation: Operation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Read,
    Write,
    WriteThenRead,
}

impl Operation {
    #[inline]
    pub fn role(self) -> Role {
        if self == Operation::Read { Role::Read } else { Role::Write }
    }
}

impl Load {
    pub fn new(scenario: &Scenario) -> Load {
        let settings = scenario.load;
        let mut load = Load {
            next: 0.0,
            mean_gap: 0.0,
            write_share: Chance::of(settings.write_share),
            family_write_shares: scenario
                .families
                .iter()
                .map(|family| Chance::of(family.write_share))
                .collect(),
            read_back: Chance::of(settings.read_back),
            hot: None,
            read_keys: Arc::new(Zipf::new(settings.keys, settings.zipf)),
            write_keys: Arc::new(Zipf::new(settings.keys, settings.write_zipf.unwrap_or(settings.zipf))),
            clusters: Vec::new(),
            regions: Vec::new(),
            locality: settings.locality.map(|share| (Chance::of(share), scenario.topology.regions)),
            shaping: Random::new(scenario.seed, Purpose::Shaping),
            timing: Random::new(scenario.seed, Purpose::Arrivals),
            keys: Random::new(scenario.seed, Purpose::Keys),
        };
        load.set_rate(settings.rate, Time::ZERO);
        load
    }

    pub fn set_rate(&mut self, rate: f64, now: Time) {
        self.mean_gap = 1e6 / rate;
        self.next = now.0 as f64 + self.mean_gap * Random::exponential(self.timing.pair().0);
    }

    pub fn set_write_share(&mut self, share: f64) {
        self.write_share = Chance::of(share);
        self.family_write_shares.fill(self.write_share);
    }

    pub fn set_locality(&mut self, share: f64, regions: u32) {
        self.locality = Some((Chance::of(share), regions));
    }

    pub fn set_hot(&mut self, key: Key, share: f64) {
        self.hot = (share > 0.0).then(|| (key, Chance::of(share)));
    }

    pub fn hot_key(&self) -> Option<Key> {
        self.hot.map(|hot| hot.0)
    }

    pub fn next_arrival(&self) -> Time {
        Time(self.next as u64)
    }

    /// Replaces `arrivals` with those that come before `end`.
    #[inline(never)]
    pub fn draw(&mut self, end: Time, placement: &Placement, arrivals: &mut Vec<Arrival>) {
        arrivals.clear();
        let (mut next, mut timing, mut keys) = (self.next, self.timing.clone(), self.keys.clone());
        while next < end.0 as f64 {
            let at = Time(next as i64 as u64);
            let ((gap, spread), (write, read_back)) = (timing.pair(), timing.pair());
            next += self.mean_gap * Random::exponential(gap);
            let (operation, popularity) = match self.write_share.comes_up(write) {
                false => (Operation::Read, &self.read_keys),
                true if self.read_back.comes_up(read_back) => (Operation::WriteThenRead, &self.write_keys),
                true => (Operation::Write, &self.write_keys),
            };
            let key = match self.hot {
                Some((key, share)) if share.comes_up(keys.pair().0) => key,
                _ => Key(popularity.sample(&mut keys)),
            };
            let cluster = self.clusters[Random::below(spread, self.clusters.len() as u32) as usize];
            arrivals.push(Arrival { at, key, home: placement.home(key), cluster, operation });
        }
        (self.next, self.timing, self.keys) = (next, timing, keys);
        if !placement.families.is_empty() {
            arrivals.iter_mut().for_each(|arrival| self.give_family(arrival, placement));
        }
        if let Some(locality) = self.locality {
            arrivals.iter_mut().for_each(|arrival| self.give_region(arrival, locality));
        }
    }

    fn give_family(&mut self, arrival: &mut Arrival, placement: &Placement) {
        let family = placement.draw_family(&mut self.timing);
        let ((write, read_back), (hot, client)) = (self.timing.pair(), self.timing.pair());
        arrival.operation = match self.family_write_shares[family].comes_up(write) {
            false => Operation::Read,
            true if self.read_back.comes_up(read_back) => Operation::WriteThenRead,
            true => Operation::Write,
        };
        let hot = self.hot.filter(|(_, share)| share.comes_up(hot));
        arrival.key = hot.map_or_else(|| placement.draw_key(family, arrival.at, &mut self.keys), |hot| hot.0);
        arrival.home = placement.home_for(arrival.key, client);
    }

    /// Moves the operation to a cluster in its key's own region, or else to one outside it.
    fn give_region(&mut self, arrival: &mut Arrival, (locality, regions): (Chance, u32)) {
        let (stays, pick) = self.shaping.pair();
        let (own, stays) = (own_region(arrival.key, regions), locality.comes_up(stays));
        let mut fitting =
            self.clusters.iter().filter(|&&cluster| (self.regions[usize::from(cluster)] == own) == stays);
        let count = fitting.clone().count() as u32;
        arrival.cluster =
            fitting.nth(Random::below(pick, count) as usize).copied().unwrap_or(arrival.cluster);
    }

    /// Stands for the address of a page's web server.
    pub fn draw_client(&mut self) -> u32 {
        self.shaping.pair().0
    }

    /// One more key for the page that `first` began, from the same family.
    pub fn draw_another(&mut self, first: &Arrival, placement: &Placement) -> Key {
        match placement.families.is_empty() {
            true => Key(self.read_keys.sample(&mut self.shaping)),
            false => placement.draw_key(first.key.family(), first.at, &mut self.shaping),
        }
    }
}
