//! The Counters view: increments flowing into shards, and three totals that disagree.

mod layout;
mod measures;
mod narration;
mod parts;

use lookaside_core::scenario::{BuiltIn, COUNTERS, CachedTotal, Change, CounterSettings, Knob};
use lookaside_core::{Action, Counter, Scenario};
use yew::prelude::*;

use self::layout::Layout;
use crate::app::Chrome;
use crate::board::Board;
use crate::charts::charts;
use crate::knobs::knobs;
use crate::player::{Control, Played, Player, REFRESH_MS, timeline};
use crate::sweep::SweepButton;
use crate::ui::{Icon, Tone, clock, select};

const BURST: u32 = 100;

const PANELS: [(&str, &[Knob]); 3] = [
    (
        "Increments",
        &[
            Knob::IncrementRate,
            Knob::Shards,
            Knob::Attempts,
            Knob::Transaction,
            Knob::Adaptive,
            Knob::CacheCount,
        ],
    ),
    (
        "Totals",
        &[
            Knob::CachedTotal,
            Knob::TotalBy,
            Knob::ReadRate,
            Knob::IndexLag,
            Knob::CacheTtl,
            Knob::CasAttempts,
        ],
    ),
    (
        "Mistakes and faults",
        &[Knob::Transactions, Knob::OneParent, Knob::IdempotencyKey, Knob::FalseErrors, Knob::CallerRetries],
    ),
];

#[derive(Clone, Copy)]
pub enum Command {
    Act(Action),
    /// Makes each change that the scenario's fix calls for.
    Fix,
    Open(&'static BuiltIn),
    Control(Control),
}

pub struct Counters {
    /// What the run started from.
    scenario: Scenario,
    player: Player<Counter>,
    board: Board,
    layout: Layout,
    titles: Vec<String>,
    send: Callback<Command>,
}

impl Counters {
    fn act(&mut self, action: Action) {
        self.player.act(action).expect("the page offers only a counter's actions");
    }

    /// The changes that the scenario's fix calls for, and that have not been made.
    fn fix_changes(&self) -> Vec<Action> {
        let Some(fixed) = self.scenario.fix.as_ref().map(|fix| &fix.scenario.counter) else {
            return Vec::new();
        };
        let differs = |knob: &&Knob| {
            [&self.scenario.counter, self.player.simulation.settings()]
                .iter()
                .all(|other| knob.get(other) != knob.get(fixed))
        };
        // Adaptive sharding must be off before the count is set by hand.
        Knob::ALL
            .iter()
            .rev()
            .filter(differs)
            .map(|&knob| Action::Set(Change::Counter(knob, knob.get(fixed))))
            .collect()
    }

    fn button(&self, icon: Html, label: String, command: Command) -> Html {
        html! { <button onclick={self.send.reform(move |_| command)}>{icon}{label}</button> }
    }
}

impl Played for Counters {
    type Command = Command;

    fn new(name: Option<&str>, send: Callback<Command>) -> Counters {
        let scenario = BuiltIn::among(COUNTERS, name.unwrap_or_default()).unwrap_or(&COUNTERS[0]).scenario();
        let (player, board) = (Player::new(Counter::new(&scenario)), Board::new());
        let titles = COUNTERS.iter().map(|built_in| built_in.scenario().title).collect();
        Counters { layout: Layout::new(board.width(), 1), scenario, player, board, titles, send }
    }

    fn start(&mut self, scenario: Scenario) {
        self.player.load(Counter::new(&scenario));
        self.board.clear();
        self.scenario = scenario;
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Act(action) => self.act(action),
            Command::Fix => self.fix_changes().into_iter().for_each(|action| self.act(action)),
            Command::Open(built_in) => self.start(built_in.scenario()),
            Command::Control(Control::Restart) => self.start(self.scenario.clone()),
            Command::Control(control) => {
                self.player.obey(control, &mut |frame| self.layout.sample(&mut self.board, frame));
                self.board.move_dots(if control == Control::Step { REFRESH_MS } else { 0.0 });
            }
        }
    }

    fn pace(&self) -> Option<f64> {
        self.player.playing.then_some(self.player.speed)
    }

    fn play(&mut self, elapsed_ms: f64) {
        self.player.play(elapsed_ms, clock, &mut |frame| self.layout.sample(&mut self.board, frame));
    }

    fn fit(&mut self) -> bool {
        let layout = Layout::new(self.board.width(), self.player.window().shards.len() as u32);
        std::mem::replace(&mut self.layout, layout) != self.layout
    }

    fn board(&mut self) -> &mut Board {
        &mut self.board
    }

    fn view(&self, chrome: &Chrome) -> Html {
        let (frame, settings, send) = (self.player.window(), self.player.simulation.settings(), &self.send);
        let chosen = self
            .titles
            .iter()
            .position(|title| *title == self.scenario.title)
            .ok_or(self.scenario.title.as_str());
        let shown = CounterSettings {
            shards: if settings.adaptive { frame.shards_in_use } else { settings.shards },
            ..*settings
        };
        let on_turn = send.reform(|(knob, number)| Command::Act(Action::Set(Change::Counter(knob, number))));
        let panel = |(title, which): (&'static str, _)| html! { <section class="panel"><h2>{title}</h2>{knobs(which, &shown, &on_turn)}</section> };
        let menus = html! {
            <>
                {select("Scenario", &self.titles, chosen, send.reform(|index| Command::Open(&COUNTERS[index])))}
                if let Ok(index) = chosen { <SweepButton built_in={&COUNTERS[index]} /> }
            </>
        };
        let fix = self.scenario.fix.as_ref().filter(|_| !self.fix_changes().is_empty());
        html! {
            <>
                {chrome.top_bar(menus)}
                <main class="live counters">
                    <div class="actions" role="group" aria-label="Act on the counter">
                        {self.button(Tone::Write.mark(), "Increment".into(), Command::Act(Action::Increment(1)))}
                        {self.button(Icon::Bolt.view(), format!("Burst of {BURST}"), Command::Act(Action::Increment(BURST)))}
                        if settings.cached_total != CachedTotal::Off {
                            {self.button(Icon::Empty.view(), "Evict the total".into(), Command::Act(Action::Evict))}
                        }
                    </div>
                    <div class="narration">
                        <p class="sentence">{narration::sentence(frame, settings).view()}</p>
                        <div class="advice">
                            <p>{&self.scenario.about}</p>
                            if let Some(fix) = fix {
                                <button class="link" title={fix.about.clone()} onclick={send.reform(|_| Command::Fix)}>{format!("Try {}", fix.name)}</button>
                            }
                        </div>
                    </div>
                    <section class="map-and-legend" aria-label="Map">
                        {self.board.view(self.layout.height, parts::view(&self.layout, frame, settings), self.layout.wires(frame, settings), Html::default())}
                    </section>
                    {charts(&self.player, measures::legend(), measures::specs(frame, settings))}
                    <div class="panels"><div>{for PANELS.map(panel)}</div></div>
                </main>
                {timeline(&self.player, send.reform(Command::Control))}
            </>
        }
    }
}
