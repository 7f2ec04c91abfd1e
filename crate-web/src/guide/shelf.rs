//! The list of lessons and lectures.

use lookaside_core::lesson::Lesson;
use lookaside_core::scenario::{LECTURES, LESSONS};
use lookaside_core::words::counted;
use yew::prelude::*;

use super::Guide;
use crate::app::Message;
use crate::tools::file_picker;
use crate::ui::tag;

/// Each with the steps whose task has been done.
#[derive(Default)]
pub struct Shelf(Vec<(Lesson, Vec<usize>)>);

impl Shelf {
    pub fn stock(&mut self) {
        if self.0.is_empty() {
            self.0.extend(LESSONS.iter().chain(LECTURES).map(|built_in| (Lesson::of(built_in), Vec::new())));
        }
    }

    pub fn note(&mut self, guide: &Guide) {
        self.stock();
        let entry = self.0.iter_mut().find(|entry| entry.0 == guide.lesson && !entry.1.contains(&guide.step));
        entry.into_iter().for_each(|entry| entry.1.push(guide.step));
    }

    pub fn view(&self, send: &Callback<Message>) -> Html {
        let card = |(index, (lesson, done)): (usize, &(Lesson, Vec<usize>))| {
            let tasks = lesson.steps.iter().filter(|step| step.task.is_some()).count();
            let (title, extent) = match (lesson.is_lecture, done.len()) {
                (true, _) => (lesson.title.clone(), counted(lesson.steps.len(), "slide")),
                (_, 0) => (format!("{}. {}", index + 1, lesson.title), counted(tasks, "task")),
                (_, done) => (
                    format!("{}. {}", index + 1, lesson.title),
                    format!("{done} of {} done", counted(tasks, "task")),
                ),
            };
            let (about, lesson) = (tag("span", "", &lesson.about), lesson.clone());
            html! {
                <button onclick={send.reform(move |_| Message::Teach(lesson.clone()))}>
                    {tag("b", "", title)}{" "}{about}{" "}{tag("span", "quiet", extent)}
                </button>
            }
        };
        let cards = |lectures| {
            tag(
                "div",
                "cards",
                Html::from_iter(
                    self.0.iter().enumerate().filter(|it| it.1.0.is_lecture == lectures).map(card),
                ),
            )
        };
        let parts = [
            tag("h2", "", "Lessons"),
            tag(
                "p",
                "",
                "From one cache to regions and counters. In each you predict, act and see, and the simulation ticks your tasks.",
            ),
            cards(false),
            tag("h2", "", "Lectures"),
            tag("p", "", "Saved moments in large type. Page Down shows the next, and Space plays it."),
            cards(true),
            tag("div", "row", file_picker("Open a lesson of your own")),
        ];
        tag("div", "shelf", Html::from_iter(parts))
    }
}
