//! The Live view: a site under load, to be broken and mended.

mod advice;
mod buttons;
mod experiment;
mod inspector;
mod map;
mod measures;
mod narration;
mod panels;
mod session;
mod stage;
mod stale;
mod story;
#[cfg(test)]
mod tests;

use lookaside_core::Scenario;
use lookaside_core::scenario::{BUILT_INS, BuiltIn, EXPERIMENTS};
use yew::prelude::*;

use self::map::Map;
use self::session::{Command, Session};
use self::stage::Stage;
use crate::app::Chrome;
use crate::board::Board;
use crate::charts::charts;
use crate::player::{Control, Played, REFRESH_MS, timeline};
use crate::sweep::SweepButton;
use crate::ui::{clock, segments, select};

pub struct Live {
    session: Session,
    map: Map,
    titles: Vec<String>,
    send: Callback<Command>,
}

fn on_menu() -> impl Iterator<Item = &'static BuiltIn> + Clone {
    BUILT_INS.iter().chain(EXPERIMENTS)
}

impl Played for Live {
    type Command = Command;

    fn new(scenario: Option<&str>, send: Callback<Command>) -> Live {
        let asked = scenario.map_or(Ok(&BUILT_INS[0]), |name| BuiltIn::among(on_menu(), name));
        let mut session = Session::open(asked.as_ref().unwrap_or(&&BUILT_INS[0]));
        session.notice = asked.err();
        let titles = on_menu().map(|built_in| built_in.scenario().title).collect();
        Live { map: Map::new(&session, &send), session, titles, send }
    }

    fn start(&mut self, scenario: Scenario) {
        self.session.start(scenario, None);
    }

    fn obey(&mut self, command: Command) {
        self.session.obey(command, &mut |frame| self.map.sample(frame));
        if command == Command::Control(Control::Step) {
            self.map.board.move_dots(REFRESH_MS);
        }
    }

    fn pace(&self) -> Option<f64> {
        self.session.is_busy().then_some(self.session.player.speed)
    }

    fn play(&mut self, elapsed_ms: f64) {
        self.session.play(elapsed_ms, clock, &mut |frame| self.map.sample(frame));
    }

    fn fit(&mut self) -> bool {
        self.map.fit(&self.session)
    }

    fn board(&mut self) -> &mut Board {
        &mut self.map.board
    }

    fn view(&self, chrome: &Chrome) -> Html {
        let (session, send) = (&self.session, &self.send);
        let chosen = on_menu().position(|built_in| Some(built_in) == session.built_in);
        let menus = html! {
            <>
                <div class="stages">
                    {segments("Stage", &Stage::NAMES, session.stage(), send.reform(|stage: Stage| Command::Open(stage.built_in())))}
                </div>
                {select("Scenario", &self.titles, chosen.ok_or(&session.site().settings().title), send.reform(|index| Command::Open(on_menu().nth(index).unwrap_or(&BUILT_INS[0]))))}
                if let Some(built_in) = session.built_in { <SweepButton {built_in} /> }
            </>
        };
        let diagnosis = narration::diagnose(session);
        let (advice, asked) = (advice::advise(session, &diagnosis), session.experiment());
        html! {
            <>
                {chrome.top_bar(menus)}
                if let Some(notice) = &session.notice {
                    <p class="notice" role="alert">{notice}</p>
                }
                <main class={classes!("live", (session.stage() <= Stage::Cluster).then_some("small"))}>
                    {buttons::action_bar(session, send)}
                    <div class="narration">
                        <p class="sentence">{asked.map_or(diagnosis.sentence, |asked| experiment::sentence(session, asked)).view()}</p>
                        if let Some(asked) = asked.filter(|_| session.story.is_none()) {
                            {experiment::choice(session, asked, send)}
                        } else {
                            {advice.view(send)}
                        }
                    </div>
                    {self.map.view(session, send)}
                    {charts(&session.player, Html::default(), measures::specs(session))}
                    <div class="panels">
                        <div>
                            {panels::protocol(session, send)}
                            {panels::load(session, send)}
                            {panels::topology(session, send)}
                        </div>
                        <div>{stale::list(session, send)}{panels::paths(session)}</div>
                    </div>
                </main>
                if let Some(inquiry) = &session.inquiry { {stale::why(inquiry, send)} }
                {timeline(&session.player, send.reform(Command::Control))}
            </>
        }
    }
}
