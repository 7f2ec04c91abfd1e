//! A scenario that asks one question: its choice, its sentence and its charts.

use lookaside_core::scenario::Experiment;
use lookaside_core::words::measure;
use lookaside_core::{Figures, Frame};
use yew::prelude::*;

use super::session::{Command, Session};
use crate::charts::{ChartSpec, Scale, Stroke, tone_of};
use crate::ui::{Sentence, Tone, select};

/// Tells lines of one chart apart, beside their labels.
const LINE_TONES: [Tone; 6] = [Tone::Stale, Tone::Inval, Tone::Ink, Tone::Miss, Tone::Down, Tone::Wire];

/// Each measure's label, name and present value.
fn readings<'a>(experiment: &'a Experiment, now: &Figures) -> Vec<(&'a str, &'static str, f64)> {
    let reading = |(label, name): &'a (String, String)| {
        now.0.iter().find(|figure| figure.0 == name).map(|figure| (label.as_str(), figure.0, figure.1))
    };
    experiment.measures.iter().filter_map(reading).collect()
}

fn by_cause(readings: &[(&str, &str, f64)]) -> bool {
    readings.iter().all(|reading| reading.1.starts_with("stale_by_"))
}

pub fn sentence(session: &Session, experiment: &Experiment) -> Sentence {
    let mut sentence =
        Sentence::lead(format!("{} ({}): ", experiment.name, experiment.choices[session.choice].0));
    let readings = readings(experiment, &session.frame().figures());
    if by_cause(&readings) {
        let (total, causes) = (
            readings.iter().map(|reading| reading.2).sum(),
            readings.iter().filter(|reading| reading.2 > 0.0),
        );
        let causes: Vec<&str> = causes.map(|reading| reading.0).collect();
        let tail = if causes.is_empty() { ".".into() } else { format!(", from {}.", causes.join(", ")) };
        return sentence.plain("stale reads ").toned(Tone::Stale, measure("", total) + "/s").plain(tail);
    }
    for (index, (label, name, value)) in readings.into_iter().take(3).enumerate() {
        let mut letters = label.chars();
        let label: String =
            letters.next().into_iter().map(|first| first.to_ascii_lowercase()).chain(letters).collect();
        sentence = sentence
            .plain(format!("{}{label} ", if index > 0 { "; " } else { "" }))
            .toned(tone_of(name), measure(name, value) + if name.ends_with("_per_s") { "/s" } else { "" });
    }
    sentence.plain(".")
}

pub fn choice(session: &Session, experiment: &Experiment, send: &Callback<Command>) -> Html {
    let labels: Vec<String> = experiment.choices.iter().map(|choice| choice.0.clone()).collect();
    select(&experiment.name, &labels, Ok(session.choice), send.reform(Command::Choose))
}

/// A chart for each measure. Counts of stale reads by cause share one, if there are several.
pub fn specs(session: &Session, experiment: &Experiment) -> Vec<ChartSpec> {
    let readings = readings(experiment, &session.frame().figures());
    if by_cause(&readings) {
        let total = readings.iter().map(|reading| reading.2).sum();
        let lines = readings
            .iter()
            .zip(LINE_TONES)
            .map(|(&(label, name, _), tone)| (name, tone, label.into(), Stroke::Solid))
            .collect();
        return vec![ChartSpec {
            title: "Stale reads".into(),
            value: (Tone::Stale, measure("", total)),
            note: "a second, by cause".into(),
            scale: Scale::Count,
            measure: "stale_reads_per_s",
            lines,
        }];
    }
    readings.into_iter().map(|(label, name, value)| ChartSpec::of_measure(label, name, value)).collect()
}
