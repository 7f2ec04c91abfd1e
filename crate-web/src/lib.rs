//! Lookaside's page. It mounts in a shadow root, so it can sit in any element, several times on a page.

mod app;
mod board;
mod charts;
mod counters;
mod diagram;
mod knobs;
mod live;
mod player;
mod protocol;
mod races;
mod sweep;
mod ui;

use gloo::utils::{document, window};
use lookaside_core::{Report, Scenario, explore};
use wasm_bindgen::prelude::*;
use web_sys::{Element, ShadowRootInit, ShadowRootMode, UrlSearchParams};

use crate::app::{App, AppProps};

/// Mounts the app in each element that has a `data-lookaside` attribute.
#[wasm_bindgen(start)]
fn start() -> Result<(), JsValue> {
    let query = UrlSearchParams::new_with_str(&window().location().search()?)?;
    for host in document().query_selector_all("[data-lookaside]")?.values() {
        mount(&host?.unchecked_into(), query.get("scenario"), query.get("race"))?;
    }
    Ok(())
}

/// Shows the app in `host`, on a named race, a built-in scenario or else on the first stage.
#[wasm_bindgen]
pub fn mount(host: &Element, scenario: Option<String>, race: Option<String>) -> Result<(), JsValue> {
    let root = document().create_element("div")?;
    host.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Open))?.append_child(&root)?;
    yew::Renderer::<App>::with_root_and_props(root, AppProps { scenario, race }).render();
    Ok(())
}

/// Simulates a scenario, and gives the JSON that `lookaside run --json` prints.
#[wasm_bindgen]
pub fn run(text: &str) -> Result<String, JsError> {
    Ok(Report::of(&Scenario::parse(text)?).to_json())
}

/// Searches a scenario, and gives the JSON that `lookaside check --json` prints.
#[wasm_bindgen]
pub fn check(text: &str) -> Result<String, JsError> {
    Ok(explore::check(&Scenario::parse(text)?).map_err(|message| JsError::new(&message))?.to_json())
}
