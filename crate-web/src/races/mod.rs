//! The Races view: step through a race, edit its protocol, and check every schedule.

mod editor;
mod figure;
mod list;
mod scheduler;
mod setup;
#[cfg(test)]
mod tests;
mod verdicts;
mod workshop;

use lookaside_core::explore::Marking;
use lookaside_core::lesson::Goal;
use lookaside_core::scenario::{BuiltIn, RACES};
use lookaside_core::{Moment, Scenario, Source};
use yew::prelude::*;

pub use self::workshop::Command;
use self::workshop::Workshop;
#[cfg(test)]
pub use self::workshop::{Mode, Variant};
use crate::diagram::Sequence;
use crate::player::{Control, Framing};
use crate::screen::{Figure, Saved, Screen};
use crate::ui::{select, slice};
use crate::work::Document;

const UNTITLED: &str = "Your own race";

pub struct Races {
    workshop: Workshop,
    named: Vec<Scenario>,
    send: Callback<Command>,
}

impl Races {
    pub fn new(document: Document, send: Callback<Command>) -> Races {
        Races {
            workshop: Workshop::open(document),
            named: RACES.iter().map(BuiltIn::scenario).collect(),
            send,
        }
    }

    pub fn handle(&mut self, command: Command) {
        self.workshop.handle(command);
    }
}

impl Screen for Races {
    fn moment(&self) -> Moment {
        self.workshop.moment()
    }

    fn document(&self) -> Document {
        self.workshop.document()
    }

    fn restore(&mut self, document: Document) {
        self.workshop = Workshop::open(document);
    }

    fn control(&mut self, control: Control) {
        self.handle(match control {
            Control::Toggle if self.workshop.playing.is_some() => Command::Pause,
            Control::Play | Control::Toggle => Command::Play,
            Control::Pause => Command::Pause,
            Control::Skip(..0.0) => Command::Back,
            Control::Skip(_) | Control::Step => Command::Forward,
            Control::Seek(_) => Command::Start(self.workshop.schedule.start),
            Control::Restart => Command::Reset,
            _ => return,
        });
    }

    fn is_busy(&self) -> bool {
        self.workshop.is_busy()
    }

    fn animate(&mut self, elapsed_ms: f64) -> bool {
        self.workshop.work(elapsed_ms, slice());
        false
    }

    fn meets(&self, goal: &Goal, _: &Moment) -> bool {
        let workshop = &self.workshop;
        goal.is_met_by(&Marking::of(&*workshop.model, &workshop.shown()), workshop.findings.as_ref())
    }

    fn saved(&self) -> Option<Saved> {
        let picture = html! { <Sequence diagram={self.workshop.diagram()} /> };
        let figure = Figure::Schedule {
            title: self.workshop.scenario.title.clone(),
            diagram: self.workshop.diagram(),
        };
        Some(Saved { name: "race", picture, figure: figure.into(), csv: None, digest: None })
    }

    fn menus(&self, _: &Framing) -> Html {
        let titles: Vec<String> = self.named.iter().map(|race| race.title.clone()).collect();
        let chosen = RACES.iter().position(|race| Source::BuiltIn(race) == self.workshop.opening.source);
        select(
            "Race",
            &titles,
            chosen.ok_or(UNTITLED),
            self.send.reform(|index| Command::Open(&RACES[index])),
        )
    }

    fn view(&self, framing: &Framing) -> Html {
        let (workshop, send, shown) = (&self.workshop, &self.send, framing.shown);
        if framing.is_figure {
            return figure::view(workshop, framing, send);
        }
        let under_load = workshop.scenario.under_load();
        let run = shown.is_everything().then(|| framing.open.reform(move |_| Moment::of_run(&under_load)));
        let fix =
            if framing.wants_main_control() { verdicts::fix_switch(workshop, send) } else { Html::default() };
        let history = if framing.compact { Html::default() } else { framing.history.clone() };
        let extra = Html::from_iter([fix, history, framing.way_out.clone()]);
        html! {
            <div class={classes!("races", (!shown.is_everything()).then_some("partial"))}>
                <div class="left">
                    if shown.has("races") { {list::view(workshop, &self.named, send)} }
                    {editor::view(workshop, shown, send)}
                </div>
                if shown.has("diagram") { {scheduler::view(workshop, shown.has("sentence"), extra, send)} }
                <div class="right">
                    if shown.has("fix") { {verdicts::fix(workshop, send)} }
                    if shown.has("verdicts") { {verdicts::check(workshop, send, shown.has("clients"), run)} }
                    if shown.has("clients") { {setup::view(workshop, send)} }
                </div>
            </div>
        }
    }
}

impl Command {
    fn on_click(self, send: &Callback<Command>) -> Callback<MouseEvent> {
        send.reform(move |_| self.clone())
    }
}
