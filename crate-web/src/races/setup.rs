//! The clients, regions, cold clusters and faults of the search.

use lookaside_core::path::Role::{self, Read, Write};
use lookaside_core::scenario::{ClusterId, Explore, Fault, Shape, Start, Topology, limits};
use yew::prelude::*;

use super::workshop::{Command, Workshop};
use crate::ui::{Icon, checkbox, select};

const MOST_OF_EACH: u32 = 3;
const PLANS: [&[Role]; 7] = [
    &[Read],
    &[Write],
    &[Write, Read],
    &[Read, Read],
    &[Read, Write],
    &[Write, Write],
    &[Write, Write, Read],
];
const FAULTS: [&str; Fault::ALL.len()] = ["Eviction", "Crash", "Lost delete", "Early expiry", "Server down"];

/// Makes a callback that changes a copy of the cast, and sends that.
fn recast<T: 'static>(
    workshop: &Workshop,
    send: &Callback<Command>,
    change: impl Fn(&mut Topology, &mut Explore, T) + 'static,
) -> Callback<T> {
    let cast = (workshop.scenario.topology, workshop.scenario.explore.clone());
    send.reform(move |input| {
        let (mut topology, mut explore) = cast.clone();
        change(&mut topology, &mut explore, input);
        let nearest = |ClusterId { mut region, number }| {
            region.0 = region.0.min(topology.regions as u8 - 1);
            ClusterId { region, number: number.min(topology.clusters as u8 - 1) }
        };
        explore.clients.iter_mut().for_each(|client| client.0 = nearest(client.0));
        explore.cold.retain(|&cluster| nearest(cluster) == cluster);
        Command::Recast(topology, explore)
    })
}

pub fn view(workshop: &Workshop, send: &Callback<Command>) -> Html {
    let (topology, explore) = (workshop.scenario.topology, &workshop.scenario.explore);
    let clusters: Vec<ClusterId> = Shape::new(topology).all_clusters().collect();
    let counts: Vec<String> = (1..=MOST_OF_EACH).map(|count| count.to_string()).collect();
    let count = |label, value: u32, of: for<'a> fn(&'a mut Topology, &'a mut Explore) -> &'a mut u32| {
        let (shown, chosen) = (value.to_string(), (value as usize).wrapping_sub(1));
        let chosen = if chosen < counts.len() { Ok(chosen) } else { Err(shown.as_str()) };
        select(
            label,
            &counts,
            chosen,
            recast(workshop, send, move |topology, explore, index| *of(topology, explore) = index as u32 + 1),
        )
    };
    let starts = ["cached or not", "cached", "not cached"].map(String::from);
    let start = Start::NAMES.iter().position(|start| start.1 == explore.start).ok_or("");
    let cold = |&cluster: &ClusterId| {
        let toggle = move |_: &mut Topology, explore: &mut Explore, on: bool| {
            explore.cold.retain(|&other| other != cluster);
            explore.cold.extend(on.then_some(cluster));
        };
        checkbox(
            &format!("{cluster} is cold"),
            explore.cold.contains(&cluster),
            recast(workshop, send, toggle),
        )
    };
    let fault = |(fault, name): (Fault, &str)| {
        checkbox(
            name,
            explore.faults.contains(&fault),
            recast(workshop, send, move |_, explore, on| explore.allow(fault, on)),
        )
    };
    let first = clusters[0];
    let add = recast(workshop, send, move |_, explore, _| explore.clients.push((first, vec![Read])));
    html! {
        <section class="panel setup">
            <h2>{"Clients and faults"}</h2>
            <div>{for (0..explore.clients.len()).map(|index| client(workshop, &clusters, index, send))}</div>
            <button disabled={explore.clients.len() >= limits::CLIENTS} onclick={add}>{Icon::Plus.view()}{"Add a client"}</button>
            <div class="row">
                {count("Regions", topology.regions, |topology, _| &mut topology.regions)}
                {count("Clusters", topology.clusters, |topology, _| &mut topology.clusters)}
            </div>
            <div class="row">
                {select("The key starts", &starts, start, recast(workshop, send, |_, explore, index: usize| explore.start = Start::NAMES[index].1))}
                {for clusters.iter().filter(|cluster| cluster.number > 0).map(cold)}
            </div>
            <div class="row" role="group" aria-label="Faults">
                {for Fault::ALL.into_iter().zip(FAULTS).map(fault)}
                {count("Most faults", explore.max_faults, |_, explore| &mut explore.max_faults)}
            </div>
        </section>
    }
}

fn client(workshop: &Workshop, clusters: &[ClusterId], index: usize, send: &Callback<Command>) -> Html {
    let clients = &workshop.scenario.explore.clients;
    let (cluster, does) = &clients[index];
    let words = |plan: &[Role]| {
        plan.iter().map(|&role| if role == Read { "read" } else { "write" }).collect::<Vec<_>>().join(", ")
    };
    let (names, places): (Vec<String>, Vec<ClusterId>) =
        clusters.iter().map(|&cluster| (cluster.to_string(), cluster)).unzip();
    let (place, own) = (places.iter().position(|place| place == cluster).ok_or(""), words(does));
    let plan = PLANS.iter().position(|plan| plan == does).ok_or(own.as_str());
    html! {
        <div class="row" role="group" aria-label={format!("Client {}", index + 1)}>
            {select("Does", &PLANS.map(words), plan, recast(workshop, send, move |_, explore, plan: usize| explore.clients[index].1 = PLANS[plan].into()))}
            if clusters.len() > 1 {
                {select("In", &names, place, recast(workshop, send, move |_, explore, place: usize| explore.clients[index].0 = places[place]))}
            }
            <button class="icon-only" aria-label="Remove" disabled={clients.len() == 1}
                onclick={recast(workshop, send, move |_, explore, _| drop(explore.clients.remove(index)))}>{Icon::Close.view()}</button>
        </div>
    }
}
