//! Runs a scenario at many settings and seeds, and says how sure each mean is.

use serde::{Deserialize, Serialize};

use crate::batch::{Hire, Steps, Task};
use crate::scenario::{Location, Note, ScenarioError};
use crate::words::{self, grouped};
use crate::{Allowance, Figures, Measure, Report, Scenario};

const MOST_RUNS: usize = 10_000;
const MOST_POINTS: usize = 500;

pub struct Sweep {
    /// What is varied.
    pub columns: Vec<String>,
    /// Each point's value for each column, and its scenario.
    pub points: Vec<(Vec<String>, Scenario)>,
    /// What does nothing at any of the points.
    pub notes: Vec<Note>,
    pub span: Span,
    seeds: usize,
}

/// The part of each run that is measured.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Span {
    Whole,
    LastSecond,
}

/// One point at one seed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub scenario: Scenario,
    point: String,
    span: Span,
    allowance: Allowance,
}

impl Run {
    /// An error names its point.
    pub fn summary(&self, report: Result<Report, String>) -> Result<Figures, String> {
        let mut report = report.map_err(|cause| format!("at {}, {cause}", self.point))?;
        Ok(report.series.pop().filter(|_| self.span == Span::LastSecond).unwrap_or(report.summary))
    }
}

impl Task for Run {
    const KIND: &str = "run";
    type Output = Result<WholeFigures, String>;

    fn start(&self, _: Hire) -> Steps<Self::Output> {
        let (run, mut tick) = (self.clone(), Report::tick_by_tick(&self.scenario, self.allowance));
        Box::new(move || tick().map_break(|it| run.summary(it).map(WholeFigures)).map_continue(|_| None))
    }
}

/// [`Figures`] that are serialized with their blanks, and can be read back.
#[derive(Serialize, Deserialize)]
pub struct WholeFigures(#[serde(with = "Fields")] pub Figures);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Figures")]
struct Fields(Vec<(Measure, f64)>, Vec<Measure>);

/// One point's summary over its seeds.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub values: Vec<String>,
    pub mean: Figures,
    /// Student's margin for 95%. It is 0 with one seed.
    pub margin: Figures,
}

impl Outcome {
    /// The 95% confidence interval, cut to the values that the measure can have.
    pub fn interval(&self, measure: Measure) -> [f64; 2] {
        let (mean, margin, [least, most]) = (self.mean[measure], self.margin[measure], measure.range());
        [mean - margin, mean + margin].map(|end| end.clamp(least, most))
    }

    /// The mean, and its interval unless both ends are written as the mean is.
    pub fn write(&self, measure: Measure) -> String {
        let (mean, [low, high]) =
            (self.mean.write(measure), self.interval(measure).map(|end| measure.write(end)));
        if low == high { mean } else { format!("{mean} ({low} to {high})") }
    }
}

impl Sweep {
    /// Every combination of values. Each of `varied` is written `NAME=a,b,c`. With none, the points are
    /// the choices of the scenario's `[experiment]`.
    pub fn new(
        text: &str,
        overrides: &[&str],
        varied: &[&str],
        seeds: usize,
    ) -> Result<Sweep, ScenarioError> {
        let refuse = |given: &str, message: String| ScenarioError {
            message,
            location: Location::Override(given.into()),
        };
        let (mut columns, mut points) = (Vec::<String>::new(), vec![(Vec::new(), Vec::new())]);
        for &given in varied {
            let (name, values) =
                given.split_once('=').ok_or_else(|| refuse(given, "expected NAME=a,b,c".into()))?;
            if columns.iter().any(|column| column == name.trim()) {
                return Err(refuse(given, "it is varied twice: list all its values at once".into()));
            }
            let values: Vec<&str> = values.split(',').map(str::trim).collect();
            if points.len() * values.len() > MOST_POINTS {
                return Err(refuse(given, format!("a sweep has at most {MOST_POINTS} points")));
            }
            let extend = |(labels, settings): &(Vec<String>, Vec<String>), value: &str| {
                (
                    [labels, &[value.into()][..]].concat(),
                    [settings, &[format!("{name}={value}")][..]].concat(),
                )
            };
            points =
                points.iter().flat_map(|point| values.iter().map(|value| extend(point, value))).collect();
            columns.push(name.trim().into());
        }
        if varied.is_empty() {
            let experiment = Scenario::parse_with(text, overrides)?.experiment;
            let experiment = experiment.ok_or_else(|| {
                refuse("--vary", "name a setting to vary: the scenario has no [experiment]".into())
            })?;
            columns.push(experiment.name);
            points =
                experiment.choices.into_iter().map(|(label, settings)| (vec![label], settings)).collect();
        }
        if !(1..=MOST_RUNS / points.len()).contains(&seeds) {
            return Err(refuse(
                "--seeds",
                format!("a sweep has from 1 to {} runs in all", grouped(MOST_RUNS as u64)),
            ));
        }
        let (mut scenarios, mut notes) = (Vec::new(), None::<Vec<Note>>);
        for (labels, settings) in points {
            let all: Vec<&str> =
                overrides.iter().copied().chain(settings.iter().map(String::as_str)).collect();
            let scenario = Scenario::parse_with(text, &all)?;
            let here = scenario.notes(text, &all);
            let is_here = |note: &Note| here.iter().any(|it| it.remark.message == note.remark.message);
            notes.get_or_insert_with(|| here.clone()).retain(is_here);
            scenarios.push((labels, scenario));
        }
        Ok(Sweep { columns, points: scenarios, notes: notes.unwrap_or_default(), span: Span::Whole, seeds })
    }

