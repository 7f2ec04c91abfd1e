//! A scenario as text again: a whole file, or the overrides that tell it from another.

use super::settings::{OF_FAMILY, OF_POOL, SETTINGS, Setting, split};
use super::value::{list, quoted};
use super::{Experiment, Family, Pool, Scenario, events};

type Written = Vec<(&'static str, String)>;

/// The settings in which `new` differs from `old`, or with no `old` all of them.
fn changes<T: Clone>(settings: &[Setting<T>], old: Option<&T>, new: &T) -> Written {
    let (mut old, mut new) = (old.cloned(), new.clone());
    let change = |setting: &Setting<T>| {
        let (value, before) = ((setting.value)(&mut new).write(), old.as_mut().map(setting.value));
        before.is_none_or(|before| before.write() != value).then_some((setting.name, value))
    };
    settings.iter().filter_map(change).collect()
}

fn lines(written: Written) -> String {
    written.iter().map(|(name, value)| format!("{name} = {value}\n")).collect()
}

impl Scenario {
    /// A file that reads back as this scenario. It leaves out what has its default.
    pub fn to_toml(&self) -> String {
        let (mut text, mut table) = (String::from("format = 1\n"), "");
        let written = changes(SETTINGS, Some(&Scenario::default()), self);
        for (name, value) in &written {
            let (home, key) = split(name);
            if std::mem::replace(&mut table, home) != home {
                text += &format!("\n[{home}]\n");
            }
            text += &format!("{key} = {value}\n");
        }
        if self.is_counter && written.iter().all(|setting| split(setting.0).0 != "counter") {
            text += "\n[counter]\n";
        }
        for family in &self.families {
            text += "\n[[family]]\n";
            text += &lines(changes(OF_FAMILY, Some(&Family::new(&self.load)), family));
        }
        for pool in &self.pools {
            text += "\n[[pool]]\n";
            text += &lines(changes(OF_POOL, Some(&Pool::default()), pool));
        }
        text.extend(self.experiment.iter().map(experiment));
        if let Some(fix) = &self.fix {
            let mut settings = changes(SETTINGS, Some(self), &fix.scenario);
            settings.retain(|(name, value)| name.contains('.') && !value.is_empty());
            text += &format!("\n[fix]\nname = {}\nabout = {}\n", quoted(&fix.name), quoted(&fix.about));
            text += &lines(settings);
        }
        text + &events::as_tables(&self.events)
    }

    /// The overrides, such as `load.rate=50000`, that give this scenario the settings of `other`.
    pub fn overrides_to(&self, other: &Scenario) -> Vec<String> {
        let mut overrides = Vec::new();
        let mut add = |prefix: &str, written: Written| {
            overrides.extend(written.iter().map(|(name, value)| format!("{prefix}{name}={value}")))
        };
        add("", changes(SETTINGS, Some(self), other));
        // A family follows [load] in whatever it does not say itself.
        let follows = Family::new(&self.load) != Family::new(&other.load);
        for (old, new) in self.families.iter().zip(&other.families) {
            add(&format!("family.{}.", old.name), changes(OF_FAMILY, Some(old).filter(|_| !follows), new));
        }
        for (old, new) in self.pools.iter().zip(&other.pools) {
            add(&format!("pool.{}.", old.name), changes(OF_POOL, Some(old), new));
        }
        overrides
    }

    /// The value of a setting, as TOML.
    pub(super) fn written(&mut self, name: &str) -> String {
        let setting = SETTINGS.iter().find(|setting| setting.name == name);
        setting.map(|setting| (setting.value)(self).write()).unwrap_or_default()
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
