use serde::{Serialize, Serializer};

use crate::{Counter, Figures, Frame, Scenario, Simulation, Site, Time};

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
    pub fn of(scenario: &Scenario) -> Report {
        Report::with_progress(scenario, &mut |_| {})
    }

    /// Tells `progress` the time reached after each simulated second.
    pub fn with_progress(scenario: &Scenario, progress: &mut dyn FnMut(Time)) -> Report {
        match scenario.is_counter {
            true => run(Counter::new(scenario), scenario.duration, progress),
            false => run(Site::new(scenario), scenario.duration, progress),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report has only text keys and numbers")
    }
}

fn run(mut simulation: impl Simulation, end: Time, progress: &mut dyn FnMut(Time)) -> Report {
    let (mut whole, mut series) = (simulation.take_frame(), Vec::new());
    while simulation.now() < end {
        let start = simulation.now();
        while simulation.now() < end.min(start + Time::secs(1)) {
            simulation.advance();
        }
        let frame = simulation.take_frame();
        series.push(row(start, &frame));
        whole.merge(&frame);
        progress(simulation.now());
    }
    let digest = format!("{:016x}", simulation.digest());
    Report { summary: row(Time::ZERO, &whole), series, parts: whole.parts(), digest }
}

fn row(start: Time, frame: &impl Frame) -> Figures {
    let mut figures = frame.figures();
    figures.0.insert(0, ("t_s", start.as_secs()));
    figures
}
