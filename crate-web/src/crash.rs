//! Should the engine panic or run out of memory, the user gets a link that leads up to it.

use std::cell::{Cell, RefCell};

use lookaside_core::{Moment, Position, Time};
use wasm_bindgen::prelude::*;
use web_sys::js_sys::Function;

/// More than one animation frame ever simulates.
const MARGIN: Time = Time::secs(3);
/// Memory that is set aside, so that a link can still be made after the rest has run out.
const SPARE_BYTES: usize = 8_000_000;

thread_local! {
    static AT_WORK: RefCell<Option<Moment>> = const { RefCell::new(None) };
    static REPORT: RefCell<Option<(Function, Vec<u8>)>> = const { RefCell::new(None) };
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// To be called before the engine works on a moment.
pub fn note(moment: &Moment) {
    AT_WORK.set(Some(moment.clone()));
}

/// Running out of memory does not panic. It shows as an error of the window, while `work` is under way.
pub fn watched<T>(work: impl FnOnce() -> T) -> T {
    IS_INSIDE.set(true);
    let result = work();
    IS_INSIDE.set(false);
    result
}

/// `report` gets the message and the fragment of a link.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(report: Function) {
    REPORT.set(Some((report, Vec::with_capacity(SPARE_BYTES))));
    yew::set_custom_panic_hook(Box::new(|panic| tell(&panic.to_string())));
}

/// For each error of the window, which may well be the host page's own.
#[wasm_bindgen(js_name = windowError)]
pub fn window_error(message: &str) {
    if IS_INSIDE.get() {
        tell(&format!("it has probably run out of memory ({message})"));
    }
}

fn tell(message: &str) {
    let Some((report, spare)) = REPORT.take() else { return };
    drop(spare);
    let link = AT_WORK.take().map(|mut moment| {
        if let Position::At(at) = &mut moment.position {
            *at = Time::LONGEST.min(*at + MARGIN);
        }
        moment.to_link()
    });
    report.call2(&JsValue::NULL, &message.into(), &link.into()).ok();
}
