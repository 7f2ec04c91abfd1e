//! Looks for the smallest change to a race that defeats its protocol.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::{Answer, BreadthFirst, Help, Question, QuestionSet, Scope, model_of};
use crate::Scenario;
use crate::batch::{self, Batch, Hire, Steps};
use crate::path::Role;
use crate::scenario::{Fault, System, Task, limits};
use crate::topology::{ClusterId, Shape};

const MOST_STATES_EACH: u32 = 200_000;

#[derive(Clone, PartialEq)]
enum Addition {
    Fault(Fault),
    Client(ClusterId, &'static [Role]),
    Task(Task),
}

#[derive(Clone)]
pub struct Breach {
    pub scenario: Scenario,
    /// What was added, such as "one more reader in A1".
    pub change: String,
    pub answer: Answer,
}

/// Searches one changed race for the goals, and stops at the first that it finds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Attack {
    scenario: Scenario,
    goals: Vec<&'static Question>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Outcome {
    Breaks(Answer),
    Holds,
    CutShort,
}

fn steps(answer: &Answer) -> Option<usize> {
    answer.schedule.as_ref().map(|schedule| schedule.moves.len())
}

impl batch::Task for Attack {
    const KIND: &str = "attack";
    type Output = Outcome;

    fn start(&self, _: Hire) -> Steps<Outcome> {
        let Ok(model) = model_of(&self.scenario) else {
            return batch::done(Outcome::CutShort);
        };
        let open = QuestionSet::of(model.questions(), |question| self.goals.contains(&question));
        let mut search = BreadthFirst::new(model, Scope { open, late: false }, MOST_STATES_EACH, Help::NONE);
        Box::new(move || {
            let has_ended = search.work();
            let found = search.answers().iter().filter(|it| it.score > (!it.question.is_anomaly).into());
            ControlFlow::Break(match found.min_by_key(|answer| steps(answer)) {
                Some(answer) => Outcome::Breaks(answer.clone()),
                None if !has_ended => return ControlFlow::Continue(None),
                None if search.is_complete() => Outcome::Holds,
                None => Outcome::CutShort,
            })
        })
    }
}

/// Changes of one size, each in words and with its attack.
struct Round {
    changes: Vec<String>,
    attacks: Batch<Attack>,
}

/// Tries each single addition of a fault or a client, and then each pair. It can stop and resume.
pub struct Breaker {
    /// The next is last.
    rounds: Vec<Round>,
    /// In the rounds that have ended.
    tried: usize,
    /// How many of those hit the limit on states, and so prove nothing.
    pub cut_short: usize,
    /// Each of the smallest changes that defeat the protocol, the shortest schedule first.
    pub breaches: Vec<Breach>,
}

impl Breaker {
    /// `goals` are anomalies that the protocol keeps out so far, and counts that it keeps to 1.
    pub fn new(base: &Scenario, goals: Vec<&'static Question>) -> Breaker {
        let plans = [&[Role::Read][..], &[Role::Write], &[Role::Write, Role::Read]];
        let clients: Vec<_> = match &base.system {
            System::Site(site) => {
                let in_cluster = |id| plans.map(|does| Addition::Client(id, does));
                Shape::new(site.topology).all_clusters().flat_map(in_cluster).collect()
            }
            System::Counter(_) => [Task::Increment, Task::Total, Task::Reshard].map(Addition::Task).into(),
        };
        let singles: Vec<_> =
            Fault::of(base.kind()).iter().copied().map(Addition::Fault).chain(clients).collect();
        let pairs = singles.iter().enumerate().flat_map(|(index, first)| {
            singles[index..].iter().map(move |second| vec![first.clone(), second.clone()])
        });
        let round = |changes: Vec<Vec<Addition>>| {
            let attack = |additions: Vec<Addition>| {
                let change = Vec::from_iter(additions.iter().map(describe)).join(" and ");
                Some((change, Attack { scenario: with(base, &additions)?, goals: goals.clone() }))
            };
            let (changes, attacks) = changes.into_iter().filter_map(attack).unzip();
            Round { changes, attacks: Batch::new(attacks) }
        };
        let rounds = vec![round(pairs.collect()), round(singles.iter().map(|it| vec![it.clone()]).collect())];
        Breaker { rounds, tried: 0, cut_short: 0, breaches: Vec::new() }
    }

    pub fn tried(&self) -> usize {
        self.tried + self.rounds.iter().map(|round| round.attacks.ended()).sum::<usize>()
    }

    /// How many changes there are to try, at most.
    pub fn total(&self) -> usize {
        self.tried + self.rounds.iter().map(|round| round.changes.len()).sum::<usize>()
    }

    /// Gives whether it has finished.
    pub fn work(&mut self, has_time: &dyn Fn() -> bool, hire: Hire) -> bool {
        while let Some(Round { changes, attacks }) = self.rounds.pop_if(|it| it.attacks.work(has_time, hire))
        {
            self.tried += changes.len();
            for (change, (Attack { mut scenario, .. }, outcome)) in
                changes.into_iter().zip(attacks.into_ended())
            {
                match outcome {
                    Outcome::Breaks(answer) => {
                        scenario.explore.shows = answer.question.name.into();
                        self.breaches.push(Breach { scenario, change, answer });
                        self.rounds.clear();
                    }
                    Outcome::Holds => {}
                    Outcome::CutShort => self.cut_short += 1,
                }
            }
        }
        self.breaches.sort_by_key(|breach| steps(&breach.answer));
        self.rounds.is_empty()
    }
}

fn with(base: &Scenario, additions: &[Addition]) -> Option<Scenario> {
    let mut scenario = base.clone();
    let explore = &mut scenario.explore;
    for addition in additions {
        match *addition {
            Addition::Client(cluster, does) => explore.clients.push((cluster, does.into())),
            Addition::Task(task) => explore.tasks.push(vec![task]),
            Addition::Fault(fault) => {
                explore.max_faults = if explore.faults.is_empty() { 1 } else { explore.max_faults + 1 };
                explore.allow(fault, true);
            }
        }
    }
    (explore.client_count() <= limits::CLIENTS && explore.max_faults <= limits::FAULTS).then_some(scenario)
}

fn describe(addition: &Addition) -> String {
    match addition {
        Addition::Fault(fault) => format!("one more fault ({})", fault.name()),
        Addition::Task(task) => format!("one more client ({})", task.name()),
        Addition::Client(cluster, [Role::Read]) => format!("one more reader in {cluster}"),
        Addition::Client(cluster, [Role::Write]) => format!("one more writer in {cluster}"),
        Addition::Client(cluster, _) => format!("one more writer in {cluster} that reads back"),
    }
}
