//! The controls for a counter's settings, which the Counters and the Races view both show.

use lookaside_core::lesson::Shown;
use lookaside_core::scenario::{CounterSettings, Knob};
use yew::prelude::*;

use crate::ui::{Slider, select, switch};

enum Control {
    Slider(&'static [f64]),
    Switch(&'static str),
    Menu(&'static [&'static str]),
}

fn control(knob: Knob) -> Control {
    const RATES: &[f64] = &[0.0, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1e3, 2e3];
    match knob {
        Knob::IncrementRate | Knob::ReadRate => Control::Slider(RATES),
        Knob::Shards => {
            Control::Slider(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 500.0, 1e3])
        }
        Knob::Attempts | Knob::CasAttempts => Control::Slider(&[1.0, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0]),
        Knob::CallerRetries => Control::Slider(&[0.0, 1.0, 2.0, 3.0]),
        Knob::Transaction => Control::Slider(&[5e3, 1e4, 2e4, 5e4, 1e5, 2e5, 5e5, 1e6]),
        Knob::IndexLag => Control::Slider(&[0.0, 1e5, 2e5, 5e5, 1e6, 2e6, 5e6]),
        Knob::CacheTtl => Control::Slider(&[1e6, 2e6, 5e6, 1e7, 3e7, 6e7]),
        Knob::FalseErrors => Control::Slider(&[0.0, 0.01, 0.02, 0.05, 0.1, 0.2]),
        Knob::Transactions => Control::Switch("Get and put as one"),
        Knob::OneParent => Control::Switch("All shards in one group"),
        Knob::CacheCount => Control::Switch("Spares its entity"),
        Knob::Adaptive => Control::Switch("From the sampled rate"),
        Knob::IdempotencyKey => Control::Switch("A retry finds a receipt"),
        Knob::TotalBy => Control::Menu(&["a query", "gets", "a transaction", "ancestor queries"]),
        Knob::CachedTotal => Control::Menu(&[
            "off",
            "expire only",
            "get and set",
            "CAS once",
            "CAS, retried",
            "atomic incr",
            "incr inside",
        ]),
    }
}

pub fn knobs(
    which: &[Knob],
    settings: &CounterSettings,
    shown: &Shown,
    on_turn: &Callback<(Knob, f64)>,
) -> Vec<Html> {
    let is_offered = |&&knob: &&Knob| {
        shown.offers(
            Knob::NAMES[knob as usize],
            if matches!(control(knob), Control::Slider(_)) { "sliders" } else { "switches" },
        )
    };
    let one = |&knob: &Knob| {
        let (label, value, on_change) =
            (knob.title(), knob.get(settings), on_turn.reform(move |number| (knob, number)));
        match control(knob) {
            Control::Slider(stops) => {
                html! { <Slider {label} {stops} {value} write={knob.writer()} {on_change} /> }
            }
            Control::Switch(about) => switch(label, about, value != 0.0, on_change.reform(f64::from)),
            Control::Menu(names) => {
                let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
                select(label, &names, Ok(value as usize), on_change.reform(|index| index as f64))
            }
        }
    };
    which.iter().filter(is_offered).map(one).collect()
}
