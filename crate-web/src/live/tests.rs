use lookaside_core::Action;
use lookaside_core::lesson::Shown;
use lookaside_core::scenario::BuiltIn;
use lookaside_core::scenario::Setting;

use super::advice::advise;
use super::buttons::main_offers;
use super::inspector::inspect;
use super::narration::diagnose;
use super::session::{Command, Session};
use super::stage::Stage;
use crate::player::Control;
use crate::ui::Tone;

fn open(name: &str) -> Session {
    Session::open(BuiltIn::named(name).unwrap().into())
}

fn step(session: &mut Session) {
    session.control(Control::Step, &mut |_| {});
}

fn run(session: &mut Session, seconds: u32) {
    (0..seconds * 10).for_each(|_| step(session));
}

fn press(session: &mut Session, label: &str) {
    let advised = advise(session, &diagnose(session)).offers;
    let mut offers = main_offers(session, &Shown::default()).into_iter().map(|offer| offer.1).chain(advised);
    let offer = offers.find(|offer| offer.label == label).unwrap_or_else(|| panic!("no button says {label}"));
    session.handle(offer.command);
}

fn sentence(session: &Session) -> String {
    diagnose(session).sentence.to_string()
}

#[test]
fn each_built_in_names_its_trouble_and_offers_a_fix_that_works() {
    let cases = [
        ("thundering-herd", "Key 1 is hot: ", "Turn leases on", 3),
        ("server-failure", "A1.3 is down: ", "Turn Gutter on", 3),
        ("cold-cluster", "A3 is cold: ", "Turn warm-up on", 3),
        ("replication-lag", "of its writers miss their own write", "Turn remote markers on", 3),
        ("collapse", "The site has collapsed: ", "Shorten the queue", 15),
    ];
    for (name, trouble, fix, seconds) in cases {
        let mut session = open(name);
        run(&mut session, 2);
        assert!(sentence(&session).starts_with("All is well"), "{name}: {}", sentence(&session));
        run(&mut session, 5);
        assert!(sentence(&session).contains(trouble), "{name}: {}", sentence(&session));
        let harmed = |session: &Session| {
            session.frame().totals().db_load > 1.0 || sentence(session).contains("own write")
        };
        assert!(harmed(&session), "{name}");
        press(&mut session, fix);
        run(&mut session, seconds);
        assert!(!harmed(&session), "{name}: {}", sentence(&session));
    }
}

#[test]
fn each_stage_has_its_own_site_and_more_to_do() {
    let counts = Stage::NAMES.map(|(stage, _)| {
        let session = Session::open(stage.built_in().into());
        assert_eq!(session.stage(), stage);
        main_offers(&session, &Shown::default()).len()
    });
    assert_eq!(counts, [3, 4, 4, 5]);
}

#[test]
fn a_written_key_goes_stale_everywhere_and_then_nowhere() {
    let mut session = open("steady-site");
    press(&mut session, "Write a key");
    let stale = |session: &Session| {
        session.slow_motion.as_ref().unwrap().copies().filter(|copy| copy.tone == Tone::Stale).count()
    };
    let mut counts = vec![stale(&session)];
    for _ in 0..30 {
        step(&mut session);
        counts.push(stale(&session));
    }
    counts.dedup();
    assert_eq!(counts, [0, 5, 4, 3, 2, 1, 0], "four caches and the replica");
}

#[test]
fn a_new_topology_starts_a_new_run_with_the_same_load() {
    let mut session = open("one-cache");
    session.handle(Command::Act(Action::Set(Setting::Rate.to(500.0))));
    session.handle(Command::Resize(Setting::CacheServers.to(4.0)));
    assert_eq!((session.stage(), session.settings().load.rate), (Stage::Cluster, 500.0));
    assert!(session.player.happened().is_empty() && session.frame().clusters[0].gutter.len() == 1);
}

#[test]
fn whatever_can_fail_can_recover() {
    for name in ["A", "B1", "A1.2", "A2.G1", "B.db", "A.db3"] {
        let (mut session, part) = (open("steady-site"), name.parse().unwrap());
        for label in ["Fail", "Recover", "Fail"] {
            let offer = inspect(&session, part).offers.remove(0);
            assert!(offer.label.starts_with(label), "{name}: {}", offer.label);
            session.handle(offer.command);
            assert_eq!(
                sentence(&session).contains(" down"),
                label == "Fail",
                "{name}: {}",
                sentence(&session)
            );
        }
    }
}
