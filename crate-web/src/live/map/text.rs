//! What the wires show, in words. The boxes of the map are text already.

use lookaside_core::measure::{ClusterFrame, SiteFrame, Wire};
use lookaside_core::words::{compact, listed};
use yew::prelude::*;

const WIRES: [(&[Wire], &str); 9] = [
    (&[Wire::CacheHit, Wire::CacheStale], "hits"),
    (&[Wire::CacheMiss], "misses"),
    (&[Wire::CacheDown], "calls to a dead server"),
    (&[Wire::GutterHit, Wire::GutterMiss], "gets at Gutter"),
    (&[Wire::WarmHit, Wire::WarmMiss], "gets at the warm cluster"),
    (&[Wire::Regional], "calls to the regional pool"),
    (&[Wire::DbRead, Wire::FarRead], "database reads"),
    (&[Wire::Write, Wire::FarWrite], "writes"),
    (&[Wire::Invalidation], "invalidations"),
];

pub fn view(frame: &SiteFrame) -> Html {
    let line = |cluster: &ClusterFrame| {
        let flow = |(wires, name): &(&[Wire], &str)| {
            let count = wires.iter().map(|&wire| cluster.flow(wire).count).sum();
            (count > 0).then(|| format!("{} {name}", compact(frame.per_second(count))))
        };
        let flows = listed(&Vec::from_iter(WIRES.iter().filter_map(flow)), "and");
        let flows = if flows.is_empty() { "no traffic" } else { &flows };
        html! { <li>{format!("Each second, cluster {} has {flows}.", cluster.id)}</li> }
    };
    html! { <ul class="unseen" aria-label="Traffic">{for frame.clusters.iter().map(line)}</ul> }
}
