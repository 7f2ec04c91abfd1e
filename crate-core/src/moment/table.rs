//! A moment as the keys of a TOML table.

use super::{Moment, Position, Source};
use crate::explore::{self, Move, Schedule};
use crate::scenario::field::{Field, Parsed};
use crate::scenario::value::{list, quoted};
use crate::scenario::{BuiltIn, Keys, Location, events};
use crate::{Scenario, recording};

pub(crate) const KEYS: &[&str] =
    &["scenario", "toml", "set", "own_events", "event", "twin", "at", "start", "moves"];
const MOST_MOVES: usize = 1_000;

impl Moment {
    /// Gives nothing if the table names no scenario.
    pub(crate) fn read(keys: &Keys) -> Parsed<Option<Moment>> {
        let start = match (keys.get("scenario"), keys.get("toml")) {
            (Some(name), None) => BuiltIn::named(name.text()?).map_err(|message| name.flaw(message))?.into(),
            (None, Some(text)) => from_toml(text)?,
            (Some(_), Some(text)) => return Err(text.flaw("give `scenario` or `toml`, not both")),
            (None, None) => return Ok(None),
        };
        start.amended(keys).map(Some)
    }

    /// With the settings, events, twin and position that the table gives.
    pub(crate) fn amended(mut self, keys: &Keys) -> Parsed<Moment> {
        let overrides = |name| Ok(Vec::from_iter(keys.texts(name)?.into_iter().map(String::from)));
        if !keys.get("own_events").map_or(Ok(true), Field::boolean)? {
            self.scenario.events.clear();
        }
        if let Some(field) = keys.get("set") {
            self = self.with(&overrides("set")?).map_err(|cause| field.flaw(cause))?;
        }
        if let Some(list) = keys.get("event") {
            self.scenario.events = events::read_all(list, &self.scenario, self.scenario.events.clone())?;
        }
        if let Some(field) = keys.get("twin") {
            self.twin = overrides("twin")?;
            self.changed(&self.twin).map_err(|error| field.flaw(error.cause()))?;
        }
        if let Some(at) = keys.get("at") {
            let (time, frame) = (at.time()?, recording::FRAME);
            if !time.0.is_multiple_of(frame.0) {
                return Err(at.flaw(format!("`at` must be a multiple of {frame}")));
            }
            self.position = Position::At(time);
        }
        if let Some(moves) = keys.get("moves") {
            self.position = Position::Race(Some(schedule(&self.scenario, keys.get("start"), moves)?));
        }
        Ok(self)
    }

    /// Lines that read back as this moment.
    pub(crate) fn write(&self, equals: &str) -> String {
        let (mut text, own) = (String::new(), self.source.scenario());
        let mut line = |key: &str, value: String| text += &format!("{key}{equals}{value}\n");
        match &self.source {
            Source::BuiltIn(built_in) => line("scenario", quoted(built_in.name)),
            Source::Own(text) => line("toml", quoted(text)),
        }
        for (key, overrides) in [("set", &own.overrides_to(&self.scenario)), ("twin", &self.twin)] {
            if !overrides.is_empty() {
                line(key, list(overrides.iter().map(|given| quoted(given))));
            }
        }
        let added = self.added_to(&own.events).unwrap_or_else(|| {
            line("own_events", "false".into());
            self.scenario.events.clone()
        });
        if !added.is_empty() {
            line("event", events::as_list(&added));
        }
        match &self.position {
            Position::At(at) => line("at", quoted(&at.to_string())),
            Position::Race(Some(Schedule { start, moves })) => {
                line("start", start.to_string());
                line("moves", list(moves.iter().map(|step| step.0.to_string())));
            }
            Position::Race(None) => {}
        }
        text
    }
}

fn from_toml(field: &Field) -> Parsed<Moment> {
    let text = field.text()?;
    Moment::from_file(text).map_err(|error| {
        let Location::File { line, column, .. } = error.location else {
            return field.flaw(error.to_string());
        };
        let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        let within: usize = text[start..].chars().take(column - 1).map(char::len_utf8).sum();
        field.flaw_inside(start + within, format!("in line {line} of this scenario, {}", error.message))
    })
}

fn schedule(scenario: &Scenario, start: Option<&Field>, moves: &Field) -> Parsed<Schedule> {
    let starts = explore::model_of(scenario).map_err(|message| moves.flaw(message))?.starts().len() as u32;
    Ok(Schedule {
        start: start.map_or(Ok(0), |start| start.count(0..=starts - 1))? as usize,
        moves: moves.each(0..=MOST_MOVES, |step| Ok(Move(step.count(0..=u16::MAX.into())? as u16)))?,
    })
}
