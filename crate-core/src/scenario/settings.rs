//! Every setting: its name, its form and its meaning.

use super::field::{Field, Flaw, Read};
use super::value::Form::{self, *};
use super::value::Value;
use super::{Family, Pool, Scenario, limits};
use crate::path::Role;
use crate::suggest;

/// A setting of a scenario, a family or a pool.
pub(super) struct Setting<T> {
    pub name: &'static str,
    pub form: Form,
    pub meaning: &'static str,
    pub value: fn(&mut T) -> &mut dyn Value,
}

/// Each setting is named as its field is.
macro_rules! settings {
    ($($first:ident $(.$rest:ident)?: $form:expr, $meaning:literal;)+) => {
        &[$(Setting {
            name: concat!(stringify!($first) $(, ".", stringify!($rest))?),
            form: $form,
            meaning: $meaning,
            value: |owner| &mut owner.$first$(.$rest)?,
        }),+]
    };
}

const SHARE: Form = Number(1.0);
const DELAY: Form = Duration { zero: true, never: false };
const DELAY_OR_NEVER: Form = Duration { zero: true, never: true };
const SPAN: Form = Duration { zero: false, never: false };
const SPAN_OR_NEVER: Form = Duration { zero: false, never: true };

pub(super) const SETTINGS: &[Setting<Scenario>] = settings! {
    title: Text, "Shown above the results";
    about: Text, "One sentence on what the scenario shows";
    twin: List, "The changes of the twin that the page offers: [\"cache.items=500\"]";
    seed: Seed, "Decides every random draw";
    duration: Ticks, "How long `lookaside run` simulates";
    topology.regions: Whole(1, limits::REGIONS), "Regions. A has the primary databases";
    topology.clusters: Whole(1, limits::CLUSTERS), "Clusters in each region";
    topology.cache_servers: Whole(1, limits::CACHE_SERVERS), "Cache servers in each cluster";
    topology.gutter_servers: Whole(0, limits::GUTTER_SERVERS), "Gutter servers in each cluster";
    topology.db_shards: Whole(1, limits::DB_SHARDS), "Database shards in each region";
    load.rate: Number(limits::RATE), "Operations a second, for all clusters together";
    load.keys: Whole(1, limits::KEYS), "Keys. Key 1 is the most popular";
    load.zipf: Number(limits::ZIPF), "Key k is read with weight k^-zipf";
    load.write_share: SHARE, "The share of operations that are writes";
    load.write_zipf: Number(limits::ZIPF), "The exponent for writes, if it is not `zipf`";
    load.read_back: SHARE, "The share of writers that then read their key";
    load.fan_out: Whole(1, limits::FAN_OUT), "Keys that a read fetches at once, as a page";
    load.locality: SHARE, "The share of operations that start in their key's own region";
    load.derived_share: SHARE, "The share of keys whose value no database can push";
    cache.items: Whole(0, limits::KEYS), "Items that each server has room for";
    cache.ttl: SPAN_OR_NEVER, "How long an item lives after it is stored";
    cache.packet_cost: DELAY, "A server's time for each packet";
    cache.key_cost: DELAY, "A server's time for each key in a packet";
    cache.topples_after: DELAY_OR_NEVER, "A server fails once this much work waits";
    cache.lease_lifetime: SPAN, "How long a lease's holder may fill the key";
    cache.lease_interval: DELAY, "How long others get `wait`";
    network.latency: DELAY, "One way, within a region";
    network.between_regions: DELAY, "One way, between regions";
    network.jitter: DELAY, "The mean of a delay added to each message";
    network.timeout: SPAN_OR_NEVER, "From sending a call until it gives `down`";
    network.between_clusters: DELAY, "Added each way to a call to a regional pool in another cluster";
    network.window: Whole(1, limits::FAN_OUT), "Keys that a page may have outstanding";
    network.buffer: Whole(1, limits::FAN_OUT), "Replies that may wait to be read";
    network.reply_time: DELAY, "A client's time to read each key's reply";
    network.packet_time: DELAY, "A client's time to read each packet";
    db.slots: Whole(1, limits::DB_SLOTS), "Queries that a shard serves at once";
    db.service: SPAN, "The mean time to serve a query";
    db.queue: Whole(0, limits::DB_QUEUE), "Queries that may wait at a shard";
    db.replication_lag: DELAY_OR_NEVER, "From a commit to its apply in each other region";
    db.masters: Choice, "Where a record is written, and which regions have it";
    protocol.leases: Flag, "A miss hands one reader the right to fill the key";
    protocol.db_invalidation: Flag, "A database sends a delete to each cluster of its region";
    protocol.gutter: Flag, "A reader whose server is down turns to Gutter";
    protocol.gutter_ttl: SPAN_OR_NEVER, "How long an item lives in Gutter";
    protocol.warm_up: Flag, "A cold cluster copies from its region's first cluster";
    protocol.hold_off: DELAY_OR_NEVER, "How long a delete to a cold cluster refuses `add`";
    protocol.remote_markers: Flag, "In a replica region, a miss on a key just written goes to the primary";
    protocol.stale_values: Flag, "A reader told to wait takes the value that was deleted";
    protocol.stale_ttl: SPAN, "How long a deleted value is kept";
    protocol.db_pushes: Flag, "A database sends the new value in place of a delete";
    protocol.failover: Choice, "With Gutter off, where a reader turns when its server is down";
    protocol.design: Choice, "The kind of paths that the switches write";
    protocol.read: Path(Role::Read), "A read path of your own";
    protocol.write: Path(Role::Write), "A write path of your own";
    invalidation.pipeline: Flag, "Deletes go in batches to a router in each cluster";
    invalidation.batch_size: Whole(1, 10_000), "A batch goes when it has this many deletes";
    invalidation.batch_interval: DELAY, "A batch goes when it is this old";
    counter.shards: Whole(1, limits::SHARDS), "Shards of the counter";
    counter.increment_rate: Number(limits::COUNTER_RATE), "Increments a second";
    counter.transaction: SPAN, "From begin to commit";
    counter.attempts: Whole(1, limits::ATTEMPTS), "Attempts before an increment is dropped";
    counter.transactions: Flag, "An increment gets and puts in a transaction";
    counter.one_parent: Flag, "Every shard is in one entity group";
    counter.cache_count: Flag, "The number of shards is cached";
    counter.adaptive: Flag, "App instances choose the number of shards";
    counter.instances: Whole(1, 100), "App instances that share the increments";
    counter.read_rate: Number(limits::COUNTER_RATE), "Readers of the total a second";
    counter.total_by: Choice, "How a reader adds up the shards";
    counter.read_latency: DELAY, "What a total takes before its shards";
    counter.shard_cost: DELAY, "What a total takes for each shard";
    counter.index_lag: DELAY, "From a commit until the index has it";
    counter.cached_total: Choice, "How the cached total is kept";
    counter.cache_ttl: SPAN_OR_NEVER, "How long the cached total lives";
    counter.cache_latency: DELAY, "What each cache call takes";
    counter.cas_attempts: Whole(1, limits::ATTEMPTS), "Attempts at a CAS, for `cas-retry`";
    counter.false_errors: SHARE, "The share of commits that apply and report an error";
    counter.caller_retries: Whole(0, limits::ATTEMPTS - 1), "How often a caller repeats an increment that failed";
    counter.idempotency_key: Flag, "An increment commits a receipt, which a repeat finds";
    explore.clients: List, "Each client's cluster and operations: [{ in = \"A1\", does = [\"read\"] }]";
    explore.tasks: List, "For a counter, each client's tasks: [[\"increment\"], [\"total\"]]";
    explore.cold: List, "Clusters that start empty and are warming up";
    explore.start: Choice, "Whether each other cluster starts with the key";
    explore.faults: List, "Any of evict, crash, lose-delete, expire, server-down and false-error";
    explore.max_faults: Whole(0, limits::FAULTS), "Faults in one schedule";
    explore.comes_back: Choice, "What a server that went down may come back with";
    explore.max_states: Whole(1, limits::STATES), "States after which the search stops";
    explore.shows: Text, "The verdict whose schedule the page opens with";
};

