use lookaside_core::words::times;
use lookaside_core::{Action, Simulation, Time};
use yew::prelude::*;

use super::{Control, Player};
use crate::ui::{Icon, segments};

const SPEEDS: [(f64, &str); 3] = [(0.1, "0.1×"), (1.0, "1×"), (10.0, "10×")];

/// A stretch of time laid out from left to right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub start: Time,
    pub end: Time,
}

impl Axis {
    /// From 0 at the start to 1 at the end.
    pub fn place(self, at: Time) -> f64 {
        (at.as_secs() - self.start.as_secs()) / (self.end - self.start).as_secs()
    }

    pub fn ticks(self) -> Html {
        let step = (self.end - self.start).0 / 6;
        let tick = |at: Time| html! { <span style={format!("left:{:.2}%", 100.0 * self.place(at))}>{minutes(at)}</span> };
        html! {
            <div class="ticks quiet" aria-hidden="true">
                {for (0..=6).map(|index| tick(self.start + Time(index * step)))}
            </div>
        }
    }

    /// A numbered pin for each action in view. A label has the room up to the next pin.
    pub fn pins(self, actions: &[(Time, Action)]) -> Html {
        let pin = |(index, (at, action)): (usize, &(Time, Action))| {
            let left = self.place(*at);
            let next = actions.get(index + 1).map_or(1.0, |next| self.place(next.0));
            html! {
                <li style={format!("left:{:.2}%;width:{:.2}%", 100.0 * left, 100.0 * (next - left))}
                    title={format!("{} {action}", minutes(*at))}>
                    <b>{index + 1}</b><span>{action.to_string()}</span>
                </li>
            }
        };
        let in_view = actions.iter().enumerate().filter(|(_, action)| action.0 >= self.start);
        html! { <ol class="pins" aria-label="Actions">{for in_view.map(pin)}</ol> }
    }
}

pub fn minutes(time: Time) -> String {
    let seconds = time.as_secs() as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// The bar at the foot of the page: play, step, speed, and the whole run with its pins.
pub fn timeline<S: Simulation>(player: &Player<S>, on_control: Callback<Control>) -> Html {
    let now = player.simulation.now();
    let axis = Axis { start: Time::ZERO, end: Time((now.0 + now.0 / 8).next_multiple_of(Time::secs(60).0)) };
    let send = |control| on_control.reform(move |_: MouseEvent| control);
    let (toggle, icon, label) = if player.playing {
        (Control::Pause, Icon::Pause, "Pause")
    } else {
        (Control::Play, Icon::Play, "Play")
    };
    html! {
        <footer class="timeline">
            <button class="icon-only" aria-label="Restart" title="Restart" onclick={send(Control::Restart)}>
                {Icon::Restart.view()}
            </button>
            <button class="primary play" aria-label={label} onclick={send(toggle)}>{icon.view()}<span>{label}</span></button>
            <button class="step" aria-label="Step" title="Run a tenth of a second" onclick={send(Control::Step)}>
                {Icon::Step.view()}<span>{"Step"}</span>
            </button>
            {segments("Speed", &SPEEDS, player.speed, on_control.reform(Control::Speed))}
            <div class="clock">
                <time datetime={format!("PT{}S", now.as_secs())}>
                    <b>{minutes(now)}</b><span class="quiet">{format!(".{}", now.0 / 100_000 % 10)}</span>
                </time>
                if let Some(speed) = player.slowed_to() {
                    <span class="quiet">{format!("only {}", times(speed))}</span>
                }
            </div>
            <div class="run">
                {axis.pins(player.simulation.actions())}
                <div class="progress"><div style={format!("width:{:.2}%", 100.0 * axis.place(now))} /></div>
                {axis.ticks()}
            </div>
        </footer>
    }
}
