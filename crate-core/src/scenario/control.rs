//! How a setting is shown as a control.

use crate::Time;
use crate::words::{compact, grouped};

/// What a change of a setting does to a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Live,
    Restart,
}

#[derive(Clone, Copy)]
pub struct Control {
    pub title: &'static str,
    pub panel: Panel,
    pub widget: Widget,
    /// The label of a change, with `{}` for the value, where the title and the value would be too long.
    pub(super) pin: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Panel {
    Protocol,
    Load,
    Topology,
    Increments,
    Totals,
    Mistakes,
}

#[derive(Clone, Copy)]
pub enum Widget {
    Slider {
        stops: &'static [f64],
        write: fn(f64) -> String,
    },
    Switch {
        about: &'static str,
    },
    /// A label for each choice.
    Menu(&'static [&'static str]),
    /// Only a file or a script can change it.
    Hidden,
}

impl Panel {
    pub(super) const fn hidden(self, title: &'static str) -> Control {
        Control { title, panel: self, widget: Widget::Hidden, pin: None }
    }

    pub(super) const fn slider(
        self,
        title: &'static str,
        stops: &'static [f64],
        write: fn(f64) -> String,
    ) -> Control {
        Control { widget: Widget::Slider { stops, write }, ..self.hidden(title) }
    }

    pub(super) const fn switch(self, title: &'static str, about: &'static str) -> Control {
        Control { widget: Widget::Switch { about }, ..self.hidden(title) }
    }

    pub(super) const fn menu(self, title: &'static str, labels: &'static [&'static str]) -> Control {
        Control { widget: Widget::Menu(labels), ..self.hidden(title) }
    }
}

impl Control {
    pub(super) const fn pin(self, label: &'static str) -> Control {
        Control { pin: Some(label), ..self }
    }
}

pub(super) fn per_second(rate: f64) -> String {
    compact(rate) + "/s"
}

pub(super) fn whole(count: f64) -> String {
    grouped(count as u64)
}

pub(crate) fn micros(time: f64) -> String {
    Time(time as u64).to_string()
}
