//! Says what the schedule in a link reaches, so that an instructor can mark it.

use lookaside_core::Moment;
use lookaside_core::explore::Marking;
use lookaside_core::words::listed;

use crate::source::Source;

/// Gives nothing unless the source is a link with a schedule. Any link's remark goes to standard error.
pub fn of_link(source: &Source, fixed: bool, json: bool) -> Result<Option<(String, Marking)>, String> {
    let Some(moment) = source.link()? else { return Ok(None) };
    moment.remark.iter().for_each(|remark| eprintln!("note: {remark}"));
    let scenario = source.load(fixed)?;
    let (title, moment) = (source.title(&scenario), Moment { scenario, ..moment });
    let write = |marking: &Marking| if json { marking.to_json() + "\n" } else { in_words(&title, marking) };
    Ok(moment.marking().map(|marking| (write(&marking), marking)))
}

fn in_words(title: &str, marking: &Marking) -> String {
    let mut text = format!("{title}\n");
    if marking.built_in.is_none() {
        text += "This is no built-in: the link carries a file of its own, which --json shows.\n";
    }
    for change in &marking.changed {
        text += &format!("Changed: {}\n", change.replace(|it: char| it.is_control() && it != '\n', " "));
    }
    text += &format!("At the start, {}\n", marking.start);
    text.extend((1..).zip(&marking.steps).map(|(number, step): (u32, _)| format!("{number:>3}   {step}\n")));
    if let Some(number) = marking.not_allowed {
        text += &format!("Step {number} is not allowed: nobody can make that move then.\n");
    }
    let in_words = |names: &[&str]| {
        let questions =
            marking.scores.iter().map(|score| score.0).filter(|question| names.contains(&question.name));
        listed(
            &Vec::from_iter(questions.map(|it| format!("{} ({})", it.title.to_lowercase(), it.name))),
            "and",
        )
    };
    text += &format!("{}\n", marking.end);
    text += &match marking.reached.is_empty() {
        true if marking.unless.is_empty() => "The schedule reaches no anomaly.\n".into(),
        true => String::new(),
        false => format!("The schedule reaches: {}.\n", in_words(&marking.reached)),
    };
    if !marking.unless.is_empty() {
        text += &format!("Only because it ends a long timer, it reaches: {}.\n", in_words(&marking.unless));
    }
    text
}
