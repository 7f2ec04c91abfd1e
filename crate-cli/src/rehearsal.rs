//! `lookaside rehearse`: plays each task of a lesson as students would.

use lookaside_core::Time;
use lookaside_core::assignment::{Assignment, Rehearsal, RehearseVariant};
use lookaside_core::lesson::{Lesson, RehearseStep};
use lookaside_core::words::counted;

use crate::Output;
use crate::host::Host;
use crate::source::{explain, name_of, text_of};

pub fn run(given: &str, host: &dyn Host) -> Result<Output, String> {
    let (name, file) = (name_of(given), text_of(given, Lesson::built_in, host)?);
    let lesson = Lesson::parse(&file).map_err(|error| explain(name, error))?;
    if lesson.assignment.is_some() {
        let assignment = Assignment::parse(&file).map_err(|error| explain(name, error))?;
        assignment.check_for_marking().map_err(|cause| format!("{name}: {cause}"))?;
        return Ok(of_assignment(&assignment, host));
    }
    let steps = (0..lesson.steps.len()).map(|step| RehearseStep { lesson: file.clone(), step });
    let outcomes: Vec<_> = host.each(steps, "steps");
    let (mut text, mut faulty) = (String::new(), 0);
    for ((number, step), outcome) in (1..).zip(&lesson.steps).zip(outcomes) {
        let outcome = match outcome {
            None => "no task".into(),
            Some(Ok(Time::ZERO)) => "solved".into(),
            Some(Ok(taken)) => format!("solved within {taken}"),
            Some(Err(fault)) => {
                faulty += 1;
                fault
            }
        };
        text += &format!("{number:>3}   {}: {outcome}\n", step.title.replace(char::is_control, " "));
    }
    Ok((text, (faulty > 0).then(|| format!("{} to mend", counted(faulty, "task")))))
}

fn of_assignment(assignment: &Assignment, host: &dyn Host) -> Output {
    let plays = assignment.rehearsals();
    let variants = plays.iter().map(|&(task, variant)| RehearseVariant {
        assignment: assignment.clone(),
        step: task.step,
        variant,
    });
    let played: Vec<Rehearsal> = host.each(variants, "variants");
    let mut text = String::new();
    for (&(task, variant), Rehearsal { faults, notes, seeds, cheap_answers }) in plays.iter().zip(&played) {
        let which = if task.variants > 0 { format!(", variant {}", variant + 1) } else { String::new() };
        let seeds = if *seeds > 1 { format!(" with each of {seeds} seeds") } else { String::new() };
        let outcome = match faults.len() {
            0 => format!("solved{seeds}; {} tried", counted(*cheap_answers, "cheap answer")),
            count => counted(count, "fault"),
        };
        text += &format!(
            "{:>3}   {}{which}: {outcome}\n",
            task.step + 1,
            task.title.replace(char::is_control, " ")
        );
        text.extend(faults.iter().map(|fault| format!("        {fault}\n")));
        text.extend(notes.iter().map(|note| format!("        note: {note}\n")));
    }
    let faults: usize = played.iter().map(|it| it.faults.len()).sum();
    (text, (faults > 0).then(|| format!("{} to mend", counted(faults, "fault"))))
}
