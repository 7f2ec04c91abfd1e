//! Tasks give the same outputs on this thread, on workers, and when the workers fail halfway.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use lookaside_core::batch::{self, Batch, Crew, Hire, NO_WORKERS, News, Task};
use lookaside_core::explore::{self, Breaker, Check, SITE_QUESTIONS};
use lookaside_core::scenario::{BuiltIn, RACES};
use lookaside_core::sweep::Sweep;
use lookaside_core::{Allowance, Report, Scenario, start_task};

static CHUNKS_DONE: AtomicUsize = AtomicUsize::new(0);

/// Does one task each time that it is asked, the latest first, and fails after `most` of them.
struct Backwards {
    kind: &'static str,
    tasks: Vec<(usize, Vec<u8>)>,
    given: usize,
    most: usize,
}

fn backwards(kind: &'static str, most: usize) -> Option<Box<dyn Crew>> {
    Some(Box::new(Backwards { kind, tasks: Vec::new(), given: 0, most }))
}

impl Crew for Backwards {
    fn size(&self) -> usize {
        3
    }

    fn give(&mut self, task: Vec<u8>) {
        self.tasks.push((self.given, task));
        self.given += 1;
    }

    fn news(&mut self) -> Option<Vec<News>> {
        let Some((task, bytes)) = self.tasks.pop() else { return Some(Vec::new()) };
        self.most = self.most.checked_sub(1)?;
        CHUNKS_DONE.fetch_add((self.kind == "chunk").into(), Ordering::Relaxed);
        let (mut steps, mut news) = (start_task(self.kind, &bytes, NO_WORKERS), Vec::new());
        loop {
            match steps() {
                ControlFlow::Continue(it) => {
                    news.extend(it.map(|output| News { task, output, is_final: false }))
                }
                ControlFlow::Break(output) => {
                    news.push(News { task, output, is_final: true });
                    return Some(news);
                }
            }
        }
    }
}

/// Its workers never start, and it never says so.
struct Silent;

impl Crew for Silent {
    fn size(&self) -> usize {
        2
    }

    fn give(&mut self, _: Vec<u8>) {}

    fn news(&mut self) -> Option<Vec<News>> {
        Some(Vec::new())
    }
}

const CREWS: [Hire; 3] = [NO_WORKERS, |kind, _| backwards(kind, usize::MAX), |kind, _| backwards(kind, 2)];
const SILENT: Hire = |_, _| Some(Box::new(Silent));

fn outputs<T: Task>(tasks: Vec<T>, hire: Hire) -> impl Iterator<Item = T::Output> {
    let mut batch = Batch::new(tasks);
    assert!(!batch.work(&|| false, hire));
    while !batch.work(&|| true, hire) {}
    batch.into_ended().map(|(_, output)| output)
}

#[test]
fn a_sweep_is_the_same() {
    let text = "format = 1\nduration = '1s'\nload.keys = 500";
    let sweep = Sweep::new(text, &[], &["load.rate=0,300"], 2).unwrap();
    let runs = || Vec::from_iter((0..sweep.runs()).map(|index| sweep.run(index, Allowance::LIVE)));
    let expected = Vec::from_iter(runs().iter().map(|run| run.summary(Report::of(&run.scenario)).unwrap()));
    for hire in CREWS {
        assert_eq!(Vec::from_iter(outputs(runs(), hire).map(|it| it.unwrap().0)), expected);
        assert_eq!(
            Vec::from_iter(batch::outputs(runs().into_iter(), hire).map(|it| it.unwrap().0)),
            expected
        );
    }
}

#[test]
fn a_worker_takes_a_scenario_that_is_written_out_longer_than_a_file_may_be() {
    let events = "{at='1s',do='write',key=1},".repeat(30_000);
    let text = format!("format = 1\nduration = '100ms'\nload.keys = 10\nevent = [{events}]");
    let run = Sweep::new(&text, &[], &["load.rate=10"], 1).unwrap().run(0, Allowance::BATCH);
    assert!(Scenario::parse(&run.scenario.to_toml()).is_err());
    let expected = run.summary(Report::of(&run.scenario)).unwrap();
    assert_eq!(outputs(vec![run], CREWS[1]).next().unwrap().unwrap().0, expected);
}

#[test]
fn one_search_is_the_same_however_it_is_shared() {
    let site = include_str!("../../../bench/races/four-readers-and-a-fault.toml");
    let counter = "format = 1\n[counter]\nshards = 2\n[explore]\n\
        tasks = [['increment'], ['increment', 'total'], ['total', 'increment'], ['reshard']]";
    for (text, most_states) in [(site, 200_000), (site, 20_000), (counter, 40_000)] {
        let race = Scenario::parse_with(text, &[&format!("explore.max_states={most_states}")]).unwrap();
        let (alone, before) = (explore::check(&race).unwrap().to_json(), CHUNKS_DONE.load(Ordering::Relaxed));
        for hire in [CREWS[1], CREWS[2], SILENT] {
            assert_eq!(explore::check_with(&race, hire).unwrap().to_json(), alone);
        }
        assert!(CHUNKS_DONE.load(Ordering::Relaxed) > before, "no worker had a part in {text}");
    }
}

#[test]
fn a_check_is_the_same() {
    let mut races = Vec::from_iter(RACES.iter().map(BuiltIn::scenario));
    let mut too_large = BuiltIn::named("herd").unwrap().scenario();
    too_large.explore.clients.extend_from_within(..);
    too_large.explore.max_states = 60;
    assert!(explore::check(&too_large).unwrap().smaller.is_some());
    races.push(too_large);
    for hire in CREWS {
        for (found, race) in outputs(races.iter().cloned().map(Check).collect(), hire).zip(&races) {
            let findings = found.findings(explore::model_of(race).unwrap());
            assert_eq!(findings.to_json(), explore::check(race).unwrap().to_json());
        }
    }
}

#[test]
fn an_attack_is_the_same() {
    let fixed = BuiltIn::named("stale-set").unwrap().scenario().fix.unwrap().scenario;
    let breaches = CREWS.map(|hire| {
        let mut breaker = Breaker::new(&fixed, vec![&SITE_QUESTIONS[0]]);
        assert!(!breaker.work(&|| false, hire));
        while !breaker.work(&|| true, hire) {}
        Vec::from_iter(breaker.breaches.into_iter().map(|breach| (breach.change, breach.answer)))
    });
    assert!(!breaches[0].is_empty() && breaches.iter().all(|found| *found == breaches[0]));
}
