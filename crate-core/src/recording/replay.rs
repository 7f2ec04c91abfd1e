use std::rc::Rc;

use crate::scenario::Event;
use crate::{Simulation, TICK};

/// A simulation that is handed its events only as they fall due, so that a clone of it has no future.
pub(crate) struct Replay<S> {
    pub simulation: S,
    pub(super) events: Rc<[Event]>,
    /// How many of them it has been handed.
    pub(super) handed: usize,
}

impl<S: Simulation> Replay<S> {
    /// Goes on from a simulation that has had no event of its present moment.
    pub(super) fn new(simulation: S, events: Rc<[Event]>) -> Self {
        let handed = events.partition_point(|event| event.0 < simulation.now());
        Replay { simulation, events, handed }
    }

    /// Does what is due at this very moment, and gives whether there was anything.
    pub(super) fn act(&mut self) -> bool {
        let before = self.handed;
        while let Some(&(_, action)) = self.events.get(self.handed).filter(|it| it.0 <= self.simulation.now())
        {
            // A twin of another shape may lack the target, and then goes on without the action.
            self.simulation.act(action).ok();
            self.handed += 1;
        }
        self.handed > before
    }

    pub(crate) fn advance(&mut self) {
        self.act();
        while let Some(&event) = self.events.get(self.handed).filter(|it| it.0 < self.simulation.now() + TICK)
        {
            self.simulation.schedule(event);
            self.handed += 1;
        }
        self.simulation.advance();
    }
}
