//! Plain elements. Each use of `html!` adds its own code to the page, and each use of these only a call.

use yew::prelude::*;
use yew::virtual_dom::VTag;

/// An element with at most a class.
pub fn tag(name: &'static str, class: &'static str, content: impl Into<Html>) -> Html {
    fn build(name: &'static str, class: &'static str, content: Html) -> Html {
        let mut element = VTag::new(name);
        if !class.is_empty() {
            element.add_attribute("class", class);
        }
        element.add_child(content);
        element.into()
    }
    build(name, class, content.into())
}

pub fn svg_text(class: impl Into<Classes>, x: f64, y: f64, words: &str) -> Html {
    fn build(class: Classes, x: f64, y: f64, words: &str) -> Html {
        html! { <text {class} x={format!("{x:.0}")} y={format!("{y:.0}")}>{words}</text> }
    }
    build(class.into(), x, y, words)
}
