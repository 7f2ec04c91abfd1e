//! The middle of the view: the diagram, how it ends, and the moves that the user can make.

use lookaside_core::diagram::{Mark, Row};
use lookaside_core::explore::{Marking, Move, scores_of};
use lookaside_draw::sequence::Highlight;
use yew::prelude::*;

use super::UNTITLED;
use super::workshop::{Command, Workshop};
use crate::diagram::{self, Outcome, Sequence};
use crate::ui::{Icon, Tone};

/// Each move that is allowed now, as the row that it would add.
pub fn choices(workshop: &Workshop) -> Vec<(Move, Row)> {
    // A long timer ends only where the schedule on show has it end.
    let late = workshop.schedule.moves.get(workshop.position).copied().filter(|step| step.is_late());
    diagram::moves::choices(&*workshop.model, &workshop.shown(), late)
}

/// What has gone wrong in the steps shown, the race's own question first.
pub fn ending(workshop: &Workshop) -> Option<Outcome> {
    let (model, own) = (&*workshop.model, workshop.own_question());
    let states = workshop.shown().states(model);
    let marking = Marking::of(model, &workshop.shown());
    let questions = || model.questions().iter().enumerate();
    let mut in_order = questions().filter(|it| it.1 == own).chain(questions().filter(|it| it.1.is_anomaly));
    let wrong = in_order.find_map(|(index, question)| {
        let is_wrong = |state: &&Vec<u8>| scores_of(model, state)[index] > u32::from(!question.is_anomaly);
        let condition =
            if marking.unless.contains(&question.name) { ", only because a long timer ran out" } else { "" };
        Some(Outcome {
            tone: Tone::Stale,
            headline: format!("{}{condition}.", question.title),
            detail: format!(
                "{} {}",
                model.outcome(states.iter().rfind(is_wrong)?, question),
                model.contents(states.last()?)
            ),
        })
    });
    let over = choices(workshop).iter().all(|choice| choice.1.label.1 == Mark::Fault);
    wrong.or(over.then(|| Outcome {
        tone: Tone::Hit,
        headline: "All is quiet.".into(),
        detail: "Nothing went wrong in this schedule.".into(),
    }))
}

/// What the race is about, or the question to answer.
pub fn lead(workshop: &Workshop) -> String {
    let question = workshop.own_question();
    match workshop.hidden {
        true if question.is_anomaly => format!("Can you reach this? {}", question.meaning),
        true => format!("How high can you make this? {}", question.meaning),
        false => workshop.scenario.about.clone(),
    }
}

pub fn moves(workshop: &Workshop, send: &Callback<Command>) -> Html {
    let next = workshop.schedule.moves.get(workshop.position).copied();
    diagram::moves::buttons(choices(workshop), next, &send.reform(Command::Take))
}

/// `extra` stands beside Play.
pub fn view(workshop: &Workshop, has_sentence: bool, extra: Html, send: &Callback<Command>) -> Html {
    let (scenario, total) = (&workshop.scenario, workshop.schedule.moves.len());
    let playing = workshop.playing.is_some();
    let title = if scenario.title.is_empty() { UNTITLED } else { &scenario.title };
    let (icon, label) = if playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    html! {
        <section class="panel stage" role="group" aria-label="Schedule">
            if has_sentence { <p class="sentence" part="sentence"><b>{format!("{title}. ")}</b>{lead(workshop)}</p> }
            <Sequence diagram={workshop.diagram()} highlight={Highlight::LastStep} />
            <div role="status">
                if let Some(outcome) = ending(workshop) { {outcome.view()} }
            </div>
            <div class="scheduler">
                <h2>{"Who moves next?"}<span class="quiet">{format!("Step {} of {total}", workshop.position)}</span></h2>
                {moves(workshop, send)}
                <div class="transport">
                    <button disabled={workshop.position == 0} onclick={Command::Back.on_click(send)}>{Icon::Restart.view()}{"Back"}</button>
                    <button disabled={workshop.position == total} onclick={Command::Forward.on_click(send)}>{Icon::Step.view()}{"Forward"}</button>
                    <button class="primary" disabled={total == 0} onclick={(if playing { Command::Pause } else { Command::Play }).on_click(send)}>{icon.view()}{label}</button>
                    {extra}
                </div>
                <div class="beginning">
                    if workshop.position > 0 {
                        <button class="link" onclick={Command::Start(workshop.schedule.start).on_click(send)}>{"Start from step 0"}</button>
                    } else {
                        {diagram::moves::starts(&*workshop.model, workshop.schedule.start, send.reform(Command::Start))}
                    }
                    if workshop.hidden { <button class="link" onclick={Command::Reveal.on_click(send)}>{"Show the answer"}</button> }
                </div>
            </div>
        </section>
    }
}
