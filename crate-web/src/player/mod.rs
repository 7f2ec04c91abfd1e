//! Plays any simulation against the real clock, and keeps what its charts and timeline show.

mod timeline;
mod view;

use std::collections::VecDeque;

use lookaside_core::{Action, Figures, Frame, History, Simulation, TICK, Time};
pub use timeline::{Axis, minutes, timeline};
pub use view::{Played, PlayerView, REFRESH_MS};

/// A frame is taken this often. It is also how far Step goes.
pub const FRAME: Time = Time::millis(100);
/// Figures are for the latest second.
const WINDOW_FRAMES: usize = 10;
/// How much of the past the charts show.
pub const HISTORY: Time = Time::secs(60);
/// After a longer gap, as in a hidden tab, the run goes on from where it was and does not catch up.
const LONGEST_GAP_MS: f64 = 250.0;
const CHECKPOINT_BYTES: usize = 80_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    Play,
    Pause,
    Step,
    Restart,
    Speed(f64),
}

pub struct Player<S: Simulation> {
    pub simulation: S,
    pub past: History<S>,
    pub playing: bool,
    pub speed: f64,
    /// Simulated milliseconds that are due and have not run.
    owed: f64,
    pace: Pace,
    recent: VecDeque<S::Frame>,
    /// `recent`, merged.
    window: S::Frame,
    history: VecDeque<(Time, Figures)>,
}

/// Measures the speed that is really reached.
#[derive(Default)]
struct Pace {
    real_ms: f64,
    dropped_ms: f64,
    shortfall: Option<f64>,
}

impl<S: Simulation> Player<S> {
    /// Starts one frame in, so that there are figures to show.
    pub fn new(mut simulation: S) -> Self {
        let window = simulation.take_frame();
        let (pace, recent, history) = Default::default();
        let past = History::new(&simulation, CHECKPOINT_BYTES);
        let mut player =
            Player { simulation, past, playing: true, speed: 1.0, owed: 0.0, pace, recent, window, history };
        player.step(&mut |_| {});
        player
    }

    /// Starts another run, as fast as this one and playing.
    pub fn load(&mut self, simulation: S) {
        *self = Player { speed: self.speed, ..Player::new(simulation) };
    }

    /// Runs what `elapsed_ms` of real time call for, or as much of it as fits in a slice of the thread.
    pub fn play(&mut self, elapsed_ms: f64, clock: impl Fn() -> f64, on_frame: &mut dyn FnMut(&S::Frame)) {
        let elapsed_ms = elapsed_ms.min(LONGEST_GAP_MS);
        let slice_end = clock() + (elapsed_ms * 0.4).clamp(6.0, 30.0);
        self.owed += elapsed_ms * self.speed;
        while self.owed >= TICK.as_millis() && clock() < slice_end {
            self.owed -= TICK.as_millis();
            self.tick(on_frame);
        }
        let dropped = (self.owed - LONGEST_GAP_MS * self.speed).max(0.0);
        self.owed -= dropped;
        self.pace.note(elapsed_ms, dropped / self.speed);
    }

    pub fn obey(&mut self, control: Control, on_frame: &mut dyn FnMut(&S::Frame)) {
        match control {
            Control::Play | Control::Pause => self.playing = control == Control::Play,
            Control::Speed(speed) => self.speed = speed,
            Control::Step => {
                self.playing = false;
                self.step(on_frame);
            }
            // Only the view knows what the run started from.
            Control::Restart => {}
        }
    }

    pub fn step(&mut self, on_frame: &mut dyn FnMut(&S::Frame)) {
        while !self.tick(on_frame) {}
    }

    /// Gives whether the tick ended a frame.
    fn tick(&mut self, on_frame: &mut dyn FnMut(&S::Frame)) -> bool {
        self.simulation.advance();
        self.past.note_tick(&self.simulation);
        let now = self.simulation.now();
        if !now.0.is_multiple_of(FRAME.0) {
            return false;
        }
        let frame = self.simulation.take_frame();
        on_frame(&frame);
        self.recent.push_back(frame);
        if self.recent.len() > WINDOW_FRAMES {
            self.recent.pop_front();
        }
        self.window = self.recent[0].clone();
        self.recent.range(1..).for_each(|later| self.window.merge(later));
        self.history.push_back((now, self.window.figures()));
        self.history.pop_front_if(|oldest| oldest.0 + HISTORY < now);
        true
    }

    /// Acts, and shows the new state at once, even while paused.
    pub fn act(&mut self, action: Action) -> Result<(), String> {
        self.simulation.act(action)?;
        self.past.note_action(self.simulation.now(), action);
        let frame = self.simulation.take_frame();
        self.window.merge(&frame);
        self.recent.back_mut().into_iter().for_each(|latest| latest.merge(&frame));
        Ok(())
    }

    /// The latest second.
    pub fn window(&self) -> &S::Frame {
        &self.window
    }

    pub fn history(&self) -> &VecDeque<(Time, Figures)> {
        &self.history
    }

    /// The speed reached, if the engine cannot keep up with the one asked for.
    pub fn slowed_to(&self) -> Option<f64> {
        self.pace.shortfall.filter(|_| self.playing).map(|share| self.speed * (1.0 - share))
    }
}

impl Pace {
    fn note(&mut self, real_ms: f64, dropped_ms: f64) {
        self.real_ms += real_ms;
        self.dropped_ms += dropped_ms;
        if self.real_ms >= 1_000.0 {
            let shortfall = Some(self.dropped_ms / self.real_ms).filter(|&share| share > 0.02);
            *self = Pace { shortfall, ..Pace::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use lookaside_core::scenario::BuiltIn;
    use lookaside_core::{Part, Site};

    use super::*;

    fn player() -> Player<Site> {
        Player::new(Site::new(&BuiltIn::named("one-cache").unwrap().scenario()))
    }

    /// Plays ten seconds of 16 ms frames on a machine where a tick takes `tick_ms`.
    fn play(speed: f64, tick_ms: f64) -> Player<Site> {
        let (mut player, clock) = (Player { speed, ..player() }, Cell::new(0.0));
        for _ in 0..625 {
            player.play(16.0, || clock.replace(clock.get() + tick_ms), &mut |_| {});
        }
        player
    }

    #[test]
    fn simulated_time_follows_the_clock_at_each_speed() {
        for speed in [0.1, 1.0, 10.0] {
            let player = play(speed, 0.01);
            assert!(((player.simulation.now() - FRAME).as_secs() - 10.0 * speed).abs() < 0.011, "{speed}");
            assert_eq!(player.slowed_to(), None);
            assert!(player.history().len() <= 601);
        }
    }

    #[test]
    fn a_slow_machine_reports_the_speed_that_it_reaches() {
        let player = play(10.0, 2.0);
        let reached = player.simulation.now().as_secs() / 10.0;
        assert!(reached < 3.0 && (player.slowed_to().unwrap() / reached - 1.0).abs() < 0.05);
    }

    #[test]
    fn an_action_shows_without_time_passing() {
        let mut player = player();
        player.act(Action::Fail("A1.1".parse::<Part>().unwrap())).unwrap();
        assert!(player.window().clusters[0].servers[0].down);
    }
}