    /// As [`Scenario::chosen_measures`], labelled by name.
    pub fn measures(&self, names: &[impl AsRef<str>]) -> Result<Vec<(String, Measure)>, String> {
        self.points[0].1.chosen_measures(names, |measure| measure.name().into())
    }

    pub fn runs(&self) -> usize {
        self.points.len() * self.seeds
    }

    /// A point's runs follow each other, with the scenario's own seed and the next ones.
    pub fn run(&self, index: usize, allowance: Allowance) -> Run {
        let (values, scenario) = &self.points[index / self.seeds];
        let seed = scenario.seed.wrapping_add((index % self.seeds) as u64);
        Run {
            scenario: Scenario { seed, ..scenario.clone() },
            point: values.join(", "),
            span: self.span,
            allowance,
        }
    }

    /// A header and a row for each outcome, of which there must be one, as the cells of a CSV file.
    pub fn rows(&self, outcomes: &[Outcome]) -> Vec<Vec<String>> {
        let measures = || outcomes[0].mean.0.iter().map(|figure| figure.0);
        let names = || measures().map(|measure| measure.name());
        let header = self
            .columns
            .iter()
            .map(|label| words::as_text(label))
            .chain(names().map(String::from))
            .chain(names().map(|name| format!("{name}_margin")))
            .chain(names().flat_map(|name| [format!("{name}_low"), format!("{name}_high")]));
        let row = |outcome: &Outcome| {
            let numbers = outcome.mean.0.iter().chain(&outcome.margin.0).map(|figure| figure.1);
            let numbers =
                numbers.chain(measures().flat_map(|it| outcome.interval(it))).map(|it| it.to_string());
            outcome.values.iter().map(|label| words::as_text(label)).chain(numbers).collect()
        };
        [header.collect()].into_iter().chain(outcomes.iter().map(row)).collect()
    }

    /// The outcome of each point whose runs are all in `summaries`, which is in the order of the runs.
    pub fn outcomes(&self, summaries: &[Figures]) -> Vec<Outcome> {
        let outcome = |((values, _), runs): (&(Vec<String>, Scenario), &[Figures])| {
            let each = |of: fn(&[f64]) -> f64| {
                let column = |measure| runs.iter().map(|run| run[measure]).collect::<Vec<_>>();
                let measures = runs[0].0.iter().map(|figure| figure.0).filter(|&it| it != Measure::Second);
                let blanks = measures.clone().filter(|&it| runs.iter().all(|run| run.shown(it).is_none()));
                Figures(measures.map(|measure| (measure, of(&column(measure)))).collect(), blanks.collect())
            };
            Outcome { values: values.clone(), mean: each(mean), margin: each(margin) }
        };
        self.points.iter().zip(summaries.chunks_exact(self.seeds)).map(outcome).collect()
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn margin(values: &[f64]) -> f64 {
    /// Student's t for 95%, by the degrees of freedom. Beyond the table the formula is within 1%.
    const T: [f64; 7] = [0.0, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447];
    let (freedom, middle) = (values.len() - 1, mean(values));
    let t = T.get(freedom).copied().unwrap_or(1.96 + 2.4 / (freedom as f64 - 1.1));
    let squares: f64 = values.iter().map(|value| (value - middle) * (value - middle)).sum();
    t * libm::sqrt(squares / (freedom.max(1) * values.len()) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_stays_within_what_its_measure_can_be() {
        use Measure::*;
        let sweep = Sweep::new("format = 1", &[], &["seed=1"], 2).unwrap();
        let run = |values: [f64; 4]| {
            Figures([FailedRate, HitRate, DbQueue, QueryGap].into_iter().zip(values).collect(), Vec::new())
        };
        let outcome = &sweep.outcomes(&[run([0.1, 0.9, 1.0, 1.0]), run([0.14, 0.94, 3.0, 3.0])])[0];
        assert_eq!(
            [FailedRate, HitRate, DbQueue, QueryGap].map(|measure| outcome.write(measure)),
            ["12% (0% to 37%)", "92% (67% to 100%)", "2 (0 to 15)", "2 (-11 to 15)"]
        );
    }

    #[test]
    fn the_margin_is_students() {
        assert_eq!(margin(&[3.0]), 0.0);
        assert!((margin(&[1.0, 2.0, 3.0, 4.0, 5.0]) - 1.963).abs() < 0.001);
        assert!((margin(&[0.0, 1.0].repeat(5)) - 2.262 / 6.0).abs() < 0.003);
    }
}
