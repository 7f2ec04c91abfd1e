//! Changes to a run's events.

use lookaside_core::scenario::Event;
use lookaside_core::{Action, Simulation, Time};

use super::{Player, minutes};

fn insert(events: &mut Vec<Event>, event: Event) {
    events.insert(events.partition_point(|other| other.0 <= event.0), event);
}

/// The events are in order of time.
pub fn is_among(events: &[Event], event: &Event) -> bool {
    let later = &events[events.partition_point(|other| other.0 < event.0)..];
    later.iter().take_while(|other| other.0 == event.0).any(|other| other == event)
}

impl<S: Simulation> Player<S> {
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
        self.rewrite(events);
        Ok(())
    }

    /// If these are the events from before the last rewrite, what it cut off need not be simulated again.
    pub(super) fn rewrite(&mut self, events: Vec<Event>) {
        let old = std::mem::replace(&mut self.moment.scenario.events, events);
        let events = &self.moment.scenario.events;
        let cut = self.cut.replace((old, self.run.rewrite(events)));
        if let Some((_, future)) = cut.filter(|cut| cut.0 == *events) {
            self.run.recall(future);
        }
        if let Some(twin) = &mut self.twin {
            twin.rewrite(&self.moment.twin_events());
        }
    }
}
