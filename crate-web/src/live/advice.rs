//! The line under the sentence: the slow-motion caption of the followed key, or else one thing worth trying next.

use lookaside_core::lesson::Shown;
use lookaside_core::scenario::SiteAction;
use lookaside_core::scenario::{Contents, Setting, Settings};
use lookaside_core::{Action, Part};
use yew::prelude::*;

use super::buttons::{self, Offer};
use super::narration::{Diagnosis, Situation};
use super::session::{Command, Session};
use crate::ui::Sentence;

pub struct Advice {
    pub text: Sentence,
    pub offers: Vec<Offer>,
}

impl Advice {
    fn new(text: &str, offers: impl IntoIterator<Item = Offer>) -> Advice {
        Advice { text: Sentence::default().plain(text), offers: offers.into_iter().collect() }
    }

    pub fn view(&self, shown: &Shown, send: &Callback<Command>) -> Html {
        html! {
            <div class="advice">
                <p role="status">{self.text.view()}</p>
                {for self.offers.iter().filter(|offer| offer.is_in(shown, "advice")).map(|offer| offer.button("link", Html::default(), send))}
            </div>
        }
    }
}

pub fn advise(session: &Session, diagnosis: &Diagnosis) -> Advice {
    if let Some(slow_motion) = &session.slow_motion {
        return Advice {
            text: slow_motion.caption.clone(),
            offers: vec![Offer::new("Stop following", Command::StopFollowing)],
        };
    }
    let settings = session.settings();
    let is_off = |switch| session.has(switch) && !settings.is_on(switch);
    let flip = |switch, text| Advice::new(text, session.has(switch).then(|| buttons::flip(settings, switch)));
    match diagnosis.situation {
        Situation::Down(Part::Server(..)) if is_off(Setting::Gutter) => {
            flip(Setting::Gutter, "A spare pool could hold the dead server's keys for a few seconds each.")
        }
        Situation::Down(Part::Server(..)) if session.has(Setting::Gutter) => flip(
            Setting::Gutter,
            "Gutter shields the database, but hears of no writes, so its copies can be stale.",
        ),
        Situation::Down(part) => Advice::new(
            "Each call to a failed part waits out its timeout.",
            [Offer::act("Recover it", Action::Site(SiteAction::Recover(part, Contents::Empty)))],
        ),
        Situation::Collapse => Advice::new(
            "Late answers fill no cache. Refusing work at once would let the rest be answered in time.",
            [buttons::shorten_queue(settings)],
        ),
        Situation::Cold(_) if is_off(Setting::WarmUp) => {
            flip(Setting::WarmUp, "The new cluster could copy from a warm one, and spare the database.")
        }
        Situation::Cold(_) => {
            flip(Setting::WarmUp, "It copies from a warm cluster, so the database hardly notices.")
        }
        Situation::HotKey if is_off(Setting::Leases) => flip(
            Setting::Leases,
            "After each write, every reader that misses asks the database for the same row.",
        ),
        Situation::HotKey if !session.has(Setting::Leases) => invitation(session),
        Situation::HotKey => flip(
            Setting::Leases,
            "After each write, one reader in each cluster refills the key while the rest wait.",
        ),
        Situation::Behind(_) if is_off(Setting::RemoteMarkers) => {
            flip(Setting::RemoteMarkers, "A marker on each written key would send its misses to the primary.")
        }
        Situation::Behind(_) => flip(
            Setting::RemoteMarkers,
            "Markers let writers see their own writes. Other readers wait for the replica.",
        ),
        Situation::StaleCopies if is_off(Setting::DbInvalidation) => flip(
            Setting::DbInvalidation,
            "A writer deletes only in its own cluster. The database could tell the others.",
        ),
        Situation::StaleCopies => Advice::new(
            "Press “Why?” beside a stale read, below the map, to see the requests that led to it.",
            [],
        ),
        Situation::Misses => {
            Advice::new("Each miss goes to the database, and its answer then fills the cache.", [])
        }
        Situation::Overload => {
            Advice::new("Writes and misses go to the database. Lower the load, or add shards.", [])
        }
        Situation::Idle => Advice::new("Raise the load to start the site again.", []),
        Situation::Normal => invitation(session),
    }
}

fn invitation(session: &Session) -> Advice {
    let broke_something = session
        .has_acted(|action| !matches!(action, Action::Site(SiteAction::Write { .. }) | Action::Set(_)));
    match session.stage().next() {
        _ if session.is_untouched_first_screen() => Advice::new(
            "Web servers look in the cache first, and ask the database on a miss. Press “Write a key” to watch one change.",
            [],
        ),
        Some((stage, name)) if broke_something => Advice::new(
            "The next stage has more parts, and more ways to break.",
            [Offer::new(format!("Grow to {}", name.to_ascii_lowercase()), Command::Open(stage.built_in()))],
        ),
        _ => Advice::new(&format!("{} Click any part for more.", session.scenario().about), []),
    }
}
