use std::fmt;

use super::{ClusterId, Design, Knob, Part, Protocol, RegionId, Scenario, Shape, limits};
use crate::Time;
use crate::node::Key;
use crate::words::{compact, grouped, percent};

/// Something done to a run. A file's `[[event]]` and a button on the page hold the same thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Read {
        key: Key,
        from: ClusterId,
    },
    Write {
        key: Key,
        from: ClusterId,
    },
    /// Sends this share of all operations to one key. A share of 0 ends that.
    HotKey {
        key: Key,
        share: f64,
    },
    Set(Change),
    /// Messages on their way to the part get no reply, and neither do the queries that it has taken.
    Fail(Part),
    Recover(Part, Contents),
    Flush(Part),
    AddCluster(RegionId),
    EndWarmUp(ClusterId),
    /// Applies to the writes already in the log too.
    LagReplication(RegionId, Time),
    CutReplication(RegionId),
    /// Ends a cut, and goes back to the scenario's own lag.
    HealReplication(RegionId),
    /// Stops or restores the pipeline from the database to a cluster's router.
    CutInvalidation(ClusterId),
    HealInvalidation(ClusterId),
    /// Begins this many increments of a counter at once.
    Increment(u32),
    /// Drops a counter's cached total.
    Evict,
}

/// What a cache server holds when it comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Empty,
    Old,
}

impl Contents {
    pub const NAMES: [(&str, Contents); 2] = [("empty", Contents::Empty), ("old", Contents::Old)];
}

/// A new value for one of the settings that can change during a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Rate(f64),
    WriteShare(f64),
    Locality(f64),
    Queue(u32),
    GutterTtl(Time),
    HoldOff(Time),
    Switch(Switch, bool),
    Design(Design),
    Counter(Knob, f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Leases,
    DbInvalidation,
    Gutter,
    WarmUp,
    HoldOff,
    RemoteMarkers,
    StaleValues,
    DbPushes,
}

impl Switch {
    pub const ALL: [Switch; 8] = {
        use Switch::*;
        [Leases, DbInvalidation, Gutter, WarmUp, HoldOff, RemoteMarkers, StaleValues, DbPushes]
    };

    pub fn name(self) -> &'static str {
        match self {
            Switch::Leases => "Leases",
            Switch::DbInvalidation => "DB invalidation",
            Switch::Gutter => "Gutter",
            Switch::WarmUp => "Warm-up",
            Switch::HoldOff => "Hold-off",
            Switch::RemoteMarkers => "Remote markers",
            Switch::StaleValues => "Stale values",
            Switch::DbPushes => "DB pushes",
        }
    }

    /// Its name in `[protocol]`.
    pub fn key(self) -> &'static str {
        [
            "leases",
            "db_invalidation",
            "gutter",
            "warm_up",
            "hold_off",
            "remote_markers",
            "stale_values",
            "db_pushes",
        ][self as usize]
    }

    /// What flipping it does. A file gives the hold-off as a time, and so does this.
    pub fn flipped(self, on: bool) -> Change {
        let mut protocol = Protocol::default();
        protocol.flip(self, on);
        if self == Switch::HoldOff { Change::HoldOff(protocol.hold_off) } else { Change::Switch(self, on) }
    }
}

impl Protocol {
    pub fn is_on(&self, switch: Switch) -> bool {
        match switch {
            Switch::Leases => self.leases,
            Switch::DbInvalidation => self.db_invalidation,
            Switch::Gutter => self.gutter,
            Switch::WarmUp => self.warm_up,
            Switch::HoldOff => self.hold_off > Time::ZERO,
            Switch::RemoteMarkers => self.remote_markers,
            Switch::StaleValues => self.stale_values,
            Switch::DbPushes => self.db_pushes,
        }
    }

    pub fn flip(&mut self, switch: Switch, on: bool) {
        match switch {
            Switch::Leases => self.leases = on,
            Switch::DbInvalidation => self.db_invalidation = on,
            Switch::Gutter => self.gutter = on,
            Switch::WarmUp => self.warm_up = on,
            Switch::HoldOff => self.hold_off = if on { Protocol::default().hold_off } else { Time::ZERO },
            Switch::RemoteMarkers => self.remote_markers = on,
            Switch::StaleValues => self.stale_values = on,
            Switch::DbPushes => self.db_pushes = on,
        }
    }
}

