//! The dialog that runs a scenario at many settings and plots the outcome.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::render::{AnimationFrame, request_animation_frame};
use lookaside_core::batch::Batch;
use lookaside_core::scenario::{Control, Parameter, Settings};
use lookaside_core::sweep::{Outcome, Run, Span, Sweep};
use lookaside_core::{Allowance, Figures, Measure, Moment, Scenario};
use lookaside_workers::hire;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{Command, settings_in};
use crate::charts::{self, ThemedPicture};
use crate::crash;
use crate::limits::fits_page;
use crate::player::minutes;
use crate::settings;
use crate::ui::{button, picture_buttons, segments, select, slice};
use crate::work::{sweep_of, usual_span};

const SEEDS: usize = 3;
/// How many values a setting is given when it is picked from the list.
const POINTS: usize = 5;
const SPANS: [(Span, &str); 2] = [(Span::Whole, "Whole runs"), (Span::LastSecond, "The second on screen")];

/// The latest sweep, and the moment that it is of.
#[derive(Clone, Default)]
pub struct SharedJob(Rc<RefCell<Option<(Moment, Outlook)>>>);
type Outlook = Result<Job, String>;

impl PartialEq for SharedJob {
    fn eq(&self, other: &SharedJob) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(PartialEq, Properties)]
pub struct SweepProps {
    pub moment: Moment,
    /// What to vary, and the measures.
    pub inputs: [String; 2],
    pub send: Callback<Command>,
    pub job: SharedJob,
}

pub enum Message {
    Run,
    Span(Span),
    Work,
}

pub struct Sweeper {
    span: Span,
    animation: Option<AnimationFrame>,
}

struct Job {
    sweep: Sweep,
    measures: Vec<(String, Measure)>,
    runs: Batch<Run>,
    /// Of the first runs, up to one that has not ended.
    summaries: Vec<Figures>,
}

impl Job {
    /// Empty inputs mean the scenario's own experiment.
    fn new(moment: &Moment, varied: &str, names: &str, span: Span) -> Result<Job, String> {
        let varied = Vec::from_iter(settings_in(varied));
        let sweep = sweep_of(moment, &varied, SEEDS, span)?;
        sweep.points.iter().try_for_each(|point| fits_page(&point.1))?;
        let measures =
            sweep.measures(&Vec::from_iter(names.split([',', ' ']).filter(|name| !name.is_empty())))?;
        let runs = Batch::new((0..sweep.runs()).map(|index| sweep.run(index, Allowance::LIVE)).collect());
        Ok(Job { sweep, measures, runs, summaries: Vec::new() })
    }

    fn is_done(&self) -> bool {
        self.summaries.len() == self.sweep.runs()
    }

    fn work(&mut self) -> Result<(), String> {
        self.runs.work(&slice(), hire);
        for summary in self.runs.outputs[self.summaries.len()..].iter().map_while(Option::as_ref) {
            self.summaries.push(summary.as_ref().map_err(String::clone)?.0.clone());
        }
        Ok(())
    }

    fn view(&self, send: &Callback<Command>) -> Html {
        let outcomes = self.sweep.outcomes(&self.summaries);
        let describe = |outcome: &Outcome| {
            let figures =
                self.measures.iter().map(|(label, measure)| format!("{label} {}", outcome.write(*measure)));
            html! { <li>{format!("{}: {}", outcome.values.join(", "), figures.collect::<Vec<_>>().join("; "))}</li> }
        };
        let room = gloo::utils::document_element().client_width().min(1_000) - 56;
        let runs = match (self.sweep.span, self.sweep.points[0].1.duration) {
            (Span::Whole, duration) => format!("whole runs of {duration}"),
            (Span::LastSecond, end) => format!("runs in the second up to {}", minutes(end)),
        };
        html! {
            <div class="plots">
                if !self.is_done() {
                    <progress aria-label="Runs done" value={self.summaries.len().to_string()} max={self.sweep.runs().to_string()} />
                }
                <ThemedPicture picture={Rc::new(lookaside_draw::sweep::picture(&self.sweep, &outcomes, &self.measures, room.into()))} />
                <ul aria-label="Outcomes">{for outcomes.iter().map(describe)}</ul>
                <p class="quiet">{format!("Each point is the mean of {SEEDS} {runs}, with your settings and actions, and its bar the 95% confidence interval.")}</p>
                <div class="row">
                    {picture_buttons("sweep")}
                    if self.is_done() { {button("", "Save as CSV", send, Command::Save("sweep.csv".into(), lookaside_core::words::csv(self.sweep.rows(&outcomes))))} }
                </div>
            </div>
        }
    }
}

impl Component for Sweeper {
    type Message = Message;
    type Properties = SweepProps;

