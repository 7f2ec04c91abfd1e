//! Everything that the Races view knows and can be told to do, with no DOM.

use std::sync::Arc;

use lookaside_core::batch::Batch;
use lookaside_core::diagram::Diagram;
use lookaside_core::explore::{self, Breaker, Check, Explain, Findings, Move, Question, Schedule};
use lookaside_core::path::{PathError, Program, Role};
use lookaside_core::scenario::{BuiltIn, Change, Explore, Setting, Settings, SiteSettings, System};
use lookaside_core::topology::Topology;
use lookaside_core::{Moment, Position, RaceState, Scenario, Source};
use lookaside_workers::hire;

use crate::crash;
use crate::work::Document;

const ROLES: [Role; 2] = [Role::Read, Role::Write];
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
    /// Takes on one of the changes that broke the protocol.
    Adopt(usize),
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
    Check(Box<Batch<Check>>),
    Break(Box<Breaker>),
}

pub struct Workshop {
    /// What was opened, and what Reset goes back to.
    pub opening: Moment,
    original: Scenario,
    /// The schedule that it chose to open on, if it was given none.
    first: Option<Schedule>,
    pub scenario: Scenario,
    pub model: Arc<dyn Explain>,
    /// Text being typed that does not compile. The model keeps the last text that did.
    pub drafts: [Option<(String, PathError)>; 2],
    /// The user's own paths, while the fix or a switch stands in for them.
    set_aside: [Option<String>; 2],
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

/// The paths that are written by hand, in the order of [`ROLES`].
fn paths(scenario: &Scenario) -> [Option<String>; 2] {
    scenario.site().map(|site| [site.protocol.read.clone(), site.protocol.write.clone()]).unwrap_or_default()
}

fn set_paths(scenario: &mut Scenario, paths: [Option<String>; 2]) {
    if let Some(SiteSettings { protocol, .. }) = scenario.site_mut() {
        [protocol.read, protocol.write] = paths;
    }
}

impl Workshop {
    pub fn open(Document { mut opening, moment }: Document) -> Workshop {
        let (original, race) = (moment.source.scenario(), moment.race);
        opening.scenario.fix.clone_from(&original.fix);
        let scenario = Scenario { fix: original.fix.clone(), ..moment.scenario };
        let draft = |role: Role| {
            let text = race.drafts[role as usize].clone()?;
            Program::compile(&text, role).err().map(|error| (text, error))
        };
        let mut workshop = Workshop {
            opening,
            original,
            first: None,
            model: model_of(&scenario),
            scenario,
            drafts: ROLES.map(draft),
            set_aside: race.set_aside,
            schedule: Schedule::default(),
            position: 0,
            playing: None,
            job: None,
            findings: None,
            with_fix: None,
            attack: None,
            mode: if race.predicts { Mode::Predict } else { Mode::Show },
            hidden: race.hidden,
        };
        let given = if let Position::Race(schedule) = moment.position { schedule } else { None };
        workshop.follow(given.clone());
        workshop.schedule.moves.extend(race.ahead);
        workshop.rebuild();
        if given.is_none() {
            workshop.show_own_question();
            if workshop.hidden {
                (workshop.schedule.moves, workshop.position) = (Vec::new(), 0);
            }
            workshop.first = Some(workshop.schedule.clone());
        }
        workshop
    }

    pub fn moment(&self) -> Moment {
        let race = RaceState {
            ahead: self.schedule.moves[self.position..].to_vec(),
            drafts: self.drafts.clone().map(|draft| draft.map(|draft| draft.0)),
            set_aside: self.set_aside.clone(),
            predicts: self.mode == Mode::Predict,
            hidden: self.hidden,
        };
        let scenario = self.scenario.clone();
        Moment { scenario, position: Position::Race(Some(self.shown())), race, ..self.opening.clone() }
    }

    /// A race that is as it opened is its opening, so that it can still go by its name.
    pub fn document(&self) -> Document {
        let mut moment = self.moment();
        if self.is_original() && self.first == Some(self.shown()) && moment.race == RaceState::default() {
            moment.position = Position::Race(None);
        }
        Document { opening: self.opening.clone(), moment }
    }

    /// Starts afresh, in the same mode.
    fn reopen(&mut self, moment: Moment) {
        let mode = self.mode;
        *self = Workshop::open(moment.into());
        if mode == Mode::Predict {
            self.set_mode(mode);
        }
    }

    /// A prediction hides a schedule that gives the answer away, and leaves any other.
    fn set_mode(&mut self, mode: Mode) {
        (self.mode, self.hidden) = (mode, mode == Mode::Predict);
        let mut answers = self.findings.iter().flat_map(|findings| &findings.answers);
        if !self.hidden {
            self.reveal();
        } else if answers.any(|answer| answer.any_schedule() == Some(&self.schedule)) {
            (self.schedule.moves, self.position) = (Vec::new(), 0);
        }
    }

