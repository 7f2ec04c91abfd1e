//! `[[event]]` tables, read into actions and written from them.

use std::fmt::Display;

use toml::de::DeValue;

use super::field::{Field, Read};
use super::{
    Action, Change, ClusterId, Contents, Keys, Knob, Part, RegionId, Scenario, Shape, Switch, limits,
    settings,
};
use crate::Time;
use crate::node::Key;

pub type Event = (Time, Action);

type Reader = fn(&Table) -> Read<Vec<Action>>;

/// Each kind of event, with the keys that it takes beside `at` and `do`.
const KINDS: [(&str, (&[&str], Reader)); 16] = [
    ("cut-invalidation", (&["target"], |event| Ok(vec![Action::CutInvalidation(event.cluster()?)]))),
    ("heal-invalidation", (&["target"], |event| Ok(vec![Action::HealInvalidation(event.cluster()?)]))),
    (
        "increment",
        (&["count"], |event| {
            Ok(vec![Action::Increment(
                event.optional("count").map_or(Ok(1), |count| count.count(1..=limits::BURST))?,
            )])
        }),
    ),
    ("evict", (&[], |_| Ok(vec![Action::Evict]))),
    (
        "read",
        (&["key", "target"], |event| Ok(vec![Action::Read { key: event.key()?, from: event.origin()? }])),
    ),
    (
        "write",
        (&["key", "target"], |event| Ok(vec![Action::Write { key: event.key()?, from: event.origin()? }])),
    ),
    ("hot-key", (&["key", "share"], hot_key)),
    ("set", (&CHANGE_NAMES, changes)),
    ("fail", (&["target"], |event| Ok(vec![Action::Fail(event.part()?)]))),
    ("recover", (&["target", "contents"], recover)),
    ("flush", (&["target"], |event| Ok(vec![Action::Flush(event.part()?)]))),
    ("add-cluster", (&["target"], |event| Ok(vec![Action::AddCluster(event.region()?)]))),
    ("end-warm-up", (&["target"], |event| Ok(vec![Action::EndWarmUp(event.cluster()?)]))),
    ("lag-replication", (&["target", "lag"], lag_replication)),
    ("cut-replication", (&["target"], |event| Ok(vec![Action::CutReplication(event.region()?)]))),
    ("heal-replication", (&["target"], |event| Ok(vec![Action::HealReplication(event.region()?)]))),
];

type ChangeOf = fn(&Scenario) -> Change;

/// The settings that `do = "set"` can change, each with its table.
const CHANGES: [(&str, &str, ChangeOf); 14] = [
    ("design", "protocol", |new| Change::Design(new.protocol.design)),
    ("stale_values", "protocol", |new| Change::Switch(Switch::StaleValues, new.protocol.stale_values)),
    ("db_pushes", "protocol", |new| Change::Switch(Switch::DbPushes, new.protocol.db_pushes)),
    ("rate", "load", |new| Change::Rate(new.load.rate)),
    ("write_share", "load", |new| Change::WriteShare(new.load.write_share)),
    ("locality", "load", |new| Change::Locality(new.load.locality.unwrap_or_default())),
    ("queue", "db", |new| Change::Queue(new.db.queue)),
    ("leases", "protocol", |new| Change::Switch(Switch::Leases, new.protocol.leases)),
    ("db_invalidation", "protocol", |new| {
        Change::Switch(Switch::DbInvalidation, new.protocol.db_invalidation)
    }),
    ("gutter", "protocol", |new| Change::Switch(Switch::Gutter, new.protocol.gutter)),
    ("gutter_ttl", "protocol", |new| Change::GutterTtl(new.protocol.gutter_ttl)),
    ("warm_up", "protocol", |new| Change::Switch(Switch::WarmUp, new.protocol.warm_up)),
    ("hold_off", "protocol", |new| Change::HoldOff(new.protocol.hold_off)),
    ("remote_markers", "protocol", |new| Change::Switch(Switch::RemoteMarkers, new.protocol.remote_markers)),
];

