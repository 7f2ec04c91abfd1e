//! Changes to a run's events, each of which can be undone.

use lookaside_core::recording::Future;
use lookaside_core::scenario::Event;
use lookaside_core::{Action, Simulation, Time};

use super::{Player, minutes};

const MOST_UNDOS: usize = 100;

/// How things stood before a change.
pub struct Undo<S: Simulation> {
    events: Vec<Event>,
    script: Vec<Event>,
    playhead: Time,
    reached: Time,
    /// The part of the recording that the change cut off. To save memory only the latest cut is kept, and
    /// undoing an older one simulates it again.
    future: Option<Future<S>>,
    twin_future: Option<Future<S>>,
}

impl<S: Simulation> Undo<S> {
    pub fn forget_twin(&mut self) {
        self.twin_future = None;
    }
}

fn insert(events: &mut Vec<Event>, event: Event) {
    events.insert(events.partition_point(|other| other.0 <= event.0), event);
}

/// The events are in order of time.
pub fn is_among(events: &[Event], event: &Event) -> bool {
    let later = &events[events.partition_point(|other| other.0 < event.0)..];
    later.iter().take_while(|other| other.0 == event.0).any(|other| other == event)
}

impl<S: Simulation> Player<S> {
    pub fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty() || self.replaced.is_some()
    }

    /// Acts at the playhead. What the user did later belongs to the old future, and is set aside.
    pub(super) fn act(&mut self, action: Action) -> Result<(), String> {
        let at = self.moment.at();
        let stays = |event: &&Event| event.0 <= at || is_among(&self.script, event);
        let (mut events, later): (Vec<Event>, _) = self.moment.scenario.events.iter().partition(stays);
        insert(&mut events, (at, action));
        self.change_events(events)?;
        (self.set_aside, self.selected_pin) = (later, None);
        self.playing |= std::mem::take(&mut self.resumes);
        Ok(())
    }

    pub(super) fn keep_later(&mut self) -> Result<(), String> {
        let mut events = self.moment.scenario.events.clone();
        for event in std::mem::take(&mut self.set_aside) {
            insert(&mut events, event);
        }
        self.change_events(events)
    }

    /// With no time to move it to, the pin is removed.
    pub(super) fn move_pin(&mut self, index: usize, to: Option<Time>) -> Result<(), String> {
        let mut events = self.moment.scenario.events.clone();
        self.dragged_pin = None;
        let Some(&(_, action)) = events.get(index) else { return Ok(()) };
        let (old, new) = (events.remove(index), to.map(|to| (to.min(Time::LONGEST), action)));
        if let Some(new) = new {
            insert(&mut events, new);
        }
        self.change_events(events)?;
        if is_among(&self.script, &old) {
            self.script.retain(|&event| event != old);
            if let Some(new) = new {
                insert(&mut self.script, new);
            }
        }
        self.selected_pin = self.moment.scenario.events.iter().rposition(|&event| Some(event) == new);
        self.jumps += 1;
        Ok(())
    }

    fn change_events(&mut self, events: Vec<Event>) -> Result<(), String> {
        self.moment.scenario.check_events(&events).map_err(|(index, cause)| {
            format!("“{}” could not happen at {}: {cause}.", events[index].1, minutes(events[index].0))
        })?;
        let (old, reached) =
            (std::mem::replace(&mut self.moment.scenario.events, events), self.run.reached());
        let (future, twin_future) = self.rewrite();
        if self.run.reached() < reached {
            for undo in &mut self.undo_stack {
                (undo.future, undo.twin_future) = (None, None);
            }
        }
        if self.undo_stack.len() == MOST_UNDOS {
            self.undo_stack.remove(0);
        }
        let (script, playhead) = (self.script.clone(), self.moment.at());
        self.undo_stack.push(Undo {
            events: old,
            script,
            playhead,
            reached,
            future: Some(future),
            twin_future,
        });
        Ok(())
    }

    fn rewrite(&mut self) -> (Future<S>, Option<Future<S>>) {
        let of_twin = self.twin.as_mut().map(|twin| twin.rewrite(&self.moment.twin_events()));
        (self.run.rewrite(&self.moment.scenario.events), of_twin)
    }

    fn bring_back_replaced(&mut self) {
        let Some((moment, script)) = self.replaced.take() else { return };
        self.load(moment);
        (self.script, self.replaced, self.playing) = (script, None, false);
    }

    pub(super) fn undo(&mut self) {
        let Some(undo) = self.undo_stack.pop() else { return self.bring_back_replaced() };
        (self.moment.scenario.events, self.script) = (undo.events, undo.script);
        (self.set_aside, self.selected_pin) = (Vec::new(), None);
        self.rewrite();
        self.seek(if undo.future.is_some() { undo.playhead } else { undo.reached });
        if let Some(future) = undo.future {
            self.run.recall(future);
        }
        if let (Some(twin), Some(future)) = (&mut self.twin, undo.twin_future) {
            twin.recall(future);
        }
    }
}
