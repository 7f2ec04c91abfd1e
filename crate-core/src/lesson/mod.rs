//! Lessons: steps that each show a moment, and may ask for a prediction and set a task.
//! A lecture is a lesson that opens in large type, and an assignment is one whose tasks have rubrics.

mod condition;
mod goal;
mod read;
mod reading;
mod rehearsal;
mod rubric;
mod shown;
mod trial;
mod variant;

pub(crate) use condition::Condition;
pub use goal::Goal;
pub use reading::Reading;
pub use rehearsal::RehearseStep;
pub use rubric::{Check, Editable, Rubric, add_points, given_path};
pub use shown::Shown;
pub use trial::Evidence;
pub(crate) use trial::Trial;
pub(crate) use variant::next_blank;
pub use variant::{Pick, Variant};

use crate::Moment;
use crate::scenario::value::quoted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    pub title: String,
    pub about: String,
    pub is_lecture: bool,
    /// The name that an assignment's hand-ins carry.
    pub assignment: Option<String>,
    pub is_students_copy: bool,
    pub steps: Vec<LessonStep>,
}

impl Lesson {
    pub fn index_of(&self, id: u32) -> Option<usize> {
        self.steps.iter().position(|step| step.id == id)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LessonStep {
    /// What links and stored work call it. It stays when steps are put before it.
    pub id: u32,
    pub title: String,
    pub text: String,
    pub moment: Moment,
    pub shown: Shown,
    /// Whether a run starts by itself, once any prediction has been made.
    pub plays: bool,
    pub prediction: Option<Prediction>,
    pub task: Option<Task>,
    pub variant: Option<Variant>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub question: String,
    pub choices: Vec<String>,
    /// From 0.
    pub answer: usize,
    pub because: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub text: String,
    pub goal: Goal,
    pub hints: Vec<String>,
    /// Said once it is done.
    pub then: String,
    pub solution: Moment,
    /// Empty outside an assignment.
    pub rubric: Rubric,
}

/// A lecture's file, from the caption and moment of each slide.
pub fn lecture_file(title: &str, slides: &[(String, Moment)]) -> String {
    let slide = |(caption, moment): &(String, Moment)| {
        format!("\n[[step]]\ntitle = {}\n{}", quoted(caption), moment.write(" = "))
    };
    format!(
        "format = 1\ntitle = {}\nlecture = true\n{}",
        quoted(title),
        slides.iter().map(slide).collect::<String>()
    )
}
