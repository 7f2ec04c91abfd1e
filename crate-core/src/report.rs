use serde::{Serialize, Serializer};

use crate::{Figures, Frame, Scenario, Simulation, Site, Time};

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
        Run::new(Site::new(scenario), scenario.duration).finish()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report has only text keys and numbers")
    }
}

/// A simulation on its way to a [`Report`], a second at a time, so that a caller can show progress.
pub struct Run<S: Simulation> {
    simulation: S,
    end: Time,
    whole: S::Frame,
    series: Vec<Figures>,
}

impl<S: Simulation> Run<S> {
    pub fn new(mut simulation: S, duration: Time) -> Self {
        let whole = simulation.take_frame();
        Run { simulation, end: duration, whole, series: Vec::new() }
    }

    /// Simulates the next second and gives the time reached, or nothing once the run has ended.
    pub fn next_second(&mut self) -> Option<Time> {
        let start = self.simulation.now();
        if start >= self.end {
            return None;
        }
        while self.simulation.now() < self.end.min(start + Time::secs(1)) {
            self.simulation.advance();
        }
        let frame = self.simulation.take_frame();
        self.series.push(row(start, &frame));
        self.whole.merge(&frame);
        Some(self.simulation.now())
    }

    pub fn finish(mut self) -> Report {
        while self.next_second().is_some() {}
        Report {
            summary: row(Time::ZERO, &self.whole),
            series: self.series,
            parts: self.whole.parts(),
            digest: format!("{:016x}", self.simulation.digest()),
        }
    }
}

fn row(start: Time, frame: &impl Frame) -> Figures {
    let mut figures = frame.figures();
    figures.0.insert(0, ("t_s", start.as_secs()));
    figures
}
