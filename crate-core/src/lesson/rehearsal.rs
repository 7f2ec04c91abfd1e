//! Plays a step as students would: doing nothing, doing it right, and doing it after a wrong turn.

use serde::{Deserialize, Serialize};

use super::{Goal, Lesson, LessonStep, Task};
use crate::batch::{self, Hire, Steps};
use crate::explore::{self, Marking};
use crate::recording::{Budget, FRAME, WINDOW};
use crate::scenario::{Change, Control, Event, Parameter, Settings, SystemKind, Widget};
use crate::{Action, Counter, Moment, Position, Recording, Simulation, Site, Time};

/// How long a run is given after the step's start, or after its last event if that is later.
const PATIENCE: Time = Time::secs(40);
/// How long a student stays on a wrong turn, and how much later the solution comes because of it.
const DETOUR: Time = Time::secs(1);
const DELAY: Time = Time::secs(10);
/// A change shows in a chart only once there is a figure from before it and one from after.
const TIME_TO_SEE: Time = Time(2 * WINDOW.0);

/// [`LessonStep::rehearse`], for a worker.
#[derive(Serialize, Deserialize)]
pub struct RehearseStep {
    /// The text of a lesson that can be read.
    pub lesson: String,
    pub step: usize,
}

impl batch::Task for RehearseStep {
    const KIND: &str = "step";
    /// Nothing for a step with no task.
    type Output = Option<Result<Time, String>>;

    fn start(&self, _: Hire) -> Steps<Self::Output> {
        let step = &Lesson::parse(&self.lesson).expect("it has been read before").steps[self.step];
        batch::done(step.task.as_ref().map(|task| step.rehearse(task)))
    }
}

impl LessonStep {
    /// Gives what is wrong with the task, or else how long its solution takes in a run.
    pub fn rehearse(&self, task: &Task) -> Result<Time, String> {
        for (at, action) in self.actions_of(&task.solution) {
            if at < self.moment.at() {
                return Err(format!("the solution acts at {at}, before the step starts"));
            }
            if !self.shown.lets(action, &self.moment.scenario) {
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
        if self.done_after(&task.goal, &self.moment)?.is_some() {
            return Err("the task is done without doing anything".into());
        }
        let fault = if task.solution == self.moment {
            "the task has no `solution` that changes anything"
        } else {
            "the solution does not do the task"
        };
        let taken = self.done_after(&task.goal, &task.solution)?.ok_or(fault)?;
        if !self.moment.is_race() {
            if task.goal.has_figure() && task.solution.at() + taken < TIME_TO_SEE {
                return Err(format!(
                    "the task ticks before {TIME_TO_SEE} of its figures are on screen: \
                     open the step `at` a later moment, or give the task a `for`"
                ));
            }
            self.try_wrong_turns(task)?;
        }
        Ok(taken)
    }

    /// What the student does in a solution.
    fn actions_of(&self, solution: &Moment) -> Vec<Event> {
        let events = solution.scenario.events.iter().copied();
        events.filter(|event| !self.moment.scenario.events.contains(event)).collect()
    }

    /// Each live control at each of its extremes and back, and each later action of the solution too soon.
    fn try_wrong_turns(&self, task: &Task) -> Result<(), String> {
        let (start, actions) = (task.solution.at(), self.actions_of(&task.solution));
        let live = self.moment.scenario.parameters().filter(|it| it.setting.is_live());
        let mut turns = Vec::from_iter(actions.iter().skip(1).map(|&(_, action)| (action, None)));
        for control in live.filter_map(|parameter| self.shown.control_of(parameter)) {
            let Some(was) = value_at_start(&task.solution, control.parameter) else { continue };
            let back = Some((start + DETOUR, Action::Set(control.parameter.to(was))));
            let others = extremes(&control).into_iter().filter(|change| change.number != was);
            turns.extend(others.map(|change| (Action::Set(change), back)));
        }
        for (wrong, back) in turns {
            let later = actions.iter().map(|&(at, action)| (at + DELAY, action));
            let mut played = task.solution.clone();
            let events = &mut played.scenario.events;
            events.retain(|event| !actions.contains(event));
            events.extend([(start, wrong)].into_iter().chain(back).chain(later));
            events.sort_by_key(|event| event.0);
            // A run that a wrong turn takes past the page's limits tells the student so itself.
            if self.done_after(&task.goal, &played) == Ok(None) {
                return Err(format!(
                    "after the wrong turn \"{wrong}\", the solution no longer does the task"
                ));
            }
        }
        Ok(())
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
        let has_control = |change: &String| {
            let name = change.split('=').next().unwrap_or_default();
            match name.split_once('.') {
                Some(("protocol", "read" | "write")) => is_race && shown.has("paths"),
                Some(("explore" | "topology", _)) if is_race => shown.has("clients"),
                _ => moment.scenario.parameter(name).is_some_and(|it| shown.control_of(it).is_some()),
            }
        };
        moment
            .scenario
            .overrides_to(&solution.scenario)
            .into_iter()
            .find(|change| !given.contains(change) && !has_control(change))
    }

    /// When the goal is met, if it is. The error is why the run or the search could not go on.
    fn done_after(&self, goal: &Goal, played: &Moment) -> Result<Option<Time>, String> {
        match &played.position {
            Position::At(_) if played.scenario.kind() == SystemKind::Counter => {
                self.run::<Counter>(goal, played)
            }
            Position::At(_) => self.run::<Site>(goal, played),
            Position::Race(schedule) => {
                let findings = explore::check(&played.scenario)?;
                let marking = Marking::of(&*findings.model, &schedule.clone().unwrap_or_default());
                Ok(goal.is_met_by(&marking, Some(&findings)).then_some(Time::ZERO))
            }
        }
    }

    fn run<S: Simulation>(&self, goal: &Goal, played: &Moment) -> Result<Option<Time>, String> {
        let mut recording = Recording::<S>::new(&played.scenario, Budget { simulations: 0, snapshots: 0 })
            .expect("the scenario is of this system");
        let start = played.at().max(FRAME);
        let end = played.scenario.events.last().map_or(start, |event| event.0.max(start)) + PATIENCE;
        for now in (start.0..end.0).step_by(FRAME.0 as usize).map(Time) {
            while !recording.is_at(now) {
                recording.approach(now, &mut |_| {});
            }
            if goal.is_met_in(&recording, now, &self.moment) {
                return Ok(Some((now - played.at()).max(FRAME)));
            }
            if let Some((_, cause)) = recording.overrun() {
                return Err(cause.clone());
            }
        }
        Ok(None)
    }
}

fn value_at_start(moment: &Moment, parameter: Parameter) -> Option<f64> {
    let set = moment.scenario.events.iter().rev().find_map(|&(at, action)| match action {
        Action::Set(change) if change.parameter() == parameter && at < moment.at() => Some(change.number),
        _ => None,
    });
    set.or(moment.scenario.value(parameter))
}

/// A slider's ends, and every position of a switch or a menu.
fn extremes(control: &Control) -> Vec<Change> {
    let mut positions = control.positions();
    if let Widget::Slider(stops) = &control.widget {
        positions.drain(1..stops.len() - 1);
    }
    positions
}
