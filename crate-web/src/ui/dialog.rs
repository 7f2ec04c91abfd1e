use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::{Icon, icon_button};

#[derive(PartialEq, Properties)]
pub struct DialogProps {
    pub title: String,
    pub on_close: Callback<()>,
    pub children: Html,
}

#[function_component]
pub fn Dialog(props: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| _ = node.cast().as_ref().map(HtmlDialogElement::show_modal));
    let dialog = node.clone();
    html! {
        <dialog ref={node} aria-label={props.title.clone()} onclose={props.on_close.reform(|_| ())}>
            <div class="title-bar">
                <h2>{&props.title}</h2>
                {icon_button(Icon::Close, "Close", (move |_| _ = dialog.cast().as_ref().map(HtmlDialogElement::close)).into())}
            </div>
            {props.children.clone()}
        </dialog>
    }
}
