//! Runs and searches a scenario as a check needs, a little at a time.

use std::ops::ControlFlow;

use super::Check;
use super::condition::{Condition, Facts};
use crate::explore::{self, Findings, Marking, Schedule, Search};
use crate::{Allowance, Report, Scenario, Ticker};

/// What is known of one scenario.
#[derive(Clone)]
pub struct Evidence {
    pub scenario: Scenario,
    /// The schedule to be judged. With none, a verdict is about every schedule.
    pub schedule: Option<Schedule>,
    /// Its summary is of the check's part of the run. The error is why the run stopped.
    pub report: Option<Result<Report, String>>,
    pub findings: Option<Findings>,
}

/// Gathers the evidence that a check still lacks.
pub(crate) struct Trial {
    evidence: Evidence,
    run: Option<Ticker>,
    search: Option<Search>,
}

impl Evidence {
    pub fn of(scenario: Scenario) -> Evidence {
        Evidence { scenario, schedule: None, report: None, findings: None }
    }

    pub(crate) fn with_facts<T>(&self, judge: impl FnOnce(Facts) -> T) -> T {
        let replay = |schedule| Some(Marking::of(&*explore::model_of(&self.scenario).ok()?, schedule));
        let marking = self.schedule.as_ref().and_then(replay);
        judge(Facts {
            scenario: Some(&self.scenario),
            figures: self.report.iter().flatten().next().map(|report| &report.summary),
            schedule: marking.as_ref(),
            findings: self.findings.as_ref(),
        })
    }
}

impl Trial {
    pub(crate) fn new(check: &Check, evidence: Evidence, allowance: Allowance) -> Result<Trial, String> {
        let scenario = &evidence.scenario;
        let asked = Vec::from_iter(check.goal.conditions.iter().filter_map(|condition| match condition {
            Condition::Reached(question, _) if evidence.schedule.is_none() => Some(question.name),
            Condition::Never(question, _) => Some(question.name),
            _ => None,
        }));
        let search = match evidence.findings.is_none() && !asked.is_empty() {
            true => {
                let (model, most) = (explore::model_of(scenario)?, scenario.explore.max_states);
                Some(Search::asking(model, most, |question| asked.contains(&question.name)))
            }
            false => None,
        };
        let run = (evidence.report.is_none() && check.goal.has_figure())
            .then(|| Report::of_period(scenario, check.during, allowance));
        Ok(Trial { evidence, run, search })
    }

    /// Does a little more, and gives the evidence once it is whole.
    pub(crate) fn work(&mut self) -> Option<Evidence> {
        if let Some(search) = &mut self.search {
            if search.work() {
                self.evidence.findings = self.search.take().map(|search| search.findings());
            }
        } else if let Some(tick) = &mut self.run {
            if let ControlFlow::Break(report) = tick() {
                (self.run, self.evidence.report) = (None, Some(report));
            }
        } else {
            return Some(self.evidence.clone());
        }
        None
    }
}

impl Check {
    /// For `--deny`: the first of the conditions that holds, or that the evidence cannot rule out.
    pub fn denial(&self, known: Evidence) -> Result<Option<String>, String> {
        let mut trial = Trial::new(self, known, Allowance::BATCH)?;
        let evidence = std::iter::repeat_with(|| trial.work()).flatten().next().expect("a trial ends");
        evidence.report.clone().transpose()?;
        Ok(evidence.with_facts(|facts| {
            let first = |holds| self.goal.conditions.iter().find(|it| it.holds(facts) == holds);
            let unknown = || first(None).map(|_| "the search is incomplete".into());
            first(Some(true)).map(|condition| condition.fact(facts)).or_else(unknown)
        }))
    }
}
