use web_sys::HtmlElement;
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct LandingProps {
    pub place: String,
}

/// Takes the focus to the top of the app when the user goes to another place, and so scrolls there. Space then
/// plays the run, and does not press again the button that led to it.
#[function_component]
pub fn Landing(props: &LandingProps) -> Html {
    let (node, has_opened) = (use_node_ref(), use_mut_ref(|| false));
    use_effect_with((node.clone(), props.place.clone()), move |(node, _)| {
        if has_opened.replace(true) {
            node.cast().as_ref().map(HtmlElement::focus);
        }
    });
    html! { <span class="unseen" ref={node} tabindex="-1" role="group" aria-label={props.place.clone()} /> }
}
