//! The panels under the map: switches, the paths that they write, and sliders.

use lookaside_core::Action;
use lookaside_core::lesson::Shown;
use lookaside_core::path::Role;
use lookaside_core::scenario::{Change, Switch};
use lookaside_core::words::{compact, grouped, percent};
use yew::prelude::*;

use super::session::{Command, Dimension, Session};
use crate::protocol::switches;
use crate::ui::Slider;

const RATES: &[f64] = &[0.0, 100.0, 500.0, 1e3, 2e3, 5e3, 1e4, 2e4, 3e4, 5e4, 1e5, 2e5, 5e5, 1e6];
const LOCALITIES: &[f64] = &[0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.99, 1.0];
const WRITE_SHARES: &[f64] = &[0.0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
const QUEUES: &[f64] = &[0.0, 10.0, 50.0, 100.0, 200.0, 500.0, 1e3, 2e3, 5e3, 1e4];

/// Each with its name as a control, and its label.
const DIMENSIONS: [(Dimension, &str, &str, &[f64]); 4] = [
    (
        Dimension::Servers,
        "cache_servers",
        "Cache servers",
        &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 64.0, 100.0, 256.0],
    ),
    (Dimension::Shards, "db_shards", "Database shards", &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 16.0, 32.0, 64.0]),
    (Dimension::Clusters, "clusters", "Clusters", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 12.0, 16.0]),
    (Dimension::Regions, "regions", "Regions", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]),
];

pub fn protocol(session: &Session, shown: &Shown, send: &Callback<Command>) -> Vec<Html> {
    let on_flip = send.reform(|(switch, on): (Switch, bool)| Command::Act(Action::Set(switch.flipped(on))));
    let exists = |switch: Switch| {
        (session.has(switch) || shown.names_controls()) && shown.offers(switch.key(), "switches")
    };
    switches(&session.settings().protocol, exists, on_flip)
}

pub fn paths(session: &Session) -> Html {
    let protocol = &session.settings().protocol;
    let author = if protocol.read.is_some() || protocol.write.is_some() {
        "written by hand"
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
                <code>{for session.status().paths[role as usize].lines().map(line)}</code>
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

pub fn load(session: &Session, shown: &Shown, send: &Callback<Command>) -> Vec<Html> {
    let settings = session.settings();
    let set = |label, stops, value: Option<f64>, write, change: fn(f64) -> Change| {
        let on_change = send.reform(move |value| Command::Act(Action::Set(change(value))));
        let value = value.filter(|_| shown.offers(change(0.0).key(), "sliders"))?;
        Some(slider(label, stops, value, write, on_change))
    };
    let sliders = [
        set("Operations a second", RATES, Some(settings.load.rate), compact, Change::Rate),
        set("Write share", WRITE_SHARES, Some(settings.write_share()), percent, Change::WriteShare),
        set("Database queue limit", QUEUES, Some(settings.db.queue.into()), whole, |length| {
            Change::Queue(length as u32)
        }),
        set("Locality", LOCALITIES, settings.load.locality, percent, Change::Locality),
    ];
    sliders.into_iter().flatten().collect()
}

pub fn topology(session: &Session, shown: &Shown, send: &Callback<Command>) -> Vec<Html> {
    let mut topology = session.status().shape.topology;
    // Each stage can grow into the next: one cache has no clusters to count, and a cluster no regions.
    let count = if shown.names_controls() { DIMENSIONS.len() } else { 2 + session.stage() as usize };
    let offered = DIMENSIONS.into_iter().take(count).filter(|row| shown.offers(row.1, "sliders"));
    let row = |(which, _, label, stops): (Dimension, _, _, _)| {
        let resize = send.reform(move |count| Command::Resize(which, count as u32));
        slider(label, stops, (*which.of(&mut topology)).into(), whole, resize)
    };
    offered.map(row).collect()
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
