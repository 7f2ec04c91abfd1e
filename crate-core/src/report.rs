use std::ops::ControlFlow;

use serde::{Serialize, Serializer};

use crate::scenario::System;
use crate::{Allowance, Counter, Figures, Frame, Scenario, Simulation, Site, Time};

/// What a whole run measured.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    pub summary: Figures,
    /// A row for each simulated second.
    pub series: Vec<Figures>,
    #[serde(serialize_with = "as_map")]
    pub parts: Vec<(String, Figures)>,
    pub digest: String,
}

fn as_map<S: Serializer>(parts: &[(String, Figures)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(parts.iter().map(|(name, figures)| (name, figures)))
}

impl Report {
    /// It fails only for a run that passes its [`Allowance`].
    pub fn of(scenario: &Scenario) -> Result<Report, String> {
        Report::with_progress(scenario, &mut |_| {})
    }

    /// Tells `progress` the time reached after each tick.
    pub fn with_progress(scenario: &Scenario, progress: &mut dyn FnMut(Time)) -> Result<Report, String> {
        let mut tick = Report::tick_by_tick(scenario, Allowance::BATCH);
        loop {
            match tick() {
                ControlFlow::Continue(reached) => progress(reached),
                ControlFlow::Break(report) => return report,
            }
        }
    }

    pub fn tick_by_tick(scenario: &Scenario, allowance: Allowance) -> Ticker {
        match &scenario.system {
            System::Site(site) => ticker(Site::start(site, scenario.seed, allowance), scenario),
            System::Counter(counter) => ticker(Counter::start(counter, scenario.seed, allowance), scenario),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report has only text keys and numbers")
    }
}

/// Runs one tick at each call, and gives the time reached, or at the end the report.
pub type Ticker = Box<dyn FnMut() -> ControlFlow<Result<Report, String>, Time>>;

fn ticker(mut simulation: impl Simulation + 'static, scenario: &Scenario) -> Ticker {
    scenario.events.iter().for_each(|&event| simulation.schedule(event));
    let end = scenario.duration;
    let (mut whole, mut series) = (simulation.take_frame(), Vec::new());
    Box::new(move || {
        simulation.advance();
        if let Some(cause) = simulation.overrun() {
            return ControlFlow::Break(Err(cause.into()));
        }
        let (now, start) = (simulation.now(), Time::secs(series.len() as u64));
        if now == end.min(start + Time::secs(1)) {
            let frame = simulation.take_frame();
            series.push(frame.figures().starting_at(start));
            whole.merge(&frame);
        }
        if now < end {
            return ControlFlow::Continue(now);
        }
        let (series, digest) = (std::mem::take(&mut series), format!("{:016x}", simulation.digest()));
        ControlFlow::Break(Ok(Report {
            summary: whole.figures().starting_at(Time::ZERO),
            series,
            parts: whole.parts(),
            digest,
        }))
    })
}
