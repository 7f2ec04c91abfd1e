//! A chart's lines and words, from a recording, for both the page and a saved picture.

use lookaside_core::lesson::Shown;
use lookaside_core::measure::Unit;
use lookaside_core::recording::DETAIL;
use lookaside_core::{Frame, Measure, Recording, Simulation, Time};
use yew::prelude::*;

use super::scale::Ticks;
use super::{ChartSpec, LineSpec, Scale, Stroke};
use crate::player::{Axis, Pin, Player, minutes};
use crate::ui::Tone;

const MOST_CHARTS: usize = 4;
/// A turn smaller than this share of the plot is about a pixel high.
const FINEST: f64 = 0.01;
const LABEL_HEIGHT: f64 = 0.17;

#[derive(Clone, PartialEq)]
pub struct Line {
    pub tone: Tone,
    pub label: String,
    /// The height of the label, which keeps clear of the others.
    pub label_at: f64,
    /// With any value in it made a height.
    pub stroke: Stroke,
    /// From 0 to 1, rightwards and upwards.
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, PartialEq)]
pub struct Plot {
    pub title: String,
    pub value: String,
    pub tone: Tone,
    pub twin_value: Option<String>,
    pub note: Html,
    pub in_words: String,
    pub lines: Vec<Line>,
    pub ticks: Vec<(f64, String)>,
    /// The height above which a line means overload.
    pub capacity: Option<f64>,
    pub pins: Vec<f64>,
}

pub struct Plots {
    pub axis: Axis,
    pub pins: Vec<Pin>,
    pub plots: Vec<Plot>,
    /// The one to show where there is room for only one.
    pub main: usize,
}

fn series<S: Simulation>(run: &Recording<S>, measure: Measure, axis: Axis, now: Time) -> Vec<(f64, f64)> {
    let points = run.points(axis.start, now);
    let column =
        points.clone().next().and_then(|first| first.1.0.iter().position(|figure| figure.0 == measure));
    column.map_or(Vec::new(), |column| {
        points.map(|(at, figures)| (axis.place(at), figures.0[column].1)).collect()
    })
}

/// Keeps the ends, and the turns that can be seen.
fn thinned(mut points: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    let last = points.pop();
    points.dedup_by(|next, kept| next.0 - kept.0 < FINEST && (next.1 - kept.1).abs() < FINEST);
    points.extend(last);
    points
}

/// Each label stands at the end of its line, or as little above it as clears the one below.
fn place_labels(lines: &mut [Line]) {
    let end = |line: &Line| line.points.last().map_or(0.0, |end| end.1);
    let mut labelled: Vec<_> =
        lines.iter().enumerate().filter(|it| !it.1.label.is_empty()).map(|it| (it.0, end(it.1))).collect();
    labelled.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut floor = 0.04;
    for (index, end) in labelled {
        lines[index].label_at = end.max(floor);
        floor = lines[index].label_at + LABEL_HEIGHT;
    }
}

impl Plots {
    /// The view's own charts, or those of the measures that are asked for.
    pub fn new<S: Simulation>(player: &Player<S>, mut specs: Vec<ChartSpec>, shown: &Shown) -> Plots {
        if !shown.charts.is_empty() {
            let (figures, mut own) = (player.shown().window.figures(), std::mem::take(&mut specs));
            // A measure of another view has no chart in this one.
            specs.extend(shown.charts.iter().filter_map(|&measure| {
                match own.iter().position(|spec| spec.measure == measure) {
                    Some(index) => Some(own.remove(index)),
                    None => figures.get(measure).map(|_| ChartSpec::of(measure, &figures)),
                }
            }));
        }
        specs.truncate(MOST_CHARTS);
        // The axis keeps ahead of the present, so that a new pin has room for its label.
        let now = player.shown().at;
        let end = (now + Time::secs(8)).0.next_multiple_of(Time::secs(10).0);
        let end = if end <= Time::secs(30).0 { Time::secs(30) } else { Time(end).max(DETAIL) };
        // A step of a lesson is short, and so is its first axis.
        let end = if now <= Time::secs(10) && !shown.is_everything() { Time::secs(12) } else { end };
        let axis = Axis { start: end - end.min(DETAIL), end };
        let pins =
            Vec::from_iter(player.pins().into_iter().filter(|pin| (axis.start..=now).contains(&pin.at)));
        let scenario = &player.moment.scenario;
        let is_main = |spec: &ChartSpec| {
            spec.measure == Measure::DbLoad && scenario.fix.is_some() && shown.charts.is_empty()
        };
        let main = specs.iter().position(is_main).unwrap_or(0);
        Plots {
            plots: specs.into_iter().map(|spec| plot(player, spec, axis, &pins)).collect(),
            axis,
            pins,
            main,
        }
    }
}

fn plot<S: Simulation>(player: &Player<S>, spec: ChartSpec, axis: Axis, pins: &[Pin]) -> Plot {
    let (now, mut lines, mut of_twin) = (player.shown().at, Vec::new(), Vec::new());
    for LineSpec { measure, tone, label, stroke } in spec.lines {
        let tone = tone.into();
        // Dashes mean one thing at a time, so a twin takes the prediction's place.
        match &player.twin {
            Some(_) if stroke == Stroke::Dashed => continue,
            Some(twin) => {
                let label = if measure == spec.measure { "twin" } else { "" }.into();
                of_twin.push(Line {
                    tone,
                    label,
                    label_at: 0.0,
                    stroke: Stroke::Dashed,
                    points: series(twin, measure, axis, now),
                });
            }
            None => {}
        }
        lines.push(Line {
            tone,
            label,
            label_at: 0.0,
            stroke,
            points: series(&player.run, measure, axis, now),
        });
    }
    lines.append(&mut of_twin);
    // Of many lines, those that lie flat on the floor go unnamed.
    let crowded = lines.iter().filter(|line| !line.label.is_empty()).count() > 4;
    lines
        .iter_mut()
        .filter(|line| crowded && line.points.last().is_some_and(|end| end.1 == 0.0))
        .for_each(|line| line.label.clear());
    let ticks = Ticks::around(spec.scale, lines.iter().flat_map(|line| &line.points).map(|point| point.1));
    for line in &mut lines {
        line.points = thinned(line.points.iter().map(|&(x, value)| (x, ticks.height(value))).collect());
        if let Stroke::HatchedAbove(value) = &mut line.stroke {
            *value = ticks.height(*value);
        }
    }
    place_labels(&mut lines);
    let values = series(&player.run, spec.measure, axis, now);
    let extreme = |pick: fn(f64, f64) -> f64| {
        spec.measure.write(values.iter().map(|it| it.1).reduce(pick).unwrap_or(0.0))
    };
    Plot {
        in_words: format!(
            "Since {} it has been between {} and {}.",
            minutes(axis.start),
            extreme(f64::min),
            extreme(f64::max)
        ),
        twin_value: player.twin_figures().map(|figures| spec.measure.write(figures[spec.measure])),
        title: spec.title,
        value: spec.value,
        tone: spec.tone,
        note: spec.note,
        lines,
        ticks: ticks.labels(),
        capacity: (spec.scale == Scale::FromZero(Unit::Load)).then(|| ticks.height(1.0)),
        pins: pins.iter().map(|pin| axis.place(pin.at)).collect(),
    }
}
