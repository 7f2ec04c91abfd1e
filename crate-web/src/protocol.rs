//! The protocol's switches, which the Live and the Races view both show.

use lookaside_core::protocol::{Design, Protocol};
use lookaside_core::scenario::Switch;
use yew::prelude::*;

use crate::ui::switch;

const SWITCHES: [(Switch, &str); 8] = [
    (Switch::Leases, "One reader refills a key"),
    (Switch::Gutter, "Covers failed servers"),
    (Switch::DbInvalidation, "Deletes follow the log"),
    (Switch::WarmUp, "Cold copies from warm"),
    (Switch::HoldOff, "A delete blocks copies"),
    (Switch::RemoteMarkers, "Read your own writes"),
    (Switch::StaleValues, "Take the old, not wait"),
    (Switch::DbPushes, "Values, not deletes"),
];

/// Its name within a sentence.
pub fn spoken(switch: Switch) -> String {
    match switch {
        Switch::Gutter | Switch::DbInvalidation | Switch::DbPushes => switch.name().into(),
        _ => switch.name().to_ascii_lowercase(),
    }
}

/// Whether a switch does anything. Those that only write a path do not, once the user has their own.
pub fn has_effect(protocol: &Protocol, switch: Switch) -> bool {
    match switch {
        Switch::DbInvalidation | Switch::DbPushes | Switch::RemoteMarkers
            if protocol.design != Design::LookAside =>
        {
            false
        }
        _ if !matches!(protocol.design, Design::LookAside | Design::Expiry) => false,
        Switch::StaleValues => protocol.leases && protocol.read.is_none(),
        Switch::DbInvalidation => !protocol.db_pushes,
        Switch::HoldOff | Switch::DbPushes => true,
        Switch::Leases | Switch::Gutter | Switch::WarmUp => protocol.read.is_none(),
        Switch::RemoteMarkers => protocol.read.is_none() || protocol.write.is_none(),
    }
}

pub fn switches(
    protocol: &Protocol,
    exists: impl Fn(Switch) -> bool,
    on_flip: Callback<(Switch, bool)>,
) -> Vec<Html> {
    let row = |&(which, about): &(Switch, &str)| {
        html! { <key={which.name()}>{switch(which.name(), about, protocol.is_on(which), on_flip.reform(move |on| (which, on)))}</> }
    };
    SWITCHES.iter().filter(|row| exists(row.0) && has_effect(protocol, row.0)).map(row).collect()
}
