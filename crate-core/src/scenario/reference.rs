//! The format as a list, for the page's editor and for a schema.

use super::settings::{self, OF_FAMILY, OF_POOL, SETTINGS, Setting};
use super::{Family, Form, Pool, Scenario};
use crate::words::{grouped, listed};

pub struct Entry {
    /// Empty at the top of the file.
    pub table: &'static str,
    pub key: &'static str,
    pub form: Form,
    pub choices: Vec<&'static str>,
    /// As TOML, and empty if there is none.
    pub default: String,
    pub meaning: &'static str,
}

fn entries<T>(settings: &[Setting<T>], list: Option<&'static str>, mut defaults: T) -> Vec<Entry> {
    let entry = |&Setting { name, form, meaning, value }: &Setting<T>| {
        let (table, key) = list.map_or(settings::split(name), |list| (list, name));
        let value = value(&mut defaults);
        Entry { table, key, form, choices: value.choices(), default: value.write(), meaning }
    };
    settings.iter().map(entry).collect()
}

/// Every setting, a family's and a pool's too.
pub fn reference() -> Vec<Entry> {
    let mut all = entries(SETTINGS, None, Scenario::default());
    all.extend(entries(OF_FAMILY, Some("family"), Family::new(&Scenario::default().load)));
    all.extend(entries(OF_POOL, Some("pool"), Pool::default()));
    all
}

impl Entry {
    pub fn applies(&self, to_counter: bool) -> bool {
        settings::has_table(to_counter, self.table)
    }

    /// Whether it stands in a `[[table]]`, of which there may be several.
    pub fn is_in_list(&self) -> bool {
        matches!(self.table, "family" | "pool")
    }

    /// Its unit and range, in words.
    pub fn takes(&self) -> String {
        match self.form {
            Form::Flag => "true or false".into(),
            Form::Text => "text".into(),
            Form::Whole(least, most) => format!("a whole number from {least} to {}", grouped(most.into())),
            Form::Seed => "a whole number".into(),
            Form::Number(most) => format!("a number from 0 to {}", grouped(most as u64)),
            Form::Duration { never: true, .. } => "a duration in us, ms, s, m or h, or \"never\"".into(),
            Form::Duration { .. } | Form::Ticks => "a duration in us, ms, s, m or h".into(),
            Form::Choice => listed(&Vec::from_iter(self.choices.iter().map(|it| format!("\"{it}\""))), "or"),
            Form::Path(_) => "text in the path language".into(),
            Form::List => "a list".into(),
        }
    }
}
