//! Plays a step as a student would, so that its author knows that the task can be done and is not done already.

use super::shown::controls_of;
use super::{Goal, LessonStep, Task};
use crate::explore::{self, Marking};
use crate::recording::{Budget, FRAME, WINDOW};
use crate::scenario::SystemKind;
use crate::{Counter, Moment, Position, Recording, Simulation, Site, Time};

/// How long a run is given after the step's start, or after its last event if that is later.
const PATIENCE: Time = Time::secs(40);

impl LessonStep {
    /// Gives what is wrong with the task, or else how long its solution takes in a run.
    pub fn rehearse(&self, task: &Task) -> Result<Time, String> {
        let added =
            task.solution.scenario.events.iter().filter(|event| !self.moment.scenario.events.contains(event));
        for &(at, action) in added {
            if at < self.moment.at() {
                return Err(format!("the solution acts at {at}, before the step starts"));
            }
            if !self.shown.lets(action) {
                return Err(format!(
                    "the solution needs the control `{}`, which the step does not offer",
                    action.control()
                ));
            }
        }
        if let Some(change) = self.change_out_of_reach(&task.solution) {
            return Err(format!("the solution sets `{change}`, for which the step offers no control"));
        }
        if self.moment.is_race() && task.goal.sought().is_some() && !self.shown.has("diagram") {
            return Err("the task needs the panel `diagram`, which has the moves".into());
        }
        if self.done_after(&task.goal, &self.moment).is_some() {
            return Err("the task is done without doing anything".into());
        }
        let fault = if task.solution == self.moment {
            "the task has no `solution` that changes anything"
        } else {
            "the solution does not do the task"
        };
        self.done_after(&task.goal, &task.solution).ok_or_else(|| fault.into())
    }

    /// A setting of the solution that the student has no way to make.
    fn change_out_of_reach(&self, solution: &Moment) -> Option<String> {
        let (moment, shown, is_race) = (&self.moment, &self.shown, self.moment.is_race());
        let mut given = Vec::new();
        if is_race && shown.has("fix") {
            given.extend(
                moment.scenario.fix.iter().flat_map(|fix| moment.scenario.overrides_to(&fix.scenario)),
            );
        } else if !is_race && shown.offers("choice", "advice") {
            given.extend(moment.overrides_for_choice(solution.choice()));
        }
        let controls = controls_of(&moment.scenario);
        let has_control =
            |change: &String| match change.split('=').next().and_then(|name| name.rsplit_once('.')) {
                Some(("protocol", "read" | "write")) => is_race && shown.has("paths"),
                Some(("explore" | "topology", _)) if is_race => shown.has("clients"),
                Some((_, key)) => controls.contains(&key) && shown.lets_set(key),
                None => false,
            };
        moment
            .scenario
            .overrides_to(&solution.scenario)
            .into_iter()
            .find(|change| !given.contains(change) && !has_control(change))
    }

    fn done_after(&self, goal: &Goal, played: &Moment) -> Option<Time> {
        match &played.position {
            Position::At(_) if played.scenario.kind() == SystemKind::Counter => {
                self.run::<Counter>(goal, played)
            }
            Position::At(_) => self.run::<Site>(goal, played),
            Position::Race(schedule) => {
                let findings = explore::check(&played.scenario).ok()?;
                let marking = Marking::of(&*findings.model, &schedule.clone().unwrap_or_default());
                goal.is_met_by(&marking, Some(&findings)).then_some(Time::ZERO)
            }
        }
    }

    fn run<S: Simulation>(&self, goal: &Goal, played: &Moment) -> Option<Time> {
        let mut recording = Recording::<S>::new(&played.scenario, Budget { simulations: 0, snapshots: 0 })?;
        let start = played.at().max(FRAME);
        let end = played.scenario.events.last().map_or(start, |event| event.0.max(start)) + PATIENCE;
        let met = |&now: &Time| {
            while !recording.is_at(now) {
                recording.approach(now, &mut |_| {});
            }
            goal.is_met_in(&recording, now, &self.moment)
        };
        (start.0..end.0).step_by(WINDOW.0 as usize).map(Time).find(met).map(|now| now - start)
    }
}