    /// Shows the verdicts, and the shortest schedule if there is none on screen.
    fn reveal(&mut self) {
        self.hidden = false;
        if self.schedule.moves.is_empty() {
            self.show_own_question();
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

    /// The present scenario, with the race's own paths or its fix's, and only what the fix changes changed.
    fn variant(&self, variant: Variant) -> Scenario {
        let fixed = self.original.fix.as_ref().map_or(&self.original, |fix| &fix.scenario);
        let (from, to) =
            if variant == Variant::Fixed { (&self.original, fixed) } else { (fixed, &self.original) };
        let mut scenario = self.scenario.clone();
        for setting in Setting::all().filter(|&setting| from.get(setting) != to.get(setting)) {
            to.get(setting).inspect(|&number| scenario.apply(setting.to(number)));
        }
        set_paths(&mut scenario, paths(to));
        let explore = &mut scenario.explore;
        explore.comes_back = to.explore.comes_back;
        for ((own, from), to) in explore.tasks.iter_mut().zip(&from.explore.tasks).zip(&to.explore.tasks) {
            if from != to {
                own.clone_from(to);
            }
        }
        scenario
    }

    /// Keeps what the user has typed, before other paths take its place.
    fn set_paths_aside(&mut self) {
        let (given, fixed) = (paths(&self.original), paths(&self.variant(Variant::Fixed)));
        for (index, path) in paths(&self.scenario).into_iter().enumerate() {
            let own = path.filter(|path| ![&given, &fixed].iter().any(|it| it[index].as_ref() == Some(path)));
            if let Some(text) = self.drafts[index].take().map(|draft| draft.0).or(own) {
                self.set_aside[index] = Some(text);
            }
        }
    }

    /// The site with the race's own paths, which decide what switches there are.
    pub fn site_as_given(&self) -> Option<SiteSettings> {
        let mut scenario = self.scenario.clone();
        set_paths(&mut scenario, paths(&self.original));
        scenario.site().cloned()
    }

    pub fn is_fixed(&self) -> bool {
        self.scenario == self.variant(Variant::Fixed) && self.drafts == [None, None]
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
            Command::Open(race) if self.opening.source == Source::BuiltIn(race) => {}
            Command::Open(race) => self.reopen(race.into()),
            Command::Mode(mode) => self.set_mode(mode),
            Command::Reset => self.reopen(self.opening.clone()),
            Command::Reveal => {
                self.hidden = false;
                self.show_own_question();
            }
            Command::Use(variant) => {
                self.set_paths_aside();
                self.scenario = self.variant(variant);
                for role in ROLES.into_iter().filter(|_| variant == Variant::Original) {
                    if let Some(text) = self.set_aside[role as usize].take() {
                        self.edit(role, text);
                    }
                }
                self.rebuild();
            }
            Command::Change(change) => {
                // A switch does nothing to a path that is written by hand, so it writes the path again.
                if self.scenario.site().is_some_and(|site| !site.has_effect(change.setting)) {
                    self.set_paths_aside();
                    set_paths(&mut self.scenario, paths(&self.original));
                }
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
            Command::Start(start) if start == self.schedule.start => self.position = 0,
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
                if self.schedule.moves.is_empty() {
                    self.reveal();
                }
                self.playing = Some(STEP_MS / 2.0);
                if self.position == self.schedule.moves.len() {
                    self.position = 0;
                }
            }
            Command::Show(question) => self.show(question),
            Command::Check => {
                self.job = Some(Job::Check(Box::new(Batch::new(vec![Check(self.scenario.clone())]))))
            }
            Command::Break => {
                self.attack = None;
                self.job = Some(Job::Break(Box::new(Breaker::new(&self.scenario, self.goals()))));
            }
            Command::Cancel => self.job = None,
            Command::Adopt(index) => {
                let Some(breach) =
                    self.attack.take().and_then(|attack| attack.breaches.into_iter().nth(index))
                else {
                    return;
                };
                self.scenario = Scenario { fix: self.original.fix.clone(), ..breach.scenario };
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
            self.playing = (self.position < self.schedule.moves.len()).then_some(waited % STEP_MS);
        }
        let has_ended = |job: &mut Job| match job {
            Job::Check(check) => check.work(&has_time, hire),
            Job::Break(breaker) => breaker.work(&has_time, hire),
        };
        match self.job.take_if(has_ended) {
            Some(Job::Check(check)) => {
                self.findings =
                    check.into_ended().next().map(|(_, found)| found.findings(self.model.clone()));
                self.reveal();
            }
            Some(Job::Break(breaker)) => self.attack = Some(breaker),
            None => {}
        }
    }

    /// While a check runs, what it has found so far.
    pub fn found_so_far(&self) -> Option<Findings> {
        let Some(Job::Check(check)) = &self.job else { return None };
        Some(check.so_far.clone()?.findings(self.model.clone()))
    }
}
