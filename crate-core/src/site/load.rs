use std::sync::Arc;

use crate::kernel::{Chance, Purpose, Random, Zipf};
use crate::node::Key;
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
    timing: Random,
    keys: Random,
}

pub struct Arrival {
    pub at: Time,
    pub key: Key,
    pub operation: Operation,
    /// Random bits that choose the cluster.
    pub spread: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Read,
    Write,
    WriteThenRead,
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

    #[inline(always)]
    pub fn next_before(&mut self, end: Time) -> Option<Arrival> {
        // Signed conversions are one instruction each, and times are far below 2⁶³.
        if self.next >= end.0 as i64 as f64 {
            return None;
        }
        let at = Time(self.next as i64 as u64);
        let ((gap, spread), (write, read_back)) = (self.timing.pair(), self.timing.pair());
        self.next += self.mean_gap * Random::exponential(gap);
        let (operation, popularity) = match self.write_share.comes_up(write) {
            false => (Operation::Read, &self.read_keys),
            true if self.read_back.comes_up(read_back) => (Operation::WriteThenRead, &self.write_keys),
            true => (Operation::Write, &self.write_keys),
        };
        let key = match self.hot {
            Some((key, share)) if share.comes_up(self.keys.pair().0) => key,
            _ => Key(popularity.sample(&mut self.keys)),
        };
        Some(Arrival { at, key, operation, spread })
    }
}
