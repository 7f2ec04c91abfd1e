//! A sweep as a picture: a chart for each measure, with a bar for each confidence interval.

use crate::chart::{Chart, Line, Picture, Scale, Stroke};
use lookaside_core::Measure;
use lookaside_core::measure::Unit;
use lookaside_core::scenario::Setting;
use lookaside_core::sweep::{Outcome, Sweep};

/// The first column runs along the bottom, and each combination of the others is a line.
pub fn picture(sweep: &Sweep, outcomes: &[Outcome], measures: &[(String, Measure)], width: f64) -> Picture {
    let line_of = |values: &[String]| values[1..].join(", ");
    let along = distinct(sweep.points.iter().map(|(values, _)| values[0].clone()));
    let lines = distinct(sweep.points.iter().map(|(values, _)| line_of(values)));
    let place = |name: &String| {
        (along.iter().position(|it| it == name).unwrap_or(0) as f64 + 0.5) / along.len() as f64
    };
    // A line between named choices would suggest something between them, unless it tells series apart.
    let is_numeric = along.iter().all(|name| name.starts_with(|first: char| first.is_ascii_digit()));
    let stroke = if is_numeric || lines.len() > 1 { Stroke::Solid } else { Stroke::Unjoined };
    let line = |name: &String, measure: Measure| {
        let mut line = Line::new(measure.tone(), name, stroke, []);
        for outcome in outcomes.iter().filter(|outcome| line_of(&outcome.values) == *name) {
            let Some(mean) = outcome.mean.shown(measure) else { continue };
            line.points.push((place(&outcome.values[0]), mean));
            line.intervals.push(outcome.interval(measure));
        }
        line
    };
    let varied = Setting::named(&sweep.columns[0]).map_or(sweep.columns[0].clone(), Setting::title);
    let chart = |&(ref label, measure): &(String, Measure)| {
        let lines = Vec::from_iter(lines.iter().map(|name| line(name, measure)));
        let mut means = lines.iter().flat_map(|line| &line.points).map(|point| point.1);
        // Shares in the 90s would lie flat on an axis from 0.
        let is_high = measure.unit() == Unit::Share && means.all(|mean| mean > 0.5);
        let scale = if is_high { Scale::Share } else { Scale::Fitted(measure.unit()) };
        let label = if label == measure.name() { measure.label() } else { label.clone() };
        (format!("{label} · {varied}"), Chart::new(scale, lines, Vec::new()))
    };
    Picture {
        title: None,
        width,
        charts: measures.iter().map(chart).collect(),
        along: along.iter().map(|name| (place(name), name.clone())).collect(),
        notes: Vec::new(),
    }
}

fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = Vec::new();
    for name in names {
        if !seen.contains(&name) {
            seen.push(name);
        }
    }
    seen
}

#[cfg(test)]
mod tests {
    use lookaside_core::{Allowance, Report};

    use super::*;

    #[test]
    fn high_shares_hang_from_100_percent_and_low_ones_stand_on_0() {
        let sweep = Sweep::new("format = 1", &["duration=1s", "load.rate=500"], &["seed=1,2"], 1).unwrap();
        let summaries =
            [0, 1].map(|run| Report::of(&sweep.run(run, Allowance::BATCH).scenario).unwrap().summary);
        let measures = sweep.measures(&["hit_rate", "stale_rate"]).unwrap();
        let charts = picture(&sweep, &sweep.outcomes(&summaries), &measures, 600.0).charts;
        let starts_at_0 = charts.iter().map(|(_, chart)| chart.ticks[0].1 == "0%");
        assert_eq!(Vec::from_iter(starts_at_0), [false, true]);
    }
}
