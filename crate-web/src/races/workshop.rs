//! Everything that the Races view knows and can be told to do, with no DOM.

use std::sync::Arc;

use lookaside_core::diagram::Diagram;
use lookaside_core::explore::{self, Breaker, Explain, Findings, Move, Question, Schedule, Search};
use lookaside_core::path::{PathError, Program, Role};
use lookaside_core::scenario::{BuiltIn, Change, Explore, Settings, SiteSettings, System};
use lookaside_core::topology::Topology;
use lookaside_core::{Moment, Position, Scenario};

use crate::crash;

const STATES_BETWEEN_LOOKS_AT_THE_CLOCK: usize = 500;
const STEP_MS: f64 = 1_100.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Open(&'static BuiltIn),
    Mode(Mode),
    Reveal,
    Use(Variant),
    Change(Change),
    Edit(Role, String),
    Reset,
    Recast(Topology, Explore),
    Start(usize),
    Take(Move),
    Back,
    Forward,
    Play,
    Pause,
    /// Shows the shortest schedule for a question.
    Show(&'static Question),
    Check,
    Break,
    Cancel,
    /// Takes on the change that broke the protocol.
    Adopt,
}

/// Whether a race opens with its answer on show, or hidden until the user asks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Show,
    Predict,
}

/// A race's own protocol, or its fix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    Original,
    Fixed,
}

pub enum Job {
    Check(Box<Search>),
    Break(Box<Breaker>),
}

pub struct Workshop {
    /// What was opened, and what Reset goes back to.
    pub opening: Moment,
    original: Scenario,
    pub scenario: Scenario,
    pub model: Arc<dyn Explain>,
    /// Text being typed that does not compile. The model keeps the last text that did.
    pub drafts: [Option<(String, PathError)>; 2],
    pub schedule: Schedule,
    /// How many of the schedule's steps are shown.
    pub position: usize,
    /// While playing, the time since the last step.
    pub playing: Option<f64>,
    pub job: Option<Job>,
    pub findings: Option<Findings>,
    pub with_fix: Option<Findings>,
    pub attack: Option<Box<Breaker>>,
    pub mode: Mode,
    /// In predict mode, the schedule, verdicts and fix are hidden until the user asks.
    pub hidden: bool,
}

fn model_of(scenario: &Scenario) -> Arc<dyn Explain> {
    explore::model_of(scenario).expect("a race on the page always has a client")
}

/// A small search runs after every change, without being asked for.
fn quick_check(scenario: &Scenario) -> Option<Findings> {
    explore::glance(scenario).ok().filter(|findings| findings.complete)
}

impl Workshop {
    pub fn open(mut opening: Moment, mode: Mode) -> Workshop {
        let original = opening.source.scenario();
        opening.scenario.fix = original.fix.clone();
        let (scenario, position) = (opening.scenario.clone(), opening.position.clone());
        let mut workshop = Workshop {
            opening,
            original,
            model: model_of(&scenario),
            scenario,
            drafts: [None, None],
            schedule: Schedule::default(),
            position: 0,
            playing: None,
            job: None,
            findings: None,
            with_fix: None,
            attack: None,
            mode,
            hidden: mode == Mode::Predict,
        };
        let given = if let Position::Race(schedule) = position { schedule } else { None };
        workshop.follow(given.clone());
        workshop.rebuild();
        if given.is_none() {
            workshop.show_own_question();
        }
        if mode == Mode::Predict {
            (workshop.schedule.moves, workshop.position) = (Vec::new(), 0);
        }
        workshop
    }

    pub fn moment(&self) -> Moment {
        Moment {
            scenario: self.scenario.clone(),
            position: Position::Race(Some(self.shown())),
            ..self.opening.clone()
        }
    }

    /// A counter's has no parts.
    pub fn topology(&self) -> Topology {
        self.scenario.site().map(|site| site.topology).unwrap_or_default()
    }

