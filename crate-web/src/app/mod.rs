//! The app: its screens, the lesson that may guide one, its tools, and the loop that animates it.

mod keys;
mod options;
mod view;

use gloo::render::{AnimationFrame, request_animation_frame};
use lookaside_core::lesson::Lesson;
use lookaside_core::scenario::BuiltIn;
use lookaside_core::{Action, Moment, Position, Time};
use yew::prelude::*;

pub use self::keys::KEYS;
use self::options::Options;
use crate::guide::{self, Guide, Shelf};
use crate::host::Host;
use crate::player::{Control, Start};
use crate::screen::{Order, REFRESH_MS, Screen, screen_for};
use crate::tools::{self, Tool, Tools};
use crate::{crash, races};

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub host: Host,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Live,
    Races,
    Counters,
    Lessons,
}

pub enum Message {
    Animate(f64),
    /// With whether the app can be seen.
    Refresh(bool),
    Load(Option<String>),
    Open(Box<Moment>),
    Complain(String),
    Teach(Lesson),
    /// Forgets which tasks have been done.
    Forget,
    /// Puts the notice away.
    Dismiss,
    Tab(Tab),
    Theme(bool),
    Order(Order),
    Guide(guide::Command),
    Tools(tools::Command),
}

pub struct App {
    host: Host,
    send: Callback<Message>,
    options: Options,
    /// The user's own choice of theme.
    dark: Option<bool>,
    tab: Tab,
    /// One for each tab, made when it is first shown. A screen that is not shown keeps its state and runs nothing.
    screens: [Option<Box<dyn Screen>>; 4],
    /// Counts the screens that have been shown, so that each gets elements of its own.
    shown: u32,
    guide: Option<Guide>,
    shelf: Shelf,
    tools: Tools,
    notice: Option<String>,
    visible: bool,
    /// The next animation frame, while there is work.
    animation: Option<AnimationFrame>,
    animated_at: Option<f64>,
    refreshed_at: f64,
}

impl Component for App {
    type Message = Message;
    type Properties = AppProps;

    fn create(context: &Context<Self>) -> App {
        let host = context.props().host.clone();
        App {
            send: context.link().callback(|message| message),
            options: Options::of(&host),
            host,
            dark: None,
            tab: Tab::Live,
            screens: Default::default(),
            shown: 0,
            guide: None,
            shelf: Shelf::default(),
            tools: Tools::default(),
            notice: None,
            visible: true,
            animation: None,
            animated_at: None,
            refreshed_at: 0.0,
        }
    }

    fn update(&mut self, _: &Context<Self>, message: Message) -> bool {
        let changed = crash::watched(|| self.receive(message));
        if changed {
            self.judge();
            if let Some(screen) = self.screen_mut() {
                screen.fit();
            }
        }
        if !self.visible || !self.screen().is_some_and(|screen| screen.is_busy()) {
            (self.animation, self.animated_at) = (None, None);
        } else if self.animation.is_none() {
            let send = self.send.clone();
            self.animation = Some(request_animation_frame(move |time| send.emit(Message::Animate(time))));
        }
        changed
    }

    fn view(&self, _: &Context<Self>) -> Html {
        self.page()
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        // A map's width is known only once it is on the page.
        let Some(screen) = self.screen_mut() else { return };
        if screen.fit() {
            self.send.emit(Message::Refresh(self.visible));
        } else {
            screen.rendered();
        }
    }
}

impl App {
    pub fn screen(&self) -> Option<&dyn Screen> {
        self.screens[self.tab as usize].as_deref()
    }

    /// The lesson, while it is on screen.
    fn guide(&self) -> Option<&Guide> {
        self.guide.as_ref().filter(|_| self.tab == Tab::Lessons)
    }

    fn screen_mut(&mut self) -> Option<&mut Box<dyn Screen>> {
        self.screens[self.tab as usize].as_mut()
    }

    /// Gives whether anything on screen may have changed.
    fn receive(&mut self, message: Message) -> bool {
        match message {
            Message::Animate(time) => return self.animate(time),
            Message::Refresh(visible) => {
                self.visible = visible;
                self.options.follow(&self.host);
            }
            Message::Load(text) => {
                let outcome = self.load(text).inspect(|()| self.host.emit("ready", &[]));
                self.report(outcome);
                if self.screen().is_none() && self.options.is_page && self.tab != Tab::Lessons {
                    self.show(self.tab);
                }
            }
            Message::Open(moment) => {
                let outcome = self.open(*moment, Start::Playing);
                self.report(outcome);
            }
            Message::Complain(message) => self.report(Err(message)),
            Message::Teach(lesson) => self.teach(lesson),
            Message::Forget => self.shelf.forget(&self.host),
            Message::Dismiss => self.notice = None,
            Message::Tab(Tab::Lessons) if self.tab == Tab::Lessons => {
                self.guide_command(guide::Command::Leave)
            }
            Message::Tab(tab) => {
                self.notice = None;
                self.show(tab);
            }
            Message::Theme(dark) => self.dark = Some(dark),
            Message::Order(_) if self.guide().is_some_and(Guide::awaits_prediction) => {}
            Message::Order(order) => self.order(order),
            Message::Guide(command) => self.guide_command(command),
            Message::Tools(command) => self.tool_command(command),
        }
        true
    }

    fn animate(&mut self, time: f64) -> bool {
        let elapsed = self.animated_at.replace(time).map_or(0.0, |before| time - before);
        self.animation = None;
        let Some(screen) = self.screens[self.tab as usize].as_mut() else { return false };
        let due = screen.animate(elapsed) || time >= self.refreshed_at + REFRESH_MS || !screen.is_busy();
        self.refreshed_at = if due { time } else { self.refreshed_at };
        due
    }

