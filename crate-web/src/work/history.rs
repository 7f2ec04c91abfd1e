//! Undo and redo, as the values that the work has had.

use std::cell::OnceCell;

use lookaside_core::path::Role;

use super::Work;

const MOST_STEPS: usize = 100;
/// How much of the past is stored beside the work.
const STORED_STEPS: usize = 20;
const STORED_BYTES: usize = 1_000_000;

/// Where text is typed. A run of typing in one field is one step.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Path(Role),
    Draft,
    Caption(usize),
    Sweep(usize),
}

/// It has the work, its stored text or both. Each is made from the other only when it is needed.
struct Step {
    work: Option<Work>,
    text: OnceCell<String>,
}

impl From<Work> for Step {
    fn from(work: Work) -> Step {
        Step { work: Some(work), text: OnceCell::new() }
    }
}

#[derive(Default)]
pub struct History {
    past: Vec<Step>,
    future: Vec<Work>,
    typing: Option<(Field, String)>,
}

impl History {
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn record(&mut self, before: Work, field: Option<Field>) {
        let typing = field.map(|field| (field, before.place()));
        if typing.is_none() || typing != self.typing {
            self.past.push(before.into());
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
        }
        (self.typing, self.future) = (typing, Vec::new());
    }

    pub fn undo(&mut self, present: &Work) -> Option<Work> {
        let step = self.past.pop()?;
        let work = step.work.or_else(|| Work::read(step.text.get()?))?;
        self.future.push(present.clone());
        self.typing = None;
        Some(work)
    }

    pub fn redo(&mut self, present: &Work) -> Option<Work> {
        let work = self.future.pop()?;
        self.past.push(present.clone().into());
        Some(work)
    }

    /// The present and then the latest of the past, with a blank line between each two.
    pub fn write(&self, present: &Work) -> String {
        let mut stored = present.write();
        for step in self.past.iter().rev().take(STORED_STEPS) {
            let text = step.text.get_or_init(|| step.work.iter().map(Work::write).collect());
            if stored.len() + text.len() > STORED_BYTES {
                break;
            }
            stored.extend(["\n\n", text]);
        }
        stored
    }

    pub fn read(stored: &str) -> Option<(History, Work)> {
        let mut texts = stored.split("\n\n");
        let present = Work::read(texts.next()?)?;
        let mut past = Vec::from_iter(texts.map(|text| Step { work: None, text: text.to_owned().into() }));
        past.reverse();
        Some((History { past, ..History::default() }, present))
    }
}