    pub fn own_question(&self) -> &'static Question {
        let questions = self.model.questions();
        questions
            .iter()
            .find(|question| question.name == self.scenario.explore.shows)
            .unwrap_or(&questions[0])
    }

    /// The present clients and faults, with the race's own protocol or its fix.
    fn variant(&self, variant: Variant) -> Scenario {
        let source = match (variant, &self.original.fix) {
            (Variant::Fixed, Some(fix)) => &fix.scenario,
            (Variant::Fixed, None) | (Variant::Original, _) => &self.original,
        };
        let mut explore = Explore { comes_back: source.explore.comes_back, ..self.scenario.explore.clone() };
        if self
            .original
            .fix
            .as_ref()
            .is_some_and(|fix| fix.scenario.explore.tasks != self.original.explore.tasks)
        {
            explore.tasks = source.explore.tasks.clone();
        }
        let mut system = source.system.clone();
        match (&mut system, &self.scenario.system) {
            (System::Site(site), System::Site(now)) => site.topology = now.topology,
            (System::Counter(counter), System::Counter(now)) => {
                counter.shards = now.shards.max(explore.fewest_shards())
            }
            (System::Site(_), System::Counter(_)) | (System::Counter(_), System::Site(_)) => {}
        }
        Scenario { explore, system, fix: self.original.fix.clone(), ..source.clone() }
    }

    pub fn is_fixed(&self) -> bool {
        self.scenario == self.variant(Variant::Fixed)
    }

    pub fn is_original(&self) -> bool {
        self.scenario == self.opening.scenario && self.drafts == [None, None]
    }

    pub fn shown(&self) -> Schedule {
        Schedule { start: self.schedule.start, moves: self.schedule.moves[..self.position].to_vec() }
    }

    pub fn diagram(&self) -> Diagram {
        self.model.diagram(&self.shown())
    }

    pub fn handle(&mut self, command: Command) {
        self.playing = None;
        match command {
            Command::Open(race) => *self = Workshop::open(race.into(), self.mode),
            Command::Mode(mode) => *self = Workshop::open(self.opening.clone(), mode),
            Command::Reset => *self = Workshop::open(self.opening.clone(), self.mode),
            Command::Reveal => {
                self.hidden = false;
                self.show_own_question();
            }
            Command::Use(variant) => {
                (self.scenario, self.drafts) = (self.variant(variant), [None, None]);
                self.rebuild();
            }
            Command::Change(change) => {
                self.scenario.apply(change);
                self.rebuild();
            }
            Command::Edit(role, text) => self.edit(role, text),
            Command::Recast(topology, explore) => {
                if let System::Site(site) = &mut self.scenario.system {
                    site.topology = topology;
                }
                self.scenario.explore = explore;
                self.rebuild();
            }
            Command::Start(start) => {
                (self.schedule, self.position) = (Schedule { start, moves: Vec::new() }, 0)
            }
            Command::Take(step) => {
                if self.schedule.moves.get(self.position) != Some(&step) {
                    self.schedule.moves.splice(self.position.., [step]);
                }
                self.position += 1;
            }
            Command::Back => self.position = self.position.saturating_sub(1),
            Command::Forward => self.position = self.schedule.moves.len().min(self.position + 1),
            Command::Pause => {}
            Command::Play => {
                self.playing = Some(STEP_MS / 2.0);
                if self.position == self.schedule.moves.len() {
                    self.position = 0;
                }
            }
            Command::Show(question) => self.show(question),
            Command::Check => {
                self.job = Some(Job::Check(Box::new(Search::new(
                    self.model.clone(),
                    self.scenario.explore.max_states,
                ))))
            }
            Command::Break => {
                self.attack = None;
                self.job = Some(Job::Break(Box::new(Breaker::new(&self.scenario, self.goals()))));
            }
            Command::Cancel => self.job = None,
            Command::Adopt => {
                let Some(breach) = self.attack.take().and_then(|attack| attack.breach) else { return };
                self.scenario = breach.scenario;
                self.rebuild();
                self.follow(breach.answer.schedule);
            }
        }
    }

    /// What "Try to break it" aims at. A read that overlaps a write can nearly always be stale, so not that.
    pub fn goals(&self) -> Vec<&'static Question> {
        let answers =
            self.findings.iter().filter(|findings| findings.complete).flat_map(|findings| &findings.answers);
        let kept_out = answers
            .filter(|answer| match answer.question.is_anomaly {
                true => answer.score == 0,
                false => answer.score == 1 && answer.question == self.own_question(),
            })
            .map(|answer| answer.question);
        let goals: Vec<_> = kept_out.filter(|question| !question.is_routine).collect();
        if goals.contains(&self.own_question()) { vec![self.own_question()] } else { goals }
    }

    fn edit(&mut self, role: Role, text: String) {
        if let Err(error) = Program::compile(&text, role) {
            self.drafts[role as usize] = Some((text, error));
            return;
        }
        self.drafts[role as usize] = None;
        let Some(SiteSettings { protocol, .. }) = self.scenario.site_mut() else { return };
        *if role == Role::Read { &mut protocol.read } else { &mut protocol.write } = Some(text);
        self.rebuild();
    }

    /// Follows a change of the scenario. The schedule is kept as far as its moves are still allowed.
    fn rebuild(&mut self) {
        if let System::Counter(counter) = &mut self.scenario.system {
            counter.shards = self.scenario.explore.fewest_shards().max(counter.shards);
        }
        crash::note(&self.moment());
        self.model = model_of(&self.scenario);
        self.schedule.start = self.schedule.start.min(self.model.starts().len() - 1);
        self.schedule.moves.truncate(self.schedule.states(&*self.model).len() - 1);
        self.position = self.position.min(self.schedule.moves.len());
        (self.job, self.attack) = (None, None);
        (self.findings, self.with_fix) =
            (quick_check(&self.scenario), quick_check(&self.variant(Variant::Fixed)));
    }

    fn show_own_question(&mut self) {
        self.show(self.own_question());
    }

    fn show(&mut self, question: &Question) {
        self.follow(
            self.findings
                .as_ref()
                .and_then(|findings| findings.answer(question.name)?.any_schedule().cloned()),
        );
    }

    fn follow(&mut self, schedule: Option<Schedule>) {
        if let Some(schedule) = schedule {
            (self.position, self.schedule) = (schedule.moves.len(), schedule);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some() || self.playing.is_some()
    }

    /// Plays the schedule for `elapsed_ms`, and works on the job for as long as `has_time` says.
    pub fn work(&mut self, elapsed_ms: f64, has_time: impl Fn() -> bool) {
        if let Some(waited) = self.playing.map(|waited| waited + elapsed_ms) {
            self.position = (self.position + usize::from(waited >= STEP_MS)).min(self.schedule.moves.len());
            self.playing = Some(waited % STEP_MS).filter(|_| self.position < self.schedule.moves.len());
        }
        while let Some(job) = self.job.as_mut().filter(|_| has_time()) {
            let done = match job {
                Job::Check(search) => search.work(STATES_BETWEEN_LOOKS_AT_THE_CLOCK),
                Job::Break(breaker) => breaker.work(STATES_BETWEEN_LOOKS_AT_THE_CLOCK),
            };
            match self.job.take_if(|_| done) {
                Some(Job::Check(search)) => {
                    self.findings = Some(search.findings());
                    self.handle(Command::Reveal);
                }
                Some(Job::Break(breaker)) => self.attack = Some(breaker),
                None => {}
            }
        }
    }
}
