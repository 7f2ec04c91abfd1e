use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::field::{Fault, Field, Read};
use super::{Location, Scenario, ScenarioError, events, limits, settings};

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
        let in_file = |fault: Fault| ScenarioError {
            message: fault.message,
            location: Location::in_text(text, fault.offset),
        };
        let document = DeTable::parse(text).map_err(|error| in_file(syntax_fault(&error, text)))?;
        let fields = Field::all_in(document.get_ref(), text);
        let named = |name| fields.iter().find(|field| field.name == name);

        let mut scenario = Scenario::default();
        check_format(named("format")).and_then(|()| scenario.set_all(&fields)).map_err(in_file)?;
        for &given in overrides {
            let location = Location::Override(given.into());
            scenario.set_override(given).map_err(|message| ScenarioError { message, location })?;
        }
        limits::check_items(&scenario, scenario.topology.regions * scenario.topology.clusters).map_err(
            |message| {
                let culprit = ["cache", "topology", "load"].into_iter().find_map(named);
                in_file(Fault { offset: culprit.map_or(0, |field| field.name_offset), message })
            },
        )?;
        if let Some(list) = named("event") {
            scenario.events = events::read_all(list, &scenario).map_err(in_file)?;
        }
        Ok(scenario)
    }

    fn set_all(&mut self, fields: &[Field]) -> Read {
        fields.iter().try_for_each(|field| match field.name {
            "format" | "event" => Ok(()),
            table if settings::is_table(table) => {
                field.table()?.iter().try_for_each(|inner| settings::set(self, table, inner))
            }
            _ => settings::set(self, "", field),
        })
    }

    fn set_override(&mut self, given: &str) -> Result<(), String> {
        let (name, text) = given.split_once('=').ok_or("expected NAME=VALUE, such as load.rate=50000")?;
        let (name, text) = (name.trim(), text.trim());
        let (table, key) = name.rsplit_once('.').unwrap_or(("", name));
        if !settings::setting_names().any(|known| known == name) {
            return Err(format!(
                "unknown setting `{name}`: {}",
                crate::suggest::hint(name, settings::setting_names())
            ));
        }
        // A shell eats quotes, so what is no TOML value is taken as text.
        let value = DeValue::parse(text)
            .unwrap_or_else(|_| Spanned::new(0..text.len(), DeValue::String(text.into())));
        settings::set(self, table, &Field::new(key, 0, &value, text)).map_err(|fault| fault.message)
    }
}

fn check_format(field: Option<&Field>) -> Read {
    let Some(field) = field else {
        return Err(Fault { offset: 0, message: format!("a scenario starts with `format = {FORMAT}`") });
    };
    match field.whole(1..=999)? {
        FORMAT => Ok(()),
        later => {
            Err(field
                .fault(format!("format {later} needs a newer Lookaside: this one reads format {FORMAT}")))
        }
    }
}

fn syntax_fault(error: &toml::de::Error, text: &str) -> Fault {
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
    Fault { offset, message: format!("{}{advice}", error.message()) }
}