const CHANGE_NAMES: [&str; CHANGES.len()] = {
    let mut names = [""; CHANGES.len()];
    let mut index = 0;
    while index < names.len() {
        names[index] = CHANGES[index].0;
        index += 1;
    }
    names
};

/// Each kind of event that a counter or a site has, with its keys.
pub fn event_kinds(of_counter: bool) -> Vec<(&'static str, &'static [&'static str])> {
    let kind = |&(name, (keys, _)): &(&'static str, (&'static [&'static str], Reader))| match name {
        "set" if of_counter => Some((name, Knob::NAMES)),
        "set" => Some((name, keys)),
        _ => (matches!(name, "increment" | "evict") == of_counter).then_some((name, keys)),
    };
    KINDS.iter().filter_map(kind).collect()
}

/// Gives `earlier` and the list's events in order of time, each checked against the site as it will be by then.
pub(crate) fn read_all(list: &Field, scenario: &Scenario, earlier: Vec<Event>) -> Read<Vec<Event>> {
    let mut timed = Vec::from_iter(earlier.into_iter().map(|event| (event, list.clone())));
    for table in list.tables()? {
        let event = Table { fields: table.table()?, table, of_counter: scenario.is_counter };
        let actions = event.actions()?;
        let at = event.required("at")?.time()?;
        let blamed = event.optional("target").unwrap_or(&event.table);
        timed.extend(actions.into_iter().map(|action| ((at, action), blamed.clone())));
    }
    timed.sort_by_key(|&((at, _), _)| at);
    let (events, blamed): (Vec<_>, Vec<_>) = timed.into_iter().unzip();
    scenario.check_events(&events).map_err(|(index, message)| blamed[index].flaw(message))?;
    Ok(events)
}

impl Scenario {
    /// Reads the keys of one event but `at`, as in `do = "fail", target = "A1.3"`.
    pub fn read_actions(&self, keys: &str) -> Result<Vec<Action>, String> {
        let text = format!("{{{keys}}}");
        let value = DeValue::parse(&text).map_err(|error| error.message().to_owned())?;
        let table = Field::new("event", 0, &value, &text);
        let read =
            table.table().and_then(|fields| Table { fields, table, of_counter: self.is_counter }.actions());
        read.map_err(|flaw| flaw.message)
    }

    /// Gives the first event that could not happen after those before it, and why.
    pub fn check_events(&self, events: &[Event]) -> Result<(), (usize, String)> {
        let mut shape = Shape::new(self.topology);
        for (index, &(_, action)) in events.iter().enumerate() {
            action.check(self, &shape).map_err(|message| (index, message))?;
            if let Action::AddCluster(region) = action {
                shape.add_cluster(region);
            }
        }
        Ok(())
    }
}

/// The keys and values of an event's table.
fn keys_of(&(at, action): &Event) -> Vec<(&'static str, String)> {
    let text = |value: &dyn Display| format!("\"{value}\"");
    let (target, key) =
        (|part: &dyn Display| ("target", text(part)), |key: Key| ("key", (key.0 + 1).to_string()));
    let own = match action {
        Action::Read { key: read, from } | Action::Write { key: read, from } => {
            vec![key(read), target(&from)]
        }
        Action::HotKey { key: hot, share } => vec![key(hot), ("share", share.to_string())],
        Action::Set(change) => {
            let mut changed = Scenario::default();
            change.apply(&mut changed);
            vec![(change.key(), changed.written(&change.setting()))]
        }
        Action::Recover(part, Contents::Old) => vec![target(&part), ("contents", text(&"old"))],
        Action::Fail(part) | Action::Flush(part) | Action::Recover(part, Contents::Empty) => {
            vec![target(&part)]
        }
        Action::AddCluster(region) | Action::CutReplication(region) | Action::HealReplication(region) => {
            vec![target(&region)]
        }
        Action::LagReplication(region, lag) => vec![target(&region), ("lag", text(&lag))],
        Action::EndWarmUp(cluster) | Action::CutInvalidation(cluster) | Action::HealInvalidation(cluster) => {
            vec![target(&cluster)]
        }
        Action::Increment(count) => vec![("count", count.to_string())],
        Action::Evict => Vec::new(),
    };
    [("at", text(&at)), ("do", text(&action.kind()))].into_iter().chain(own).collect()
}

pub(crate) fn as_tables(events: &[Event]) -> String {
    let line = |(key, value): (&str, String)| format!("{key} = {value}\n");
    let table = |event| format!("\n[[event]]\n{}", keys_of(event).into_iter().map(line).collect::<String>());
    events.iter().map(table).collect()
}

pub(crate) fn as_list(events: &[Event]) -> String {
    let pair = |(key, value): (&str, String)| format!("{key}={value}");
    let table = |event| format!("{{{}}}", Vec::from_iter(keys_of(event).into_iter().map(pair)).join(","));
    super::value::list(events.iter().map(table))
}

struct Table<'a> {
    table: Field<'a>,
    fields: Vec<Field<'a>>,
    of_counter: bool,
}

impl<'a> Table<'a> {
    fn actions(&self) -> Read<Vec<Action>> {
        let kind = self.required("do")?;
        let (mut keys, reader) = kind.choice(&KINDS)?;
        if self.of_counter && keys == CHANGE_NAMES {
            keys = Knob::NAMES;
        }
        Keys::new(
            self.fields.clone(),
            &format!("a \"{}\" event", kind.text()?),
            &[&["at", "do"], keys].concat(),
        )?;
        reader(self)
    }

    fn optional(&self, name: &str) -> Option<&Field<'a>> {
        self.fields.iter().find(|field| field.name == name)
    }

    fn required(&self, name: &str) -> Read<&Field<'a>> {
        self.optional(name).ok_or_else(|| self.table.flaw(format!("this event needs `{name}`")))
    }

    fn key(&self) -> Read<Key> {
        Ok(Key(self.optional("key").map_or(Ok(1), |key| key.count(1..=limits::KEYS))? - 1))
    }

    fn part(&self) -> Read<Part> {
        self.required("target")?.part()
    }

    fn region(&self) -> Read<RegionId> {
        match self.part()? {
            Part::Region(region) => Ok(region),
            other => {
                Err(self.required("target")?.flaw(format!("expected a region, such as {}", other.region())))
            }
        }
    }

    fn cluster(&self) -> Read<ClusterId> {
        self.required("target")?.cluster()
    }

    fn origin(&self) -> Read<ClusterId> {
        self.optional("target")
            .map_or(Ok(ClusterId { region: RegionId::PRIMARY, number: 0 }), |_| self.cluster())
    }
}

