//! How a setting of each type is read, written and described.

use toml_writer::ToTomlValue;

use super::field::{Field, Read};
use super::{
    CachedTotal, ClusterId, Contents, Design, Failover, Fault, Layout, Masters, Start, Task, TotalBy,
    explore, limits,
};
use crate::path::Role;
use crate::{TICK, Time};

/// The values that a setting may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Flag,
    Text,
    /// The least and the most.
    Whole(u32, u32),
    Seed,
    /// From 0 to this.
    Number(f64),
    Duration {
        zero: bool,
        never: bool,
    },
    /// A duration of whole ticks.
    Ticks,
    Choice,
    Path(Role),
    List,
}

pub(super) trait Value {
    fn read(&mut self, field: &Field, form: Form) -> Read;

    /// As TOML. It is empty for a setting that has no value.
    fn write(&self) -> String;

    fn choices(&self) -> Vec<&'static str> {
        Vec::new()
    }
}

pub(crate) fn quoted(text: &str) -> String {
    text.to_toml_value()
}

pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

macro_rules! values {
    ($($type:ty: |$field:ident, $form:pat_param| $read:expr, |$value:ident| $write:expr;)+) => {
        $(impl Value for $type {
            fn read(&mut self, $field: &Field, $form: Form) -> Read {
                *self = $read;
                Ok(())
            }

            fn write(&self) -> String {
                let $value = self;
                $write
            }
        })+
    };
}

values! {
    bool: |field, _| field.boolean()?, |on| on.to_string();
    u32: |field, form| count(field, form)?, |count| count.to_string();
    u64: |field, _| field.whole(0..=u64::MAX)?, |seed| seed.to_string();
    f64: |field, form| number(field, form)?, |number| number.to_string();
    Option<f64>: |field, form| Some(number(field, form)?), |number| number.map(|it| it.write()).unwrap_or_default();
    Time: |field, form| duration(field, form)?, |time| quoted(&time.to_string());
    String: |field, _| field.text()?.into(), |text| quoted(text);
    Option<String>: |field, form| field.path(if form == Form::Path(Role::Read) { Role::Read } else { Role::Write })?,
        |path| quoted(path.as_deref().unwrap_or_default());
    Vec<(ClusterId, Vec<Role>)>: |field, _| explore::read_clients(field)?, |clients| unless_empty(clients.iter().map(client).collect());
    Vec<ClusterId>: |field, _| field.each(0..=limits::SEARCHED_CLUSTERS, |cluster| cluster.cluster())?,
        |clusters| list(clusters.iter().map(|cluster| quoted(&cluster.to_string())));
    Vec<String>: |field, _| field.each(0..=16, |text| Ok(text.text()?.into()))?, |texts| list(texts.iter().map(|text| quoted(text)));
    Vec<Fault>: |field, _| explore::read_faults(field)?, |faults| list(faults.iter().map(|fault| quoted(fault.name())));
    Vec<Vec<Task>>: |field, _| field.each(1..=limits::CLIENTS, |client| client.each(1..=limits::OPERATIONS, |task| task.choice(&Task::NAMES)))?,
        |clients| unless_empty(clients.iter().map(|tasks| list(tasks.iter().map(|task| quoted(task.name())))).collect());
}

fn count(field: &Field, form: Form) -> Read<u32> {
    let Form::Whole(least, most) = form else { unreachable!("a count has bounds") };
    field.count(least..=most)
}

fn number(field: &Field, form: Form) -> Read<f64> {
    let Form::Number(most) = form else { unreachable!("a number has a bound") };
    field.number(most)
}

fn duration(field: &Field, form: Form) -> Read<Time> {
    let may_be_never = matches!(form, Form::Duration { never: true, .. });
    match (form, if may_be_never { field.time_or_never()? } else { field.time()? }) {
        (Form::Duration { zero: true, .. }, time) => Ok(time),
        (Form::Ticks, time) if !time.0.is_multiple_of(TICK.0) => {
            Err(field.flaw(format!("`{}` must be a multiple of {TICK}", field.name)))
        }
        (_, time) => field.above_zero(time),
    }
}

fn client((cluster, does): &(ClusterId, Vec<Role>)) -> String {
    let role = |&role: &Role| quoted(if role == Role::Read { "read" } else { "write" });
    format!("{{ in = \"{cluster}\", does = {} }}", list(does.iter().map(role)))
}

fn unless_empty(items: Vec<String>) -> String {
    if items.is_empty() { String::new() } else { list(items) }
}

macro_rules! choices {
    ($($type:ty),+) => {
        $(impl Value for $type {
            fn read(&mut self, field: &Field, _: Form) -> Read {
                *self = field.choice(&Self::NAMES)?;
                Ok(())
            }

            fn write(&self) -> String {
                quoted(Self::NAMES[*self as usize].0)
            }

            fn choices(&self) -> Vec<&'static str> {
                Self::NAMES.iter().map(|choice| choice.0).collect()
            }
        })+
    };
}

choices!(Masters, Failover, Design, Start, Contents, TotalBy, CachedTotal, Layout);
