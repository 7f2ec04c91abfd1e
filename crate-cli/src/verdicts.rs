//! A search's findings as a person reads them.

use lookaside_core::diagram::Row;
use lookaside_core::explore::{Answer, Explain, Findings, Schedule, Trace};
use lookaside_core::words::grouped;
use lookaside_draw::paper::Paper;
use lookaside_draw::sequence;

use crate::host::Host;
use crate::table;

pub fn write(title: &str, findings: &Findings, shows: &str) -> String {
    let states = grouped(findings.states as u64);
    let extent = match findings.complete {
        true => format!("Searched every schedule: {states} states."),
        false => format!(
            "Incomplete: the search hit its limit at {states} states (see explore.max_states, and Reach in docs/races.md).{}",
            findings.smaller_in_words().map(|words| format!("\n{words}")).unwrap_or_default()
        ),
    };
    let explained = |answer: &Answer| match answer.question {
        question if !question.is_anomaly => {
            format!(
                "{}  ({})",
                findings.verdict(answer),
                question.meaning.trim_end_matches('.').to_lowercase()
            )
        }
        question if question.is_routine && answer.score > 0 => {
            format!("{}  (nearly any cache allows it while a write is under way)", findings.verdict(answer))
        }
        _ => findings.verdict(answer),
    };
    let rows: Vec<_> =
        findings.answers.iter().map(|answer| vec![answer.question.title.into(), explained(answer)]).collect();
    let (model, verdicts) = (&findings.model, table::aligned(&rows, 2));
    let mut text = format!("{title}\n{}\n{extent}\n\n{verdicts}\n{}\n", model.bounds(), model.assumptions());
    for Trace { heading, diagram, ending } in findings.traces(shows) {
        let row =
            |(number, row): (usize, &Row)| vec![format!("{number:>3}"), row.summary(), row.caption.clone()];
        let steps = table::aligned(&(1..).zip(&diagram.rows).map(row).collect::<Vec<_>>(), 3);
        text += &format!("\n{heading}\nAt the start, {}\n{steps}{ending}\n", diagram.start());
    }
    text
}

/// A Markdown code block for each schedule that is news.
pub fn mermaid(findings: &Findings, shows: &str) -> String {
    let block = |Trace { heading, diagram, ending }: &Trace| {
        format!("## {heading}\n\n```mermaid\n{}```\n\n{ending}\n", sequence::mermaid(diagram))
    };
    match to_draw(findings, shows) {
        Ok(traces) => traces.iter().map(block).collect::<Vec<_>>().join("\n"),
        Err(cause) => format!("There is nothing to draw: {cause}.\n"),
    }
}

/// The diagram of the verdict named `shows` if that has a schedule, or else of the worst anomaly.
pub fn svg(
    title: &str,
    findings: &Findings,
    shows: &str,
    paper: &Paper,
    host: &dyn Host,
) -> Result<String, String> {
    let traces = to_draw(findings, shows).map_err(|cause| format!("there is nothing to draw: {cause}"))?;
    let shown = findings.answer(shows).and_then(|answer| findings.trace_of(answer));
    if !shows.is_empty() && shown.is_none() {
        host.tell(&format!("note: the search found no schedule for `{shows}`, so this shows another"));
    }
    let Trace { heading, diagram, ending } = shown.as_ref().unwrap_or(&traces[0]);
    let mut diagram = diagram.clone();
    if let Some(last) = diagram.rows.last_mut() {
        last.caption += &format!(" {ending}");
    }
    paper.diagram(&diagram, &format!("{title}: {heading}"))
}

/// The schedules that are news, or with none of those, that of any anomaly.
fn to_draw(findings: &Findings, shows: &str) -> Result<Vec<Trace>, &'static str> {
    let mut traces = findings.traces(shows);
    if traces.is_empty() {
        let anomalies = findings.answers.iter().filter(|answer| answer.question.is_anomaly);
        traces.extend(anomalies.filter_map(|answer| findings.trace_of(answer)));
    }
    match (traces.is_empty(), findings.complete) {
        (false, _) => Ok(traces),
        (true, true) => Err("no anomaly is possible with these clients and faults"),
        (true, false) => Err("no anomaly was found before the search hit its limit (see explore.max_states)"),
    }
}

/// The diagram of a link's schedule, up to the first step that is not allowed.
pub fn svg_of_schedule(
    title: &str,
    model: &dyn Explain,
    mut schedule: Schedule,
    paper: &Paper,
    host: &dyn Host,
) -> Result<String, String> {
    let allowed = schedule.states(model).len() - 1;
    if allowed < schedule.moves.len() {
        host.tell(&format!("note: step {} is not allowed, so the diagram ends before it", allowed + 1));
        schedule.moves.truncate(allowed);
    }
    paper.diagram(&model.diagram(&schedule), title)
}
