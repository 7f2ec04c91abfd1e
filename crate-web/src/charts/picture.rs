//! The charts as one SVG, to be saved.

use lookaside_core::Time;
use yew::prelude::*;

use super::plot::{Line, Plot};
use super::{Plots, Stroke};
use crate::player::minutes;
use crate::ui::{Tone, svg_text};

const LEFT: f64 = 64.0;
const WIDTH: f64 = 620.0;
const HEIGHT: f64 = 100.0;
const PITCH: f64 = 148.0;

fn stroke(tone: Tone, kind: &'static str, path: String) -> Html {
    html! { <path class={classes!("stroke", tone.class(), kind)} d={path} /> }
}

fn chart(plot: &Plot, top: f64) -> Html {
    let (x, y) = (|x: f64| LEFT + WIDTH * x, |y: f64| top + HEIGHT * (1.0 - y));
    let across = |tone, kind, level| stroke(tone, kind, format!("M{LEFT} {:.1}h{WIDTH}", y(level)));
    let twin = plot.twin_value.as_ref().map(|value| format!(", twin {value}")).unwrap_or_default();
    let mut parts =
        vec![svg_text("strong", 8.0, top - 16.0, &format!("{}: {}{twin}", plot.title, plot.value))];
    for (level, label) in &plot.ticks {
        parts.extend([
            across(Tone::Wire, "faint", *level),
            svg_text("right tone-wire", LEFT - 6.0, y(*level) + 4.0, label),
        ]);
    }
    parts.extend(
        plot.pins.iter().map(|&pin| stroke(Tone::Wire, "thin", format!("M{:.1} {top}v{HEIGHT}", x(pin)))),
    );
    if let Some(level) = plot.capacity {
        parts.extend([
            across(Tone::Down, "thin", level),
            svg_text("right tone-down", x(1.0), y(level) - 4.0, "capacity"),
        ]);
    }
    for Line { tone, label, label_at, stroke: kind, points } in plot.lines.iter().rev() {
        let Some(&end) = points.last() else { continue };
        let path = Vec::from_iter(points.iter().map(|point| format!("{:.1} {:.1}", x(point.0), y(point.1))))
            .join("L");
        parts.push(stroke(*tone, if *kind == Stroke::Dashed { "dashed" } else { "" }, format!("M{path}")));
        parts.push(svg_text(tone.class(), x(end.0) + 6.0, y(*label_at) + 4.0, label));
    }
    parts.into_iter().collect()
}

impl Plots {
    /// Under a title, with a line for each pin and for the twin.
    pub fn picture(&self, title: &str, twin: &str) -> Html {
        let mut parts = vec![svg_text("title strong", 8.0, 24.0, title)];
        parts
            .extend((0..).zip(&self.plots).map(|(index, plot)| chart(plot, 70.0 + PITCH * f64::from(index))));
        let (axis, mut y) = (self.axis, 40.0 + PITCH * self.plots.len() as f64);
        let times = (0..=6).map(|index| axis.start + Time((axis.end - axis.start).0 / 6 * index));
        parts.extend(
            times.map(|at| svg_text("middle tone-wire", LEFT + WIDTH * axis.place(at), y, &minutes(at))),
        );
        let twin = (!twin.is_empty()).then(|| format!("Dashed: the same run with {twin}"));
        for note in self.pins.iter().map(|pin| format!("{}  {}", minutes(pin.at), pin.action)).chain(twin) {
            y += 20.0;
            parts.push(svg_text("", LEFT, y + 6.0, &note));
        }
        html! {
            <div class="sequence" tabindex="0" role="img" aria-label="The charts">
                <svg class="picture" width={(LEFT + WIDTH + 70.0).to_string()} height={(y + 18.0).to_string()}>{for parts}</svg>
            </div>
        }
    }
}