pub(super) const OF_FAMILY: &[Setting<Family>] = settings! {
    name: Text, "The family's name";
    share: Number(1_000.0), "Its weight among the families, in operations";
    keys: Whole(1, limits::KEYS), "As in [load], which gives the default";
    zipf: Number(limits::ZIPF), "As in [load], which gives the default";
    write_share: SHARE, "As in [load], which gives the default";
    size: Whole(1, 1_000), "The room that one item takes";
    churn: Number(limits::RATE), "New keys a second";
    pool: Text, "The pool that holds it";
};

pub(super) const OF_POOL: &[Setting<Pool>] = settings! {
    name: Text, "The pool's name";
    servers: Whole(0, limits::CACHE_SERVERS), "Cache servers that it takes in each cluster";
    layout: Choice, "How keys are spread over them";
};

/// Every setting, as `table.key`.
pub fn setting_names() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().map(|setting| setting.name)
}

pub(crate) fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}

pub(super) fn is_table(name: &str) -> bool {
    !name.is_empty() && setting_names().any(|known| split(known).0 == name)
}

/// Whether a counter's or a site's scenario may have this table.
pub(super) fn has_table(is_counter: bool, table: &str) -> bool {
    matches!(table, "" | "explore") || (table == "counter") == is_counter
}

/// Sets `field`, which stands in `table`. The top of the file is the table with no name.
pub(super) fn set(scenario: &mut Scenario, table: &str, field: &Field) -> Read {
    match SETTINGS.iter().find(|setting| split(setting.name) == (table, field.name)) {
        Some(_) if !has_table(scenario.is_counter, table) => {
            let message = if scenario.is_counter {
                "would have no effect on a counter"
            } else {
                "needs a scenario with a [counter] table"
            };
            Err(field.flaw_in_name(format!("`{table}.{}` {message}", field.name)))
        }
        Some(setting) => (setting.value)(scenario).read(field, setting.form),
        None => Err(unknown(table, field)),
    }
}

/// Sets a field of a family or a pool.
pub(super) fn set_in<T>(settings: &[Setting<T>], kind: &str, owner: &mut T, field: &Field) -> Read {
    let Some(setting) = settings.iter().find(|setting| setting.name == field.name) else {
        let hint = suggest::hint(field.name, settings.iter().map(|setting| setting.name));
        return Err(field.flaw_in_name(format!("a {kind} has no `{}`: {hint}", field.name)));
    };
    (setting.value)(owner).read(field, setting.form)
}

fn unknown(table: &str, field: &Field) -> Flaw {
    let key = field.name;
    let place = |table: &str| {
        if table.is_empty() { "at the top of the file".into() } else { format!("in [{table}]") }
    };
    if (table, key) == ("", "step") {
        let advice = "this is a lesson, not a scenario: open it in the page, or with `lookaside rehearse`";
        return field.flaw_in_name(advice.into());
    }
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
