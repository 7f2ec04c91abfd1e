//! Lookaside's page. It mounts in a shadow root, so it can sit in any element, several times on a page.

mod app;
mod charts;
mod live;
mod player;
mod ui;

use gloo::utils::{document, window};
use lookaside_core::{Report, Scenario};
use wasm_bindgen::prelude::*;
use web_sys::{Element, ShadowRootInit, ShadowRootMode, UrlSearchParams};

use crate::app::{App, AppProps};

/// Mounts the app in each element that has a `data-lookaside` attribute.
#[wasm_bindgen(start)]
fn start() -> Result<(), JsValue> {
    let linked = UrlSearchParams::new_with_str(&window().location().search()?)?.get("scenario");
    for host in document().query_selector_all("[data-lookaside]")?.values() {
        mount(&host?.unchecked_into(), linked.clone())?;
    }
    Ok(())
}

/// Shows the app in `host`, on a built-in scenario or else on the first stage.
#[wasm_bindgen]
pub fn mount(host: &Element, scenario: Option<String>) -> Result<(), JsValue> {
    let root = document().create_element("div")?;
    host.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Open))?.append_child(&root)?;
    yew::Renderer::<App>::with_root_and_props(root, AppProps { scenario }).render();
    Ok(())
}

/// Simulates a scenario, and gives the JSON that `lookaside run --json` prints.
#[wasm_bindgen]
pub fn run(text: &str) -> Result<String, JsError> {
    Ok(Report::of(&Scenario::parse(text)?).to_json())
}
