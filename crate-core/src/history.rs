//! Checkpoints of a run, and replay from them.

use crate::{Action, Simulation, Time};

const FIRST_INTERVAL: Time = Time::secs(2);

/// Enough of a run to live any part of it again: some clones, and what the user did.
pub struct History<S> {
    budget: usize,
    /// In order of time, each taken before any action of its moment. The first is the start.
    checkpoints: Vec<S>,
    actions: Vec<(Time, Action)>,
}

impl<S: Simulation> History<S> {
    /// Checkpoints after the first take at most `budget` bytes.
    pub fn new(start: &S, budget: usize) -> Self {
        History { budget, checkpoints: vec![start.clone()], actions: Vec::new() }
    }

    /// To be called after each tick. It keeps checkpoints close together near the present.
    pub fn note_tick(&mut self, simulation: &S) {
        let now = simulation.now();
        if !now.0.is_multiple_of(FIRST_INTERVAL.0) || simulation.bytes() > self.budget {
            return;
        }
        while self.checkpoints[1..].iter().map(S::bytes).sum::<usize>() + simulation.bytes() > self.budget {
            // The one to go is the one whose loss leaves the smallest gap for its age.
            let time = |index: usize| self.checkpoints.get(index).map_or(now, S::now).as_secs();
            let loss = |&index: &usize| {
                (time(index + 1) - time(index - 1)) / (now.as_secs() - time(index - 1) + 30.0)
            };
            let least = (1..self.checkpoints.len()).min_by(|a, b| loss(a).total_cmp(&loss(b)));
            self.checkpoints.remove(least.unwrap_or(1));
        }
        self.checkpoints.push(simulation.clone());
    }

    /// To be called for each action that the simulation has accepted.
    pub fn note_action(&mut self, at: Time, action: Action) {
        self.actions.push((at, action));
    }

    /// The run again, from the latest checkpoint that is no later than `moment`.
    pub fn replay_from(&self, moment: Time) -> Replay<S> {
        let simulation = self
            .checkpoints
            .iter()
            .rfind(|checkpoint| checkpoint.now() <= moment)
            .unwrap_or(&self.checkpoints[0])
            .clone();
        let actions =
            self.actions.iter().rev().take_while(|action| action.0 >= simulation.now()).copied().collect();
        Replay { simulation, actions }
    }
}

pub struct Replay<S> {
    pub simulation: S,
    /// The next one last.
    actions: Vec<(Time, Action)>,
}

impl<S: Simulation> Replay<S> {
    /// Runs one tick, as it ran the first time.
    pub fn advance(&mut self) {
        while let Some((_, action)) = self.actions.pop_if(|next| next.0 <= self.simulation.now()) {
            self.simulation.act(action).expect("it was accepted the first time");
        }
        self.simulation.advance();
    }
}