    fn create(context: &Context<Self>) -> Self {
        context.link().send_message(Message::Work);
        let SweepProps { moment, job, .. } = context.props();
        let mut job = job.0.borrow_mut();
        if !job.as_ref().is_some_and(|(swept, _)| swept.is_same_but_for_time(moment)) {
            *job = Job::new(moment, "", "", usual_span(moment)).ok().map(|job| (moment.clone(), Ok(job)));
        }
        let latest = job.as_ref().and_then(|latest| latest.1.as_ref().ok());
        Sweeper { span: latest.map_or_else(|| usual_span(moment), |job| job.sweep.span), animation: None }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let SweepProps { moment, inputs: [varied, names], job, .. } = context.props();
        let (mut changed, mut latest) = (true, job.0.borrow_mut());
        match (message, &mut *latest) {
            (Message::Run, _) => *latest = Some((moment.clone(), Job::new(moment, varied, names, self.span))),
            (Message::Span(span), _) => self.span = span,
            (Message::Work, Some((_, Ok(job)))) => {
                let before = job.summaries.len();
                match crash::watched(|| job.work()) {
                    Ok(()) => changed = job.summaries.len() > before,
                    Err(cause) => *latest = Some((moment.clone(), Err(cause))),
                }
            }
            (Message::Work, _) => {}
        }
        let (link, busy) = (context.link().clone(), matches!(&*latest, Some((_, Ok(job))) if !job.is_done()));
        self.animation = busy.then(|| request_animation_frame(move |_| link.send_message(Message::Work)));
        changed
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let onsubmit = link.callback(|event: SubmitEvent| {
            event.prevent_default();
            Message::Run
        });
        let SweepProps { moment, inputs, send, job } = context.props();
        let examples = match moment.scenario.counter() {
            Some(_) => ["such as counter.shards=1,4,16", "such as failed_rate"],
            None => ["such as load.rate=5000,20000,80000", "such as hit_rate, db_load"],
        };
        let input = |(index, label): (usize, &&str)| {
            let oninput = send.reform(move |event: InputEvent| {
                Command::Sweep(index, event.target_unchecked_into::<HtmlInputElement>().value())
            });
            html! { <label>{*label}<input value={inputs[index].clone()} placeholder={examples[index]} spellcheck="false" {oninput} /></label> }
        };
        let latest = job.0.borrow();
        let outlook = latest.as_ref().map(|latest| &latest.1);
        html! {
            <>
                <form {onsubmit}>
                    {for ["Vary", "Measures"].iter().enumerate().map(input)}
                    <button class="primary">{"Run"}</button>
                </form>
                <div class="row">{pickers(&moment.scenario, inputs, send)}</div>
                <div class="row">{segments("Measure over", &SPANS, self.span, link.callback(Message::Span))}</div>
                <p role="alert">{crate::ui::with_code(outlook.and_then(|job| job.as_ref().err()).map_or("", String::as_str))}</p>
                if let Some(Ok(job)) = outlook { {job.view(send)} }
            </>
        }
    }
}

/// Lists that add to the two inputs, where whatever they add can be edited.
fn pickers(scenario: &Scenario, [varied, plotted]: &[String; 2], send: &Callback<Command>) -> Html {
    let is_varied = |parameter| {
        let mut names = settings_in(varied).filter_map(|given| given.split('=').next());
        names.any(|name| scenario.parameter(name.trim()) == Some(parameter))
    };
    let parameters = scenario.parameters().filter(|&it| scenario.has_effect(it.setting) && !is_varied(it));
    let parameters = parameters.map(|it| (settings::entry(it, scenario), to_vary(it, scenario)));
    let measures = scenario.measures().into_iter().map(|it| (charts::entry(it), it.name().into()));
    let picker = |index: usize, label, text: &str, gap, entries: Vec<(String, String)>| {
        let (titles, additions): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        let before = text.trim_end_matches([' ', ',', ';']);
        let before = if before.is_empty() { String::new() } else { format!("{before}{gap}") };
        let add =
            send.reform(move |chosen: usize| Command::Sweep(index, before.clone() + &additions[chosen]));
        select(label, &titles, Err("from the list"), add)
    };
    html! {
        <>
            {picker(0, "Add a setting", varied, "; ", parameters.collect())}
            {picker(1, "Add a measure", plotted, ", ", measures.collect())}
        </>
    }
}

/// The parameter with values to try: every position of a switch or a menu, or every other stop around its own.
fn to_vary(parameter: Parameter, scenario: &Scenario) -> String {
    let mut values = Control::new(parameter, scenario).positions();
    if values.len() >= 2 * POINTS {
        let own = values.partition_point(|it| Some(it.number) < scenario.value(parameter));
        let first = own.saturating_sub(POINTS - 1).min(values.len() + 1 - 2 * POINTS);
        values = values.into_iter().skip(first).step_by(2).take(POINTS).collect();
    }
    let values = Vec::from_iter(values.into_iter().map(|change| change.bare()));
    format!("{}={}", scenario.name_of(parameter), values.join(","))
}
