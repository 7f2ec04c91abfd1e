use lookaside_core::explore::{model_of, moves_from};
use lookaside_core::lesson::Lesson;
use lookaside_core::path::Role;
use lookaside_core::scenario::{BuiltIn, CounterAction, Setting, SiteAction};
use lookaside_core::sweep::Span;
use lookaside_core::{Action, Allowance, Position, Report, Source, Time};

use super::*;
use crate::dice::Dice;
use crate::guide;
use crate::work::{Progress, file, sweep_of, usual_span};

fn named(name: &str) -> Moment {
    BuiltIn::named(name).unwrap().into()
}

fn desk_with(name: &str) -> Desk {
    let mut desk = Desk::new(Callback::noop());
    desk.open(named(name), Start::Paused).unwrap();
    desk
}

fn control(desk: &mut Desk, control: Control) {
    desk.order(Order::Control(control));
}

fn moment(desk: &Desk) -> Moment {
    desk.screen().unwrap().moment()
}

/// Pauses, and waits for every replay.
fn settle(desk: &mut Desk) {
    let Some(screen) = desk.screen_mut() else { return };
    screen.control(Control::Pause);
    while screen.is_busy() {
        screen.animate(16.0);
    }
}

fn teach(desk: &mut Desk, name: &str) {
    desk.teach(Guide::new(Source::BuiltIn(Lesson::built_in(name).unwrap())).unwrap(), None).unwrap();
}

fn set(setting: Setting, number: f64) -> Control {
    Control::Act(Action::Set(setting.to(number)))
}

fn in_race(moment: &Moment, dice: &mut Dice) -> Order {
    use races::{Command, Mode, Variant};
    let Position::Race(Some(schedule)) = &moment.position else { unreachable!() };
    let model = model_of(&moment.scenario).unwrap();
    let moves = moves_from(&*model, schedule.states(&*model).last().unwrap());
    let text = dice.pick(&["v = db.read(); return v # 100%\t", "cache.del"]);
    Order::Races(match dice.roll(9) {
        0 if moment.scenario.site().is_some() => Command::Edit(Role::Read, text.into()),
        1 => Command::Use(dice.pick(&[Variant::Fixed, Variant::Original])),
        2 => Command::Mode(dice.pick(&[Mode::Predict, Mode::Show])),
        3 => Command::Open(BuiltIn::named(dice.pick(&["stale-set", "cold-copy", "lost-update"])).unwrap()),
        4 => dice.pick(&[Command::Reset, Command::Reveal, Command::Check, Command::Start(0)]),
        5 | 6 if !moves.is_empty() => Command::Take(dice.pick(&moves).0),
        _ => dice.pick(&[Command::Back, Command::Back, Command::Forward]),
    })
}

fn in_run(moment: &Moment, dice: &mut Dice) -> Order {
    let is_site = moment.scenario.site().is_some();
    let (number, at) = (dice.pick(&[2.0, 4.0]), Time::millis(100 * dice.roll(20) as u64));
    Order::Control(match dice.roll(10) {
        0 | 1 => Control::Seek(at),
        2 => {
            dice.pick(&[Control::Restart, Control::KeepLater, Control::RemovePin(0), Control::MovePin(0, at)])
        }
        3 => Control::Twin(dice.pick(&[vec![], vec!["seed=7".into()]])),
        4 if is_site => return Order::Live(live::Command::Restart(Setting::CacheServers.to(number))),
        4 => return Order::Counters(counters::Command::Fix),
        5 | 6 if is_site => set(Setting::Rate, 500.0 * number),
        5 | 6 => set(Setting::Shards, number),
        _ if is_site => Control::Act(Action::Site(SiteAction::Flush("A1".parse().unwrap()))),
        _ => Control::Act(Action::Counter(CounterAction::Increment(3))),
    })
}

fn play_one(desk: &mut Desk, dice: &mut Dice) {
    use guide::Command::{Again, Back, Hint, Next, Predict};
    let Some(now) = desk.screen().map(|screen| screen.moment()) else { return teach(desk, "failure") };
    match dice.roll(14) {
        0 | 1 => desk.show(dice.pick(&Tab::ALL)),
        2 => desk.open(named(dice.pick(&["one-cache", "herd", "hot-entity"])), Start::Paused).unwrap(),
        3 => desk.change(Some(Field::Draft), |desk| desk.work.set_draft(Some(format!("a\n\n{}", now.at())))),
        4 => desk.change(None, |desk| desk.work.deck.push(("One\tslide".into(), now))),
        5 => dice.pick(&[Desk::undo, Desk::undo, Desk::redo])(desk),
        6 | 7 if desk.work.guide().is_some() => desk.guide(dice.pick(&[Next, Back, Again, Hint, Predict(0)])),
        _ if now.is_race() => desk.order(in_race(&now, dice)),
        _ => desk.order(in_run(&now, dice)),
    }
    settle(desk);
}

