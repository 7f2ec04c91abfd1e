//! The twins that are worth offering for a run, and what to call one.

use lookaside_core::Moment;
use lookaside_core::words::listed;

use crate::settings::{spoken, switches};

#[derive(Clone, Debug, PartialEq)]
pub struct Twin {
    pub name: String,
    pub overrides: Vec<String>,
}

/// Those that the scenario names: its own twin, its fix, and the other choices of its experiment.
pub fn twins(moment: &Moment) -> Vec<Twin> {
    let (scenario, file) = (&moment.scenario, moment.source.scenario());
    let mut twins = vec![Twin { name: in_words(&scenario.twin), overrides: scenario.twin.clone() }];
    if let Some(fix) = &file.fix {
        twins.push(Twin { name: fix.name.clone(), overrides: file.overrides_to(&fix.scenario) });
    }
    if let Some(experiment) = &scenario.experiment {
        let others = (0..experiment.choices.len()).map(|index| Twin {
            name: match &experiment.choices[index].0 {
                label if label.starts_with(char::is_alphabetic) => format!("“{label}”"),
                figure => format!("“{} {figure}”", experiment.name),
            },
            overrides: moment.overrides_for_choice(index),
        });
        twins.extend(others);
        // A choice that is the scenario's own twin lends it its name.
        let own = moment.changed(&scenario.twin);
        if let Some(same) = (1..twins.len()).find(|&index| moment.changed(&twins[index].overrides) == own) {
            twins[0] = twins.remove(same);
        }
    }
    twins.retain(|twin| {
        moment.changed(&twin.overrides).is_ok_and(|twin| !scenario.overrides_to(&twin).is_empty())
    });
    twins
}

pub fn name_of(moment: &Moment, overrides: &[String]) -> String {
    let is_same = |twin: &Twin| moment.changed(&twin.overrides) == moment.changed(overrides);
    let named = (!overrides.is_empty()).then(|| twins(moment).into_iter().find(is_same));
    named.flatten().map_or_else(|| in_words(overrides), |twin| twin.name)
}

fn in_words(overrides: &[String]) -> String {
    let one = |given: &String| {
        let (name, value) = given.split_once('=').unwrap_or_default();
        let switch = switches().find(|switch| switch.name() == name.trim());
        match (switch, value.trim()) {
            (Some(switch), "true") => spoken(switch) + " on",
            (Some(switch), "false") => spoken(switch) + " off",
            (_, items) if name.trim() == "cache.items" => format!("room for {items} items"),
            (_, "1") if name.trim() == "topology.cache_servers" => "one cache server".into(),
            (_, value) => format!("{} = {}", name.trim(), value.trim_matches('"')),
        }
    };
    listed(&Vec::from_iter(overrides.iter().map(one)), "and")
}
