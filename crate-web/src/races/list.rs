use lookaside_core::Scenario;
use lookaside_core::scenario::{BuiltIn, RACES};
use yew::prelude::*;

use super::workshop::{Command, Workshop};
use crate::ui::{flag, switch};

/// The race with which each group of the list begins.
const GROUPS: [(&str, &str); 3] = [
    ("delete-before-write", "The four classics"),
    ("herd", "More races"),
    ("double-delete", "Remedies used elsewhere"),
];

pub fn view(workshop: &Workshop, named: &[Scenario], send: &Callback<Command>) -> Html {
    let entry = |(race, scenario): (&'static BuiltIn, &Scenario)| {
        let fix = scenario.fix.as_ref().filter(|_| !workshop.predicting);
        html! {
            <>
                if let Some((_, group)) = GROUPS.iter().find(|group| group.0 == race.name) {
                    <h3 class="quiet">{*group}</h3>
                }
                <button aria-pressed={flag(race == workshop.race)} onclick={Command::Open(race).on_click(send)}>
                    <b>{&scenario.title}</b>
                    if let Some(fix) = fix { <span class="quiet">{format!(" fix: {}", fix.name)}</span> }
                </button>
            </>
        }
    };
    html! {
        <section class="panel named">
            <header>
                <h2>{"Named races"}</h2>
                {switch("Predict first", "", workshop.predicting, send.reform(Command::Predict))}
            </header>
            <div class="entries">{for RACES.iter().zip(named).map(entry)}</div>
        </section>
    }
}
