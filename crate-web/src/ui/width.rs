use gloo::events::EventListener;
use web_sys::Element;
use yew::prelude::*;

/// A reference to put on an element, and that element's width.
#[hook]
pub fn use_width() -> (NodeRef, f64) {
    let (node, width) = (use_node_ref(), use_state_eq(|| 300));
    let (measured, setter) = (node.clone(), width.setter());
    use_effect(move || {
        let measure = move || {
            if let Some(element) = measured.cast::<Element>() {
                setter.set(element.client_width());
            }
        };
        measure();
        let listener = EventListener::new(&gloo::utils::window(), "resize", move |_| measure());
        || drop(listener)
    });
    (node, f64::from((*width).max(240)))
}
