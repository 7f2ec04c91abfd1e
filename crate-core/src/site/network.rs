//! How long messages take.

use crate::kernel::{Delays, Purpose, Random};
use crate::scenario::NetworkSettings;
use crate::topology::RegionId;
use crate::{Scenario, Time};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Distance {
    Near,
    BetweenRegions,
}

impl Distance {
    pub fn between(one: RegionId, other: RegionId) -> Distance {
        if one == other { Distance::Near } else { Distance::BetweenRegions }
    }
}

#[derive(Clone)]
pub struct Network {
    jitter: Delays,
}

impl Network {
    pub fn new(scenario: &Scenario) -> Network {
        Network { jitter: Delays::new(scenario.network.jitter, Random::new(scenario.seed, Purpose::Network)) }
    }

    pub fn delay(&mut self, distance: Distance, settings: &NetworkSettings) -> Time {
        let latency = match distance {
            Distance::Near => settings.latency,
            Distance::BetweenRegions => settings.between_regions,
        };
        latency + self.jitter.next()
    }
}
