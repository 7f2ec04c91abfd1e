//! Tells a figure that is still on the move at the end of a run from one that is only noisy.

use super::Measure::{self, *};
use super::{Figures, Unit};

/// Fewer seconds than this show no trend. With twice as many as `ENOUGH`, only the later half is looked at.
const FEWEST: usize = 4;
const ENOUGH: usize = 10;
/// A smaller change than this share of the figure is not worth a word.
const LEAST_SHARE: f64 = 0.05;

/// How a figure's seconds depend on each other when nothing drifts.
#[derive(Clone, Copy)]
enum Noise {
    /// Each is drawn afresh.
    Scatters,
    /// Each starts from the last, as the length of a queue does.
    Wanders,
}

/// Each with the least change that is worth a word.
const WATCHED: [(Measure, Noise, f64); 13] = [
    (HitRate, Noise::Scatters, 0.002),
    (StaleRate, Noise::Scatters, 0.002),
    (FailedRate, Noise::Scatters, 0.002),
    (MeanAnswerMs, Noise::Scatters, 0.1),
    (DbLoad, Noise::Scatters, 0.005),
    (DbQueue, Noise::Wanders, 10.0),
    (StaleItems, Noise::Wanders, 10.0),
    (ReplicationLagMs, Noise::Wanders, 100.0),
    (CommitsPerS, Noise::Scatters, 1.0),
    (DroppedPerS, Noise::Scatters, 1.0),
    (MeanReadError, Noise::Wanders, 10.0),
    (CachedGap, Noise::Wanders, 10.0),
    (QueryGap, Noise::Wanders, 10.0),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift {
    pub measure: Measure,
    /// The run's last so many seconds, and the figure in the first and the last of them.
    pub seconds: usize,
    pub from: f64,
    pub to: f64,
}

impl Drift {
    /// `rows` are the seconds since anything was done to the run.
    pub(crate) fn all_in(rows: &[Figures]) -> Vec<Drift> {
        let rows = &rows[rows.len().saturating_sub(ENOUGH.max(rows.len() / 2))..];
        let drift = |(measure, noise, least): (Measure, Noise, f64)| {
            let values: Vec<f64> = rows.iter().map(|row| row.shown(measure)).collect::<Option<_>>()?;
            drifts(&values, noise, least, measure.unit()).then(|| Drift {
                measure,
                seconds: values.len(),
                from: values[0],
                to: values[values.len() - 1],
            })
        };
        WATCHED.into_iter().filter_map(drift).collect()
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The slope of the line that fits best, and its standard error.
fn slope(values: &[f64], noise: Noise) -> (f64, f64) {
    let freedom = (values.len() - 2) as f64;
    match noise {
        Noise::Scatters => {
            let (middle, level) = ((values.len() - 1) as f64 / 2.0, mean(values));
            let points =
                || (0..).zip(values).map(|(second, value)| (f64::from(second) - middle, value - level));
            let spread: f64 = points().map(|(x, _)| x * x).sum();
            let slope = points().map(|(x, y)| x * y).sum::<f64>() / spread;
            let squares: f64 = points().map(|(x, y)| (y - slope * x) * (y - slope * x)).sum();
            (slope, libm::sqrt(squares / freedom / spread))
        }
        Noise::Wanders => {
            let steps = Vec::from_iter(values.windows(2).map(|pair| pair[1] - pair[0]));
            let slope = mean(&steps);
            let squares: f64 = steps.iter().map(|step| (step - slope) * (step - slope)).sum();
            (slope, libm::sqrt(squares / freedom / steps.len() as f64))
        }
    }
}

fn drifts(values: &[f64], noise: Noise, least: f64, unit: Unit) -> bool {
    if values.len() < FEWEST {
        return false;
    }
    let ((slope, error), seconds) = (slope(values, noise), values.len() as f64);
    // About Student's t for one in a thousand, which few seconds make large.
    let is_sure = slope.abs() > error * (4.0 + 80.0 / ((seconds - 2.0) * (seconds - 2.0)));
    // A hit rate near 100% is judged by its misses.
    let level = mean(values).abs();
    let level = if unit == Unit::Share { level.min(1.0 - level) } else { level };
    let is_large = slope.abs() * (seconds - 1.0) > least.max(LEAST_SHARE * level);
    // A step, or a rise that has levelled off, has no such slope in its later half.
    let (later, doubt) = self::slope(&values[(values.len() - 1) / 2..], noise);
    is_sure && is_large && later / slope + doubt / slope.abs() > 0.3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_trend_that_goes_on_to_the_end_is_a_drift() {
        type Figure = fn(f64) -> f64;
        let cases: [(Figure, _); 5] = [
            (|second| 100.0 + second, true),
            (|second| 500.0 / (second + 10.0), true),
            (|second| 10_000.0 + second, false),
            (|second| second.min(12.0), false),
            (|second| if second < 14.0 { 0.0 } else { 50.0 }, false),
        ];
        for (index, (figure, expected)) in cases.into_iter().enumerate() {
            let values = Vec::from_iter((0..30).map(|second| figure(second.into())));
            for noise in [Noise::Scatters, Noise::Wanders] {
                assert_eq!(drifts(&values, noise, 1.0, Unit::Count), expected, "{index}");
            }
        }
    }
}