fn hot_key(event: &Table) -> Read<Vec<Action>> {
    let share = event.optional("share").map_or(Ok(Action::HOT_SHARE), |share| share.number(1.0))?;
    Ok(vec![Action::HotKey { key: event.key()?, share }])
}

fn recover(event: &Table) -> Read<Vec<Action>> {
    let choices = Contents::NAMES;
    let contents = event.optional("contents").map_or(Ok(Contents::Empty), |field| field.choice(&choices))?;
    Ok(vec![Action::Recover(event.part()?, contents)])
}

fn lag_replication(event: &Table) -> Read<Vec<Action>> {
    Ok(vec![Action::LagReplication(event.region()?, event.required("lag")?.time()?)])
}

fn changes(event: &Table) -> Read<Vec<Action>> {
    let mut new = Scenario { is_counter: event.of_counter, ..Scenario::default() };
    let mut actions = Vec::new();
    for field in &event.fields {
        if let Some((_, table, change_of)) = CHANGES.iter().find(|change| change.0 == field.name) {
            settings::set(&mut new, table, field)?;
            actions.push(Action::Set(change_of(&new)));
        } else if let Some((&knob, _)) = Knob::ALL.iter().zip(Knob::NAMES).find(|knob| *knob.1 == field.name)
        {
            settings::set(&mut new, "counter", field)?;
            actions.push(Action::Set(Change::Counter(knob, knob.get(&new.counter))));
        }
    }
    if actions.is_empty() {
        let names = if event.of_counter { Knob::NAMES } else { &CHANGE_NAMES };
        return Err(event.table.flaw(format!("this event sets nothing: give one of {}", names.join(", "))));
    }
    Ok(actions)
}
