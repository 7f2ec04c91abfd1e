//! Lessons: steps that each show a moment, and may ask for a prediction and set a task.
//! A lecture is a lesson that opens in large type.

mod goal;
mod read;
mod rehearsal;
mod shown;

pub use goal::Goal;
pub use shown::Shown;

use crate::Moment;
use crate::scenario::value::quoted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    pub title: String,
    pub about: String,
    pub is_lecture: bool,
    pub steps: Vec<LessonStep>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LessonStep {
    pub title: String,
    pub text: String,
    pub moment: Moment,
    pub shown: Shown,
    /// Whether a run starts by itself, once any prediction has been made.
    pub plays: bool,
    pub prediction: Option<Prediction>,
    pub task: Option<Task>,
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
