//! The panels under the map: switches, the paths that they write, and sliders.

use lookaside_core::Action;
use lookaside_core::path::Role;
use lookaside_core::scenario::Change;
use lookaside_core::words::{compact, grouped, percent};
use yew::prelude::*;

use super::session::{Command, Dimension, Session};
use crate::protocol::switches;
use crate::ui::Slider;

const RATES: &[f64] = &[0.0, 100.0, 500.0, 1e3, 2e3, 5e3, 1e4, 2e4, 3e4, 5e4, 1e5, 2e5, 5e5, 1e6];
const LOCALITIES: &[f64] = &[0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.99, 1.0];
const WRITE_SHARES: &[f64] = &[0.0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
const QUEUES: &[f64] = &[0.0, 10.0, 50.0, 100.0, 200.0, 500.0, 1e3, 2e3, 5e3, 1e4];

const DIMENSIONS: [(Dimension, &str, &[f64]); 4] = [
    (
        Dimension::Servers,
        "Cache servers",
        &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 64.0, 100.0, 256.0],
    ),
    (Dimension::Shards, "Database shards", &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 16.0, 32.0, 64.0]),
    (Dimension::Clusters, "Clusters", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 12.0, 16.0]),
    (Dimension::Regions, "Regions", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]),
];

pub fn protocol(session: &Session, send: &Callback<Command>) -> Html {
    let on_flip = send.reform(|(switch, on)| Command::Act(Action::Set(Change::Switch(switch, on))));
    html! {
        <section class="panel">
            <h2>{"Protocol"}</h2>
            {switches(&session.site().settings().protocol, |switch| session.has(switch), on_flip)}
        </section>
    }
}

pub fn paths(session: &Session) -> Html {
    let protocol = &session.site().settings().protocol;
    let author = if protocol.read.is_some() || protocol.write.is_some() {
        "from the race"
    } else {
        "written by the switches"
    };
    let listing = |role, name: &'static str| {
        // Keyed by its text, a line that a switch has just written is new to the page, and flashes.
        let mut seen = Vec::new();
        let line = |text: &str| {
            seen.push(text.to_owned());
            let key = format!("{} {text}", seen.iter().filter(|line| *line == text).count());
            html! { <span {key}>{text}</span> }
        };
        html! {
            <figure aria-label={format!("{name} path")}>
                <figcaption class="quiet">{name}</figcaption>
                <code>{for session.site().path(role).lines().map(line)}</code>
            </figure>
        }
    };
    html! {
        <section class="panel paths">
            <h2>{"What a web server does"}<span class="quiet">{author}</span></h2>
            {listing(Role::Read, "Read")}
            {listing(Role::Write, "Write")}
        </section>
    }
}

pub fn load(session: &Session, send: &Callback<Command>) -> Html {
    let settings = session.site().settings();
    let set = |change: fn(f64) -> Change| send.reform(move |value| Command::Act(Action::Set(change(value))));
    html! {
        <section class="panel">
            <h2>{"Load"}</h2>
            <div class="pairs">
                {slider("Operations a second", RATES, settings.load.rate, compact, set(Change::Rate))}
                {slider("Write share", WRITE_SHARES, settings.write_share(), percent, set(Change::WriteShare))}
                {slider("Database queue limit", QUEUES, settings.db.queue.into(), whole, set(|length| Change::Queue(length as u32)))}
                if let Some(locality) = settings.load.locality {
                    {slider("Locality", LOCALITIES, locality, percent, set(Change::Locality))}
                }
            </div>
        </section>
    }
}

pub fn topology(session: &Session, send: &Callback<Command>) -> Html {
    let mut topology = session.site().shape().topology;
    // Each stage can grow into the next: one cache has no clusters to count, and a cluster no regions.
    let rows = DIMENSIONS.into_iter().take(2 + session.stage() as usize).map(|(which, label, stops)| {
        let resize = send.reform(move |count| Command::Resize(which, count as u32));
        slider(label, stops, (*which.of(&mut topology)).into(), whole, resize)
    });
    html! {
        <section class="panel">
            <h2>{"Topology"}<span class="quiet">{"a change starts a new run"}</span></h2>
            <div class="pairs">{for rows}</div>
        </section>
    }
}

fn whole(count: f64) -> String {
    grouped(count as u64)
}

fn slider(
    label: &'static str,
    stops: &'static [f64],
    value: f64,
    write: fn(f64) -> String,
    on_change: Callback<f64>,
) -> Html {
    html! { <Slider key={label} {label} {stops} {value} {write} {on_change} /> }
}
