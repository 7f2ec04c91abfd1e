use super::field::{Field, Flaw, Read};
use super::{
    CachedTotal, Contents, Design, Failover, Masters, Scenario, Start, Task, TotalBy, explore, limits,
};
use crate::path::Role;
use crate::{TICK, suggest};

type Setter = fn(&mut Scenario, &Field) -> Read;

macro_rules! settings {
    ($($($part:ident).+ = |$field:ident| $value:expr;)+) => {
        &[$((settings!(@name $($part)+), |scenario, $field| {
            scenario.$($part).+ = $value;
            Ok(())
        })),+]
    };
    (@name $first:ident $($rest:ident)*) => { concat!(stringify!($first) $(, ".", stringify!($rest))*) };
}

/// Each setting is named as its field of [`Scenario`] is.
const SETTINGS: &[(&str, Setter)] = settings! {
    title = |field| field.text()?.into();
    about = |field| field.text()?.into();
    seed = |field| field.whole(0..=u64::MAX)?;
    duration = |field| match field.above_zero(field.time()?)? {
        time if time.0.is_multiple_of(TICK.0) => time,
        _ => return Err(field.flaw(format!("`duration` must be a multiple of {TICK}"))),
    };
    topology.regions = |field| field.count(1..=limits::REGIONS)?;
    topology.clusters = |field| field.count(1..=limits::CLUSTERS)?;
    topology.cache_servers = |field| field.count(1..=limits::CACHE_SERVERS)?;
    topology.gutter_servers = |field| field.count(0..=limits::GUTTER_SERVERS)?;
    topology.db_shards = |field| field.count(1..=limits::DB_SHARDS)?;
    load.rate = |field| field.number(limits::RATE)?;
    load.keys = |field| field.count(1..=limits::KEYS)?;
    load.zipf = |field| field.number(limits::ZIPF)?;
    load.write_share = |field| field.number(1.0)?;
    load.write_zipf = |field| Some(field.number(limits::ZIPF)?);
    load.read_back = |field| field.number(1.0)?;
    cache.items = |field| field.count(0..=limits::KEYS)?;
    cache.ttl = |field| field.above_zero(field.time_or_never()?)?;
    network.latency = |field| field.time()?;
    network.between_regions = |field| field.time()?;
    network.jitter = |field| field.time()?;
    network.timeout = |field| field.above_zero(field.time_or_never()?)?;
    db.slots = |field| field.count(1..=limits::DB_SLOTS)?;
    db.service = |field| field.above_zero(field.time()?)?;
    db.queue = |field| field.count(0..=limits::DB_QUEUE)?;
    db.replication_lag = |field| field.time_or_never()?;
    protocol.leases = |field| field.boolean()?;
    protocol.db_invalidation = |field| field.boolean()?;
    protocol.gutter = |field| field.boolean()?;
    protocol.gutter_ttl = |field| field.above_zero(field.time_or_never()?)?;
    protocol.warm_up = |field| field.boolean()?;
    protocol.hold_off = |field| field.time_or_never()?;
    protocol.remote_markers = |field| field.boolean()?;
    protocol.read = |field| field.path(Role::Read)?;
    protocol.write = |field| field.path(Role::Write)?;
    load.fan_out = |field| field.count(1..=limits::FAN_OUT)?;
    load.locality = |field| Some(field.number(1.0)?);
    load.derived_share = |field| field.number(1.0)?;
    cache.packet_cost = |field| field.time()?;
    cache.key_cost = |field| field.time()?;
    cache.topples_after = |field| field.time_or_never()?;
    cache.lease_lifetime = |field| field.above_zero(field.time()?)?;
    cache.lease_interval = |field| field.time()?;
    network.between_clusters = |field| field.time()?;
    network.window = |field| field.count(1..=limits::FAN_OUT)?;
    network.buffer = |field| field.count(1..=limits::FAN_OUT)?;
    network.reply_time = |field| field.time()?;
    network.packet_time = |field| field.time()?;
    db.masters = |field| field.choice(&[("primary", Masters::Primary), ("per-record", Masters::PerRecord), ("partitioned", Masters::Partitioned)])?;
    protocol.stale_values = |field| field.boolean()?;
    protocol.stale_ttl = |field| field.above_zero(field.time()?)?;
    protocol.db_pushes = |field| field.boolean()?;
    protocol.failover = |field| field.choice(&[("database", Failover::Database), ("neighbour", Failover::Neighbour), ("rehash", Failover::Rehash)])?;
    protocol.design = |field| field.choice(&Design::NAMES)?;
    invalidation.pipeline = |field| field.boolean()?;
    invalidation.batch_size = |field| field.count(1..=10_000)?;
    invalidation.batch_interval = |field| field.time()?;
    explore.clients = |field| explore::read_clients(field)?;
    explore.cold = |field| field.each(0..=limits::SEARCHED_CLUSTERS, |cluster| cluster.cluster())?;
    explore.start = |field| field.choice(&Start::NAMES)?;
    explore.faults = |field| explore::read_faults(field)?;
    explore.max_faults = |field| field.count(0..=limits::FAULTS)?;
    explore.comes_back = |field| field.choice(&Contents::NAMES)?;
    explore.max_states = |field| field.count(1..=limits::STATES)?;
    explore.shows = |field| field.text()?.into();
    explore.tasks = |field| field.each(1..=limits::CLIENTS, |client| client.each(1..=limits::OPERATIONS, |task| task.choice(&Task::NAMES)))?;
    counter.shards = |field| field.count(1..=limits::SHARDS)?;
    counter.increment_rate = |field| field.number(limits::COUNTER_RATE)?;
    counter.transaction = |field| field.above_zero(field.time()?)?;
    counter.attempts = |field| field.count(1..=limits::ATTEMPTS)?;
    counter.transactions = |field| field.boolean()?;
    counter.one_parent = |field| field.boolean()?;
    counter.cache_count = |field| field.boolean()?;
    counter.adaptive = |field| field.boolean()?;
    counter.instances = |field| field.count(1..=100)?;
    counter.read_rate = |field| field.number(limits::COUNTER_RATE)?;
    counter.total_by = |field| field.choice(&TotalBy::NAMES)?;
    counter.read_latency = |field| field.time()?;
    counter.shard_cost = |field| field.time()?;
    counter.index_lag = |field| field.time()?;
    counter.cached_total = |field| field.choice(&CachedTotal::NAMES)?;
    counter.cache_ttl = |field| field.above_zero(field.time_or_never()?)?;
    counter.cache_latency = |field| field.time()?;
    counter.cas_attempts = |field| field.count(1..=limits::ATTEMPTS)?;
    counter.false_errors = |field| field.number(1.0)?;
    counter.caller_retries = |field| field.count(0..=limits::ATTEMPTS - 1)?;
    counter.idempotency_key = |field| field.boolean()?;
};

