//! Replays a schedule that someone hands in, and says what it reaches.

use serde::Serialize;

use super::{Explain, Question, Schedule, scores_of};
use crate::diagram::Row;

#[derive(Debug, PartialEq, Serialize)]
pub struct Marking {
    pub start: String,
    /// Up to the first that is not allowed.
    pub steps: Vec<String>,
    /// The number of that step, from 1.
    pub not_allowed: Option<usize>,
    /// The name of each anomaly that the steps reach.
    pub reached: Vec<&'static str>,
    /// Those that they reach only after a long timer has ended, which counts for nothing.
    pub unless: Vec<&'static str>,
    /// Which cache holds what after the last of them.
    pub end: String,
    /// The settings that the link changes, which a marker will want to know.
    pub changed: Vec<String>,
    /// The built-in that those are changes to. With none, the link carries a file of its own.
    pub built_in: Option<&'static str>,
    /// The whole race as a file, changes included.
    pub scenario: String,
    /// The highest score of each question along the way, before any long timer ends.
    #[serde(skip)]
    pub scores: Vec<(&'static Question, u32)>,
}

impl Marking {
    pub fn of(model: &dyn Explain, schedule: &Schedule) -> Marking {
        let states = schedule.states(model);
        let allowed = Schedule { start: schedule.start, moves: schedule.moves[..states.len() - 1].to_vec() };
        let in_time = allowed.moves.iter().take_while(|step| !step.is_late()).count() + 1;
        let highest = |states: &[Vec<u8>]| {
            let mut scores = Vec::from_iter(model.questions().iter().map(|question| (question, 0)));
            for state in states {
                scores
                    .iter_mut()
                    .zip(scores_of(model, state))
                    .for_each(|(most, score)| most.1 = score.max(most.1));
            }
            scores
        };
        let anomalies = |scores: &[(&Question, u32)]| {
            Vec::from_iter(scores.iter().filter(|it| it.0.is_anomaly && it.1 > 0).map(|it| it.0.name))
        };
        let (scores, mut unless) = (highest(&states[..in_time]), anomalies(&highest(&states[in_time..])));
        let reached = anomalies(&scores);
        unless.retain(|name| !reached.contains(name));
        let diagram = model.diagram(&allowed);
        Marking {
            start: diagram.start(),
            steps: diagram.rows.iter().map(Row::summary).collect(),
            not_allowed: (allowed != *schedule).then_some(states.len()),
            reached,
            unless,
            end: model.contents(&states[states.len() - 1]),
            changed: Vec::new(),
            built_in: None,
            scenario: String::new(),
            scores,
        }
    }

    pub fn to_json(&self) -> String {
        format!("{{\"schedule\":{}}}", serde_json::to_string(self).expect("a marking has only text keys"))
    }
}