impl Change {
    /// The name of what it sets, within its table.
    pub fn key(self) -> &'static str {
        match self {
            Change::Rate(_) => "rate",
            Change::WriteShare(_) => "write_share",
            Change::Locality(_) => "locality",
            Change::Queue(_) => "queue",
            Change::GutterTtl(_) => "gutter_ttl",
            Change::HoldOff(_) => "hold_off",
            Change::Switch(switch, _) => switch.key(),
            Change::Design(_) => "design",
            Change::Counter(knob, _) => Knob::NAMES[knob as usize],
        }
    }

    /// The same, as `table.key`.
    pub fn setting(self) -> String {
        let table = match self {
            Change::Rate(_) | Change::WriteShare(_) | Change::Locality(_) => "load",
            Change::Queue(_) => "db",
            Change::Counter(..) => "counter",
            _ => "protocol",
        };
        format!("{table}.{}", self.key())
    }

    pub fn apply(self, scenario: &mut Scenario) {
        match self {
            Change::Rate(rate) => scenario.load.rate = rate,
            Change::WriteShare(share) => {
                scenario.load.write_share = share;
                scenario.families.iter_mut().for_each(|family| family.write_share = share);
            }
            Change::Locality(share) => scenario.load.locality = Some(share),
            Change::Queue(length) => scenario.db.queue = length,
            Change::GutterTtl(ttl) => scenario.protocol.gutter_ttl = ttl,
            Change::HoldOff(time) => scenario.protocol.hold_off = time,
            Change::Design(design) => scenario.protocol.design = design,
            Change::Counter(knob, number) => knob.set(&mut scenario.counter, number),
            Change::Switch(switch, on) => scenario.protocol.flip(switch, on),
        }
    }
}

impl Action {
    /// The share of all operations that a hot key gets, unless an event says otherwise.
    pub const HOT_SHARE: f64 = 0.5;

    /// The `do` of its event.
    pub fn kind(self) -> &'static str {
        match self {
            Action::Read { .. } => "read",
            Action::Write { .. } => "write",
            Action::HotKey { .. } => "hot-key",
            Action::Set(_) => "set",
            Action::Fail(_) => "fail",
            Action::Recover(..) => "recover",
            Action::Flush(_) => "flush",
            Action::AddCluster(_) => "add-cluster",
            Action::EndWarmUp(_) => "end-warm-up",
            Action::LagReplication(..) => "lag-replication",
            Action::CutReplication(_) => "cut-replication",
            Action::HealReplication(_) => "heal-replication",
            Action::CutInvalidation(_) => "cut-invalidation",
            Action::HealInvalidation(_) => "heal-invalidation",
            Action::Increment(_) => "increment",
            Action::Evict => "evict",
        }
    }

    /// What lessons and embeds call its control: its kind, or what it sets.
    pub fn control(self) -> &'static str {
        if let Action::Set(change) = self { change.key() } else { self.kind() }
    }

    /// Checks that the action makes sense on a site of this shape.
    pub fn check(self, scenario: &Scenario, shape: &Shape) -> Result<(), String> {
        let keys = scenario.families.first().map_or(scenario.load.keys, |family| family.keys);
        let check_key = |key: Key| match key.0 < keys {
            true => Ok(()),
            false => Err(format!("there is no {key}: the last is {}", grouped(keys.into()))),
        };
        let for_counter =
            matches!(self, Action::Increment(_) | Action::Evict | Action::Set(Change::Counter(..)));
        match self {
            _ if for_counter && !scenario.is_counter => {
                Err("this event needs a scenario with a [counter] table".into())
            }
            _ if !for_counter && scenario.is_counter => {
                Err("a counter's events are increment, evict and set".into())
            }
            Action::Read { key, from } | Action::Write { key, from } => {
                check_key(key).and(shape.check(Part::Cluster(from)))
            }
            Action::HotKey { key, .. } => check_key(key),
            Action::Set(Change::Rate(rate)) => limits::check_rate(rate, scenario),
            Action::Set(_) | Action::Increment(_) | Action::Evict => Ok(()),
            Action::Flush(part @ (Part::Database(_) | Part::Shard(..))) => {
                Err(format!("{part} is a database, and only caches can be flushed"))
            }
            Action::Fail(part) | Action::Recover(part, _) | Action::Flush(part) => shape.check(part),
            Action::CutInvalidation(_) | Action::HealInvalidation(_) if !scenario.invalidation.pipeline => {
                Err("this event needs `pipeline = true` in [invalidation]".into())
            }
            Action::EndWarmUp(cluster)
            | Action::CutInvalidation(cluster)
            | Action::HealInvalidation(cluster) => shape.check(Part::Cluster(cluster)),
            Action::AddCluster(region) => {
                shape.check(Part::Region(region))?;
                if shape.clusters[region.index()] == limits::CLUSTERS {
                    return Err(format!("a region may have at most {} clusters", limits::CLUSTERS));
                }
                limits::check_items(scenario, shape.clusters.iter().sum::<u32>() + 1)
            }
            Action::LagReplication(region, _)
            | Action::CutReplication(region)
            | Action::HealReplication(region) => {
                if !scenario.db.masters.replicates_to(region) {
                    return Err(
                        "region A holds the primary databases: name the region that it replicates to".into(),
                    );
                }
                shape.check(Part::Region(region))
            }
        }
    }
}

