//! The lectures that ship, and the moments that the user has saved for one of their own.

use lookaside_core::lesson::{Lesson, lecture_file};
use lookaside_core::scenario::LECTURES;
use yew::prelude::*;

use super::{Command, Tools, typing};
use crate::player::minutes;
use crate::ui::{button, tag};

impl Tools {
    pub(super) fn slides_view(&self, send: &Callback<Command>) -> Html {
        let shipped =
            LECTURES.iter().map(Lesson::of).map(|it| button("", &it.title, send, Command::Teach(it.clone())));
        let mut parts = vec![
            tag(
                "p",
                "",
                "A lecture shows saved moments in large type. Page Down shows the next, and Space plays it.",
            ),
            tag("div", "row", Html::from_iter(shipped)),
            tag("h3", "", "Your own"),
        ];
        let add = Some(("Add this moment", Command::AddSlide));
        parts.extend(
            self.subject
                .iter()
                .map(|_| typing("Caption", "The database is overloaded", &self.typed, add.clone(), send)),
        );
        let slides = self.slides.iter().enumerate().map(|(index, (caption, moment))| {
            let at = if moment.is_race() { String::new() } else { format!(", {}", minutes(moment.at())) };
            let place = tag("span", "quiet", format!(" {}{at} ", moment.scenario.title));
            tag(
                "li",
                "",
                Html::from_iter([
                    caption.into(),
                    place,
                    button("link", "Remove", send, Command::RemoveSlide(index)),
                ]),
            )
        });
        parts.push(tag("ol", "", Html::from_iter(slides)));
        let file = lecture_file("Your lecture", &self.slides);
        parts.push(match Lesson::parse(&file) {
            _ if self.slides.is_empty() => tag("p", "quiet", "Add a moment, close this, find the next, and come back. The list lasts until you leave the page."),
            Ok(lecture) => {
                let save = button("", "Save as a file", send, Command::Save("lecture.toml".into(), file));
                tag("div", "row", Html::from_iter([button("primary", "Present them", send, Command::Teach(lecture)), save]))
            }
            Err(error) => tag("p", "error", error.message),
        });
        parts.into_iter().collect()
    }
}
