use super::field::{Field, Flaw, Parsed, loose_value};
use super::table::Fields;
use super::{
    File, Fix, Location, Scenario, ScenarioError, Setting, System, SystemKind, events, experiment, limits,
    settings,
};
use crate::topology::Shape;

impl Scenario {
    pub fn parse(text: &str) -> Result<Scenario, ScenarioError> {
        Scenario::parse_with(text, &[])
    }

    /// Reads a scenario file, with overrides such as `load.rate=50000` in place of what it says.
    pub fn parse_with(text: &str, overrides: &[&str]) -> Result<Scenario, ScenarioError> {
        Scenario::read(text, overrides, true)
    }

    /// The same, for a file that is to be searched, and so must be within the search's limits.
    pub fn parse_race(text: &str, overrides: &[&str]) -> Result<Scenario, ScenarioError> {
        let scenario = Scenario::parse_with(text, overrides)?;
        let Err(refusal) = scenario.check_search_limits() else { return Ok(scenario) };
        let file = File::new(text)?;
        Err(file.error(flaw_in_explore(&file.fields(&file.document()?)?, refusal)))
    }

    pub(crate) fn read(text: &str, overrides: &[&str], with_events: bool) -> Result<Scenario, ScenarioError> {
        Scenario::read_file(&File::new(text)?, overrides, with_events)
    }

    pub(super) fn read_file(
        file: &File,
        overrides: &[&str],
        with_events: bool,
    ) -> Result<Scenario, ScenarioError> {
        let document = file.document()?;
        let (mut fields, in_file) = (file.fields(&document)?, |flaw| file.error(flaw));
        fields.retain(|field| with_events || field.name != "event");
        let named = |name| fields.iter().find(|field| field.name == name);

        let mut scenario = Scenario::new(named("counter").map_or(SystemKind::Site, |_| SystemKind::Counter));
        scenario.set_all(&fields).map_err(in_file)?;
        // Families start from [load] as overridden, and can be overridden in turn.
        let (of_lists, of_tables): (Vec<&str>, Vec<&str>) = overrides
            .iter()
            .partition(|given| ["family.", "pool."].iter().any(|list| given.trim_start().starts_with(list)));
        scenario.set_overrides(&of_tables)?;
        scenario.read_lists(&fields).map_err(in_file)?;
        scenario.set_overrides(&of_lists)?;
        if let Some(list) = named("twin") {
            let twin = Vec::from_iter(scenario.twin.iter().map(String::as_str));
            scenario.clone().set_overrides(&twin).map_err(|error| in_file(list.flaw(error.to_string())))?;
        }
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

    /// A counter has no use for them.
    fn read_lists(&mut self, fields: &[Field]) -> Parsed {
        let named = |name| fields.iter().find(|field| field.name == name);
        let Some(site) = self.site_mut() else { return Ok(()) };
        named("family").map_or(Ok(()), |list| site.read_families(list))?;
        named("pool").map_or(Ok(()), |list| site.read_pools(list))
    }

    fn set_overrides(&mut self, overrides: &[&str]) -> Result<(), ScenarioError> {
        overrides.iter().try_for_each(|&given| {
            self.set_override(given)
                .map_err(|message| ScenarioError { message, location: Location::Override(given.into()) })
        })
    }

    /// Checks what depends on several settings, and reads the events, which depend on all of them.
    fn finish(&mut self, fields: &[Field]) -> Parsed {
        let named = |name| fields.iter().find(|field| field.name == name);
        let blame = |field: Option<&Field>, message| Flaw {
            offset: field.map_or(0, |field| field.name_offset),
            message,
        };
        if let System::Site(site) = &self.system {
            site.check_pools().map_err(|(list, index, message)| {
                let table = named(list).and_then(|list| list.tables().ok()?.into_iter().nth(index));
                table.map_or(blame(named(list), message.clone()), |table| table.flaw(message))
            })?;
            limits::check_size(site, &Shape::new(site.topology)).map_err(|message| {
                blame(["cache", "topology", "load"].into_iter().find_map(named), message)
            })?;
            limits::check_rate(site.load.rate, site).map_err(|message| blame(named("load"), message))?;
        }
        self.explore.check(self).map_err(|refusal| flaw_in_explore(fields, refusal))?;
        self.events =
            named("event").map_or(Ok(Vec::new()), |list| events::read_all(list, self, Vec::new()))?;
        Ok(())
    }

    fn read_fix(&self, table: &Field, fields: &[Field], of_lists: &[&str]) -> Parsed<Box<Fix>> {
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
        fix.scenario.read_lists(fields)?;
        // They were accepted for the scenario, which has the same families and pools.
        fix.scenario.set_overrides(of_lists).ok();
        fix.scenario.finish(fields)?;
        Ok(Box::new(fix))
    }

    fn set_all(&mut self, fields: &[Field]) -> Parsed {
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
        let value = loose_value(text);
        let field = Field::new(key, 0, &value, text);
        let (owner, table): (&mut dyn Fields, _) = match table.split_once('.') {
            Some((list @ ("family" | "pool"), name)) => {
                let owner = self.site_mut().and_then(|site| site.member(list, name));
                (owner.ok_or(format!("there is no {list} `{name}`"))?, list)
            }
            _ if Setting::named(name).is_some_and(|setting| !setting.is_in_list()) => (self, table),
            _ => {
                let known = Setting::all().filter(|it| !it.is_in_list() && it.applies_to(self.kind()));
                let hint = match known.clone().find(|setting| setting.key() == key) {
                    Some(setting) => format!("did you mean `{}`?", setting.name()),
                    None => crate::suggest::hint_or(name, known.map(Setting::name), settings::LISTED_IN),
                };
                return Err(format!("unknown setting `{name}`: {hint}"));
            }
        };
        settings::set(owner, table, &field).map_err(|flaw| flaw.message)
    }
}

fn flaw_in_explore(fields: &[Field], (key, message): (&str, String)) -> Flaw {
    let table = fields.iter().find(|field| field.name == "explore").and_then(|table| table.table().ok());
    let field = table.into_iter().flatten().find(|field| field.name == key);
    Flaw { offset: field.map_or(0, |field| field.name_offset), message }
}
