//! `lookaside run --svg`: a chart of each measure over the run.

use crate::summary::PENALTY;
use lookaside_core::words::round_up;
use lookaside_core::{Measure, Report, Scenario, Time};
use lookaside_draw::chart::{Chart, Line, Picture, Scale, Stroke};

pub const WIDTH: f64 = 720.0;

pub fn svg(title: String, scenario: &Scenario, report: &Report, measures: &[(String, Measure)]) -> String {
    let end = scenario.duration.as_secs();
    let events = || scenario.events.iter().filter(|(at, _)| *at < scenario.duration);
    let chart = |&(ref label, measure): &(String, Measure)| {
        let measure = report.summary.charted(measure);
        // As on the page, a second's figure stands at its end. The first also starts the line.
        let first = report.series.first().map(|row| (0.0, row.shown(measure)));
        let rest = report
            .series
            .iter()
            .map(|row| (((row[Measure::Second] + 1.0) / end).min(1.0), row.shown(measure)));
        let line = Line::new(measure.tone(), "", Stroke::of(measure.unit()), first.into_iter().chain(rest));
        let pins = events().map(|(at, _)| at.as_secs() / end).collect();
        (label.clone(), Chart::new(Scale::FromZero(measure.unit()), vec![line], pins))
    };
    let mut failures = measures.iter().filter_map(|it| report.summary.charted(it.1).failures());
    let remark = failures.any(|it| report.summary[it] > 0.0).then(|| PENALTY.into());
    let seconds = (0..=end as u64).step_by(round_up((end / 8.0).max(1.0)) as usize);
    let picture = Picture {
        title: Some(title),
        width: WIDTH,
        charts: measures.iter().map(chart).collect(),
        along: seconds.map(|second| (second as f64 / end, Time::secs(second).to_string())).collect(),
        notes: events().map(|(at, action)| format!("At {at}: {action}")).chain(remark).collect(),
    };
    picture.svg(&lookaside_draw::light_theme) + "\n"
}
