use std::sync::Arc;

use super::placement::{Home, Placement};
use crate::kernel::{Chance, Purpose, Random, Zipf};
use crate::node::Key;
use crate::path::Role;
use crate::{Scenario, Time};

/// An open-loop Poisson stream of operations. Nothing that the site does feeds back into it.
#[derive(Clone)]
pub struct Load {
    /// In microseconds, with the fraction that high rates need.
    next: f64,
    mean_gap: f64,
    write_share: Chance,
    read_back: Chance,
    hot: Option<(Key, Chance)>,
    read_keys: Arc<Zipf>,
    write_keys: Arc<Zipf>,
    /// The clusters that users are sent to.
    pub clusters: Vec<u8>,
    timing: Random,
    keys: Random,
}

#[derive(Clone)]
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
            read_back: Chance::of(settings.read_back),
            hot: None,
            read_keys: Arc::new(Zipf::new(settings.keys, settings.zipf)),
            write_keys: Arc::new(Zipf::new(settings.keys, settings.write_zipf.unwrap_or(settings.zipf))),
            clusters: Vec::new(),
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
    }

    pub fn set_hot(&mut self, key: Key, share: f64) {
        self.hot = (share > 0.0).then(|| (key, Chance::of(share)));
    }

    pub fn hot_key(&self) -> Option<Key> {
        self.hot.map(|hot| hot.0)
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
    }
}
