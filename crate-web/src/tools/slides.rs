//! The lectures that ship, and the moments that the user has saved for one of their own.

use lookaside_core::Source;
use lookaside_core::lesson::{Lesson, lecture_file};
use lookaside_core::scenario::LECTURES;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{Command, Tools, typing};
use crate::player::minutes;
use crate::ui::button;
use crate::work::{Field, Work};

/// A change to the deck.
#[derive(Clone)]
pub enum Edit {
    Rename(usize, String),
    /// Swaps a slide with the one before it.
    Raise(usize),
    Remove(usize),
    /// Takes the captions and moments of the lecture on screen.
    Import,
}

impl Edit {
    pub fn field(&self) -> Option<Field> {
        if let Edit::Rename(index, _) = *self { Some(Field::Caption(index)) } else { None }
    }

    pub fn apply(self, work: &mut Work) {
        match self {
            Edit::Rename(index, _) | Edit::Raise(index) | Edit::Remove(index) if index >= work.deck.len() => {
            }
            Edit::Rename(index, caption) => work.deck[index].0 = caption,
            Edit::Raise(index) => work.deck.swap(index, index.saturating_sub(1)),
            Edit::Remove(index) => _ = work.deck.remove(index),
            Edit::Import => {
                let steps = work.guide().into_iter().flat_map(|guide| &guide.lesson.steps);
                work.deck = steps.map(|step| (step.title.clone(), step.moment.clone())).collect();
            }
        }
    }
}

impl Tools {
    pub(super) fn slides_view(&self, work: &Work, send: &Callback<Command>) -> Html {
        let shipped = LECTURES
            .iter()
            .map(|it| button("", &Lesson::of(it).title, send, Command::Teach(Source::BuiltIn(it))));
        let edit = &send.reform(Command::Deck);
        let add = Some(("Add this moment", Command::AddSlide));
        let slides = work.deck.iter().enumerate().map(|(index, (caption, moment))| {
            let at = if moment.is_race() { String::new() } else { format!(", {}", minutes(moment.at())) };
            let oninput = edit.reform(move |event: InputEvent| {
                Edit::Rename(index, event.target_unchecked_into::<HtmlInputElement>().value())
            });
            html! {
                <li>
                    <input aria-label={format!("Slide {}", index + 1)} value={caption.clone()} {oninput} />
                    <span class="quiet">{format!(" {}{at} ", moment.scenario.title)}</span>
                    if index > 0 { {button("link", "Move up", edit, Edit::Raise(index))}{" "} }
                    {button("link", "Remove", edit, Edit::Remove(index))}
                </li>
            }
        });
        let file = lecture_file("Your lecture", &work.deck);
        let ending = match Lesson::parse(&file) {
            _ if work.deck.is_empty() => html! {
                <p class="quiet">{"Add a moment, close this, find the next, and come back. The list lasts until you close this tab."}</p>
            },
            Ok(_) => html! {
                <div class="row">
                    {button("primary", "Present them", send, Command::Teach(Source::Own(file.as_str().into())))}
                    {button("", "Save as a file", send, Command::Save("lecture.toml".into(), file))}
                </div>
            },
            Err(error) => html! { <p class="error">{error.message}</p> },
        };
        html! {
            <>
                <p>{"A lecture shows saved moments in large type. Page Down shows the next, and Space plays it."}</p>
                <div class="row">{for shipped}</div>
                <h3>{"Your own"}</h3>
                if self.subject.is_some() { {typing("Caption", "The database is overloaded", &self.typed, add, send)} }
                if work.guide().is_some_and(|guide| guide.lesson.is_lecture) {
                    <div class="row">{button("", "Edit the slides of this lecture", edit, Edit::Import)}</div>
                }
                <ol>{for slides}</ol>
                {ending}
            </>
        }
    }
}
