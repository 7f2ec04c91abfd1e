//! The list of lessons and lectures.

use lookaside_core::lesson::{Lesson, Step};
use lookaside_core::scenario::{LECTURES, LESSONS};
use lookaside_core::words::counted;
use yew::prelude::*;

use super::Guide;
use crate::app::Message;
use crate::host::Host;
use crate::tools::file_picker;
use crate::ui::tag;

#[derive(Default)]
pub struct Shelf {
    lessons: Vec<Lesson>,
    /// The tasks that have been done, each by [`name_of`].
    done: Vec<String>,
}

/// Not by number, so that it outlasts a new step before it.
fn name_of(lesson: &Lesson, step: &Step) -> String {
    format!("{}: {}", lesson.title, step.title)
}

impl Shelf {
    pub fn stock(&mut self, host: &Host) {
        if self.lessons.is_empty() {
            self.lessons.extend(LESSONS.iter().chain(LECTURES).map(Lesson::of));
        }
        // Another tab may have added some.
        for task in host.recall() {
            self.add(task);
        }
    }

    fn add(&mut self, task: String) {
        if !self.done.contains(&task) {
            self.done.push(task);
        }
    }

    pub fn note(&mut self, guide: &Guide, host: &Host) {
        self.stock(host);
        if self.lessons.contains(&guide.lesson) {
            self.add(name_of(&guide.lesson, guide.current()));
            host.remember(self.done.clone());
        }
    }

    pub fn forget(&mut self, host: &Host) {
        self.done.clear();
        host.remember(Vec::new());
    }

    pub fn view(&self, send: &Callback<Message>) -> Html {
        let card = |(index, lesson): (usize, &Lesson)| {
            let tasks = lesson.steps.iter().filter(|step| step.task.is_some()).count();
            let done = lesson.steps.iter().filter(|step| self.done.contains(&name_of(lesson, step))).count();
            let (title, extent) = match (lesson.is_lecture, done) {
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
                    self.lessons.iter().enumerate().filter(|it| it.1.is_lecture == lectures).map(card),
                ),
            )
        };
        let forget = html! {
            <button disabled={self.done.is_empty()} onclick={send.reform(|_| Message::Forget)}>{"Forget my progress"}</button>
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
            tag("div", "row", Html::from_iter([file_picker("Open a lesson of your own"), forget])),
        ];
        tag("div", "shelf", Html::from_iter(parts))
    }
}
