//! A scenario as text again: a whole file, or the overrides that tell it from another.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::table::Fields;
use super::value::{list, quoted};
use super::{Experiment, Family, File, Pool, Scenario, Setting, System, SystemKind, events};

type Written = Vec<(Setting, String)>;

/// The settings in which `new` differs from `old`, or with no `old` all of them.
fn changes(old: Option<&dyn Fields>, new: &dyn Fields) -> Written {
    let change = |setting| {
        let (value, before) = (new.field(setting)?.write(), old.and_then(|old| old.field(setting)));
        before.is_none_or(|before| before.write() != value).then_some((setting, value))
    };
    Setting::all().filter_map(change).collect()
}

fn lines(written: Written, name: fn(Setting) -> &'static str) -> String {
    written.into_iter().map(|(setting, value)| format!("{} = {value}\n", name(setting))).collect()
}

/// A scenario goes to a worker as its file.
impl Serialize for Scenario {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_toml().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Scenario {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Scenario, D::Error> {
        let file = File::own(String::deserialize(deserializer)?);
        Scenario::read_file(&file, &[], true).map_err(|error| Error::custom(error.cause()))
    }
}

impl Scenario {
    /// A file that reads back as this scenario. It leaves out what has its default.
    pub fn to_toml(&self) -> String {
        let (mut text, mut table) = (String::from("format = 1\n"), "");
        let mut written = changes(Some(&Scenario::new(self.kind())), self);
        written.sort_by_key(|(setting, _)| setting.table() == "explore");
        for (setting, value) in &written {
            if std::mem::replace(&mut table, setting.table()) != table {
                text += &format!("\n[{table}]\n");
            }
            text += &format!("{} = {value}\n", setting.key());
        }
        if self.system == Scenario::new(SystemKind::Counter).system {
            text += "\n[counter]\n";
        }
        if let System::Site(site) = &self.system {
            for family in &site.families {
                text += "\n[[family]]\n";
                text += &lines(changes(Some(&Family::new(&site.load)), family), Setting::key);
            }
            for pool in &site.pools {
                text += "\n[[pool]]\n";
                text += &lines(changes(Some(&Pool::default()), pool), Setting::key);
            }
        }
        text.extend(self.experiment.iter().map(experiment));
        if let Some(fix) = &self.fix {
            let mut settings = changes(Some(self), &fix.scenario);
            settings.retain(|(setting, value)| !setting.table().is_empty() && !value.is_empty());
            text += &format!("\n[fix]\nname = {}\nabout = {}\n", quoted(&fix.name), quoted(&fix.about));
            text += &lines(settings, Setting::name);
        }
        text + &events::as_tables(&self.events, self)
    }

    /// The overrides, such as `load.rate=50000`, that give this scenario the settings of `other`.
    pub fn overrides_to(&self, other: &Scenario) -> Vec<String> {
        let written = changes(Some(self), other).into_iter();
        let mut overrides: Vec<_> =
            written.map(|(setting, value)| format!("{}={value}", setting.name())).collect();
        let Some((old, new)) = self.site().zip(other.site()) else { return overrides };
        let mut add = |name: &str, mut written: Written| {
            written.retain(|(_, value)| !value.is_empty());
            overrides.extend(
                written.iter().map(|(it, value)| format!("{}.{name}.{}={value}", it.table(), it.key())),
            )
        };
        // A family follows [load] in whatever it does not say itself.
        let follows = Family::new(&old.load) != Family::new(&new.load);
        for (old, new) in old.families.iter().zip(&new.families) {
            add(&old.name, changes(if follows { None } else { Some(old) }, new));
        }
        for (old, new) in old.pools.iter().zip(&new.pools) {
            add(&old.name, changes(Some(old), new));
        }
        overrides
    }
}

fn experiment(Experiment { name, choices, measures }: &Experiment) -> String {
    let row = |label: &String, rest: &[String]| {
        format!("  {},\n", list([label].into_iter().chain(rest).map(|word| quoted(word))))
    };
    format!(
        "\n[experiment]\nname = {}\nchoices = [\n{}]\nmeasures = [\n{}]\n",
        quoted(name),
        choices.iter().map(|choice| row(&choice.0, &choice.1)).collect::<String>(),
        measures.iter().map(|measure| row(&measure.0, &[measure.1.name().into()])).collect::<String>(),
    )
}
