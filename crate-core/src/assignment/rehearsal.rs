//! Plays an assignment for its author: the solution with every seed, and the answers that take no thought.

use serde::{Deserialize, Serialize};

use super::answer::override_for;
use super::{Answer, Assignment, Judging, SEEDS, TaskOutline};
use crate::batch::{self, Hire, Steps, Task};
use crate::lesson::{Editable, LessonStep, Pick, Rubric};
use crate::path::Role;
use crate::scenario::{Change, Form, Parameter, Settings};
use crate::{Scenario, Time};

/// Paths that do not do the job. No task should give them points.
const IDLE_PATHS: [(Role, &str, &str); 3] = [
    (
        Role::Read,
        "never filling the cache",
        "v = cache.get(); if v is hit { return v }; v = db.read(); return v",
    ),
    (Role::Read, "never reading the database", "v = cache.get(); return v"),
    (Role::Read, "returning nothing", "return"),
];
/// A path that does it badly. A task may be about something else, so this gets only a note.
const WASTEFUL_PATH: (Role, &str, &str) = (
    Role::Read,
    "asking the database even after a hit",
    "v = cache.lease_get(); w = db.read(); cache.lease_set(w); return w",
);

/// What came of one variant of one task.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rehearsal {
    pub faults: Vec<String>,
    pub notes: Vec<String>,
    /// How many seeds the solution was played with, and how many cheap answers were.
    pub seeds: u64,
    pub cheap_answers: usize,
}

/// [`Assignment::rehearse`], for a worker.
#[derive(Serialize, Deserialize)]
pub struct RehearseVariant {
    pub assignment: Assignment,
    pub step: usize,
    pub variant: usize,
}

impl Task for RehearseVariant {
    const KIND: &str = "variant";
    type Output = Rehearsal;

    fn start(&self, _: Hire) -> Steps<Rehearsal> {
        batch::done(self.assignment.rehearse(self.step, self.variant))
    }
}

impl Assignment {
    /// Each task, with each of its variants.
    pub fn rehearsals(&self) -> Vec<(&TaskOutline, usize)> {
        self.tasks
            .iter()
            .flat_map(|task| (0..task.variants.max(1)).map(move |variant| (task, variant)))
            .collect()
    }

    pub fn rehearse(&self, step: usize, variant: usize) -> Rehearsal {
        let with_seed =
            |seed| self.variant(&|_, count| Pick { variant: variant % count, seed }).steps.swap_remove(step);
        let first = with_seed(0);
        let Some(rubric) = first.task.as_ref().map(|task| &task.rubric) else { return Rehearsal::default() };
        let is_timed = rubric.checks.iter().any(|check| check.goal.has_figure());
        let seeds = if first.variant.is_some() && is_timed { SEEDS } else { 1 };
        let mut faults = Vec::from_iter((0..seeds).find_map(|seed| fault_in_solution(&with_seed(seed))));
        faults.extend((rubric.out_of() == 0.0).then(|| "the task has no `points`".into()));

        let paths = |paths: &[(Role, &str, &str)]| {
            let editable = paths.iter().filter(|path| rubric.editable.contains(&Editable::Path(path.0)));
            Vec::from_iter(editable.map(|&(role, name, text)| {
                let mut answer = Answer::default();
                answer.put_text(&Editable::Path(role).name(&first.moment.scenario), text);
                (name.to_owned(), answer)
            }))
        };
        let nothing = vec![("doing nothing".into(), Answer::default())];
        let idle = [nothing, paths(&IDLE_PATHS), extremes(rubric, &first.moment.scenario)].concat();
        let wasteful = paths(&[WASTEFUL_PATH]);
        let earned = |(name, answer): &(String, Answer)| {
            let points = Judging::new(&first, rubric, answer).finished().points();
            (points > 0.0).then(|| format!("{name} earns {points} of {} points", rubric.out_of()))
        };
        faults.extend(idle.iter().filter_map(earned));
        let notes = wasteful.iter().filter_map(earned).collect();
        Rehearsal { faults, notes, seeds, cheap_answers: idle.len() + wasteful.len() }
    }
}

fn fault_in_solution(step: &LessonStep) -> Option<String> {
    let task = step.task.as_ref()?;
    let answer = Answer::leading_to(&task.solution, step);
    if let [name, ..] = &answer.permitted(step, &task.rubric).1[..] {
        return Some(format!("the solution sets `{name}`, which is not `editable`"));
    } else if answer.is_empty() && task.rubric.seeks_schedule() {
        return Some(
            "a quick search finds no such schedule: if there is one, give it as `solution.moves`".into(),
        );
    } else if answer.is_empty() {
        return Some("the task has no `solution` that changes anything".into());
    }
    let judging = Judging::new(step, &task.rubric, &answer).finished();
    let seed = step.moment.scenario.seed;
    (!judging.has_passed()).then(|| format!("the solution fails with seed {seed}. {}", judging.reason()))
}

/// Each setting alone at each of its extremes, then all at their least, and all at their most.
fn extremes(rubric: &Rubric, scenario: &Scenario) -> Vec<(String, Answer)> {
    let parameter = |it: &Editable| if let Editable::Parameter(it) = it { Some(*it) } else { None };
    let each = Vec::from_iter(rubric.editable.iter().filter_map(parameter).map(extremes_of));
    let is_new = |change: &&Change| scenario.value(change.parameter()) != Some(change.number);
    let mut sets = Vec::from_iter(each.iter().flatten().filter(is_new).map(|change| vec![change]));
    if each.len() > 1 {
        sets.push(each.iter().filter_map(|changes| changes.first()).collect());
        sets.push(each.iter().filter_map(|changes| changes.last()).collect());
    }
    let answer = |changes: Vec<&Change>| {
        let set = Vec::from_iter(changes.into_iter().map(|change| override_for(*change, scenario)));
        (format!("setting {}", set.join(", ")), Answer { set, schedule: None })
    };
    sets.into_iter().map(answer).collect()
}

fn extremes_of(parameter: Parameter) -> Vec<Change> {
    let time = |zero: bool, most: Time| vec![f64::from(!zero), most.0 as f64];
    let numbers = match parameter.setting.form() {
        Form::Whole(least, most) => vec![least.into(), most.into()],
        Form::Number(most) => vec![0.0, most],
        Form::Duration { zero, never: true } => time(zero, Time::NEVER),
        Form::Duration { zero, .. } | Form::Mean { zero } => time(zero, Time::LONGEST),
        Form::Choice => (0..parameter.setting.choices().len()).map(|choice| choice as f64).collect(),
        _ => vec![0.0, 1.0],
    };
    numbers.into_iter().map(|number| parameter.to(number)).collect()
}
