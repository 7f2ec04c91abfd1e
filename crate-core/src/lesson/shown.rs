//! Which parts of a view a lesson's step or an embed shows.

use crate::Scenario;
use crate::scenario::event_kinds;
use crate::suggest::among;

const PANELS: &[&str] = &[
    "sentence",
    "advice",
    "actions",
    "map",
    "charts",
    "twin",
    "switches",
    "sliders",
    "stale-reads",
    "paths",
    "timeline",
    "races",
    "diagram",
    "verdicts",
    "fix",
    "clients",
];
const OTHER_CONTROLS: &[&str] = &["choice", "cache_servers", "db_shards", "clusters", "regions"];

/// With no list, everything is shown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shown {
    panels: Option<Vec<&'static str>>,
    /// The measures among the panels, each of which is a chart.
    pub charts: Vec<&'static str>,
    controls: Option<Vec<&'static str>>,
}

impl Shown {
    pub fn set_panels(&mut self, names: &[&str], scenario: &Scenario) -> Result<(), String> {
        let known = Vec::from_iter(PANELS.iter().copied().chain(scenario.measure_names()));
        let panels: Vec<_> =
            names.iter().map(|name| among(name, &known, "panel or measure")).collect::<Result<_, _>>()?;
        self.charts = panels.iter().copied().filter(|name| !PANELS.contains(name)).collect();
        self.panels = Some(panels);
        Ok(())
    }

    pub fn set_controls(&mut self, names: &[&str], scenario: &Scenario) -> Result<(), String> {
        let known = [&actions_of(scenario), OTHER_CONTROLS].concat();
        self.controls =
            Some(names.iter().map(|name| among(name, &known, "control")).collect::<Result<_, _>>()?);
        Ok(())
    }

    pub fn is_everything(&self) -> bool {
        self.panels.is_none() && self.controls.is_none()
    }

    pub fn has(&self, panel: &str) -> bool {
        self.panels.as_ref().is_none_or(|panels| panels.contains(&panel))
            || panel == "charts" && !self.charts.is_empty()
    }

    /// Whether a control is there. One that is named needs no panel.
    pub fn offers(&self, control: &str, in_panel: &str) -> bool {
        self.controls.as_ref().map_or(self.has(in_panel), |controls| controls.contains(&control))
    }

    pub fn names_controls(&self) -> bool {
        self.controls.is_some()
    }
}

/// The controls that act on a run, without starting a new one.
pub(super) fn actions_of(scenario: &Scenario) -> Vec<&'static str> {
    let kinds = event_kinds(scenario.is_counter).into_iter();
    kinds.flat_map(|(kind, keys)| if kind == "set" { keys.to_vec() } else { vec![kind] }).collect()
}
