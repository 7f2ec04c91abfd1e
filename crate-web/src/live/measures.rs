//! The four charts of the Live view.

use lookaside_core::words::{compact, duration, percent, times};
use yew::prelude::*;

use super::narration::busiest_region;
use super::session::Session;
use super::stage::Stage;
use crate::charts::{ChartSpec, Scale, Stroke};
use crate::ui::Tone;

pub fn specs(session: &Session) -> Vec<ChartSpec> {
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
            title: "Hit rate",
            value: (Tone::Hit, percent(now["hit_rate"])),
            note: html! { <>{format!("of {} reads/s", compact(totals.per_second(totals.tally.reads)))}{failures}</> },
            scale: Scale::Share,
            lines: &[("hit_rate", Tone::Hit, "", Stroke::Solid)],
        },
        ChartSpec {
            title: "Stale reads",
            value: (Tone::Stale, compact(now["stale_reads_per_s"].round())),
            note: format!("a second, {} of reads", percent(now["stale_rate"])).into(),
            scale: Scale::Count,
            lines: &[("stale_reads_per_s", Tone::Stale, "", Stroke::Solid)],
        },
        ChartSpec {
            title: "DB load",
            value: (if now["db_load"] > 1.0 { Tone::Down } else { Tone::Ink }, times(now["db_load"])),
            note: format!("capacity{region}").into(),
            scale: Scale::Load,
            lines: &[("db_load", Tone::Ink, "", Stroke::HatchedAbove(1.0))],
        },
        ChartSpec {
            title: "Latency",
            value: (Tone::Ink, duration(now["p99_read_ms"])),
            note: html! { <>{"p99 of reads; "}{Tone::Ink.text(duration(now["p50_read_ms"]))}{" p50"}</> },
            scale: Scale::Latency,
            lines: &[
                ("p99_read_ms", Tone::Ink, "p99", Stroke::Solid),
                ("p50_read_ms", Tone::Wire, "p50", Stroke::Solid),
            ],
        },
    ]
}
