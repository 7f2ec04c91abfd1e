//! The component that animates a view with a running simulation, while that view is the active one.

use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use lookaside_core::Scenario;
use yew::prelude::*;

use crate::app::Chrome;
use crate::board::Board;

/// Text and charts are refreshed this often. Dots move on every animation frame.
pub const REFRESH_MS: f64 = 250.0;

pub trait Played: 'static {
    type Command: 'static;

    /// Opens a built-in scenario, or else the view's first.
    fn new(scenario: Option<&str>, send: Callback<Self::Command>) -> Self;
    fn start(&mut self, scenario: Scenario);
    fn obey(&mut self, command: Self::Command);
    /// The speed of play, if there is anything to do in the next animation frame.
    fn pace(&self) -> Option<f64>;
    fn play(&mut self, elapsed_ms: f64);
    /// Lays the map out again if it needs that, and gives whether it did.
    fn fit(&mut self) -> bool;
    fn board(&mut self) -> &mut Board;
    fn view(&self, chrome: &Chrome) -> Html;
}

#[derive(Properties, PartialEq)]
pub struct PlayerProps {
    pub chrome: Chrome,
    pub active: bool,
    pub scenario: Option<String>,
    /// A scenario from another view, which starts when it changes.
    pub handed_over: Option<Rc<Scenario>>,
}

pub enum Message<C> {
    Animate(f64),
    Command(C),
}

pub struct PlayerView<V> {
    played: V,
    animation: AnimationFrame,
    animated_at: Option<f64>,
    refreshed_at: f64,
}

fn next_animation_frame<V: Played>(context: &Context<PlayerView<V>>) -> AnimationFrame {
    let link = context.link().clone();
    request_animation_frame(move |time| link.send_message(Message::Animate(time)))
}

impl<V: Played> Component for PlayerView<V> {
    type Message = Message<V::Command>;
    type Properties = PlayerProps;

    fn create(context: &Context<Self>) -> Self {
        let played = V::new(context.props().scenario.as_deref(), context.link().callback(Message::Command));
        PlayerView { played, animation: next_animation_frame(context), animated_at: None, refreshed_at: 0.0 }
    }

    fn changed(&mut self, context: &Context<Self>, old: &PlayerProps) -> bool {
        let is_new =
            |scenario: &&Rc<Scenario>| old.handed_over.as_ref().is_none_or(|old| !Rc::ptr_eq(old, scenario));
        if let Some(scenario) = context.props().handed_over.as_ref().filter(is_new) {
            self.played.start(Scenario::clone(scenario));
            self.played.fit();
        }
        (self.animation, self.animated_at) = (next_animation_frame(context), None);
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Self::Message) -> bool {
        let changed = match message {
            Message::Command(command) => {
                self.played.obey(command);
                true
            }
            Message::Animate(_) if !context.props().active => return false,
            Message::Animate(time) => {
                self.animation = next_animation_frame(context);
                let elapsed = self.animated_at.replace(time).map_or(0.0, |before| time - before);
                self.played.pace().is_some_and(|speed| self.animate(time, elapsed, speed))
            }
        };
        self.played.fit() || changed
    }

    fn view(&self, context: &Context<Self>) -> Html {
        if context.props().active { self.played.view(&context.props().chrome) } else { Html::default() }
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        self.played.board().read_palette();
        self.played.board().draw_dots();
    }
}

impl<V: Played> PlayerView<V> {
    /// Gives whether a refresh is due.
    fn animate(&mut self, time: f64, elapsed_ms: f64, speed: f64) -> bool {
        self.played.play(elapsed_ms);
        // Dots follow the speed only in part, to stay visible at either end of its range.
        self.played.board().move_dots(elapsed_ms * speed.powf(0.4));
        self.played.board().draw_dots();
        let due = time >= self.refreshed_at + REFRESH_MS || self.played.pace().is_none();
        if due {
            self.refreshed_at = time;
        }
        due
    }
}
