//! The Live view: a site under load, to be broken and mended.

mod advice;
mod buttons;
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

use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use lookaside_core::Scenario;
use lookaside_core::scenario::{BUILT_INS, BuiltIn};
use yew::prelude::*;

use self::map::Map;
use self::session::{Command, Session};
use self::stage::Stage;
use crate::app::Chrome;
use crate::charts::charts;
use crate::player::timeline;
use crate::ui::{clock, segments, select};

/// Text and charts are refreshed this often. Dots move on every animation frame.
const REFRESH_MS: f64 = 250.0;

#[derive(Properties, PartialEq)]
pub struct LiveProps {
    pub chrome: Chrome,
    pub active: bool,
    pub scenario: Option<String>,
    /// A scenario from another view, which starts when it changes.
    pub handed_over: Option<Rc<Scenario>>,
}

pub enum Message {
    Animate(f64),
    Command(Command),
}

pub struct LiveView {
    session: Session,
    map: Map,
    titles: Vec<String>,
    send: Callback<Command>,
    sliders: panels::Sliders,
    animation: AnimationFrame,
    animated_at: Option<f64>,
    refreshed_at: f64,
}

fn next_animation_frame(context: &Context<LiveView>) -> AnimationFrame {
    let link = context.link().clone();
    request_animation_frame(move |time| link.send_message(Message::Animate(time)))
}

impl Component for LiveView {
    type Message = Message;
    type Properties = LiveProps;

    fn create(context: &Context<Self>) -> Self {
        let asked = context
            .props()
            .scenario
            .as_deref()
            .map_or(Ok(&BUILT_INS[0]), |name| BuiltIn::among(BUILT_INS, name));
        let mut session = Session::open(asked.as_ref().unwrap_or(&&BUILT_INS[0]));
        session.notice = asked.err();
        let send = context.link().callback(Message::Command);
        LiveView {
            map: Map::new(&session, &send),
            session,
            titles: BUILT_INS.iter().map(|built_in| built_in.scenario().title).collect(),
            sliders: panels::Sliders::new(&send),
            send,
            animation: next_animation_frame(context),
            animated_at: None,
            refreshed_at: 0.0,
        }
    }

    fn changed(&mut self, context: &Context<Self>, old: &LiveProps) -> bool {
        let is_new =
            |scenario: &&Rc<Scenario>| old.handed_over.as_ref().is_none_or(|old| !Rc::ptr_eq(old, scenario));
        if let Some(scenario) = context.props().handed_over.as_ref().filter(is_new) {
            self.session.start(Scenario::clone(scenario), None);
            self.map.fit(&self.session);
        }
        (self.animation, self.animated_at) = (next_animation_frame(context), None);
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let (session, map) = (&mut self.session, &mut self.map);
        let changed = match message {
            Message::Command(command) => {
                session.obey(command, &mut |frame| map.sample(frame));
                if command.is_step() {
                    map.move_dots(REFRESH_MS);
                }
                true
            }
            Message::Animate(_) if !context.props().active => return false,
            Message::Animate(time) => {
                self.animation = next_animation_frame(context);
                let elapsed = self.animated_at.replace(time).map_or(0.0, |before| time - before);
                let playing = session.is_busy();
                if playing {
                    session.play(elapsed, clock, &mut |frame| map.sample(frame));
                    // Dots follow the speed only in part, to stay visible at either end of its range.
                    map.move_dots(elapsed * session.player.speed.powf(0.4));
                    map.draw_dots();
                }
                let due = playing && (time >= self.refreshed_at + REFRESH_MS || !session.is_busy());
                if due {
                    self.refreshed_at = time;
                }
                due
            }
        };
        map.fit(session) || changed
    }

    fn view(&self, context: &Context<Self>) -> Html {
        if !context.props().active {
            return Html::default();
        }
        let (session, send) = (&self.session, &self.send);
        let chosen = BUILT_INS.iter().position(|built_in| Some(built_in) == session.built_in);
        let menus = html! {
            <>
                <div class="stages">
                    {segments("Stage", &Stage::NAMES, session.stage(), send.reform(|stage: Stage| Command::Open(stage.built_in())))}
                </div>
                {select("Scenario", &self.titles, chosen.ok_or(&session.site().settings().title), send.reform(|index| Command::Open(&BUILT_INS[index])))}
            </>
        };
        let diagnosis = narration::diagnose(session);
        let advice = advice::advise(session, &diagnosis);
        html! {
            <>
                {context.props().chrome.top_bar(menus)}
                if let Some(notice) = &session.notice {
                    <p class="notice" role="alert">{notice}</p>
                }
                <main class={classes!("live", (session.stage() <= Stage::Cluster).then_some("small"))}>
                    {buttons::action_bar(session, send)}
                    <div class="narration">
                        <p class="sentence">{diagnosis.sentence.view()}</p>
                        {advice.view(send)}
                    </div>
                    {self.map.view(session, send)}
                    {charts(&session.player, measures::specs(session))}
                    <div class="panels">
                        <div>
                            {panels::protocol(session, send)}
                            {self.sliders.load(session)}
                            {self.sliders.topology(session)}
                        </div>
                        <div>{stale::list(session, send)}{panels::paths(session)}</div>
                    </div>
                </main>
                if let Some(inquiry) = &session.inquiry { {stale::why(inquiry, send)} }
                {timeline(&session.player, send.reform(Command::Control))}
            </>
        }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.map.refresh_dots();
    }
}
