//! The lesson file.

use super::goal::Condition;
use super::{Goal, Lesson, LessonStep, Prediction, Shown, Task};
use crate::explore::{self, Schedule};
use crate::moment::KEYS;
use crate::recording::DETAIL;
use crate::scenario::field::{Field, Flaw, Parsed};
use crate::scenario::{BuiltIn, File, Keys, LECTURES, LESSONS, ScenarioError, limits};
use crate::{Moment, Position, Time, suggest};

const MOST_STEPS: usize = 100;
const SLIDE_PANELS: &[&str] = &["sentence", "map", "charts", "diagram"];
const STEP_KEYS: &[&str] = &["title", "text", "link", "show", "controls", "play", "predict", "task"];

impl Lesson {
    /// Whether a file is a lesson and not a scenario.
    pub fn is_in(text: &str) -> bool {
        File::new(text).is_ok_and(|file| match file.document() {
            Ok(document) => ["step", "steps"].iter().any(|&key| document.get_ref().contains_key(key)),
            Err(_) => file.text().contains("[step"),
        })
    }

    pub fn built_in(name: &str) -> Result<&'static BuiltIn, String> {
        let all = || LESSONS.iter().chain(LECTURES);
        let missing = || {
            format!(
                "no lesson is named `{name}`: {}",
                suggest::hint_or(name, all().map(|it| it.name), "`lookaside list` names them")
            )
        };
        all().find(|lesson| lesson.name == name).ok_or_else(missing)
    }

    pub fn of(built_in: &BuiltIn) -> Lesson {
        Lesson::parse(built_in.text).expect("built-in lessons are tested")
    }

    pub fn parse(text: &str) -> Result<Lesson, ScenarioError> {
        let file = File::new(text)?;
        let document = file.document()?;
        read(file.fields(&document)?).map_err(|flaw| file.error(flaw))
    }
}

fn read(fields: Vec<Field>) -> Parsed<Lesson> {
    if !fields.iter().any(|field| field.name.starts_with("step")) {
        return Err(Flaw { offset: 0, message: "this is no lesson: it has no [[step]] table".into() });
    }
    let keys = Keys::new(fields, "a lesson", &["format", "title", "about", "lecture", "step"])?;
    let is_lecture = keys.get("lecture").map_or(Ok(false), Field::boolean)?;
    let (tables, mut steps) = (keys.items("step")?, Vec::new());
    if !(1..=MOST_STEPS).contains(&tables.len()) {
        return Err(Flaw {
            offset: 0,
            message: format!("a lesson has from 1 to {MOST_STEPS} [[step]] tables"),
        });
    }
    let mut bytes = 0;
    for table in tables {
        let step = step(&table, steps.last(), is_lecture)?;
        bytes += step.moment.source.text().len();
        if bytes > limits::FILE_BYTES {
            return Err(table.flaw(
                "the steps' scenarios may be at most 1 MiB together, each counted once for each step",
            ));
        }
        steps.push(step);
    }
    Ok(Lesson { title: keys.text("title")?, about: keys.text("about")?, is_lecture, steps })
}

