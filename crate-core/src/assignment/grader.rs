//! Marks one file, a little at a time.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::flag::plain;
use super::likeness::Likeness;
use super::{Assignment, Flag, HandIn, Judging, Outcome, StudentId};
use crate::batch::{self, Hire, Steps, Task};
use crate::lesson::{Lesson, add_points};
use crate::words::decoded;

/// More than this tell the instructor nothing new.
const MOST_FLAGS: usize = 12;

/// The marks of one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub file: String,
    /// Nothing if the file cannot be read. It may be of another assignment.
    pub hand_in: Option<HandIn>,
    /// One for each of the assignment's tasks, or none if the file is not marked.
    pub tasks: Vec<TaskGrade>,
    pub flags: Vec<Flag>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskGrade {
    pub points: f64,
    pub is_begun: bool,
    pub reason: String,
    /// The fragment that opens the answer on the page. Empty if there is nothing to open.
    pub link: String,
    pub(super) likeness: Likeness,
}

pub struct Grader {
    grade: Grade,
    lesson: Lesson,
    /// The steps yet to be marked, the next one last.
    steps: Vec<usize>,
    judging: Option<Judging>,
}

/// The marking of one file, for a worker.
#[derive(Serialize, Deserialize)]
pub struct Mark {
    pub assignment: Assignment,
    pub file: String,
    /// Or why the file could not be opened.
    pub bytes: Result<Vec<u8>, String>,
    /// As in [`Grader::new`].
    pub sender: Option<StudentId>,
}

impl Task for Mark {
    const KIND: &str = "mark";
    type Output = Grade;

    fn start(&self, _: Hire) -> Steps<Grade> {
        let mut grader = match &self.bytes {
            Ok(bytes) => Grader::new(&self.assignment, &self.file, bytes, self.sender.as_ref()),
            Err(cause) => return batch::done(Grade::of_unreadable(&self.file, cause.clone())),
        };
        Box::new(move || grader.work().map_or(ControlFlow::Continue(None), ControlFlow::Break))
    }
}

impl Grade {
    fn of_unreadable(file: &str, cause: String) -> Grade {
        Grade { file: plain(file), hand_in: None, tasks: Vec::new(), flags: vec![Flag::Damaged(cause)] }
    }

    pub fn student(&self) -> Option<&StudentId> {
        self.hand_in.as_ref().map(|hand_in| &hand_in.student)
    }

    /// Nothing for a file that is not marked.
    pub fn total(&self) -> Option<f64> {
        (!self.tasks.is_empty()).then(|| add_points(self.tasks.iter().map(|task| task.points)))
    }
}

impl Grader {
    /// With a `sender`, a file that names anyone else is not marked.
    pub fn new(assignment: &Assignment, file: &str, bytes: &[u8], sender: Option<&StudentId>) -> Grader {
        let grade = Grade { file: plain(file), hand_in: None, tasks: Vec::new(), flags: Vec::new() };
        let mut grader = Grader { grade, lesson: Lesson::default(), steps: Vec::new(), judging: None };
        match HandIn::parse(&decoded(bytes)) {
            Ok((hand_in, flags)) => {
                grader.grade.flags = if hand_in.assignment != assignment.name {
                    vec![Flag::OtherAssignment(hand_in.assignment.clone())]
                } else if sender.is_some_and(|sender| sender.key() != hand_in.student.key()) {
                    vec![Flag::OtherStudent(hand_in.student.to_string())]
                } else {
                    grader.lesson = assignment.lesson_of(&hand_in.student);
                    grader.steps = assignment.tasks.iter().rev().map(|task| task.step).collect();
                    let strays = hand_in.answers.keys().filter(|step| !grader.steps.contains(step));
                    let strays = strays.map(|&step| Flag::NoSuchTask(step + 1));
                    flags.into_iter().chain(strays).take(MOST_FLAGS).collect()
                };
                grader.grade.hand_in = Some(hand_in);
            }
            Err(flag) => grader.grade.flags.push(flag),
        }
        grader
    }

    /// Does a little more, and gives the grade once it is whole.
    pub fn work(&mut self) -> Option<Grade> {
        let (Some(&index), Some(hand_in)) = (self.steps.last(), &self.grade.hand_in) else {
            return Some(self.grade.clone());
        };
        let step = &self.lesson.steps[index];
        let task = step.task.as_ref().expect("only steps with tasks are marked");
        let mut grade = TaskGrade {
            points: 0.0,
            is_begun: false,
            reason: "There is no answer.".into(),
            link: String::new(),
            likeness: Likeness::default(),
        };
        if let Some(answer) = hand_in.answers.get(&index).filter(|answer| !answer.is_empty()) {
            let judging = self.judging.get_or_insert_with(|| Judging::new(step, &task.rubric, answer));
            judging.work();
            let judging = self.judging.take_if(|judging| judging.is_done())?;
            let (kept, forbidden) = answer.permitted(step, &task.rubric);
            let is_unfinished = judging.results.iter().any(|result| result.outcome == Outcome::Unfinished);
            self.grade.flags.extend(Flag::forbidden(Some(index), forbidden));
            self.grade.flags.extend(is_unfinished.then_some(Flag::Unfinished(index)));
            grade = TaskGrade {
                points: judging.points(),
                is_begun: true,
                reason: judging.reason(),
                link: judging.moment_to_show().map(|moment| moment.to_link()).unwrap_or_default(),
                likeness: Likeness::of(&kept, step, task),
            };
        }
        self.grade.tasks.push(grade);
        self.steps.pop();
        None
    }

    pub fn finish(mut self) -> Grade {
        std::iter::repeat_with(|| self.work()).flatten().next().expect("every trial ends")
    }
}
