//! The choice of a twin: one that the scenario names, a switch flipped, or any settings.

use lookaside_core::Moment;
use lookaside_core::scenario::{Action, Setting, Settings};
use yew::prelude::*;

use super::{Command, Tools, settings_in, typing};
use crate::player::{Twin, twins};
use crate::settings::{spoken, switches};
use crate::ui::button;

/// Each switch the other way from how it stands at this moment.
fn flips(moment: &Moment) -> Vec<Twin> {
    let mut now = moment.scenario.clone();
    for event in moment.scenario.events.iter().filter(|event| event.0 <= moment.at()) {
        if let Action::Set(change) = event.1 {
            now.apply(change);
        }
    }
    let flip = |switch: Setting| {
        let (on, mut flipped) = (!now.is_on(switch), now.clone());
        flipped.apply(switch.switched(on));
        Twin {
            name: format!("{} {}", spoken(switch), if on { "on" } else { "off" }),
            overrides: now.overrides_to(&flipped),
        }
    };
    switches().filter(|&switch| now.site().is_some_and(|site| site.has_effect(switch))).map(flip).collect()
}

impl Tools {
    pub(super) fn twin_view(&self, moment: &Moment, send: &Callback<Command>) -> Html {
        let mut offers = twins(moment);
        offers.extend(Vec::from_iter(
            flips(moment).into_iter().filter(|flip| offers.iter().all(|it| it.overrides != flip.overrides)),
        ));
        let offers = offers
            .into_iter()
            .map(|twin| button("", &format!("With {}", twin.name), send, Command::Twin(twin.overrides)));
        let none =
            (!moment.twin.is_empty()).then(|| button("link", "No twin", send, Command::Twin(Vec::new())));
        let typed = Vec::from_iter(settings_in(&self.typed).map(String::from));
        let example = if moment.scenario.counter().is_some() {
            "counter.shards=8; counter.attempts=5"
        } else {
            "cache.items=500; cache.ttl=5s"
        };
        html! {
            <>
                <p>{"A twin gets the same arrivals and the same actions, with one thing changed from the start. It is dashed in every chart."}</p>
                <div class="row">{for offers.chain(none)}</div>
                {typing("Or with any settings, which Edit lists", example, &self.typed, Some(("Run the twin", Command::Twin(typed))), send)}
                <p class="error" role="alert">{crate::ui::with_code(&self.refusal)}</p>
            </>
        }
    }
}