/// The label of the action's pin.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Action::Read { key, from } => write!(f, "Read {key} from {from}"),
            Action::Write { key, from } => write!(f, "Wrote {key} from {from}"),
            Action::HotKey { key, share: 0.0 } => write!(f, "Cooled {key}"),
            Action::HotKey { key, .. } => write!(f, "Made {key} hot"),
            Action::Set(Change::Rate(rate)) => write!(f, "Load {}/s", compact(rate)),
            Action::Set(Change::WriteShare(share)) => write!(f, "Writes {}", percent(share)),
            Action::Set(Change::Locality(share)) => write!(f, "Locality {}", percent(share)),
            Action::Set(Change::Queue(length)) => write!(f, "Queue limit {}", grouped(length.into())),
            Action::Set(Change::GutterTtl(ttl)) => write!(f, "Gutter TTL {ttl}"),
            Action::Set(Change::HoldOff(time)) => write!(f, "Hold-off {time}"),
            Action::Set(Change::Switch(switch, on)) => {
                write!(f, "{} {}", switch.name(), if on { "on" } else { "off" })
            }
            Action::Set(Change::Counter(knob, number)) => {
                write!(f, "{} {}", knob.title(), knob.writer()(number))
            }
            Action::Set(Change::Design(design)) => write!(f, "Design {}", Design::NAMES[design as usize].0),
            Action::CutInvalidation(cluster) => write!(f, "Cut deletes to {cluster}"),
            Action::HealInvalidation(cluster) => write!(f, "Healed deletes to {cluster}"),
            Action::Increment(1) => write!(f, "Increment"),
            Action::Increment(count) => write!(f, "Burst of {count}"),
            Action::Evict => write!(f, "Evicted the total"),
            Action::Fail(part) => write!(f, "Failed {part}"),
            Action::Recover(part, Contents::Empty) => write!(f, "Recovered {part}"),
            Action::Recover(part, Contents::Old) => write!(f, "Recovered {part} as it was"),
            Action::Flush(part) => write!(f, "Flushed {part}"),
            Action::AddCluster(region) => write!(f, "Added a cluster to {region}"),
            Action::EndWarmUp(cluster) => write!(f, "Ended warm-up of {cluster}"),
            Action::LagReplication(region, lag) => write!(f, "Lagged {region} by {lag}"),
            Action::CutReplication(region) => write!(f, "Cut replication to {region}"),
            Action::HealReplication(region) => write!(f, "Healed replication to {region}"),
        }
    }
}
