//! The little markup that lessons and messages have. Everything else in them stays text.

use yew::prelude::*;

/// Text with `code` between backticks.
pub fn with_code(text: &str) -> Html {
    let run = |(index, run): (usize, &str)| html! { if index % 2 == 1 { <code>{run}</code> } else { {run} } };
    text.split('`').enumerate().map(run).collect()
}

/// The same, with **bold** too.
pub fn marked(text: &str) -> Html {
    let run = |(index, run): (usize, &str)| {
        if index % 2 == 1 {
            html! { <b>{with_code(run)}</b> }
        } else {
            with_code(run)
        }
    };
    text.split("**").enumerate().map(run).collect()
}

/// Remarks on what does nothing, which do not stop it from running.
pub fn notes(notes: impl Iterator<Item = String>) -> Html {
    let note = |note: String| html! { <p><b>{"Note: "}</b>{marked(&note)}</p> };
    html! { <div class="notes" role="status">{for notes.map(note)}</div> }
}