fn step(table: &Field, previous: Option<&LessonStep>, in_lecture: bool) -> Parsed<LessonStep> {
    let keys = Keys::new(table.table()?, "a step", &[STEP_KEYS, KEYS].concat())?;
    let mut moment = match (Moment::read(&keys)?, keys.get("link"), previous) {
        (Some(_), Some(link), _) => return Err(link.flaw("give a `link` or a scenario, not both")),
        (Some(moment), ..) => moment,
        (_, Some(link), _) => {
            Moment::from_link(link.text()?).map_err(|message| link.flaw(message))?.amended(&keys)?
        }
        (_, _, Some(previous)) => previous.moment.clone().amended(&keys)?,
        _ => return Err(table.flaw("the first step needs `scenario`, `toml` or `link`")),
    };
    let mut shown = Shown::default();
    if let Some(list) = keys.get("show") {
        shown
            .set_panels(&keys.texts("show")?, &moment.scenario)
            .and_then(|()| shown.check_for(moment.is_race()))
            .map_err(|message| list.flaw(message))?;
    } else if in_lecture {
        shown.set_panels(SLIDE_PANELS, &moment.scenario).map_err(|message| table.flaw(message))?;
    }
    if let Some(list) = keys.get("controls") {
        shown
            .set_controls(&keys.texts("controls")?, &moment.scenario)
            .map_err(|message| list.flaw(message))?;
    }
    let task = keys.get("task").map(|table| task(table, &moment)).transpose()?;
    // A race that the student is to find starts before its first step.
    if moment.position == Position::Race(None)
        && task.as_ref().is_some_and(|task| task.goal.sought().is_some())
    {
        let solution = task.iter().find_map(|task| match &task.solution.position {
            Position::Race(schedule) => schedule.as_ref(),
            Position::At(_) => None,
        });
        moment.position =
            Position::Race(Some(Schedule { start: solution.map_or(0, |it| it.start), moves: Vec::new() }));
    }
    Ok(LessonStep {
        title: keys.text("title")?,
        text: keys.text("text")?,
        plays: keys.get("play").map_or(Ok(!in_lecture), Field::boolean)?,
        prediction: keys.get("predict").map(prediction).transpose()?,
        task,
        moment,
        shown,
    })
}

fn prediction(table: &Field) -> Parsed<Prediction> {
    let keys = Keys::new(table.table()?, "a prediction", &["question", "choices", "answer", "because"])?;
    let (Some(question), Some(choices), Some(answer)) =
        (keys.get("question"), keys.get("choices"), keys.get("answer"))
    else {
        return Err(table.flaw("a prediction needs `question`, `choices` and `answer`"));
    };
    let choices = choices.each(2..=6, |choice| Ok(choice.text()?.to_owned()))?;
    Ok(Prediction {
        question: question.text()?.into(),
        answer: answer.count(1..=choices.len() as u32)? as usize - 1,
        choices,
        because: keys.text("because")?,
    })
}

fn task(table: &Field, moment: &Moment) -> Parsed<Task> {
    let keys = Keys::new(table.table()?, "a task", &["text", "goal", "for", "hints", "then", "solution"])?;
    let (Some(text), Some(conditions)) = (keys.get("text"), keys.get("goal")) else {
        return Err(table.flaw("a task needs `text` and `goal`"));
    };
    let condition =
        |field: &Field| Condition::parse(field.text()?, moment).map_err(|message| field.flaw(message));
    let goal = Goal {
        conditions: conditions.each(1..=8, condition)?,
        lasting: keys.get("for").map_or(Ok(Time::ZERO), lasting)?,
    };
    let mut solution = match keys.get("solution") {
        Some(table) => moment.clone().amended(&Keys::new(
            table.table()?,
            "a solution",
            &["set", "event", "start", "moves"],
        )?)?,
        None => moment.clone(),
    };
    let own_moves = solution.position != moment.position;
    if let (Position::Race(_), Some(question), false) = (&solution.position, goal.sought(), own_moves) {
        solution.position = Position::Race(shortest(&solution, question));
    }
    let hints = keys.texts("hints")?.into_iter().map(String::from).collect();
    Ok(Task { text: text.text()?.trim().into(), goal, hints, then: keys.text("then")?, solution })
}

fn lasting(field: &Field) -> Parsed<Time> {
    let most = Time(DETAIL.0 / 2);
    Some(field.time()?)
        .filter(|&time| time <= most)
        .ok_or_else(|| field.flaw(format!("`for` may be at most {most}")))
}

fn shortest(moment: &Moment, question: &str) -> Option<Schedule> {
    explore::glance(&moment.scenario).ok()?.answer(question)?.schedule.clone()
}
