//! A sweep of the run on screen.

use lookaside_core::sweep::Sweep;
use lookaside_core::{Action, Moment, Scenario};

/// Each point has the run's settings and actions, and lasts at least to the moment on screen. As with a
/// twin, an action that sets what is varied is left out. With nothing varied, the experiment's choices are.
pub fn sweep_of(moment: &Moment, varied: &[&str], seeds: usize) -> Result<Sweep, String> {
    let duration = moment.scenario.duration.max(moment.at());
    let mut sweep = Sweep::new(&moment.to_file(duration), &[], varied, seeds).map_err(|it| it.to_string())?;
    for (index, (_, point)) in sweep.points.iter_mut().enumerate() {
        if varied.is_empty() {
            *point = Scenario { duration, ..moment.with(&moment.overrides_for_choice(index))?.scenario };
        }
        let is_varied = |name| sweep.columns.iter().any(|column| column == name);
        point
            .events
            .retain(|event| !matches!(event.1, Action::Set(change) if is_varied(change.setting.name())));
    }
    Ok(sweep)
}
