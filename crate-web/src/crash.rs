//! Should the engine panic, the user gets a link that leads up to it.

use std::cell::RefCell;

use lookaside_core::{Moment, Position, Time};
use wasm_bindgen::prelude::*;
use web_sys::js_sys::Function;

/// More than one animation frame ever simulates.
const MARGIN: Time = Time::secs(3);

thread_local! {
    static AT_WORK: RefCell<Option<Moment>> = const { RefCell::new(None) };
    static REPORT: RefCell<Option<Function>> = const { RefCell::new(None) };
}

/// To be called before the engine works on a moment.
pub fn note(moment: &Moment) {
    AT_WORK.set(Some(moment.clone()));
}

/// `report` gets the message and the fragment of a link.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(report: Function) {
    REPORT.set(Some(report));
    yew::set_custom_panic_hook(Box::new(|panic| {
        let link = AT_WORK.take().map(|mut moment| {
            if let Position::At(at) = &mut moment.position {
                *at = Time::LONGEST.min(*at + MARGIN);
            }
            moment.to_link()
        });
        REPORT.take().map(|report| report.call2(&JsValue::NULL, &panic.to_string().into(), &link.into()));
    }));
}
