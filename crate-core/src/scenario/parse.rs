use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::field::{Field, Flaw, Read};
use super::{Fix, Location, Scenario, ScenarioError, events, experiment, limits, settings};

const FORMAT: u64 = 1;

impl Scenario {
    pub fn parse(text: &str) -> Result<Scenario, ScenarioError> {
        Scenario::parse_with(text, &[])
    }

    /// Reads a scenario file, with overrides such as `load.rate=50000` in place of what it says.
    pub fn parse_with(text: &str, overrides: &[&str]) -> Result<Scenario, ScenarioError> {
        if text.len() > limits::FILE_BYTES {
            let message = format!("a scenario may be at most {} MiB", limits::FILE_BYTES >> 20);
            return Err(ScenarioError { message, location: Location::in_text("", 0) });
        }
        let text = &text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let in_file = |flaw: Flaw| ScenarioError {
            message: flaw.message,
            location: Location::in_text(text, flaw.offset),
        };
        let document = DeTable::parse(text).map_err(|error| in_file(syntax_flaw(&error, text)))?;
        let fields = Field::all_in(document.get_ref(), text);
        let named = |name| fields.iter().find(|field| field.name == name);

        let mut scenario = Scenario { is_counter: named("counter").is_some(), ..Scenario::default() };
        check_format(named("format")).and_then(|()| scenario.set_all(&fields)).map_err(in_file)?;
        // Families start from [load] as overridden, and can be overridden in turn.
        let (of_lists, of_tables): (Vec<&str>, Vec<&str>) = overrides
            .iter()
            .partition(|given| ["family.", "pool."].iter().any(|list| given.trim_start().starts_with(list)));
        scenario.set_overrides(&of_tables)?;
        named("family").map_or(Ok(()), |list| scenario.read_families(list)).map_err(in_file)?;
        named("pool").map_or(Ok(()), |list| scenario.read_pools(list)).map_err(in_file)?;
        scenario.set_overrides(&of_lists)?;
        scenario.experiment = named("experiment")
            .map(|table| experiment::read(table, &scenario))
            .transpose()
            .map_err(in_file)?;
        scenario.finish(&fields).map_err(in_file)?;
        scenario.fix = named("fix")
            .map(|table| scenario.read_fix(table, &fields, &of_lists))
            .transpose()
            .map_err(in_file)?;
        Ok(scenario)
    }

    fn set_overrides(&mut self, overrides: &[&str]) -> Result<(), ScenarioError> {
        overrides.iter().try_for_each(|&given| {
            self.set_override(given)
                .map_err(|message| ScenarioError { message, location: Location::Override(given.into()) })
        })
    }

    /// Checks what depends on several settings, and reads the events, which depend on all of them.
    fn finish(&mut self, fields: &[Field]) -> Read {
        let named = |name| fields.iter().find(|field| field.name == name);
        let blame = |field: Option<&Field>, message| Flaw {
            offset: field.map_or(0, |field| field.name_offset),
            message,
        };
        limits::check_items(self, self.topology.regions * self.topology.clusters)
            .map_err(|message| blame(["cache", "topology", "load"].into_iter().find_map(named), message))?;
        if self.load.rate * f64::from(self.load.fan_out) > limits::RATE {
            return Err(blame(
                named("load"),
                "`load.rate` times `load.fan_out` may be at most 10 million".into(),
            ));
        }
        self.check_pools().map_err(|(list, index, message)| {
            let table = named(list).and_then(|list| list.tables().ok()?.into_iter().nth(index));
            table.map_or(blame(named(list), message.clone()), |table| table.flaw(message))
        })?;
        self.explore.check(self).map_err(|(key, message)| {
            let table = named("explore").and_then(|table| table.table().ok()).unwrap_or_default();
            blame(table.iter().find(|field| field.name == key), message)
        })?;
        self.events = named("event").map_or(Ok(Vec::new()), |list| events::read_all(list, self))?;
        Ok(())
    }

    fn read_fix(&self, table: &Field, fields: &[Field], of_lists: &[&str]) -> Read<Box<Fix>> {
        let mut fix = Fix { name: "the fix".into(), about: String::new(), scenario: self.clone() };
        for field in table.table()? {
            match field.name {
                "name" => fix.name = field.text()?.into(),
                "about" => fix.about = field.text()?.into(),
                table if settings::is_table(table) => fix.scenario.set_all(&[field])?,
                other => {
                    return Err(field.flaw_in_name(format!(
                        "[fix] has no `{other}`: it takes name, about, and settings such as protocol.leases"
                    )));
                }
            }
        }
        if let Some(list) = fields.iter().find(|field| field.name == "family") {
            fix.scenario.read_families(list)?;
        }
        // They were accepted for the scenario, which has the same families and pools.
        fix.scenario.set_overrides(of_lists).ok();
        fix.scenario.finish(fields)?;
        Ok(Box::new(fix))
    }

    fn set_all(&mut self, fields: &[Field]) -> Read {
        fields.iter().try_for_each(|field| match field.name {
            "format" | "event" | "fix" | "family" | "pool" | "experiment" => Ok(()),
            table if settings::is_table(table) => {
                field.table()?.iter().try_for_each(|inner| settings::set(self, table, inner))
            }
            _ => settings::set(self, "", field),
        })
    }

    pub(super) fn set_override(&mut self, given: &str) -> Result<(), String> {
        let (name, text) = given.split_once('=').ok_or("expected NAME=VALUE, such as load.rate=50000")?;
        let (name, text) = (name.trim(), text.trim());
        let (table, key) = name.rsplit_once('.').unwrap_or(("", name));
        // A shell eats quotes, so what is no TOML value is taken as text.
        let value = DeValue::parse(text)
            .unwrap_or_else(|_| Spanned::new(0..text.len(), DeValue::String(text.into())));
        let field = Field::new(key, 0, &value, text);
        let missing = |kind, name| format!("there is no {kind} `{name}`");
        let outcome = match table.split_once('.') {
            Some((kind @ "family", name)) => {
                self.families.iter_mut().find(|it| it.name == name).ok_or(missing(kind, name))?.set(&field)
            }
            Some((kind @ "pool", name)) => {
                self.pools.iter_mut().find(|it| it.name == name).ok_or(missing(kind, name))?.set(&field)
            }
            _ if settings::setting_names().any(|known| known == name) => settings::set(self, table, &field),
            _ => {
                return Err(format!(
                    "unknown setting `{name}`: {}",
                    crate::suggest::hint(name, settings::setting_names())
                ));
            }
        };
        outcome.map_err(|flaw| flaw.message)
    }
}

fn check_format(field: Option<&Field>) -> Read {
    let Some(field) = field else {
        return Err(Flaw { offset: 0, message: format!("a scenario starts with `format = {FORMAT}`") });
    };
    match field.whole(1..=999)? {
        FORMAT => Ok(()),
        later => {
            Err(field.flaw(format!("format {later} needs a newer Lookaside: this one reads format {FORMAT}")))
        }
    }
}

fn syntax_flaw(error: &toml::de::Error, text: &str) -> Flaw {
    let offset = error.span().map_or(0, |span| span.start);
    let advice = match Location::in_text(text, offset) {
        Location::File { text, .. } if text.contains(['“', '”', '‘', '’']) => {
            ": replace the curly quotes with \""
        }
        Location::File { text, .. } if text.contains('\u{a0}') => {
            ": replace the no-break spaces with plain ones"
        }
        _ => "",
    };
    Flaw { offset, message: format!("{}{advice}", error.message()) }
}
