use serde::{Serialize, Serializer};

use super::Measure;
use crate::Time;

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

/// Measures and their values, in the order in which reports show them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures(pub Vec<(Measure, f64)>);

impl Figures {
    pub fn get(&self, measure: Measure) -> Option<f64> {
        self.find(measure).copied()
    }

    fn find(&self, wanted: Measure) -> Option<&f64> {
        self.0.iter().find(|(measure, _)| *measure == wanted).map(|(_, value)| value)
    }

    /// As the row of a series that begins at `start`.
    pub(crate) fn starting_at(mut self, start: Time) -> Figures {
        self.0.insert(0, (Measure::Second, start.as_secs()));
        self
    }
}

/// A header of names, and a line of numbers for each row.
pub fn series_as_csv(rows: &[Figures]) -> String {
    let line = |cells: Vec<String>| cells.join(",") + "\n";
    let header = rows.first().map(|row| row.0.iter().map(|figure| figure.0.name().into()).collect());
    let numbers = rows.iter().map(|row| row.0.iter().map(|figure| figure.1.to_string()).collect());
    header.into_iter().chain(numbers).map(line).collect()
}

/// Gives NaN for a measure that this system or part does not have.
impl std::ops::Index<Measure> for Figures {
    type Output = f64;

    fn index(&self, measure: Measure) -> &f64 {
        self.find(measure).unwrap_or(&f64::NAN)
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|&(measure, value)| (measure.name(), Number(value))))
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
