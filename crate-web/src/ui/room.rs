use std::cell::Cell;

use gloo::render::request_animation_frame;
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

#[wasm_bindgen]
extern "C" {
    type ResizeObserver;
    #[wasm_bindgen(constructor)]
    fn new(on_resize: &Closure<dyn Fn()>) -> ResizeObserver;
    #[wasm_bindgen(method)]
    fn observe(this: &ResizeObserver, element: &Element);
    #[wasm_bindgen(method)]
    fn disconnect(this: &ResizeObserver);
}

/// What an element has for its contents, in pixels.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Room {
    pub width: f64,
    pub height: f64,
    /// An element keeps its height only with `contain: size`. Otherwise it grows with its contents.
    pub is_fixed: bool,
}

impl Room {
    fn of(element: &Element) -> Room {
        let style = gloo::utils::window().get_computed_style(element).ok().flatten();
        let is_fixed = style.is_some_and(|it| it.get_property_value("contain").is_ok_and(|it| it == "size"));
        Room { width: element.client_width().into(), height: element.client_height().into(), is_fixed }
    }
}

/// A reference to put on an element, and that element's room. The component renders again when that changes.
#[hook]
pub fn use_room() -> (NodeRef, Room) {
    let (node, room) = (use_node_ref(), use_state_eq(Room::default));
    let setter = room.setter();
    use_effect_with(node.clone(), move |node| {
        let element: Element = node.cast().expect("the reference is on an element");
        setter.set(Room::of(&element));
        let (measured, frame) = (element.clone(), Cell::new(None));
        // To change a size while sizes are being reported would raise an error in the host's page.
        let on_resize = Closure::new(move || {
            let (element, setter) = (measured.clone(), setter.clone());
            frame.set(Some(request_animation_frame(move |_| setter.set(Room::of(&element)))));
        });
        let observer = ResizeObserver::new(&on_resize);
        observer.observe(&element);
        move || {
            observer.disconnect();
            drop(on_resize);
        }
    });
    (node, *room)
}
