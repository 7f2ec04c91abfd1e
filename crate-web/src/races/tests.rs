use lookaside_core::explore::Breaker;
use lookaside_core::path::Role;
use lookaside_core::scenario::{BuiltIn, RACES};

use super::scheduler::{choices, ending};
use super::workshop::{Command, Mode, Variant, Workshop};
use crate::ui::Tone;

fn open(name: &str, mode: Mode) -> Workshop {
    Workshop::open(BuiltIn::named(name).unwrap().into(), mode)
}

fn stuck(workshop: &Workshop) -> Option<u32> {
    Some(workshop.findings.as_ref()?.answer("stuck")?.score)
}

#[test]
fn each_race_opens_on_its_failing_schedule_which_the_fix_spoils() {
    for race in RACES {
        let mut workshop = Workshop::open(race.into(), Mode::Show);
        let headline = format!("{}.", workshop.own_question().title);
        assert_eq!(ending(&workshop).unwrap().headline, headline, "{}", race.name);
        workshop.handle(Command::Use(Variant::Fixed));
        assert!(
            workshop.is_fixed() && ending(&workshop).is_none_or(|ending| ending.headline != headline),
            "{}",
            race.name
        );
        workshop.handle(Command::Use(Variant::Original));
        assert!(workshop.is_original(), "{}", race.name);
    }
}

#[test]
fn what_breaks_a_fix_is_what_is_then_shown() {
    for (name, change) in [("herd", "expire"), ("stale-set", "crash"), ("writer-crashes", "lose-delete")] {
        let mut workshop = open(name, Mode::Show);
        workshop.handle(Command::Use(Variant::Fixed));
        let mut breaker = Breaker::new(&workshop.scenario, workshop.goals());
        while !breaker.work(1_000) {}
        let breach = breaker.breach.clone().unwrap();
        assert!(
            breaker.changes.iter().take(4).any(|it| it.contains(change)),
            "{name}: {:?}",
            breaker.changes
        );
        workshop.attack = Some(breaker.into());
        workshop.handle(Command::Adopt);
        assert!(ending(&workshop).unwrap().headline.starts_with(breach.answer.question.title), "{name}");
    }
}

#[test]
fn predict_mode_starts_at_step_0_where_the_race_can_be_reached() {
    let mut workshop = open("delete-before-write", Mode::Predict);
    assert!(workshop.hidden && workshop.diagram().rows.is_empty());
    for mover in ["Writer", "Reader", "Reader", "Reader", "Writer"] {
        let step = choices(&workshop).into_iter().find(|choice| choice.1.mover == mover).unwrap().0;
        workshop.handle(Command::Take(step));
    }
    assert_eq!(ending(&workshop).unwrap().tone, Tone::Stale);
}

#[test]
fn text_that_does_not_compile_is_kept_and_changes_nothing_else() {
    let mut workshop = open("delete-before-write", Mode::Show);
    workshop.handle(Command::Edit(Role::Write, "primary.write(); cache.del".into()));
    assert!(workshop.drafts[1].is_some() && stuck(&workshop) == Some(1) && workshop.position == 5);
    workshop.handle(Command::Edit(Role::Write, "primary.write(); cache.delete()".into()));
    assert!(workshop.drafts[1].is_none() && stuck(&workshop) == Some(0));
}

#[test]
fn play_goes_through_the_schedule_once() {
    let mut workshop = open("stale-set", Mode::Show);
    workshop.handle(Command::Play);
    let mut positions = vec![workshop.position];
    while workshop.is_busy() {
        workshop.work(100.0, || true);
        positions.push(workshop.position);
    }
    positions.dedup();
    assert_eq!(positions, [0, 1, 2, 3, 4, 5]);
}
