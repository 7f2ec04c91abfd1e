//! Which parts of a view a lesson's step or an embed shows.

use crate::scenario::{Setting, SiteAction, Widget, event_kinds};
use crate::suggest::among;
use crate::{Action, Measure, Scenario};

const SHARED_PANELS: &[&str] = &["sentence", "switches", "sliders", "paths"];
const RUN_PANELS: &[&str] = &["advice", "actions", "map", "charts", "twin", "stale-reads", "timeline"];
const RACE_PANELS: &[&str] = &["races", "diagram", "verdicts", "fix", "clients"];
/// These are only in the menus of the map's parts.
const ON_THE_MAP: &[&str] = &["cut-replication", "cut-invalidation", "heal-invalidation", "end-warm-up"];

/// With no list, everything is shown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shown {
    panels: Option<Vec<&'static str>>,
    /// The measures among the panels, each of which is a chart.
    pub charts: Vec<Measure>,
    controls: Option<Vec<&'static str>>,
}

impl Shown {
    pub fn set_panels(&mut self, names: &[&str], scenario: &Scenario) -> Result<(), String> {
        let measures = scenario.measures();
        let charts: Vec<_> = measures.iter().map(|measure| measure.name()).collect();
        let known = [SHARED_PANELS, RUN_PANELS, RACE_PANELS, &charts].concat();
        let panels: Vec<_> =
            names.iter().map(|name| among(name, &known, "panel or measure")).collect::<Result<_, _>>()?;
        self.charts = panels.iter().filter_map(|name| Measure::named(name, &measures).ok()).collect();
        self.panels = Some(panels);
        Ok(())
    }

    /// Checks that each panel is one that a race has, or one that a run has.
    pub(super) fn check_for(&self, is_race: bool) -> Result<(), String> {
        let misfit = |panel: &&&str| !SHARED_PANELS.contains(panel) && RACE_PANELS.contains(panel) != is_race;
        let kind = if is_race { "race" } else { "run" };
        self.panels
            .iter()
            .flatten()
            .find(misfit)
            .map_or(Ok(()), |panel| Err(format!("a {kind} has no panel `{panel}`")))
    }

    pub fn set_controls(&mut self, names: &[&str], scenario: &Scenario) -> Result<(), String> {
        let known = controls_of(scenario);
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

    /// Whether a student can do this somewhere on screen.
    pub(super) fn lets(&self, action: Action) -> bool {
        let control = action.control();
        match action {
            Action::Site(SiteAction::Read { .. }) => false,
            Action::Set(change) => has_widget(change.setting) && self.lets_set(control),
            _ if ON_THE_MAP.contains(&control) => self.has("map") && self.offers(control, "map"),
            _ => self.offers(control, "actions") || self.offers(control, "map"),
        }
    }

    pub(super) fn lets_set(&self, control: &str) -> bool {
        self.offers(control, "switches") || self.offers(control, "sliders")
    }

    pub fn names_controls(&self) -> bool {
        self.controls.is_some()
    }
}

fn has_widget(setting: Setting) -> bool {
    setting.control().is_some_and(|control| !matches!(control.widget, Widget::Hidden))
}

/// Only a file or a script can do a `read`.
pub(super) fn controls_of(scenario: &Scenario) -> Vec<&'static str> {
    let kinds = event_kinds(scenario.kind())
        .into_iter()
        .map(|(kind, _)| kind)
        .filter(|kind| !["read", "set"].contains(kind));
    let is_offered = |&it: &Setting| has_widget(it) && (it.applies_to(scenario.kind()) || !it.is_live());
    kinds.chain(Setting::all().filter(is_offered).map(Setting::key)).chain(["choice"]).collect()
}

/// The controls that act on a run, without starting a new one.
pub(super) fn actions_of(scenario: &Scenario) -> Vec<&'static str> {
    let kinds = event_kinds(scenario.kind()).into_iter();
    kinds.flat_map(|(kind, keys)| if kind == "set" { keys } else { vec![kind] }).collect()
}