/// Every setting, as `table.key`.
pub fn setting_names() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().map(|setting| setting.0)
}

fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}

pub(super) fn is_table(name: &str) -> bool {
    !name.is_empty() && setting_names().any(|known| split(known).0 == name)
}

/// Sets `field`, which stands in `table`. The top of the file is the table with no name.
pub(super) fn set(scenario: &mut Scenario, table: &str, field: &Field) -> Read {
    match SETTINGS.iter().find(|setting| split(setting.0) == (table, field.name)) {
        Some(_) if !matches!(table, "" | "explore") && (table == "counter") != scenario.is_counter => {
            let message = if scenario.is_counter {
                "would have no effect on a counter"
            } else {
                "needs a scenario with a [counter] table"
            };
            Err(field.flaw_in_name(format!("`{table}.{}` {message}", field.name)))
        }
        Some((_, setter)) => setter(scenario, field),
        None => Err(unknown(table, field)),
    }
}

fn unknown(table: &str, field: &Field) -> Flaw {
    let key = field.name;
    let place = |table: &str| {
        if table.is_empty() { "at the top of the file".into() } else { format!("in [{table}]") }
    };
    if let Some((home, _)) = setting_names()
        .map(split)
        .find(|known| known.1 == key && (known.0 == "counter") == (table == "counter"))
    {
        return field.flaw_in_name(format!("`{key}` belongs {}", place(home)));
    }
    let mut known: Vec<&str> =
        setting_names().map(split).filter(|known| known.0 == table).map(|known| known.1).collect();
    if table.is_empty() {
        known.extend(["format", "event", "fix", "family", "pool", "experiment"]);
        known.extend(setting_names().map(|name| split(name).0).filter(|table| !table.is_empty()));
        known = known
            .iter()
            .enumerate()
            .filter(|(at, name)| !known[..*at].contains(name))
            .map(|name| *name.1)
            .collect();
    }
    field.flaw_in_name(format!("unknown key `{key}` {}: {}", place(table), suggest::hint(key, known)))
}
