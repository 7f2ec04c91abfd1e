//! The four charts of the Live view.

use lookaside_core::words::{compact, duration, percent, times};
use yew::prelude::*;

use super::narration::busiest_region;
use super::session::Session;
use super::stage::Stage;
use crate::charts::{ChartSpec, Scale, Stroke};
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
    let failures = match now["failed_rate"] {
        0.0 => Html::default(),
        failed => html! { <>{"; "}{Tone::Down.text(format!("{} fail", percent(failed)))}</> },
    };
    let region = match session.stage() {
        Stage::World => format!(", region {}", busiest_region(session.frame())),
        _ => String::new(),
    };
    vec![
        ChartSpec {
            title: "Hit rate".into(),
            value: (Tone::Hit, percent(now["hit_rate"])),
            note: html! { <>{format!("of {} reads/s", compact(totals.per_second(totals.tally.reads)))}{failures}</> },
            scale: Scale::Share,
            measure: "hit_rate",
            lines: vec![("hit_rate", Tone::Hit, "".into(), Stroke::Solid)],
        },
        ChartSpec {
            title: "Stale reads".into(),
            value: (Tone::Stale, compact(now["stale_reads_per_s"].round())),
            note: format!("a second, {} of reads", percent(now["stale_rate"])).into(),
            scale: Scale::Count,
            measure: "stale_reads_per_s",
            lines: vec![("stale_reads_per_s", Tone::Stale, "".into(), Stroke::Solid)],
        },
        ChartSpec {
            title: "DB load".into(),
            value: (if now["db_load"] > 1.0 { Tone::Down } else { Tone::Ink }, times(now["db_load"])),
            note: format!("capacity{region}").into(),
            scale: Scale::Load,
            measure: "db_load",
            lines: vec![("db_load", Tone::Ink, "".into(), Stroke::HatchedAbove(1.0))],
        },
        ChartSpec {
            title: "Latency".into(),
            value: (Tone::Ink, duration(now["p99_read_ms"])),
            note: html! { <>{"p99 of reads; "}{Tone::Ink.text(duration(now["p50_read_ms"]))}{" p50"}</> },
            scale: Scale::Latency,
            measure: "p99_read_ms",
            lines: vec![
                ("p99_read_ms", Tone::Ink, "p99".into(), Stroke::Solid),
                ("p50_read_ms", Tone::Wire, "p50".into(), Stroke::Solid),
            ],
        },
    ]
}
