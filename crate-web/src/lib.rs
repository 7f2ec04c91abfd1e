//! Lookaside's page. `<lookaside-sim>` mounts it in a shadow root, so several can share a page.

mod app;
mod board;
mod charts;
mod counters;
mod crash;
mod desk;
mod diagram;
#[cfg(test)]
mod dice;
mod gallery;
mod guide;
mod homework;
mod host;
mod limits;
mod live;
mod marking;
mod player;
mod races;
mod screen;
mod settings;
mod tools;
mod ui;
mod widget;
mod work;

use lookaside_core::{Moment, Report, Scenario, explore};
use wasm_bindgen::prelude::*;

/// A link with a schedule is marked, and anything else is handed to `job`.
fn answer(given: &str, job: fn(&Scenario) -> Result<String, String>) -> Result<String, JsError> {
    let answer = Moment::open(given).and_then(|moment| match moment.marking() {
        Some(marking) => Ok(marking.to_json()),
        None => job(&Scenario { duration: moment.duration(), ..moment.scenario }),
    });
    answer.map_err(|message| JsError::new(&message))
}

/// The JSON that `lookaside run --json` prints.
#[wasm_bindgen]
pub fn run(given: &str) -> Result<String, JsError> {
    answer(given, |scenario| Ok(Report::of(scenario)?.to_json()))
}

/// The JSON that `lookaside check --json` prints.
#[wasm_bindgen]
pub fn check(given: &str) -> Result<String, JsError> {
    answer(given, |scenario| Ok(explore::check(scenario)?.to_json()))
}
