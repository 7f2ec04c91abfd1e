//! `lookaside rehearse`: plays each task of a lesson as students would.

use lookaside_core::Time;
use lookaside_core::lesson::Lesson;
use lookaside_core::words::counted;

use crate::Output;
use crate::source::{explain, text_of};

pub fn run(name: &str) -> Result<Output, String> {
    let lesson = Lesson::parse(&text_of(name, Lesson::built_in)?).map_err(|error| explain(name, error))?;
    let (mut text, mut faulty) = (String::new(), 0);
    for (number, step) in (1..).zip(&lesson.steps) {
        let outcome = match step.task.as_ref().map(|task| step.rehearse(task)) {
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
