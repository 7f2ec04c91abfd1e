//! The four charts of the Live view.

use lookaside_core::Measure::*;
use lookaside_core::measure;
use lookaside_core::words::{compact, percent};
use lookaside_draw::chart::{Scale, Stroke};
use yew::prelude::*;

use super::narration::busiest_region;
use super::session::Session;
use super::stage::Stage;
use crate::charts::{ChartSpec, LineSpec};
use crate::ui::Tone;

/// An experiment's own charts come first.
pub fn specs(session: &Session) -> Vec<ChartSpec> {
    let mut specs =
        session.experiment().map_or(Vec::new(), |experiment| super::experiment::specs(session, experiment));
    for usual in usual_specs(session) {
        if specs.iter().all(|spec| spec.title != usual.title && spec.measure != usual.measure) {
            specs.push(usual);
        }
    }
    specs
}

fn usual_specs(session: &Session) -> Vec<ChartSpec> {
    let totals = session.frame().totals();
    let now = totals.figures();
    let failures = match now[FailedRate] {
        0.0 => Html::default(),
        failed => html! { <>{"; "}{Tone::Down.text(format!("{} fail", percent(failed)))}</> },
    };
    let (p99, p50) = if now[FailedRate] > 0.0 {
        ("p99; ", " p50; failures count as slow")
    } else {
        ("p99 of reads; ", " p50")
    };
    let has_regions = session.stage() == Stage::World;
    let region =
        if has_regions { format!(", region {}", busiest_region(session.frame())) } else { String::new() };
    vec![
        ChartSpec {
            note: html! { <>{format!("of {} reads/s", compact(totals.per_second(totals.tally.reads)))}{failures}</> },
            scale: Scale::Share,
            ..ChartSpec::of(HitRateAtGet, &now)
        },
        ChartSpec {
            value: compact(now[StaleReadsPerS].round()),
            note: format!("a second, {} of reads", now.write(StaleRate)).into(),
            ..ChartSpec::of(StaleReadsPerS, &now)
        },
        ChartSpec { note: format!("capacity{region}").into(), ..ChartSpec::of(DbLoad, &now) },
        ChartSpec {
            title: "Latency".into(),
            note: html! { <>{p99}{Tone::Ink.text(now.write(P50AnswerMs))}{p50}</> },
            scale: Scale::Latency,
            lines: vec![
                LineSpec::new(P99AnswerMs, "p99", Stroke::Solid),
                LineSpec { tone: measure::Tone::Wire, ..LineSpec::new(P50AnswerMs, "p50", Stroke::Solid) },
            ],
            ..ChartSpec::of(P99AnswerMs, &now)
        },
    ]
}
