//! What must happen in the engine for a task to be done.

use super::shown::actions_of;
use crate::explore::{self, Findings, Marking};
use crate::recording::DETAIL;
use crate::scenario::Event;
use crate::{Figures, Moment, Recording, Simulation, Time, suggest};

/// All of these conditions at once.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub(super) conditions: Vec<Condition>,
    /// For how long they must hold, in a run.
    pub(super) lasting: Time,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Condition {
    /// `did fail`: the student has used this control.
    Did(&'static str),
    /// `db_load < 1` in a run, or `stuck` in the schedule on screen.
    Holds(Test),
    /// `never stuck`: a complete search finds no such schedule.
    Never(Test),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Test {
    name: &'static str,
    /// Whether a value below, at and above the bound passes.
    passes: [bool; 3],
    bound: f64,
}

const SIGNS: [(&str, [bool; 3]); 6] = [
    ("==", [false, true, false]),
    ("<=", [true, true, false]),
    (">=", [false, true, true]),
    ("<", [true, false, false]),
    (">", [false, false, true]),
    ("=", [false, true, false]),
];

impl Test {
    fn parse(text: &str, known: &[&'static str]) -> Result<Test, String> {
        let split = SIGNS.iter().find_map(|&(sign, passes)| Some((text.split_once(sign)?, passes)));
        let ((name, bound), passes) = split.unwrap_or(((text, "0"), [false, false, true]));
        let (name, bound) = (name.trim(), bound.trim());
        let test = Test {
            name: suggest::among(name, known, "measure or verdict")?,
            passes,
            bound: bound
                .parse()
                .ok()
                .filter(|bound: &f64| bound.is_finite())
                .ok_or(format!("`{bound}` is not a number"))?,
        };
        match test.name.ends_with("_rate") && test.bound > 1.0 {
            true => {
                Err(format!("`{name}` is a share from 0 to 1: for {bound}%, write {}", test.bound / 100.0))
            }
            false => Ok(test),
        }
    }

    fn passes(&self, value: f64) -> bool {
        self.passes[usize::from(value >= self.bound) + usize::from(value > self.bound)]
    }
}

impl Condition {
    pub(super) fn parse(text: &str, moment: &Moment) -> Result<Condition, String> {
        let (scenario, is_race) = (&moment.scenario, moment.is_race());
        let known: Vec<_> = match is_race {
            true => explore::model_of(scenario)?.questions().iter().map(|question| question.name).collect(),
            false => scenario.measure_names().into_iter().chain(["t_s"]).collect(),
        };
        match (text.trim().split_once(' '), is_race) {
            (Some(("did", control)), false) => {
                suggest::among(control.trim(), &actions_of(scenario), "action").map(Condition::Did)
            }
            (Some(("never", test)), true) => Test::parse(test, &known).map(Condition::Never),
            (Some(("did", _)), true) => Err("`did` is for a run, and this is a race".into()),
            (Some(("never", _)), false) => Err("`never` is for a race, and this is a run".into()),
            _ => Test::parse(text, &known).map(Condition::Holds),
        }
    }
}

impl Goal {
    /// Whether it has been met in the latest minute of a run that began as `step`.
    pub fn is_met_in<S: Simulation>(&self, recording: &Recording<S>, now: Time, step: &Moment) -> bool {
        let by_student = |event: &&Event| !step.scenario.events.contains(event);
        let holds = |condition: &Condition, at: Time, figures: &Figures| match condition {
            Condition::Did(control) => recording
                .events()
                .iter()
                .filter(by_student)
                .any(|event| event.0 <= at && event.1.control() == *control),
            Condition::Holds(test) => test.passes(figures.get(test.name).unwrap_or(at.as_secs())),
            Condition::Never(_) => false,
        };
        let mut since = None;
        recording.points(step.at().max(now - DETAIL.min(now)), now).any(|(at, figures)| {
            since = since.or(Some(at)).filter(|_| self.conditions.iter().all(|it| holds(it, at, figures)));
            since.is_some_and(|since| since + self.lasting <= at)
        })
    }

    pub fn is_met_by(&self, schedule: &Marking, findings: Option<&Findings>) -> bool {
        self.conditions.iter().all(|condition| match condition {
            Condition::Holds(test) => {
                schedule.scores.iter().any(|it| it.0.name == test.name && test.passes(it.1.into()))
            }
            Condition::Never(test) => findings
                .filter(|findings| findings.complete)
                .and_then(|findings| findings.answer(test.name))
                .is_some_and(|worst| !test.passes(worst.score.into())),
            Condition::Did(_) => false,
        })
    }

    /// The question of a race that a schedule must answer, if there is one.
    pub fn sought(&self) -> Option<&'static str> {
        self.conditions
            .iter()
            .find_map(|it| if let Condition::Holds(test) = it { Some(test.name) } else { None })
    }
}
