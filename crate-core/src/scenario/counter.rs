//! The `[counter]` table.

use crate::Time;
use crate::words::{compact, percent};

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

    pub fn is_increment(self) -> bool {
        matches!(self, Task::Increment | Task::AddToFirst | Task::AddToSecond)
    }
}

/// A setting of the counter, as the one number that an action and a slider carry.
trait Numbered: Copy {
    fn number(self) -> f64;
    fn from_number(number: f64) -> Self;
}

macro_rules! numbered {
    ($($type:ty: |$value:ident| $to:expr, |$number:ident| $from:expr;)+) => {
        $(impl Numbered for $type {
            fn number(self) -> f64 { let $value = self; $to }
            fn from_number($number: f64) -> Self { $from }
        })+
    };
}

numbered! {
    f64: |value| value, |number| number;
    u32: |value| value.into(), |number| number as u32;
    bool: |value| value.into(), |number| number != 0.0;
    Time: |value| value.0 as f64, |number| Time(number as u64);
    TotalBy: |value| (value as u8).into(), |number| TotalBy::NAMES[number as usize % TotalBy::NAMES.len()].1;
    CachedTotal: |value| (value as u8).into(), |number| CachedTotal::NAMES[number as usize % CachedTotal::NAMES.len()].1;
}

macro_rules! knobs {
    ($($knob:ident: $field:ident, $title:literal, $write:expr;)+) => {
        /// The settings that can change during a run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Knob { $($knob),+ }

        impl Knob {
            pub const ALL: &[Knob] = &[$(Knob::$knob),+];
            pub const NAMES: &[&str] = &[$(stringify!($field)),+];

            pub fn title(self) -> &'static str {
                match self { $(Knob::$knob => $title),+ }
            }

            pub fn get(self, settings: &CounterSettings) -> f64 {
                match self { $(Knob::$knob => settings.$field.number()),+ }
            }

            pub fn set(self, settings: &mut CounterSettings, number: f64) {
                match self { $(Knob::$knob => settings.$field = Numbered::from_number(number)),+ }
            }

            pub fn writer(self) -> fn(f64) -> String {
                match self { $(Knob::$knob => $write),+ }
            }
        }
    };
}

knobs! {
    IncrementRate: increment_rate, "Increment rate", per_second;
    Shards: shards, "Shards", whole;
    Attempts: attempts, "Attempts", whole;
    Transaction: transaction, "Transaction time", time;
    Transactions: transactions, "Transactions", on_or_off;
    OneParent: one_parent, "One parent", on_or_off;
    CacheCount: cache_count, "Cached shard count", on_or_off;
    Adaptive: adaptive, "Adaptive shards", on_or_off;
    ReadRate: read_rate, "Read rate", per_second;
    TotalBy: total_by, "Total by", |number| TotalBy::NAMES[TotalBy::from_number(number) as usize].0.into();
    IndexLag: index_lag, "Index lag", time;
    CachedTotal: cached_total, "Cached total", |number| CachedTotal::NAMES[CachedTotal::from_number(number) as usize].0.into();
    CacheTtl: cache_ttl, "Cache TTL", time;
    CasAttempts: cas_attempts, "CAS attempts", whole;
    FalseErrors: false_errors, "False errors", percent;
    CallerRetries: caller_retries, "Caller's retries", whole;
    IdempotencyKey: idempotency_key, "Idempotency key", on_or_off;
}

fn per_second(rate: f64) -> String {
    compact(rate) + "/s"
}

fn whole(count: f64) -> String {
    crate::words::grouped(count as u64)
}

fn time(micros: f64) -> String {
    Time::from_number(micros).to_string()
}

fn on_or_off(number: f64) -> String {
    if bool::from_number(number) { "on" } else { "off" }.into()
}