/// Without where the user is, and without lessons in which nothing has been made.
fn made(work: Work) -> Work {
    let is_changed = |guide: &Guide| {
        let mut steps = guide.progress.iter().enumerate();
        steps.any(|(step, progress)| guide.changed(step).is_some() || *progress != Default::default())
    };
    let guides = work.guides.into_iter().filter(is_changed).collect();
    Work { tab: Tab::Live, lesson: None, guides, ..work }
}

#[test]
fn random_commands_can_be_undone_and_every_copy_gives_the_same_work_back() {
    let mut changed_in = [0; 4];
    for seed in 0..12 {
        let (mut desk, mut dice) = (desk_with("one-cache"), Dice(seed));
        let start = desk.present();
        desk.show(Tab::ALL[seed as usize % 4]);
        for _ in 0..30 {
            let before = made(desk.present());
            play_one(&mut desk, &mut dice);
            let work = desk.present();
            changed_in[work.tab as usize] += usize::from(made(work.clone()) != before);
            let Some(now) = desk.screen().map(|screen| screen.moment()) else { continue };
            assert_eq!(Moment::from_link(&now.to_link()).unwrap(), now, "seed {seed}");
            assert_eq!(file::open(&file::save(&now)).unwrap(), now, "seed {seed}");
            let address = work.address(false);
            if work.guide().is_none() {
                let opened = Moment::open(address.rsplit('=').next().unwrap()).unwrap();
                let mut other = Desk::new(Callback::noop());
                other.open(opened, Start::Paused).unwrap();
                assert_eq!(moment(&other), now, "seed {seed}: {address}");
            }
        }
        let (end, mut reloaded) = (desk.present(), Desk::new(Callback::noop()));
        assert!(reloaded.restore(&desk.stored(), Some(Start::Paused)));
        assert_eq!(reloaded.present(), end, "seed {seed}");

        let mut steps = 0;
        while desk.history.can_undo() {
            desk.undo();
            steps += 1;
            if reloaded.history.can_undo() {
                reloaded.undo();
                assert_eq!(reloaded.present(), desk.present(), "seed {seed}");
            }
        }
        assert_eq!(made(desk.present()), made(start), "seed {seed}");
        (0..steps).for_each(|_| desk.redo());
        assert_eq!(desk.present(), end, "seed {seed}");
    }
    assert!(changed_in.iter().all(|&count| count > 5), "{changed_in:?}");
}

#[test]
fn a_sweep_s_point_at_the_present_settings_is_the_run_on_screen() {
    for seed in 0..6 {
        let (mut desk, mut dice) = (desk_with(["server-failure", "hot-entity"][seed % 2]), Dice(seed as u64));
        for _ in 0..8 {
            desk.order(in_run(&moment(&desk), &mut dice));
            settle(&mut desk);
        }
        control(&mut desk, Control::Seek(Time::secs(4)));
        settle(&mut desk);
        let now = moment(&desk);
        let sweep = sweep_of(&now, &[&format!("seed={}", now.scenario.seed)], 1, Span::LastSecond).unwrap();
        let (report, saved) = (
            Report::of(&sweep.run(0, Allowance::LIVE).scenario).unwrap(),
            desk.screen().unwrap().saved().unwrap(),
        );
        assert_eq!(report.digest, format!("{:016x}", saved.digest.unwrap()), "seed {seed}");
        let point =
            lookaside_core::series_as_csv(&[sweep.run(0, Allowance::LIVE).summary(Ok(report)).unwrap()]);
        assert!(saved.csv.unwrap().contains(point.lines().nth(1).unwrap()), "seed {seed}");
    }
}

#[test]
fn no_action_undoes_what_a_sweep_varies() {
    let mut desk = desk_with("one-cache");
    assert_eq!(usual_span(&moment(&desk)), Span::Whole);
    control(&mut desk, set(Setting::Rate, 500.0));
    assert_eq!(usual_span(&moment(&desk)), Span::LastSecond);
    assert_eq!(
        sweep_of(&moment(&desk), &["load.rate=9"], 1, Span::Whole)
            .unwrap()
            .run(0, Allowance::LIVE)
            .scenario
            .events,
        []
    );
}

