//! The four charts of the Counters view.

use lookaside_core::Frame;
use lookaside_core::counter::CounterFrame;
use lookaside_core::scenario::{CachedTotal, CounterSettings};
use lookaside_core::words::{compact, grouped};
use yew::prelude::*;

use super::narration::gap_words;
use crate::charts::{ChartSpec, Scale, Stroke};
use crate::ui::Tone;

pub fn legend() -> Html {
    html! {
        <details class="formula quiet">
            <summary><i class="dashed" />{"Prediction"}<b>{"Formula"}</b></summary>
            {"With rate R, transactions of T seconds, N entity groups and a attempts, the share p of attempts that \
              conflict solves p = R × T × (1 − p^a) / N. Then R × p^a increments a second are dropped, and the rest commit."}
        </details>
    }
}

pub fn specs(frame: &CounterFrame, settings: &CounterSettings) -> Vec<ChartSpec> {
    let now = frame.figures();
    let rounded = |name| compact(now[name].round());
    let cached =
        frame.cached_total.map(|cached| format!("; cache {}", gap_words(frame.gap(cached.0.into()))));
    let query_gap = frame.gap(frame.query_total());
    vec![
        ChartSpec {
            title: "Commits".into(),
            value: (Tone::Write, rounded("commits_per_s")),
            note: format!(
                "a second, of {} offered; predicted {}",
                rounded("offered_per_s"),
                rounded("predicted_commits_per_s")
            )
            .into(),
            scale: Scale::Count,
            measure: "commits_per_s",
            lines: vec![
                ("predicted_commits_per_s", Tone::Ink, "".into(), Stroke::Dashed),
                ("offered_per_s", Tone::Wire, "offered".into(), Stroke::Solid),
                ("commits_per_s", Tone::Write, "commits".into(), Stroke::Solid),
            ],
        },
        ChartSpec {
            title: "Conflicts".into(),
            value: (Tone::Ink, rounded("conflicts_per_s")),
            note: html! { <>{"a second; "}{Tone::Down.text(rounded("dropped_per_s") + " dropped")}</> },
            scale: Scale::Count,
            measure: "conflicts_per_s",
            lines: vec![
                ("predicted_conflicts_per_s", Tone::Wire, "".into(), Stroke::Dashed),
                ("predicted_dropped_per_s", Tone::Ink, "".into(), Stroke::Dashed),
                ("conflicts_per_s", Tone::Ink, "conflicts".into(), Stroke::Solid),
                ("dropped_per_s", Tone::Down, "dropped".into(), Stroke::HatchedAbove(0.0)),
            ],
        },
        ChartSpec {
            title: "Shards".into(),
            value: (Tone::Ink, grouped(frame.shards_in_use.into())),
            note: if settings.adaptive { "set from the sampled rate" } else { "set by hand" }.into(),
            scale: Scale::Count,
            measure: "shards",
            lines: vec![("shards", Tone::Ink, "".into(), Stroke::Solid)],
        },
        ChartSpec {
            title: "Total's error".into(),
            value: (Tone::Stale, compact(query_gap.abs() as f64)),
            note: format!(
                "{} by query{}",
                if query_gap < 0 { "ahead" } else { "behind" },
                cached.unwrap_or_default()
            )
            .into(),
            scale: Scale::Count,
            measure: "query_gap",
            lines: match settings.cached_total != CachedTotal::Off {
                true => vec![
                    ("cached_gap", Tone::Ink, "cached".into(), Stroke::Solid),
                    ("query_gap", Tone::Stale, "query".into(), Stroke::Solid),
                ],
                false => vec![("query_gap", Tone::Stale, "query".into(), Stroke::Solid)],
            },
        },
    ]
}
