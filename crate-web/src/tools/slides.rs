//! The lectures that ship, and the moments that the user has saved for one of their own.

use lookaside_core::lesson::{Lesson, lecture_file};
use lookaside_core::scenario::LECTURES;
use yew::prelude::*;

use super::{Command, Tools, typing};
use crate::player::minutes;
use crate::ui::button;

impl Tools {
    pub(super) fn slides_view(&self, send: &Callback<Command>) -> Html {
        let shipped =
            LECTURES.iter().map(Lesson::of).map(|it| button("", &it.title, send, Command::Teach(it.clone())));
        let add = Some(("Add this moment", Command::AddSlide));
        let slides = self.slides.iter().enumerate().map(|(index, (caption, moment))| {
            let at = if moment.is_race() { String::new() } else { format!(", {}", minutes(moment.at())) };
            html! {
                <li>
                    {caption}
                    <span class="quiet">{format!(" {}{at} ", moment.scenario.title)}</span>
                    {button("link", "Remove", send, Command::RemoveSlide(index))}
                </li>
            }
        });
        let file = lecture_file("Your lecture", &self.slides);
        let ending = match Lesson::parse(&file) {
            _ if self.slides.is_empty() => html! {
                <p class="quiet">{"Add a moment, close this, find the next, and come back. The list lasts until you leave the page."}</p>
            },
            Ok(lecture) => html! {
                <div class="row">
                    {button("primary", "Present them", send, Command::Teach(lecture))}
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
                <ol>{for slides}</ol>
                {ending}
            </>
        }
    }
}