    fn report(&mut self, outcome: Result<(), String>) {
        if let Err(message) = outcome {
            self.host.emit("error", &[("message", message.as_str().into())]);
            self.notice = Some(message);
            self.tool_command(tools::Command::Close);
        }
    }

    fn show(&mut self, tab: Tab) {
        (self.tab, self.shown) = (tab, self.shown + 1);
        let first =
            ["one-cache", "stale-set", "hot-entity"].get(tab as usize).filter(|_| self.screen().is_none());
        if let Some(Ok(built_in)) = first.map(|name| BuiltIn::named(name)) {
            self.put(tab, built_in.into(), Start::Playing).ok();
        }
        if tab == Tab::Lessons {
            self.shelf.load(&self.host);
        }
    }

    fn put(&mut self, tab: Tab, moment: Moment, start: Start) -> Result<(), String> {
        let control =
            if start == Start::Playing && !moment.is_race() { Control::Play } else { Control::Pause };
        let mut screen = screen_for(moment, &self.send.reform(Message::Order))?;
        screen.handle(Order::Control(control));
        (self.tab, self.screens[tab as usize], self.shown) = (tab, Some(screen), self.shown + 1);
        Ok(())
    }

    /// A moment within a run opens paused, so that it can be read.
    fn open(&mut self, moment: Moment, start: Start) -> Result<(), String> {
        let tab = match moment.position {
            Position::Race(_) => Tab::Races,
            Position::At(_) if moment.scenario.counter().is_some() => Tab::Counters,
            Position::At(_) => Tab::Live,
        };
        let stop = moment.marking().and_then(|marking| marking.not_allowed);
        let remark =
            stop.map(|step| format!("Step {step} of this schedule is not allowed, so it ends before that."));
        let remark = remark.or(moment.remark.clone());
        let start = if moment.at() == Time::ZERO || self.options.autoplay { start } else { Start::Paused };
        self.put(tab, moment, start)?;
        self.notice = remark;
        Ok(())
    }

    fn teach(&mut self, lesson: Lesson) {
        self.guide = Some(Guide::new(lesson));
        self.guide_command(guide::Command::Again);
    }

    fn guide_command(&mut self, command: guide::Command) {
        let Some(guide) = &mut self.guide else { return };
        self.notice = None;
        match guide.handle(command) {
            guide::Effect::Show(moment, start) => {
                self.screens[Tab::Lessons as usize] = None;
                self.tab = Tab::Lessons;
                let outcome = self.put(Tab::Lessons, *moment, start);
                self.report(outcome);
            }
            guide::Effect::Play => self.order(Order::Control(Control::Play)),
            guide::Effect::Leave => {
                (self.guide, self.screens[Tab::Lessons as usize]) = (None, None);
                self.show(Tab::Lessons);
            }
            guide::Effect::None => {}
        }
    }

    /// Ticks the task of the step on screen, if the engine says that it is done.
    fn judge(&mut self) {
        let (Tab::Lessons, Some(guide), Some(screen)) =
            (self.tab, &mut self.guide, &self.screens[Tab::Lessons as usize])
        else {
            return;
        };
        if let Some(detail) = guide.judge(&**screen) {
            if self.options.is_page {
                self.shelf.note(guide, &self.host);
            }
            let link = self.options.site.clone() + &screen.moment().to_link();
            self.host.emit("task-done", &[&detail[..], &[("link", link.into())]].concat());
        }
    }

    fn order(&mut self, order: Order) {
        let is_move = matches!(order, Order::Races(races::Command::Take(_)));
        let Some(screen) = self.screens[self.tab as usize].as_mut() else { return };
        let reached = |screen: &dyn Screen| {
            is_move.then(|| screen.moment().marking()).flatten().map_or(Vec::new(), |it| it.reached)
        };
        let before = reached(&**screen);
        screen.handle(order);
        for anomaly in reached(&**screen).into_iter().filter(|anomaly| !before.contains(anomaly)) {
            let link = self.options.site.clone() + &screen.moment().to_link();
            self.host.emit("anomaly-found", &[("anomaly", anomaly.into()), ("link", link.into())]);
        }
    }

    fn tool_command(&mut self, command: tools::Command) {
        if matches!(command, tools::Command::Open(tool) if !matches!(tool, Tool::Edit | Tool::Keys | Tool::Twin))
        {
            self.order(Order::Control(Control::Pause));
        }
        let lesson = self.guide.as_ref().filter(|_| self.tab == Tab::Lessons).map(|guide| &guide.lesson);
        let screen = self.screens[self.tab as usize].as_deref();
        if let Some(message) = self.tools.handle(command, screen, lesson, &self.host) {
            self.receive(message);
        }
    }

    /// For a script: the actions that an event's keys stand for, if they can be done now.
    pub fn read_actions(&self, keys: &str) -> Result<Vec<Action>, String> {
        let moment = self.screen().map(|screen| screen.moment()).filter(|it| !it.is_race());
        let moment = moment.ok_or("there is no run to act on")?;
        let actions = moment.scenario.read_actions(keys)?;
        let earlier = moment.scenario.events.iter().copied().filter(|event| event.0 <= moment.at());
        let events = Vec::from_iter(earlier.chain(actions.iter().map(|&action| (moment.at(), action))));
        moment.scenario.check_events(&events).map_err(|refusal| refusal.1)?;
        Ok(actions)
    }
}
