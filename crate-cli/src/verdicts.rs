//! A search's findings as a person reads them.

use lookaside_core::explore::{Answer, Findings};
use lookaside_core::trace::{Diagram, Row};
use lookaside_core::words::grouped;

use crate::table;

pub fn write(title: &str, findings: &Findings) -> String {
    let states = grouped(findings.states as u64);
    let extent = match findings.complete {
        true => format!("Searched every schedule: {states} states."),
        false => format!("Incomplete: the search hit its limit at {states} states (see explore.max_states)."),
    };
    let row = |answer: &Answer| vec![answer.question.title.into(), findings.verdict(answer)];
    let verdicts = table::aligned(&findings.answers.iter().map(row).collect::<Vec<_>>(), 2);
    let model = &findings.model;
    let mut text = format!("{title}\n{}\n{extent}\n\n{verdicts}\n{}\n", model.bounds(), model.assumptions());
    for (answer, diagram) in diagrams(findings) {
        let row =
            |(number, row): (usize, &Row)| vec![format!("{number:>3}"), row.summary(), row.caption.clone()];
        let steps = table::aligned(&(1..).zip(&diagram.rows).map(row).collect::<Vec<_>>(), 3);
        text += &format!(
            "\n{}. {}\nAt the start, {}\n{steps}",
            answer.question.title,
            answer.question.meaning,
            diagram.start()
        );
    }
    text
}

/// A Markdown code block for each anomaly that is possible.
pub fn mermaid(findings: &Findings) -> String {
    let block = |(answer, diagram): (&Answer, Diagram)| {
        format!("## {}\n\n```mermaid\n{}```\n", answer.question.title, diagram.to_mermaid())
    };
    let blocks: Vec<String> = diagrams(findings).map(block).collect();
    match blocks.is_empty() {
        true if findings.complete => "No anomaly is possible with these clients and faults.\n".into(),
        true => "No anomaly was found before the search hit its limit.\n".into(),
        false => blocks.join("\n"),
    }
}

/// The schedules worth showing: each anomaly's, and the herd's where there is one.
fn diagrams(findings: &Findings) -> impl Iterator<Item = (&Answer, Diagram)> {
    let worth =
        |answer: &&Answer| answer.question.is_anomaly || answer.question.name == "herd" && answer.score > 1;
    findings
        .answers
        .iter()
        .filter(worth)
        .filter_map(|answer| Some((answer, findings.model.diagram(answer.schedule.as_ref()?))))
}

/// Why `--deny` fails, if it does.
pub fn denial(findings: &Findings, denied: &[String]) -> Option<String> {
    let mut answers = denied.iter().filter_map(|name| findings.answer(name));
    match answers.find(|answer| answer.score > 0) {
        Some(answer) => Some(format!("{} is possible", answer.question.name)),
        None => (!findings.complete && !denied.is_empty()).then(|| "the search is incomplete".into()),
    }
}
