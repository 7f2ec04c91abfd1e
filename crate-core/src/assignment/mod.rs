//! Assignments: lessons with points, which students hand in and an instructor marks.
//!
//! An [`Assignment`] gives each student a [`Lesson`] of their own. A [`HandIn`] holds only their changes. A
//! [`Grader`] applies those that are permitted to the instructor's file, and judges them by the lesson's goals.

mod answer;
mod copy;
mod flag;
mod gradebook;
mod grader;
mod hand_in;
mod judging;
mod likeness;
mod rehearsal;

pub use answer::Answer;
pub use flag::Flag;
pub use gradebook::Gradebook;
pub use grader::{Grade, Grader, Mark, TaskGrade};
pub use hand_in::{HandIn, StudentId};
pub use judging::{CheckResult, Judging, Outcome, Why};
pub use rehearsal::{Rehearsal, RehearseVariant};

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use serde::{Deserialize, Serialize};

use crate::lesson::{Lesson, Pick, add_points};
use crate::scenario::{Location, ScenarioError};

/// A student gets one of this many seeds. They are few, so that a rehearsal can play every one.
const SEEDS: u64 = 8;

/// A file of which every variant can be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    text: String,
    pub name: String,
    pub title: String,
    pub tasks: Vec<TaskOutline>,
    pub is_students_copy: bool,
}

/// What a task has in every variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskOutline {
    /// From 0.
    pub step: usize,
    pub title: String,
    pub out_of: f64,
    /// 0 for a step that is the same for all.
    pub variants: usize,
    pub has_hidden_checks: bool,
}

impl Assignment {
    pub fn parse(text: &str) -> Result<Assignment, ScenarioError> {
        let lesson = Lesson::parse(text)?;
        let Some(name) = lesson.assignment else {
            let message = "this lesson is no assignment: give it `assignment = \"NAME\"`".into();
            return Err(ScenarioError { message, location: Location::in_text(text, 0) });
        };
        let counts =
            Vec::from_iter(lesson.steps.iter().map(|it| it.variant.as_ref().map_or(0, |it| it.count)));
        for variant in 1..counts.iter().copied().max().unwrap_or(0) {
            Lesson::parse_variant(text, &|_, count| Pick { variant: variant % count, seed: 0 })?;
        }
        let tasks = lesson.steps.into_iter().enumerate().filter_map(|(step, it)| {
            let rubric = it.task?.rubric;
            let has_hidden_checks = rubric.checks.iter().any(|check| check.is_hidden);
            let title = if it.title.is_empty() { format!("Step {}", step + 1) } else { it.title };
            Some(TaskOutline {
                step,
                title,
                out_of: rubric.out_of(),
                variants: counts[step],
                has_hidden_checks,
            })
        });
        let title = if lesson.title.is_empty() { name.clone() } else { lesson.title };
        let is_students_copy = lesson.is_students_copy;
        Ok(Assignment { text: text.into(), name, title, tasks: tasks.collect(), is_students_copy })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn out_of(&self) -> f64 {
        add_points(self.tasks.iter().map(|task| task.out_of))
    }

    /// With the student's variants, as it is marked. What an id picks never changes between releases.
    pub fn lesson_of(&self, student: &StudentId) -> Lesson {
        let mix = |hash: u64, more: u64| SplitMix64::seed_from_u64(hash ^ more).next_u64();
        let hash = format!("{}\n{}", self.name, student.key()).bytes().map(u64::from).fold(0, mix);
        self.variant(&|step, count| {
            let (draw, count) = (mix(hash, step as u64), count as u64);
            Pick { variant: (draw % count) as usize, seed: draw / count % SEEDS }
        })
    }

    /// The same as the student may see it, whichever copy this is.
    pub fn shown_to(&self, student: &StudentId) -> Lesson {
        let mut lesson = self.lesson_of(student);
        lesson.steps.iter_mut().flat_map(|step| &mut step.task).for_each(|task| task.rubric.hide_checks());
        lesson
    }

    fn variant(&self, picker: &dyn Fn(usize, usize) -> Pick) -> Lesson {
        Lesson::parse_variant(&self.text, picker)
            .expect("each variant has been read, and none depends on another")
    }
}
