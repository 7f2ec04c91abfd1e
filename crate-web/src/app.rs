use gloo::events::EventListener;
use yew::prelude::*;

use crate::live::LiveView;
use crate::ui::{Icon, media_query};

const STYLES: &str = concat!(
    include_str!("ui/tokens.css"),
    include_str!("ui/controls.css"),
    include_str!("ui/marks.css"),
    include_str!("app.css"),
    include_str!("player/timeline.css"),
    include_str!("charts/charts.css"),
    include_str!("live/live.css"),
    include_str!("live/map/map.css"),
);

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub scenario: Option<String>,
}

/// The parts of the top bar that are the same in every view.
#[derive(Clone, PartialEq)]
pub struct Chrome {
    dark: bool,
    on_theme: Callback<bool>,
}

impl Chrome {
    pub fn top_bar(&self, controls: Html) -> Html {
        let dark = self.dark;
        let (icon, label) = if dark { (Icon::Sun, "Light theme") } else { (Icon::Moon, "Dark theme") };
        html! {
            <header class="top-bar">
                <h1>{"Lookaside"}</h1>
                {controls}
                <button class="icon-only theme" aria-label={label} title={label}
                    onclick={self.on_theme.reform(move |_| !dark)}>{icon.view()}</button>
            </header>
        }
    }
}

#[function_component]
pub fn App(props: &AppProps) -> Html {
    let system = media_query("(prefers-color-scheme: dark)");
    let dark = use_state_eq(|| system.matches());
    let setter = dark.setter();
    use_effect_with((), move |()| {
        let listener = EventListener::new(&system.clone(), "change", move |_| setter.set(system.matches()));
        || drop(listener)
    });
    let setter = dark.setter();
    let chrome = Chrome { dark: *dark, on_theme: Callback::from(move |dark| setter.set(dark)) };
    html! {
        <div class="app" data-theme={if *dark { "dark" } else { "light" }}>
            <style>{STYLES}</style>
            <LiveView {chrome} scenario={props.scenario.clone()} />
        </div>
    }
}
