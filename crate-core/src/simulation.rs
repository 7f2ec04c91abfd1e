use serde::{Serialize, Serializer};

use crate::scenario::Event;
use crate::{Action, Allowance, Scenario, Time};

/// The step by which a simulation advances.
pub const TICK: Time = Time::millis(10);

/// All that charts, reports and the clock need to know about a run. A clone is a checkpoint.
pub trait Simulation: Clone {
    type Frame: Frame + 'static;
    /// What only actions change, such as the settings.
    type Status: 'static;

    fn start(scenario: &Scenario, allowance: Allowance) -> Self;

    fn status(&self) -> Self::Status;

    fn now(&self) -> Time;

    /// Runs for one [`TICK`].
    fn advance(&mut self);

    /// Why the run has stopped, if it has passed its allowance. From then on, only its clock advances.
    fn overrun(&self) -> Option<&str>;

    /// Acts now, exactly as an `[[event]]` at this time would. A refused action changes nothing.
    fn act(&mut self, action: Action) -> Result<(), String>;

    /// Adds an event after those that have yet to happen.
    fn schedule(&mut self, event: Event);

    /// Every action so far, from the scenario and from [`Simulation::act`].
    fn actions(&self) -> &[(Time, Action)];

    /// What happened since the last frame was taken.
    fn take_frame(&mut self) -> Self::Frame;

    /// A fingerprint of every operation that has ended.
    fn digest(&self) -> u64;

    /// About how much memory a clone takes.
    fn bytes(&self) -> usize;
}

/// Sums over a span of time, and the state at its end.
pub trait Frame: Clone {
    /// Extends this frame by the one that follows it.
    fn merge(&mut self, later: &Self);

    fn figures(&self) -> Figures;

    /// The figures of each named part of the system.
    fn parts(&self) -> Vec<(String, Figures)>;

    /// About how much memory it takes.
    fn bytes(&self) -> usize;
}

/// Named values, in the order in which reports show them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures(pub Vec<(&'static str, f64)>);

impl Figures {
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|figure| figure.0 == name).map(|figure| figure.1)
    }
}

/// A header of names, and a line of numbers for each row.
pub fn series_as_csv(rows: &[Figures]) -> String {
    let line = |cells: Vec<String>| cells.join(",") + "\n";
    let header = rows.first().map(|row| row.0.iter().map(|figure| figure.0.into()).collect());
    let numbers = rows.iter().map(|row| row.0.iter().map(|figure| figure.1.to_string()).collect());
    header.into_iter().chain(numbers).map(line).collect()
}

impl std::ops::Index<&str> for Figures {
    type Output = f64;

    fn index(&self, name: &str) -> &f64 {
        let figure = self.0.iter().find(|figure| figure.0 == name);
        &figure.unwrap_or_else(|| panic!("no figure is named {name}")).1
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|&(name, value)| (name, Number(value))))
    }
}

/// Writes whole numbers without a fraction, so that `t_s` and counts read as integers.
struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as i64;
        if whole as f64 == self.0 {
            serializer.serialize_i64(whole)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}
