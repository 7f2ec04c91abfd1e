//! The dialogs that work on whatever is on screen.

mod editor;
mod sharing;
mod slides;
mod sweep;
mod twin;

use lookaside_core::Moment;
use lookaside_core::lesson::Lesson;
use lookaside_core::scenario::{LECTURES, LESSONS};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use self::editor::Editor;
pub use self::editor::{file_picker, notes};
use self::sharing::EmbedSize;
use self::sweep::Sweeper;
use crate::app::{KEYS, Message};
use crate::host::Host;
use crate::player::Control;
use crate::screen::{Order, Saved, Screen, fits_page};
use crate::ui::{Dialog, button, picture_buttons};

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Sweep,
    Edit,
    Share,
    Embed,
    Export,
    Present,
    Keys,
    Twin,
}

#[derive(Clone)]
pub enum Command {
    Open(Tool),
    Close,
    /// The text of the dialog's one-line input.
    Typed(String),
    Edited(String),
    Dropped(String),
    Revert,
    Apply,
    /// A file's name and text.
    Save(String, String),
    Twin(Vec<String>),
    Size(EmbedSize),
    AddSlide,
    RemoveSlide(usize),
    Teach(Lesson),
}

/// What was on screen when a dialog opened.
struct Subject {
    moment: Moment,
    saved: Saved,
    link: String,
    lesson: Option<LessonSource>,
}

/// Where the lesson on screen came from. Only the Embed dialog looks for a built-in's name.
#[derive(Clone, Copy)]
enum LessonSource {
    BuiltIn(&'static str),
    Own,
}

#[derive(Default)]
pub struct Tools {
    open: Option<Tool>,
    subject: Option<Subject>,
    typed: String,
    refusal: String,
    editor: Editor,
    embed_size: EmbedSize,
    slides: Vec<(String, Moment)>,
}

impl Tools {
    /// Gives what the app must do in turn.
    pub fn handle(
        &mut self,
        command: Command,
        screen: Option<&dyn Screen>,
        lesson: Option<&Lesson>,
        host: &Host,
    ) -> Option<Message> {
        self.refusal.clear();
        match command {
            Command::Open(tool) => {
                let lesson = lesson.map(|lesson| {
                    let mut built_ins = LESSONS.iter().chain(LECTURES);
                    match built_ins.find(|it| tool == Tool::Embed && Lesson::of(it) == *lesson) {
                        Some(built_in) => LessonSource::BuiltIn(built_in.name),
                        None => LessonSource::Own,
                    }
                });
                self.subject = screen.map(|screen| {
                    let moment = screen.moment();
                    Subject { link: moment.to_link(), moment, saved: screen.saved(), lesson }
                });
                (self.open, self.typed) = (Some(tool), String::new());
                if tool == Tool::Edit {
                    self.editor.show(self.subject.as_ref().map(|subject| &subject.moment));
                }
            }
            Command::Close => (self.open, self.subject) = (None, None),
            Command::Typed(text) => self.typed = text,
            Command::Edited(text) => self.editor.edit(text),
            Command::Revert => self.editor.revert(),
            Command::Dropped(text) => {
                self.handle(Command::Open(Tool::Edit), screen, None, host);
                self.editor.edit(text);
                return self.handle(Command::Apply, screen, None, host);
            }
            Command::Apply => {
                let message = self.editor.take()?;
                self.open = None;
                return Some(message);
            }
            Command::Save(name, text) => host.save(&name, &text),
            Command::Twin(overrides) => {
                let twin = self.subject.as_ref()?.moment.changed(&overrides).map_err(|error| error.cause());
                self.refusal = twin.and_then(|twin| fits_page(&twin)).err().unwrap_or_default();
                if !self.refusal.is_empty() {
                    return None;
                }
                self.open.take()?;
                return Some(Message::Order(Order::Control(Control::Twin(overrides))));
            }
            Command::Size(size) => self.embed_size = size,
            Command::AddSlide => {
                let (moment, typed) =
                    (self.subject.as_ref()?.moment.clone(), std::mem::take(&mut self.typed));
                self.slides.push((
                    if typed.trim().is_empty() { moment.scenario.title.clone() } else { typed },
                    moment,
                ));
            }
            Command::RemoveSlide(index) => _ = self.slides.remove(index),
            Command::Teach(lesson) => {
                self.open = None;
                return Some(Message::Teach(lesson));
            }
        }
        None
    }

    pub fn view(&self, send: &Callback<Message>, site: &str, host: &Host) -> Html {
        let send = &send.reform(Message::Tools);
        let (title, content) = match (self.open, &self.subject) {
            (Some(Tool::Keys), _) => ("Keys", keys()),
            (Some(Tool::Present), _) => ("Present", self.slides_view(send)),
            (Some(Tool::Edit), subject) => {
                ("Edit the scenario", self.editor.view(subject.as_ref(), &self.typed, send))
            }
            (None, _) | (_, None) => return Html::default(),
            (Some(Tool::Sweep), Some(it)) => {
                ("Run the scenario at many settings", html! { <Sweeper source={it.moment.source.clone()} /> })
            }
            (Some(Tool::Share), Some(it)) => ("Share this moment", sharing::share(it, site, send)),
            (Some(Tool::Embed), Some(it)) => {
                ("Embed in a course page", sharing::embed(it, self.embed_size, host, send))
            }
            (Some(Tool::Export), Some(it)) => ("Export", export(&it.saved, send)),
            (Some(Tool::Twin), Some(it)) => ("Run a twin beside this run", self.twin_view(&it.moment, send)),
        };
        html! { <Dialog key={title} {title} on_close={send.reform(|()| Command::Close)}>{content}</Dialog> }
    }
}

/// The settings in a list such as `load.rate=500; cache.ttl=5s`.
pub fn settings_in(list: &str) -> impl Iterator<Item = &str> {
    list.split(';').map(str::trim).filter(|setting| !setting.is_empty())
}

fn export(saved: &Saved, send: &Callback<Command>) -> Html {
    let csv = saved.run.iter().map(|run| {
        button("", "Save the series as CSV", send, Command::Save("series.csv".into(), run.0.clone()))
    });
    html! {
        <>
            <div class="row">{picture_buttons(saved.name)}{for csv}</div>
            {saved.picture.clone()}
        </>
    }
}

fn keys() -> Html {
    let entry = |(key, does): (&str, &str)| html! { <><dt>{key}</dt><dd>{does}</dd></> };
    html! { <dl class="keys">{for KEYS.map(entry)}</dl> }
}

/// The dialog's one-line input. With `submit`, it has a button, which Enter presses too.
fn typing(
    label: &'static str,
    example: &'static str,
    typed: &str,
    submit: Option<(&'static str, Command)>,
    send: &Callback<Command>,
) -> Html {
    let oninput = send.reform(|event: InputEvent| {
        Command::Typed(event.target_unchecked_into::<HtmlInputElement>().value())
    });
    let ((name, command), send) = (submit.unzip(), send.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(command) = &command {
            send.emit(command.clone());
        }
    };
    html! {
        <form {onsubmit}>
            <label>{label}<input placeholder={example} value={typed.to_owned()} spellcheck="false" {oninput} /></label>
            if let Some(name) = name { <button>{name}</button> }
        </form>
    }
}
