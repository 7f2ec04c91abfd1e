//! Takes a student through a lesson, or an audience through a lecture.

mod shelf;
mod view;

use lookaside_core::Moment;
use lookaside_core::lesson::{Lesson, LessonStep, Shown};
pub use shelf::Shelf;
pub use view::marked;
use wasm_bindgen::JsValue;

use crate::player::Start;
use crate::screen::Screen;

#[derive(Clone, Copy)]
pub enum Command {
    Go(usize),
    Back,
    Next,
    Again,
    Predict(usize),
    Hint,
    Solve,
    LargeType,
    UsualType,
    Leave,
}

/// What a command asks of the app.
pub enum Effect {
    None,
    Show(Box<Moment>, Start),
    Play,
    Leave,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    predicted: Option<usize>,
    hints: usize,
    helped: bool,
    done: bool,
}

pub struct Guide {
    pub lesson: Lesson,
    step: usize,
    pub is_large: bool,
    /// For each step.
    progress: Vec<Progress>,
}

impl Guide {
    pub fn new(lesson: Lesson) -> Guide {
        let progress = vec![Progress::default(); lesson.steps.len()];
        Guide { is_large: lesson.is_lecture, lesson, step: 0, progress }
    }

    fn current(&self) -> &LessonStep {
        &self.lesson.steps[self.step]
    }

    pub fn shown(&self) -> &Shown {
        &self.current().shown
    }

    pub fn awaits_prediction(&self) -> bool {
        self.current().prediction.is_some() && self.progress[self.step].predicted.is_none()
    }

    fn show_step(&self) -> Effect {
        let plays = self.current().plays && !self.awaits_prediction();
        Effect::Show(
            Box::new(self.current().moment.clone()),
            if plays { Start::Playing } else { Start::Paused },
        )
    }

    pub fn handle(&mut self, command: Command) -> Effect {
        let (step, progress) = (&self.lesson.steps[self.step], &mut self.progress[self.step]);
        match command {
            Command::Go(index) if index >= self.lesson.steps.len() || index == self.step => {}
            Command::Back => return self.handle(Command::Go(self.step.saturating_sub(1))),
            Command::Next => return self.handle(Command::Go(self.step + 1)),
            Command::Go(index) => {
                self.step = index;
                return self.show_step();
            }
            Command::Again => return self.show_step(),
            Command::Predict(choice) => {
                let is_run = !step.moment.is_race();
                if progress.predicted.get_or_insert(choice) == &choice && step.plays && is_run {
                    return Effect::Play;
                }
            }
            Command::Hint => progress.hints += 1,
            Command::Solve => {
                progress.helped = true;
                return step.task.as_ref().map_or(Effect::None, |task| {
                    Effect::Show(Box::new(task.solution.clone()), Start::Playing)
                });
            }
            Command::LargeType => self.is_large = true,
            Command::UsualType => self.is_large = false,
            Command::Leave => return Effect::Leave,
        }
        Effect::None
    }

    /// Gives the details of the event to send, if the task has just been done.
    pub fn judge(&mut self, screen: &dyn Screen) -> Option<[(&'static str, JsValue); 4]> {
        let (step, progress) = (&self.lesson.steps[self.step], &mut self.progress[self.step]);
        let task = step.task.as_ref().filter(|_| !progress.done)?;
        progress.done = screen.meets(&task.goal, &step.moment);
        progress.done.then(|| {
            [
                ("lesson", self.lesson.title.as_str().into()),
                ("step", (self.step as u32 + 1).into()),
                ("task", task.text.as_str().into()),
                ("helped", progress.helped.into()),
            ]
        })
    }
}
