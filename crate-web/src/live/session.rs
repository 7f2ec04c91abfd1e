//! Everything that the Live view knows and can be told to do, with no DOM.

use lookaside_core::measure::{SiteFrame, StaleRead};
use lookaside_core::node::Key;
use lookaside_core::scenario::{BuiltIn, ClusterId, Experiment, Shape, Switch, Topology, limits};
use lookaside_core::{Action, Inquiry, Part, Scenario, Simulation, Site};

use super::stage::Stage;
use super::stale::StaleReads;
use super::story::Story;
use crate::player::{Control, Player};
use crate::protocol::has_effect;

/// With more, the page cannot keep up.
const MOST_SERVERS: u32 = 4_096;
/// How long a replay may hold the thread in each animation frame.
const REPLAY_SLICE_MS: f64 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Act(Action),
    /// Writes a key from this cluster, and follows it.
    WriteKey(ClusterId),
    StopFollowing,
    Select(Option<Part>),
    Open(&'static BuiltIn),
    /// Starts a new run with this many of something.
    Resize(Dimension, u32),
    Control(Control),
    /// Asks why a read was stale, or closes the answer.
    Why(Option<StaleRead>),
    HoldList(bool),
    /// Starts again, with this choice of the experiment.
    Choose(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Regions,
    Clusters,
    Servers,
    Shards,
}

impl Dimension {
    pub fn of(self, topology: &mut Topology) -> &mut u32 {
        match self {
            Dimension::Regions => &mut topology.regions,
            Dimension::Clusters => &mut topology.clusters,
            Dimension::Servers => &mut topology.cache_servers,
            Dimension::Shards => &mut topology.db_shards,
        }
    }
}

pub struct Session {
    /// What the run started from.
    scenario: Scenario,
    /// Nothing once the user has changed the topology.
    pub built_in: Option<&'static BuiltIn>,
    /// Counts the runs, so that a view can tell when a new one starts.
    pub run: u32,
    pub player: Player<Site>,
    pub story: Option<Story>,
    pub selected: Option<Part>,
    /// Which of the experiment's choices is running.
    pub choice: usize,
    pub stale: StaleReads,
    /// While there is one, the run waits.
    pub inquiry: Option<Inquiry>,
    /// Why the last thing asked for was refused.
    pub notice: Option<String>,
}

impl Session {
    pub fn open(built_in: &'static BuiltIn) -> Session {
        let scenario = built_in.scenario();
        let player = Player::new(Site::new(&scenario));
        Session {
            scenario,
            built_in: Some(built_in),
            run: 0,
            story: None,
            selected: None,
            choice: 0,
            stale: StaleReads::after(player.window()),
            inquiry: None,
            player,
            notice: None,
        }
    }

    pub fn site(&self) -> &Site {
        &self.player.simulation
    }

    pub fn frame(&self) -> &SiteFrame {
        self.player.window()
    }

    pub fn experiment(&self) -> Option<&Experiment> {
        self.scenario.experiment.as_ref().filter(|_| self.built_in.is_some())
    }

    pub fn stage(&self) -> Stage {
        Stage::of(self.site().shape())
    }

    /// Whether a switch exists at this stage and does anything. A scenario may bring others with it.
    pub fn has(&self, switch: Switch) -> bool {
        let brought = matches!(switch, Switch::DbInvalidation | Switch::StaleValues | Switch::DbPushes)
            && self.scenario.protocol.is_on(switch);
        let idle = switch == Switch::Gutter && self.scenario.topology.gutter_servers == 0;
        (self.stage().has(switch) || brought) && !idle && has_effect(&self.site().settings().protocol, switch)
    }

    /// Whether there is anything to do in the next animation frame.
    pub fn is_busy(&self) -> bool {
        self.inquiry.as_ref().map_or(self.player.playing, |inquiry| inquiry.progress() < 1.0)
    }

    pub fn play(&mut self, elapsed_ms: f64, clock: fn() -> f64, on_frame: &mut dyn FnMut(&SiteFrame)) {
        if let Some(inquiry) = &mut self.inquiry {
            let end = clock() + REPLAY_SLICE_MS;
            while !inquiry.work() && clock() < end {}
            return;
        }
        self.player.play(elapsed_ms, clock, &mut |frame| {
            self.stale.note(frame);
            on_frame(frame);
        });
        if let Some(story) = &mut self.story {
            story.play(&mut self.player.simulation, elapsed_ms);
        }
    }

    pub fn obey(&mut self, command: Command, on_frame: &mut dyn FnMut(&SiteFrame)) {
        self.notice = None;
        match command {
            Command::Act(action) => self.notice = self.player.act(action).err(),
            Command::WriteKey(from) => {
                let key = self.story.as_ref().map_or_else(|| self.key_worth_following(), Story::key);
                self.story = Some(Story::begin(&mut self.player.simulation, key, from));
                self.selected = None;
                self.notice = self.player.act(Action::Write { key, from }).err();
            }
            Command::Why(read) => {
                self.inquiry = read.map(|read| Inquiry::new(&self.player.past, read, self.site().now()))
            }
            Command::HoldList(held) => self.stale.held = held,
            Command::StopFollowing => {
                self.story = None;
                self.player.simulation.follow(None);
            }
            Command::Select(part) => self.selected = part.filter(|_| part != self.selected),
            Command::Open(built_in) => {
                self.choice = 0;
                self.start(built_in.scenario(), Some(built_in));
            }
            Command::Choose(choice) => {
                let Some((built_in, experiment)) = self.built_in.zip(self.experiment()) else { return };
                let overrides: Vec<&str> = experiment.choices[choice].1.iter().map(String::as_str).collect();
                let scenario =
                    Scenario::parse_with(built_in.text, &overrides).expect("built-in experiments are tested");
                self.choice = choice;
                self.start(scenario, Some(built_in));
            }
            Command::Resize(dimension, count) => self.resize(dimension, count),
            Command::Control(Control::Restart) => self.start(self.scenario.clone(), self.built_in),
            Command::Control(control) => {
                self.player.obey(control, &mut |frame| {
                    self.stale.note(frame);
                    on_frame(frame);
                });
                if let (Control::Step, Some(story)) = (control, &mut self.story) {
                    story.step(&mut self.player.simulation);
                }
            }
        }
    }

    pub fn start(&mut self, scenario: Scenario, built_in: Option<&'static BuiltIn>) {
        self.player.load(Site::new(&scenario));
        (self.scenario, self.built_in, self.story, self.selected) = (scenario, built_in, None, None);
        (self.stale, self.inquiry) = (StaleReads::after(self.player.window()), None);
        self.run += 1;
    }

    /// Keeps the switches and the load as they are now. Events go, because their targets may have.
    fn resize(&mut self, dimension: Dimension, count: u32) {
        let mut scenario = Scenario {
            title: "Your own site".into(),
            about: String::new(),
            events: Vec::new(),
            ..self.site().settings().clone()
        };
        let topology = &mut scenario.topology;
        *dimension.of(topology) = count;
        let has_gutter = Stage::of(&Shape::new(*topology)) > Stage::OneCache;
        topology.gutter_servers = if has_gutter { topology.gutter_servers.max(1) } else { 0 };
        let clusters = topology.regions * topology.clusters;
        let drawable = match clusters * scenario.topology.cache_servers {
            ..=MOST_SERVERS => Ok(()),
            _ => Err(format!(
                "the sliders go up to {MOST_SERVERS} cache servers in all, and `lookaside run` further"
            )),
        };
        match drawable
            .and(limits::check_items(&scenario, clusters))
            .and(scenario.check_pools().map_err(|refusal| refusal.2))
        {
            Ok(()) => self.start(scenario, None),
            Err(refusal) => self.notice = Some(refusal),
        }
    }

    /// A key that every cluster holds and reads often, but that is not so hot that others keep writing it.
    fn key_worth_following(&self) -> Key {
        let settings = self.site().settings();
        let keys = settings.families.first().map_or(settings.load.keys, |family| family.keys);
        let mut candidates = (19.min(keys - 1)..keys.min(60)).map(Key);
        let everywhere = |&key: &Key| {
            self.site()
                .copies(key)
                .iter()
                .all(|(part, held)| held.is_some() || matches!(part, Part::Gutter(..)))
        };
        candidates.clone().find(everywhere).or(candidates.next()).unwrap_or(Key(0))
    }

    pub fn is_untouched_first_screen(&self) -> bool {
        self.stage() == Stage::OneCache && self.site().actions().is_empty()
    }

    pub fn has_acted(&self, matches: fn(&Action) -> bool) -> bool {
        self.site().actions().iter().any(|(_, action)| matches(action))
    }
}
