//! The `[counter]` table.

use super::Settings;
use crate::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CounterSettings {
    pub shards: u32,
    pub increment_rate: f64,
    pub transaction: Time,
    pub attempts: u32,
    pub transactions: bool,
    pub one_parent: bool,
    pub cache_count: bool,
    pub adaptive: bool,
    pub instances: u32,
    pub read_rate: f64,
    pub total_by: TotalBy,
    pub read_latency: Time,
    pub shard_cost: Time,
    pub index_lag: Time,
    pub cached_total: CachedTotal,
    pub cache_ttl: Time,
    pub cache_latency: Time,
    pub cas_attempts: u32,
    pub false_errors: f64,
    pub caller_retries: u32,
    pub idempotency_key: bool,
}

impl Settings for CounterSettings {}

impl Default for CounterSettings {
    fn default() -> CounterSettings {
        CounterSettings {
            shards: 4,
            increment_rate: 50.0,
            transaction: Time::millis(100),
            attempts: 3,
            transactions: true,
            one_parent: false,
            cache_count: true,
            adaptive: false,
            instances: 8,
            read_rate: 0.0,
            total_by: TotalBy::Query,
            read_latency: Time::millis(10),
            shard_cost: Time(500),
            index_lag: Time::millis(500),
            cached_total: CachedTotal::Off,
            cache_ttl: Time::secs(10),
            cache_latency: Time::millis(2),
            cas_attempts: 3,
            false_errors: 0.0,
            caller_retries: 0,
            idempotency_key: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TotalBy {
    Query,
    Gets,
    Transaction,
    AncestorQueries,
}

/// How increments keep the cached total up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CachedTotal {
    Off,
    Expire,
    GetSet,
    CasOnce,
    CasRetry,
    Incr,
    IncrInside,
}

impl TotalBy {
    pub const NAMES: [(&str, TotalBy); 4] = [
        ("query", TotalBy::Query),
        ("gets", TotalBy::Gets),
        ("transaction", TotalBy::Transaction),
        ("ancestor-queries", TotalBy::AncestorQueries),
    ];
}

impl CachedTotal {
    pub const NAMES: [(&str, CachedTotal); 7] = [
        ("off", CachedTotal::Off),
        ("expire", CachedTotal::Expire),
        ("get-set", CachedTotal::GetSet),
        ("cas-once", CachedTotal::CasOnce),
        ("cas-retry", CachedTotal::CasRetry),
        ("incr", CachedTotal::Incr),
        ("incr-inside", CachedTotal::IncrInside),
    ];
}

/// What a client of a searched counter does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Increment,
    Total,
    /// An increment of the first or the second shard, with no random choice.
    AddToFirst,
    AddToSecond,
    /// Moves 1 from the first shard to the second, across groups.
    Move,
    /// Puts the first shard, deletes the second, and gets both before it commits, or after.
    LookInside,
    LookAfter,
    Reshard,
}

impl Task {
    pub const NAMES: [(&str, Task); 8] = [
        ("increment", Task::Increment),
        ("total", Task::Total),
        ("add-to-first", Task::AddToFirst),
        ("add-to-second", Task::AddToSecond),
        ("move", Task::Move),
        ("look-inside", Task::LookInside),
        ("look-after", Task::LookAfter),
        ("reshard", Task::Reshard),
    ];

    pub fn name(self) -> &'static str {
        Task::NAMES[self as usize].0
    }

    pub(crate) fn is_increment(self) -> bool {
        matches!(self, Task::Increment | Task::AddToFirst | Task::AddToSecond)
    }
}
