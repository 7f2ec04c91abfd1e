//! Input at its limits and past them. Tests run with overflow checks, so a sum that wraps is a failure.

mod allowance;
mod extremes;
mod refusals;

use lookaside_core::Scenario;
use lookaside_core::scenario::{ScenarioError, Setting};

/// The least that a file needs for a setting to mean something.
fn file_for(setting: &str) -> &'static str {
    if setting.starts_with("counter.") { "format = 1\n[counter]" } else { "format = 1" }
}

fn with(setting: &str, value: &str) -> Result<Scenario, ScenarioError> {
    Scenario::parse_with(file_for(setting), &[&format!("{setting}={value}")])
}

/// Each setting that is a number, with the least and the most that its refusals name.
fn ranges() -> Vec<(&'static str, u64, u64)> {
    let range = |setting| {
        let message = with(setting, "-1").err()?.message.replace(',', "");
        let (least, most) = message.split_once("number from ")?.1.split_once(" to ")?;
        Some((setting, least.parse().unwrap(), most.parse().unwrap()))
    };
    setting_names().filter_map(range).collect()
}

fn durations() -> Vec<&'static str> {
    let is_duration = |setting: &&str| with(setting, "10").is_err_and(|it| it.message.contains("a duration"));
    setting_names().filter(is_duration).collect()
}

fn setting_names() -> impl Iterator<Item = &'static str> {
    Setting::all().filter(|setting| !setting.is_in_list()).map(Setting::name)
}
