use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Explain, Question, Schedule};
use crate::diagram::Row;
use crate::words::counted;

/// What a search found.
#[derive(Clone)]
pub struct Findings {
    pub model: Arc<dyn Explain>,
    pub complete: bool,
    pub states: usize,
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub question: &'static Question,
    pub score: u32,
    /// A shortest schedule with that score, unless it is 0.
    pub schedule: Option<Schedule>,
}

impl Findings {
    pub fn answer(&self, name: &str) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.question.name == name)
    }

    /// An answer in a few words, none of which is a bare "safe".
    pub fn verdict(&self, answer: &Answer) -> String {
        match (answer.question.is_anomaly, &answer.schedule, self.complete) {
            (true, Some(schedule), _) => format!("possible, in {}", counted(schedule.moves.len(), "step")),
            (true, None, true) => "not with these clients and faults".into(),
            (true, None, false) => "not found before the search stopped".into(),
            (false, _, true) => answer.score.to_string(),
            (false, _, false) => format!("at least {}", answer.score),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("findings have only text keys")
    }
}

#[derive(Serialize)]
struct Anomaly {
    /// Nothing where an incomplete search has not found it.
    possible: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<String>>,
}

impl Serialize for Findings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("complete", &self.complete)?;
        map.serialize_entry("states", &self.states)?;
        for Answer { question, score, schedule } in &self.answers {
            if !question.is_anomaly {
                map.serialize_entry(question.name, score)?;
                continue;
            }
            let diagram = schedule.as_ref().map(|schedule| self.model.diagram(schedule));
            let anomaly = Anomaly {
                possible: (diagram.is_some() || self.complete).then_some(diagram.is_some()),
                start: diagram.as_ref().map(|diagram| diagram.start()),
                steps: diagram.map(|diagram| diagram.rows.iter().map(Row::summary).collect()),
            };
            map.serialize_entry(question.name, &anomaly)?;
        }
        map.end()
    }
}
