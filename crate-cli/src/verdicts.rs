//! A search's findings as a person reads them.

use lookaside_core::diagram::{Diagram, Row};
use lookaside_core::explore::{Answer, Explain, Findings, Schedule};
use lookaside_core::words::grouped;
use lookaside_draw::light_theme;
use lookaside_draw::sequence::{self, Drawing};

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
        format!("## {}\n\n```mermaid\n{}```\n", answer.question.title, sequence::mermaid(&diagram))
    };
    let blocks: Vec<String> = diagrams(findings).map(block).collect();
    match blocks.is_empty() {
        true if findings.complete => "No anomaly is possible with these clients and faults.\n".into(),
        true => "No anomaly was found before the search hit its limit.\n".into(),
        false => blocks.join("\n"),
    }
}

/// The diagram of the verdict named `shows` if that has a schedule, or else of the first possible anomaly.
pub fn svg(title: &str, findings: &Findings, shows: &str) -> Result<String, String> {
    let anomalies = findings.answers.iter().filter(|answer| answer.question.is_anomaly);
    let mut candidates = findings.answer(shows).into_iter().chain(anomalies);
    let Some((question, schedule)) = candidates.find_map(|it| Some((it.question, it.schedule.as_ref()?)))
    else {
        let cause = match findings.complete {
            true => "no anomaly is possible with these clients and faults",
            false => "no anomaly was found before the search hit its limit (see explore.max_states)",
        };
        return Err(format!("there is nothing to draw: {cause}"));
    };
    if !shows.is_empty() && question.name != shows {
        eprintln!("note: the search found no schedule for `{shows}`, so this shows `{}`", question.name);
    }
    Ok(standalone(&findings.model.diagram(schedule), &format!("{title}: {}", question.title)))
}

/// The diagram of a link's schedule, up to the first step that is not allowed.
pub fn svg_of_schedule(title: &str, model: &dyn Explain, mut schedule: Schedule) -> String {
    let allowed = schedule.states(model).len() - 1;
    if allowed < schedule.moves.len() {
        eprintln!("note: step {} is not allowed, so the diagram ends before it", allowed + 1);
        schedule.moves.truncate(allowed);
    }
    standalone(&model.diagram(&schedule), title)
}

fn standalone(diagram: &Diagram, title: &str) -> String {
    // The longest calls fit between two lanes, with the captions beside them.
    let width = 220.0 + 160.0 * diagram.lanes.len() as f64;
    Drawing::new(diagram, width, light_theme).file(title)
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
