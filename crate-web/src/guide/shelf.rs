//! The list of lessons and lectures.

use lookaside_core::lesson::{Lesson, LessonStep};
use lookaside_core::scenario::{LECTURES, LESSONS};
use lookaside_core::words::counted;
use yew::prelude::*;

use super::Guide;
use crate::app::Message;
use crate::host::Host;
use crate::tools::file_picker;

#[derive(Default)]
pub struct Shelf {
    lessons: Vec<Lesson>,
    /// The tasks that have been done, each by [`name_of`].
    done: Vec<String>,
}

/// A task is remembered by title, so that adding a step before it does not move the tick.
fn name_of(lesson: &Lesson, step: &LessonStep) -> String {
    format!("{}: {}", lesson.title, step.title)
}

impl Shelf {
    pub fn load(&mut self, host: &Host) {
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
        self.load(host);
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
            let chosen = lesson.clone();
            html! {
                <button onclick={send.reform(move |_| Message::Teach(chosen.clone()))}>
                    <b>{title}</b>{" "}<span>{&lesson.about}</span>{" "}<span class="quiet">{extent}</span>
                </button>
            }
        };
        let (lectures, lessons): (Vec<_>, Vec<_>) =
            self.lessons.iter().enumerate().partition(|(_, lesson)| lesson.is_lecture);
        html! {
            <div class="shelf">
                <h2>{"Lessons"}</h2>
                <p>{"From one cache to regions and counters. In each you predict, act and see, and the simulation ticks your tasks."}</p>
                <div class="cards">{for lessons.into_iter().map(card)}</div>
                <h2>{"Lectures"}</h2>
                <p>{"Saved moments in large type. Page Down shows the next, and Space plays it."}</p>
                <div class="cards">{for lectures.into_iter().map(card)}</div>
                <div class="row">
                    {file_picker("Open a lesson of your own")}
                    <button disabled={self.done.is_empty()} onclick={send.reform(|_| Message::Forget)}>{"Forget my progress"}</button>
                </div>
            </div>
        }
    }
}
