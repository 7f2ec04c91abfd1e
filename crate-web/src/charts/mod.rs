//! Live charts on a shared time axis. Lines are drawn on canvas, and every word is HTML.

mod draw;
mod scale;

use std::cmp::Ordering::Equal;

use lookaside_core::{Simulation, Time};
pub use scale::Scale;
use yew::prelude::*;

use self::scale::Ticks;
use crate::player::{Axis, HISTORY, Player};
use crate::ui::{Tone, flag};

/// What a view wants charted.
pub struct ChartSpec {
    pub title: String,
    /// The present value, large, and a few words after it.
    pub value: (Tone, String),
    pub note: Html,
    pub scale: Scale,
    /// Each measure's name, tone, label at the end of its line, and stroke. The first is drawn on top.
    pub lines: Vec<(&'static str, Tone, String, Stroke)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stroke {
    Solid,
    /// A prediction.
    Dashed,
    /// Solid, with what lies above this value hatched as overload.
    HatchedAbove(f64),
}

#[derive(Clone, PartialEq)]
struct Line {
    tone: Tone,
    label: String,
    /// With any value in it made a height.
    stroke: Stroke,
    /// From 0 to 1, rightwards and upwards.
    points: Vec<(f64, f64)>,
}

#[derive(Clone, PartialEq, Properties)]
struct Plot {
    title: String,
    value: (Tone, String),
    note: Html,
    lines: Vec<Line>,
    ticks: Vec<(f64, String)>,
    /// The height above which a line means overload.
    capacity: Option<f64>,
    pins: Vec<f64>,
    #[prop_or_default]
    picked: bool,
}

pub fn charts<S: Simulation>(player: &Player<S>, legend: Html, specs: Vec<ChartSpec>) -> Html {
    // The axis keeps ahead of the present, so that a new pin has room for its label.
    let end = (player.simulation.now() + Time::secs(8)).0.next_multiple_of(Time::secs(10).0);
    let end = if end <= Time::secs(30).0 { Time::secs(30) } else { Time(end).max(HISTORY) };
    let axis = Axis { start: end - end.min(HISTORY), end };
    let actions = player.simulation.actions();
    let history = || player.history().iter().filter(|point| point.0 >= axis.start);
    let plot = |ChartSpec { title, value, note, scale, lines }| {
        let series =
            |name: &'static str| history().map(move |(at, figures)| (axis.place(*at), figures[name]));
        let ticks = Ticks::around(scale, lines.iter().flat_map(|line| series(line.0)).map(|point| point.1));
        let line = |(name, tone, label, stroke)| Line {
            stroke: if let Stroke::HatchedAbove(value) = stroke {
                Stroke::HatchedAbove(ticks.height(value))
            } else {
                stroke
            },
            tone,
            label,
            points: series(name).map(|(x, value)| (x, ticks.height(value))).collect(),
        };
        Plot {
            title,
            value,
            note,
            lines: lines.into_iter().map(line).collect(),
            ticks: ticks.labels(),
            capacity: (scale == Scale::Load).then(|| ticks.height(1.0)),
            pins: actions.iter().map(|action| axis.place(action.0)).filter(|&x| x >= 0.0).collect(),
            picked: false,
        }
    };
    html! {
        <Charts {legend} plots={specs.into_iter().map(plot).collect::<Vec<_>>()}>
            {axis.pins(actions)}
            {axis.ticks()}
        </Charts>
    }
}

#[derive(PartialEq, Properties)]
struct ChartsProps {
    legend: Html,
    plots: Vec<Plot>,
    children: Html,
}

/// A narrow page shows the values as buttons, which pick the one chart that it has room for.
#[function_component]
fn Charts(props: &ChartsProps) -> Html {
    let picked = use_state_eq(|| 0);
    let pick = |(index, plot): (usize, &Plot)| {
        let setter = picked.setter();
        html! {
            <button aria-pressed={flag(index == *picked)} onclick={move |_| setter.set(index)}>
                <span class="quiet">{&plot.title}</span>
                {plot.value.0.text(plot.value.1.clone())}
            </button>
        }
    };
    let chart = |(index, plot): (usize, &Plot)| html! { <Chart picked={index == *picked} ..plot.clone() /> };
    html! {
        <section class="charts panel" aria-label="Charts">
            {props.legend.clone()}
            <div class="picks">{for props.plots.iter().enumerate().map(pick)}</div>
            {for props.plots.iter().enumerate().map(chart)}
            <div class="time-axis">{props.children.clone()}</div>
        </section>
    }
}

#[function_component]
fn Chart(plot: &Plot) -> Html {
    let canvas = use_node_ref();
    let (node, drawn) = (canvas.clone(), plot.clone());
    use_effect(move || _ = draw::draw(&node, &drawn));
    let at = |x: f64, y: f64| format!("left:{:.2}%;bottom:{:.2}%", 100.0 * x, 100.0 * y);
    let tick =
        |(y, text): &(f64, String)| html! { <span class="tick quiet" style={at(0.0, *y)}>{text}</span> };
    let solid = || plot.lines.iter().filter(|line| line.stroke != Stroke::Dashed);
    let highest = solid().rev().max_by(|a, b| {
        a.points.last().map(|end| end.1).partial_cmp(&b.points.last().map(|end| end.1)).unwrap_or(Equal)
    });
    let end = |line: &Line| {
        let Some(&(x, y)) = line.points.last() else { return Html::default() };
        html! {
                    <span class={classes!("end", (Some(line) != highest).then_some("lower"))} style={at(x, y)}>
                        {line.tone.mark()}
        if y > 0.0 || plot.lines.len() < 5 { {line.tone.text(line.label.clone())} }
                    </span>
                }
    };
    html! {
        <figure class={classes!("chart", plot.picked.then_some("picked"))} aria-label={plot.title.clone()}>
            <figcaption>
                <b>{&plot.title}</b>
                <span class="value">{plot.value.0.text(plot.value.1.clone())}</span>
                <span class="quiet">{plot.note.clone()}</span>
            </figcaption>
            <div class="plot" aria-hidden="true">
                <canvas ref={canvas} />
                {for plot.ticks.iter().map(tick)}
                if let Some(y) = plot.capacity {
                    <span class="capacity" style={at(1.0, y)}>{Tone::Down.text("capacity")}</span>
                }
                {for solid().map(end)}
            </div>
        </figure>
    }
}
