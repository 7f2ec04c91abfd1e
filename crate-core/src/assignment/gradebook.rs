//! The marks of a class, and the forms in which they leave.

use std::collections::BTreeMap;

use alphanumeric_sort::compare_str;
use serde_json::{Value, json};

use super::{Assignment, Flag, Grade, TaskGrade, TaskOutline, likeness};
use crate::words::{as_text, counted};

#[derive(Clone, Debug, PartialEq)]
pub struct Gradebook {
    pub tasks: Vec<TaskOutline>,
    pub out_of: f64,
    /// In order of student, with the files that name none last.
    pub grades: Vec<Grade>,
}

impl Assignment {
    /// Refuses the students' copy, which would pass what the hidden checks fail.
    pub fn check_for_marking(&self) -> Result<(), String> {
        match (self.is_students_copy, self.tasks.is_empty()) {
            (true, _) => Err("this is the students' copy: use your own file, which has every check".into()),
            (_, true) => Err("this assignment has no [step.task]".into()),
            _ => Ok(()),
        }
    }
}

impl Grade {
    pub fn flags_in_words(&self) -> String {
        Vec::from_iter(self.flags.iter().map(Flag::to_string)).join("; ")
    }
}

impl Gradebook {
    /// Whether a file or a folder of this name is a computer's own, and gets no row.
    pub fn skips(name: &str) -> bool {
        [".git", "__MACOSX", ".DS_Store"].contains(&name) || name.starts_with("._")
    }

    /// Adds the flags that only the whole class can show.
    pub fn new(assignment: &Assignment, mut grades: Vec<Grade>) -> Gradebook {
        let id = |grade: &Grade| grade.student().map(|id| id.key()).unwrap_or_default();
        grades.sort_by(|a, b| {
            let with_id_first = b.student().is_some().cmp(&a.student().is_some());
            with_id_first.then_with(|| compare_str(id(a), id(b))).then_with(|| compare_str(&a.file, &b.file))
        });
        let mut files: BTreeMap<String, Vec<(usize, String)>> = BTreeMap::new();
        for (row, grade) in grades.iter().enumerate().filter(|(_, grade)| grade.total().is_some()) {
            files.entry(id(grade)).or_default().push((row, grade.file.clone()));
        }
        for own in files.values().filter(|own| own.len() > 1) {
            for (row, _) in own {
                let others = own.iter().filter(|other| other.0 != *row).map(|other| other.1.clone());
                grades[*row].flags.push(Flag::SameStudent(others.collect()));
            }
        }
        likeness::flag_twins(&mut grades, &Vec::from_iter(assignment.tasks.iter().map(|task| task.step)));
        Gradebook { tasks: assignment.tasks.clone(), out_of: assignment.out_of(), grades }
    }

    /// Of the marked files, from the lowest.
    pub fn totals(&self) -> Vec<f64> {
        let mut totals = Vec::from_iter(self.grades.iter().filter_map(Grade::total));
        totals.sort_by(f64::total_cmp);
        totals
    }

    pub fn median(&self) -> Option<f64> {
        let totals = self.totals();
        Some((totals.get(totals.len() / 2)? + totals[(totals.len() - 1) / 2]) / 2.0)
    }

    /// `47 of 48 files are marked.` and `3 are flagged for you to look at.`
    pub fn summary(&self) -> [String; 2] {
        let is = |count: usize| if count == 1 { "is" } else { "are" };
        let (marked, files) = (self.totals().len(), counted(self.grades.len(), "file"));
        let flagged = match self.grades.iter().filter(|grade| !grade.flags.is_empty()).count() {
            0 => "None is flagged.".into(),
            count => format!("{count} {} flagged for you to look at.", is(count)),
        };
        [format!("{marked} of {files} {} marked.", is(marked)), flagged]
    }

    /// For CSV: a header, and a row for each file.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let of_tasks = |suffix| self.tasks.iter().map(move |task| format!("step_{}{suffix}", task.step + 1));
        let header = ["file", "student", "total", "out_of", "flags"].map(String::from).into_iter();
        let header = header.chain(["", "_reason", "_link"].into_iter().flat_map(of_tasks)).collect();
        let row = |grade: &Grade| {
            let student = grade.student().map(ToString::to_string).unwrap_or_default();
            let total = grade.total().map(|total| total.to_string()).unwrap_or_default();
            let mut row =
                vec![grade.file.clone(), student, total, self.out_of.to_string(), grade.flags_in_words()];
            let columns: [fn(&TaskGrade) -> String; 3] =
                [|task| task.points.to_string(), |task| task.reason.clone(), |task| task.link.clone()];
            for column in columns {
                row.extend(
                    (0..self.tasks.len()).map(|task| grade.tasks.get(task).map(column).unwrap_or_default()),
                );
            }
            row.iter().map(|cell| as_text(cell)).collect()
        };
        [header].into_iter().chain(self.grades.iter().map(row)).collect()
    }

    pub fn to_json(&self) -> String {
        let task = |(outline, grade): (&TaskOutline, &TaskGrade)| {
            json!({
                "step": outline.step + 1, "title": outline.title, "points": grade.points,
                "out_of": outline.out_of, "reason": grade.reason, "link": grade.link,
            })
        };
        let file = |grade: &Grade| {
            json!({
                "file": grade.file, "student": grade.student().map(ToString::to_string), "total": grade.total(),
                "flags": Vec::from_iter(grade.flags.iter().map(Flag::to_string)),
                "tasks": Vec::from_iter(self.tasks.iter().zip(&grade.tasks).map(task)),
            })
        };
        json!({ "out_of": self.out_of, "files": Vec::from_iter(self.grades.iter().map(file)) }).to_string()
    }

    /// Gradescope's results.json, where the files are one student's submission. Several hand-ins get no points,
    /// as they could be several guesses.
    pub fn to_gradescope(&self) -> String {
        let test = |(outline, grade): (&TaskOutline, &TaskGrade)| {
            // A student who saw these points could find a hidden check by handing in again and again.
            let visibility = if outline.has_hidden_checks { "after_published" } else { "visible" };
            json!({
                "name": outline.title, "number": (outline.step + 1).to_string(), "score": grade.points,
                "max_score": outline.out_of, "output": grade.reason, "visibility": visibility,
                "extra_data": { "link": grade.link },
            })
        };
        let flagged = self.grades.iter().filter(|grade| !grade.flags.is_empty());
        let mut output = Vec::from_iter(flagged.map(|it| format!("{}: {}", it.file, it.flags_in_words())));
        let marked = Vec::from_iter(self.grades.iter().filter_map(|grade| Some((grade, grade.total()?))));
        let (score, tests): (f64, Vec<Value>) = match marked[..] {
            [(grade, total)] => (total, self.tasks.iter().zip(&grade.tasks).map(test).collect()),
            _ => {
                let found = counted(marked.len(), "hand-in");
                output.insert(
                    0,
                    format!("Not marked: the submission has {found} of this assignment, and needs 1."),
                );
                (0.0, Vec::new())
            }
        };
        json!({ "score": score, "output": output.join("\n"), "output_format": "text", "tests": tests })
            .to_string()
    }
}
