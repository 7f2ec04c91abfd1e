//! The Races view: step through a race, edit its protocol, and check every schedule.

mod editor;
mod list;
mod scheduler;
mod setup;
#[cfg(test)]
mod tests;
mod verdicts;
mod workshop;

use gloo::render::{AnimationFrame, request_animation_frame};
use lookaside_core::Scenario;
use lookaside_core::scenario::{BuiltIn, RACES};
use yew::prelude::*;

use self::workshop::{Command, Workshop};
use crate::app::Chrome;
use crate::ui::{clock, select};

/// How long a search may hold the thread in each animation frame.
const SLICE_MS: f64 = 10.0;
const REFRESH_MS: f64 = 120.0;

#[derive(Properties, PartialEq)]
pub struct RacesProps {
    pub chrome: Chrome,
    pub active: bool,
    pub race: Option<String>,
    pub on_run_under_load: Callback<Scenario>,
}

pub enum Message {
    Animate,
    Command(Command),
}

pub struct RacesView {
    workshop: Workshop,
    named: Vec<Scenario>,
    notice: Option<String>,
    /// The next animation frame, while there is work, with the times of the last one and the last refresh.
    animation: Option<(AnimationFrame, f64, f64)>,
}

impl Component for RacesView {
    type Message = Message;
    type Properties = RacesProps;

    fn create(context: &Context<Self>) -> Self {
        let asked = BuiltIn::among(RACES, context.props().race.as_deref().unwrap_or("stale-set"));
        RacesView {
            workshop: Workshop::open(asked.as_ref().unwrap_or(&&RACES[0]), false),
            named: RACES.iter().map(BuiltIn::scenario).collect(),
            notice: asked.err(),
            animation: None,
        }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let (now, workshop) = (clock(), &mut self.workshop);
        let (before, mut refreshed) =
            self.animation.take().map_or((now, now), |(_, before, refreshed)| (before, refreshed));
        let changed = match message {
            Message::Command(command) => {
                workshop.obey(command);
                self.notice = None;
                true
            }
            Message::Animate => {
                workshop.work(now - before, || clock() < now + SLICE_MS);
                !workshop.is_busy() || now > refreshed + REFRESH_MS
            }
        };
        refreshed = if changed { now } else { refreshed };
        let link = context.link().clone();
        let next = || request_animation_frame(move |_| link.send_message(Message::Animate));
        self.animation = workshop.is_busy().then(|| (next(), now, refreshed));
        changed
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let (props, workshop, send) =
            (context.props(), &self.workshop, &context.link().callback(Message::Command));
        if !props.active {
            return Html::default();
        }
        let titles: Vec<String> = self.named.iter().map(|race| race.title.clone()).collect();
        let chosen = RACES.iter().position(|race| race == workshop.race).ok_or("");
        let under_load = workshop.scenario.under_load();
        html! {
            <>
                {props.chrome.top_bar(select("Race", &titles, chosen, send.reform(|index| Command::Open(&RACES[index]))))}
                if let Some(notice) = &self.notice {
                    <p class="notice" role="alert">{notice}</p>
                }
                <main class="races">
                    <div class="left">
                        {list::view(workshop, &self.named, send)}
                        {editor::view(workshop, send)}
                    </div>
                    {scheduler::view(workshop, send)}
                    <div class="right">
                        {verdicts::check(workshop, send, props.on_run_under_load.reform(move |_| under_load.clone()))}
                        {verdicts::fix(workshop, send)}
                        {setup::view(workshop, send)}
                    </div>
                </main>
            </>
        }
    }
}

impl Command {
    fn on_click(self, send: &Callback<Command>) -> Callback<MouseEvent> {
        send.reform(move |_| self.clone())
    }
}
