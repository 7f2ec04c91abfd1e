use std::rc::Rc;

use gloo::events::EventListener;
use lookaside_core::Scenario;
use lookaside_core::scenario::{BuiltIn, COUNTERS};
use yew::prelude::*;

use crate::counters::Counters;
use crate::live::Live;
use crate::player::PlayerView;
use crate::races::RacesView;
use crate::ui::{Icon, media_query};

const STYLES: &str = concat!(
    include_str!("ui/tokens.css"),
    include_str!("ui/controls.css"),
    include_str!("ui/marks.css"),
    include_str!("app.css"),
    include_str!("player/timeline.css"),
    include_str!("charts/charts.css"),
    include_str!("diagram/diagram.css"),
    include_str!("races/races.css"),
    include_str!("live/live.css"),
    include_str!("live/map/map.css"),
    include_str!("counters/counters.css"),
);

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub scenario: Option<String>,
    pub race: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum View {
    Live,
    Races,
    Counters,
}

const VIEWS: [(View, &str); 3] = [(View::Live, "Live"), (View::Races, "Races"), (View::Counters, "Counters")];

/// The parts of the top bar that are the same in every view.
#[derive(Clone, PartialEq)]
pub struct Chrome {
    view: View,
    on_view: Callback<View>,
    dark: bool,
    on_theme: Callback<bool>,
}

impl Chrome {
    pub fn top_bar(&self, controls: Html) -> Html {
        let dark = self.dark;
        let (icon, label) = if dark { (Icon::Sun, "Light theme") } else { (Icon::Moon, "Dark theme") };
        let tab = |(view, name): (View, &'static str)| {
            html! { <button aria-current={(view == self.view).then_some("page")} onclick={self.on_view.reform(move |_| view)}>{name}</button> }
        };
        html! {
            <header class="top-bar">
                <h1>{"Lookaside"}</h1>
                <nav aria-label="Views">{for VIEWS.map(tab)}</nav>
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
    let is_counter = props.scenario.as_ref().is_some_and(|name| BuiltIn::among(COUNTERS, name).is_ok());
    let view = use_state_eq(|| match props.race {
        Some(_) => View::Races,
        None if is_counter => View::Counters,
        None => View::Live,
    });
    let handed_over = use_state(|| None::<Rc<Scenario>>);
    let chrome =
        Chrome { view: *view, on_view: view.setter().into(), dark: *dark, on_theme: dark.setter().into() };
    let (set_view, hand_over) = (view.setter(), handed_over.setter());
    let on_run_under_load = move |scenario: Scenario| {
        set_view.set(if scenario.is_counter { View::Counters } else { View::Live });
        hand_over.set(Some(Rc::new(scenario)));
    };
    let scenario = |counter: bool| props.scenario.clone().filter(|_| counter == is_counter);
    let handed = |counter: bool| (*handed_over).clone().filter(|scenario| scenario.is_counter == counter);
    // A view that is not active draws and runs nothing, but keeps its state.
    html! {
        <div class="app" data-theme={if *dark { "dark" } else { "light" }}>
            <style>{STYLES}</style>
            <PlayerView<Live> chrome={chrome.clone()} active={*view == View::Live} scenario={scenario(false)} handed_over={handed(false)} />
            <PlayerView<Counters> chrome={chrome.clone()} active={*view == View::Counters} scenario={scenario(true)} handed_over={handed(true)} />
            <RacesView {chrome} active={*view == View::Races} race={props.race.clone()} {on_run_under_load} />
        </div>
    }
}
