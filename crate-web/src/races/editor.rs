//! The two paths, editable in place, with each step's number beside its line.

use lookaside_core::diagram::Diagram;
use lookaside_core::lesson::Shown;
use lookaside_core::path::Role;
use lookaside_core::scenario::{Knob, Location, ScenarioError, Switch};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::workshop::{Command, Workshop};
use crate::knobs::knobs;
use crate::protocol::switches;
use crate::ui::flag;

/// Where a line ran more often, only its latest steps are numbered.
const MOST_NUMBERS: usize = 2;

const KNOBS: &[Knob] = &[
    Knob::Transactions,
    Knob::OneParent,
    Knob::CacheCount,
    Knob::IdempotencyKey,
    Knob::TotalBy,
    Knob::CachedTotal,
    Knob::Attempts,
    Knob::CallerRetries,
];

const REFERENCE: [(&str, &str); 6] = [
    (
        "Statements",
        "NAME = PLACE.OPERATION(); if TEST { } else { }; repeat N { break }; sleep 2ms; return NAME",
    ),
    ("Tests", "NAME is [not] hit | miss | wait | pending | down | ok | refused; cold; remote"),
    ("cache, warm, gutter", "get() lease_get() set(v) add(v) cas(v) lease_set(v) set_if_newer(v) delete()"),
    ("Options", "set(v, ttl = 10s); set(pending); delete(hold_off = 2s)"),
    ("Databases", "db.read() primary.read() primary.write()"),
    ("Others", "everywhere.delete() markers.get() markers.set() markers.delete()"),
];

pub fn controls(workshop: &Workshop, shown: &Shown, send: &Callback<Command>) -> Vec<Html> {
    if workshop.scenario.is_counter {
        let which = if shown.names_controls() { Knob::ALL } else { KNOBS };
        return knobs(
            which,
            &workshop.scenario.counter,
            shown,
            &send.reform(|(knob, number)| Command::Turn(knob, number)),
        );
    }
    let reach = workshop.scenario.reach_of_search();
    let exists = |switch| match switch {
        Switch::Leases | Switch::DbInvalidation | Switch::StaleValues | Switch::DbPushes => true,
        Switch::Gutter => reach.servers_fail,
        Switch::WarmUp | Switch::HoldOff => reach.cold_clusters,
        Switch::RemoteMarkers => reach.other_regions,
    };
    let offered = |switch: Switch| exists(switch) && shown.offers(switch.key(), "switches");
    switches(&workshop.scenario.protocol, offered, send.reform(|(switch, on)| Command::Flip(switch, on)))
}

pub fn view(workshop: &Workshop, shown: &Shown, send: &Callback<Command>) -> Html {
    let (diagram, controls, is_counter) =
        (workshop.diagram(), controls(workshop, shown, send), workshop.scenario.is_counter);
    let (has_paths, listings) = (shown.has("paths"), workshop.model.listings().into_iter().enumerate());
    if !has_paths && controls.is_empty() {
        return Html::default();
    }
    html! {
        <section class="panel editor">
            <header>
                <h2>{"Protocol"}<span class="quiet">{if is_counter { "written by the settings" } else if has_paths { "edit any line" } else { "" }}</span></h2>
                <button class="link" disabled={workshop.is_original()} onclick={Command::Reset.on_click(send)}>{"Reset"}</button>
            </header>
            {for listings.filter(|_| has_paths).map(|(index, (name, text))| path(workshop, &diagram, index, name, text, send))}
            <div class="pairs">{for controls}</div>
            if has_paths && !is_counter {
                <details>
                    <summary>{"Language reference"}</summary>
                    <dl>{for REFERENCE.map(|(term, forms)| html! { <><dt class="quiet">{term}</dt><dd>{forms}</dd></> })}</dl>
                </details>
            }
        </section>
    }
}

/// A transparent text area lies over a copy of its lines, which carries the shading and the numbers.
fn path(
    workshop: &Workshop,
    diagram: &Diagram,
    index: usize,
    name: &'static str,
    text: String,
    send: &Callback<Command>,
) -> Html {
    let (role, draft) = (
        if index == 0 { Role::Read } else { Role::Write },
        workshop.drafts.get(index).and_then(Option::as_ref),
    );
    let text = draft.map_or(text, |draft| draft.0.clone());
    let error = draft.map(|(text, error)| ScenarioError {
        message: error.message.clone(),
        location: Location::in_text(text, error.offset),
    });
    let steps: Vec<(usize, u16)> = (1..)
        .zip(&diagram.rows)
        .filter_map(|(number, row)| Some((number, row.line.filter(|line| line.0 == index)?.1)))
        .collect();
    let line = |(line, words): (u16, &str)| {
        let numbers: Vec<usize> =
            steps.iter().filter(|step| step.1 == line && error.is_none()).map(|step| step.0).collect();
        let latest = numbers.last().filter(|&&number| Some(number) == steps.last().map(|step| step.0));
        let wrong = matches!(&error, Some(ScenarioError { location: Location::File { line: at, .. }, .. }) if *at == usize::from(line));
        let badge = |number: &usize| html! { <b class={classes!((Some(number) == latest).then_some("latest"))}>{number}</b> };
        html! {
            <div class={classes!(latest.map(|_| "ran"), wrong.then_some("wrong"))}>
                {words}
                <span>{for numbers[numbers.len().saturating_sub(MOST_NUMBERS)..].iter().map(badge)}</span>
            </div>
        }
    };
    let oninput = send.reform(move |event: InputEvent| {
        Command::Edit(role, event.target_unchecked_into::<HtmlTextAreaElement>().value())
    });
    html! {
        <div class="path">
            <b>{name}</b>
            <div class="code">
                <div class="lines" aria-hidden="true">{for (1..).zip(text.split('\n')).map(line)}</div>
                <textarea aria-label={format!("The {name} path")} aria-invalid={flag(error.is_some())}
                    readonly={workshop.scenario.is_counter} spellcheck="false" autocapitalize="off" autocomplete="off" value={text.clone()} {oninput} />
            </div>
            <p class="error" role="alert">{error.map(|error| error.to_string()).unwrap_or_default()}</p>
        </div>
    }
}
