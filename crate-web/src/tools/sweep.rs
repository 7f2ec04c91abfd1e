//! The dialog that runs a scenario at many settings and plots the outcome.

use std::ops::ControlFlow;
use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use lookaside_core::sweep::{Outcome, Sweep};
use lookaside_core::{Allowance, Figures, Measure, Report, Source, Ticker};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::settings_in;
use crate::charts::ThemedPicture;
use crate::crash;
use crate::screen::fits_page;
use crate::ui::{SLICE_MS, clock, picture_buttons};

const SEEDS: usize = 3;

#[derive(PartialEq, Properties)]
pub struct SweepProps {
    pub source: Source,
}

pub enum Message {
    Run,
    Work,
}

#[derive(Default)]
pub struct Sweeper {
    /// What to vary, and the measures.
    inputs: [NodeRef; 2],
    job: Option<Result<Job, String>>,
    animation: Option<AnimationFrame>,
}

struct Job {
    sweep: Sweep,
    measures: Vec<(String, Measure)>,
    summaries: Vec<Figures>,
    running: Option<Ticker>,
}

impl Job {
    /// Empty inputs mean the scenario's own experiment.
    fn new(source: &Source, varied: &str, names: &str) -> Result<Job, String> {
        let varied = Vec::from_iter(settings_in(varied));
        let sweep = Sweep::new(source.text(), &[], &varied, SEEDS).map_err(|error| error.to_string())?;
        sweep.points.iter().try_for_each(|point| fits_page(&point.1))?;
        let measures =
            sweep.measures(&Vec::from_iter(names.split([',', ' ']).filter(|name| !name.is_empty())))?;
        Ok(Job { sweep, measures, summaries: Vec::new(), running: None })
    }

    fn is_done(&self) -> bool {
        self.summaries.len() == self.sweep.runs()
    }

    fn work(&mut self) -> Result<(), String> {
        let end = clock() + SLICE_MS;
        while !self.is_done() && clock() < end {
            let index = self.summaries.len();
            let tick = self
                .running
                .get_or_insert_with(|| Report::tick_by_tick(&self.sweep.run(index), Allowance::LIVE));
            if let ControlFlow::Break(report) = tick() {
                self.summaries.push(self.sweep.summary(index, report)?);
                self.running = None;
            }
        }
        Ok(())
    }

    fn view(&self) -> Html {
        let outcomes = self.sweep.outcomes(&self.summaries);
        let describe = |outcome: &Outcome| {
            let figures =
                self.measures.iter().map(|(label, measure)| format!("{label} {}", outcome.write(*measure)));
            html! { <li>{format!("{}: {}", outcome.values.join(", "), figures.collect::<Vec<_>>().join("; "))}</li> }
        };
        let room = gloo::utils::document_element().client_width().min(1_000) - 56;
        html! {
            <div class="plots">
                if !self.is_done() {
                    <progress aria-label="Runs done" value={self.summaries.len().to_string()} max={self.sweep.runs().to_string()} />
                }
                <ThemedPicture picture={Rc::new(lookaside_draw::sweep::picture(&self.sweep, &outcomes, &self.measures, room.into()))} />
                <ul class="unseen" aria-label="Outcomes">{for outcomes.iter().map(describe)}</ul>
                <p class="quiet">{format!("Each point is the mean of {SEEDS} whole runs, and its bar the 95% confidence interval.")}</p>
                <div class="row">{picture_buttons("sweep")}</div>
            </div>
        }
    }
}

impl Component for Sweeper {
    type Message = Message;
    type Properties = SweepProps;

    fn create(context: &Context<Self>) -> Self {
        context.link().send_message(Message::Work);
        Sweeper { job: Job::new(&context.props().source, "", "").ok().map(Ok), ..Sweeper::default() }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let mut changed = true;
        match (message, &mut self.job) {
            (Message::Run, _) => {
                let [varied, names] = self
                    .inputs
                    .each_ref()
                    .map(|node| node.cast().as_ref().map(HtmlInputElement::value).unwrap_or_default());
                self.job = Some(Job::new(&context.props().source, &varied, &names));
            }
            (Message::Work, Some(Ok(job))) => {
                let before = job.summaries.len();
                match crash::watched(|| job.work()) {
                    Ok(()) => changed = job.summaries.len() > before,
                    Err(cause) => self.job = Some(Err(cause)),
                }
            }
            (Message::Work, _) => {}
        }
        let (link, busy) = (context.link().clone(), matches!(&self.job, Some(Ok(job)) if !job.is_done()));
        self.animation = busy.then(|| request_animation_frame(move |_| link.send_message(Message::Work)));
        changed
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let onsubmit = link.callback(|event: SubmitEvent| {
            event.prevent_default();
            Message::Run
        });
        html! {
            <>
                <form {onsubmit}>
                    <label>{"Vary"}<input ref={&self.inputs[0]} placeholder="load.rate=5000,20000,80000" spellcheck="false" /></label>
                    <label>{"Measures"}<input ref={&self.inputs[1]} placeholder="hit_rate, db_load" spellcheck="false" /></label>
                    <button class="primary">{"Run"}</button>
                </form>
                <p role="alert">{crate::ui::with_code(self.job.as_ref().and_then(|job| job.as_ref().err()).map_or("", String::as_str))}</p>
                if let Some(Ok(job)) = &self.job { {job.view()} }
            </>
        }
    }
}
