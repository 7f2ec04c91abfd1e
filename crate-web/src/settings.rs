//! Settings as controls, each drawn as the table of settings says.

use lookaside_core::lesson::Shown;
use lookaside_core::scenario::{Change, Panel, Setting, Settings, Widget};
use yew::prelude::*;

use crate::ui::{Slider, select, switch};

pub fn in_panel(panel: Panel) -> impl Iterator<Item = Setting> {
    Setting::all().filter(move |setting| setting.control().is_some_and(|control| control.panel == panel))
}

/// The switches of the protocol.
pub fn switches() -> impl Iterator<Item = Setting> {
    let is_switch =
        |setting: &Setting| matches!(setting.control().map(|it| it.widget), Some(Widget::Switch { .. }));
    in_panel(Panel::Protocol).filter(is_switch)
}

/// A setting's title within a sentence.
pub fn spoken(setting: Setting) -> String {
    let title = setting.control().map_or(setting.name(), |control| control.title);
    if title.starts_with("DB") || setting == Setting::Gutter {
        title.into()
    } else {
        title.to_ascii_lowercase()
    }
}

/// A control for each of these settings that has a value, and that the lesson or the embed offers.
pub fn controls(
    which: impl IntoIterator<Item = Setting>,
    settings: &impl Settings,
    shown: &Shown,
    on_change: &Callback<Change>,
) -> Vec<Html> {
    let one = |setting: Setting| {
        let (control, value) = setting.control().zip(settings.get(setting))?;
        let (label, offered_in) = (control.title, |panel| shown.offers(setting.key(), panel));
        let view = match control.widget {
            Widget::Slider { stops, write } => offered_in("sliders").then(|| {
                let on_change = on_change.reform(move |number| setting.to(number));
                html! { <Slider {label} {stops} {value} {write} {on_change} /> }
            }),
            Widget::Switch { about } => offered_in("switches").then(|| {
                switch(label, about, value != 0.0, on_change.reform(move |on| setting.switched(on)))
            }),
            Widget::Menu(labels) => offered_in("switches").then(|| {
                let labels: Vec<String> = labels.iter().map(|&label| label.into()).collect();
                select(
                    label,
                    &labels,
                    Ok(value as usize),
                    on_change.reform(move |index| setting.to(index as f64)),
                )
            }),
            Widget::Hidden => None,
        }?;
        Some(html! { <key={label}>{view}</> })
    };
    which.into_iter().filter_map(one).collect()
}