#[test]
fn a_fix_of_several_settings_is_one_step_and_a_twin_is_another() {
    for built_in in lookaside_core::scenario::COUNTERS.iter().filter(|it| it.scenario().fix.is_some()) {
        let mut desk = desk_with(built_in.name);
        let start = desk.present();
        desk.order(Order::Counters(counters::Command::Fix));
        let fixed = desk.present();
        control(&mut desk, Control::Twin(vec!["seed=7".into()]));
        for earlier in [fixed, start] {
            desk.undo();
            assert_eq!(desk.present(), earlier, "{}", built_in.name);
        }
    }
}

#[test]
fn undo_brings_back_a_run_that_was_restarted_and_then_replaced_from_another_view() {
    let mut desk = desk_with("server-failure");
    control(&mut desk, set(Setting::Rate, 500.0));
    control(&mut desk, Control::Seek(Time::secs(4)));
    let mine = moment(&desk);
    control(&mut desk, Control::Restart);
    desk.show(Tab::Races);
    desk.open(Moment::of_run(&moment(&desk).scenario.under_load()).unwrap(), Start::Playing).unwrap();
    desk.undo();
    assert_eq!(desk.work.tab, Tab::Races);
    desk.undo();
    assert_eq!(moment(&desk), mine);
}

#[test]
fn a_step_keeps_what_was_made_in_it_and_undo_does_not_hide_a_solution() {
    let mut desk = Desk::new(Callback::noop());
    teach(&mut desk, "failure");
    desk.guide(guide::Command::Predict(0));
    control(&mut desk, set(Setting::Rate, 500.0));
    let mine = moment(&desk);
    for command in [guide::Command::Next, guide::Command::Back, guide::Command::Leave] {
        desk.guide(command);
    }
    teach(&mut desk, "failure");
    assert_eq!(moment(&desk), mine);
    desk.guide(guide::Command::Solve);
    desk.undo();
    assert!(moment(&desk) == mine && desk.work.guide().unwrap().progress[0].helped);
}

#[test]
fn undo_takes_back_a_tick_a_hint_and_a_prediction() {
    let mut desk = Desk::new(Callback::noop());
    teach(&mut desk, "failure");
    let progress = |desk: &Desk| desk.work.guide().unwrap().progress[0];
    let mut earlier = Vec::new();
    for command in [guide::Command::Predict(0), guide::Command::Hint, guide::Command::Solve] {
        earlier.push(Progress { helped: true, ..progress(&desk) });
        desk.guide(command);
    }
    while !desk.judge() {
        desk.screen_mut().unwrap().animate(100.0);
    }
    let end = progress(&desk);
    while let Some(before) = earlier.pop() {
        desk.undo();
        assert_eq!(progress(&desk), before);
    }
    (0..3).for_each(|_| desk.redo());
    assert_eq!(progress(&desk), end);
}

#[test]
fn nothing_is_saved_until_the_twin_has_caught_up() {
    let mut desk = desk_with("one-cache");
    let csv = |desk: &Desk| desk.screen().unwrap().saved().map(|saved| saved.csv.unwrap());
    assert!(csv(&desk).is_some_and(|csv| csv.contains("hit_rate") && csv.lines().count() == 1));
    control(&mut desk, Control::Seek(Time::secs(3)));
    settle(&mut desk);
    control(&mut desk, Control::Twin(vec!["seed=7".into()]));
    assert_eq!(csv(&desk), None);
    settle(&mut desk);
    assert_eq!(csv(&desk).unwrap().lines().count(), 1 + 3 + 3);
}

#[test]
fn a_saved_file_that_has_been_edited_opens_as_it_reads() {
    let mut desk = desk_with("one-cache");
    control(&mut desk, Control::Twin(vec!["seed=7".into()]));
    let opened = file::open(&format!("seed = 5\n{}", file::save(&moment(&desk)))).unwrap();
    assert_eq!((opened.scenario.seed, opened.twin.len()), (5, 0));
}

#[test]
fn a_count_of_shards_set_by_hand_ends_adaptive_sharding() {
    let mut desk = desk_with("hot-entity");
    control(&mut desk, set(Setting::Adaptive, 1.0));
    control(&mut desk, set(Setting::Shards, 16.0));
    let events = moment(&desk).scenario.events;
    assert!(events.iter().any(|event| event.1 == Action::Set(Setting::Adaptive.switched(false))));
}
