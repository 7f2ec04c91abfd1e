//! A sweep as SVG: a panel for each measure, with a bar for each confidence interval.

use std::fmt::Write;

use super::{Outcome, Sweep};
use crate::Measure;
use crate::words::round_up;

const PANEL: f64 = 190.0;
const HEIGHT: f64 = 116.0;
const LEFT: f64 = 62.0;
const LETTER: f64 = 7.0;

fn escaped(text: &str) -> String {
    text.replace(char::is_control, " ").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

impl Sweep {
    /// The first column runs along the bottom, and each combination of the others is a line.
    /// `measures` are labels and names. The ink is the colour of the text around it.
    pub fn svg(&self, outcomes: &[Outcome], measures: &[(String, Measure)], width: f64) -> String {
        let distinct = |of: &dyn Fn(&[String]) -> String| {
            let mut seen = Vec::new();
            self.points
                .iter()
                .map(|point| of(&point.0))
                .for_each(|name| seen.extend((!seen.contains(&name)).then_some(name)));
            seen
        };
        let (along, lines) =
            (distinct(&|values| values[0].clone()), distinct(&|values| values[1..].join(", ")));
        let longest = |names: &[String]| {
            names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as f64 * LETTER
        };
        let right = width - 10.0 - longest(&lines).min(width / 3.0);
        let pitch = (right - LEFT) / along.len() as f64;
        let x = |outcome: &Outcome| {
            LEFT + pitch
                * (along.iter().position(|name| *name == outcome.values[0]).unwrap_or(0) as f64 + 0.5)
        };
        // A line between named choices would suggest something between them, unless it tells series apart.
        let joined = lines.len() > 1
            || along.iter().all(|name| name.starts_with(|first: char| first.is_ascii_digit()));
        // Labels that would touch are slanted.
        let slanted = longest(&along) > pitch - 6.0;
        let panel = PANEL + if slanted { longest(&along).min(200.0) * 0.5 } else { 0.0 };

        let mut svg = String::new();
        let mut text = |x: f64, y: f64, style: &str, words: &str| {
            let _ =
                write!(svg, r#"<text transform="translate({x:.0} {y:.0}){style}">{}</text>"#, escaped(words));
        };
        let mut paths = [String::new(), String::new(), String::new()];
        for (top, (label, name)) in (0..).map(|index| f64::from(index) * panel + 34.0).zip(measures) {
            let spread = |outcome: &Outcome| {
                outcome.mean.get(*name).zip(outcome.margin.get(*name)).unwrap_or_default()
            };
            let reach = |sign: f64| {
                outcomes
                    .iter()
                    .map(spread)
                    .map(|(mean, margin)| sign * mean + if sign > 0.0 { margin } else { 0.0 })
                    .fold(0.0, f64::max)
            };
            let step = round_up(((reach(1.0) + reach(-1.0)) / 4.0).max(1e-4));
            let (low, high) = (-libm::ceil(reach(-1.0) / step), libm::ceil(reach(1.0) / step).max(1.0));
            let y = |value: f64| top + HEIGHT * ((high - value / step) / (high - low)).clamp(0.0, 1.0);
            text(0.0, top - 16.0, r#"" font-weight="600"#, &format!("{label} · {}", self.columns[0]));
            for value in (low as i32..=high as i32).map(|tick| f64::from(tick) * step) {
                text(LEFT - 6.0, y(value) + 4.0, r#"" text-anchor="end"#, &name.write(value));
                let _ = write!(paths[0], "M{LEFT} {:.0}H{right:.0}", y(value));
            }
            let style =
                if slanted { r#" rotate(-30)" text-anchor="end"# } else { r#"" text-anchor="middle"# };
            (0..).zip(&along).for_each(|(index, name)| {
                text(LEFT + pitch * (f64::from(index) + 0.5), top + HEIGHT + 18.0, style, name)
            });
            for line in &lines {
                let points: Vec<&Outcome> =
                    outcomes.iter().filter(|outcome| outcome.values[1..].join(", ") == *line).collect();
                for (index, &point) in points.iter().enumerate() {
                    let (x, (mean, margin)) = (x(point), spread(point));
                    let _ = write!(
                        paths[1],
                        "{}{x:.0} {:.1}",
                        if index == 0 || !joined { 'M' } else { 'L' },
                        y(mean)
                    );
                    let (above, below) = (y(mean + margin), y(mean - margin));
                    let _ = write!(
                        paths[2],
                        "M{:.0} {above:.1}h10m-5 0V{below:.1}m-5 0h10M{x:.0} {:.1}m-2 0a2 2 0 1 0 0-.01",
                        x - 5.0,
                        y(mean)
                    );
                }
                points
                    .last()
                    .into_iter()
                    .for_each(|last| text(x(last) + 10.0, y(spread(last).0) + 4.0, "", line));
            }
        }
        let ([grid, curves, bars], height) = (paths, panel * measures.len() as f64);
        format!(
            r#"<svg class="picture" xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" font-family="Inter, sans-serif" font-size="13" fill="currentColor"><g fill="none" stroke="currentColor"><path d="{grid}" opacity=".2"/><path d="{curves}" stroke-width="1.5" opacity=".5"/><path d="{bars}" stroke-width="2"/></g>{svg}</svg>"#
        )
    }
}
