//! `lookaside mark`: every file of a folder on all cores, and the marks as a table, CSV or JSON.

use std::io;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use lookaside_core::assignment::{Assignment, Grade, Gradebook, Mark, StudentId};
use lookaside_core::lesson::Lesson;
use lookaside_core::words::csv;

use crate::host::{Host, Kind, cause};
use crate::source::{INPUT, bytes_of, explain, name_of, text_of};
use crate::table;

#[derive(clap::Args)]
pub struct Arguments {
    /// Your own file, with its solutions and hidden checks, or the name of a built-in assignment
    #[arg(value_hint = ValueHint::FilePath)]
    assignment: String,
    /// A folder of hand-ins, with any subfolders, or one hand-in. Either argument may be - for standard input
    folder: PathBuf,
    /// Print a row for each file as CSV, with each task's points, reason and link
    #[arg(long, group = "format")]
    csv: bool,
    /// Print the same as JSON
    #[arg(long, group = "format")]
    json: bool,
    /// Print Gradescope's results.json, for a folder that is one student's submission
    #[arg(long, group = "format")]
    gradescope: bool,
    /// Mark only the hand-ins that have this id, and flag the rest
    #[arg(long, value_name = "ID", value_parser = StudentId::new)]
    student: Option<StudentId>,
}

pub fn load(given: &str, host: &dyn Host) -> Result<Assignment, String> {
    Assignment::parse(&text_of(given, Lesson::built_in, host)?)
        .map_err(|error| explain(name_of(given), error))
}

pub fn run(arguments: &Arguments, host: &dyn Host) -> Result<String, String> {
    let (given, folder) = (&arguments.assignment, arguments.folder.as_path());
    if given == INPUT && folder == INPUT {
        return Err("standard input can be the assignment or the hand-in, but not both".into());
    }
    let assignment = load(given, host)?;
    assignment.check_for_marking().map_err(|cause| format!("{}: {cause}", name_of(given)))?;
    let kind = if folder == INPUT { Ok(Kind::File) } else { host.kind(folder) };
    let files = match kind.map_err(|error| format!("{}: {}", folder.display(), cause(&error)))? {
        Kind::Folder => files_in(folder, "", host),
        _ => vec![File { name: name_of(&folder.to_string_lossy()).into(), path: folder.into() }],
    };
    let mark = |File { name, path }| Mark {
        assignment: assignment.clone(),
        file: name,
        bytes: read(&path, host).map_err(|error| cause(&error)),
        sender: arguments.student.clone(),
    };
    let book = Gradebook::new(&assignment, host.each(files.into_iter().map(mark), "files"));
    Ok(if arguments.csv {
        csv(book.rows())
    } else if arguments.json {
        book.to_json() + "\n"
    } else if arguments.gradescope {
        book.to_gradescope() + "\n"
    } else {
        in_words(&assignment.title, &book)
    })
}

struct File {
    /// Within the folder that is marked.
    name: String,
    path: PathBuf,
}

/// A folder that cannot be listed is among them, so that it gets a flag.
fn files_in(folder: &Path, prefix: &str, host: &dyn Host) -> Vec<File> {
    let Ok(entries) = host.list(folder) else {
        return vec![File {
            name: if prefix.is_empty() { "./" } else { prefix }.into(),
            path: folder.into(),
        }];
    };
    let mut files = Vec::new();
    for entry in entries {
        let (name, path) = (entry.name.to_string_lossy(), folder.join(&entry.name));
        if Gradebook::skips(&name) {
            continue;
        }
        if entry.is_folder {
            files.extend(files_in(&path, &format!("{prefix}{name}/"), host));
        } else {
            files.push(File { name: format!("{prefix}{name}"), path });
        }
    }
    files
}

/// A pipe or a device could keep its reader waiting for ever.
fn read(path: &Path, host: &dyn Host) -> io::Result<Vec<u8>> {
    if path == INPUT || host.kind(path)? == Kind::File {
        bytes_of(path, host)
    } else {
        Err(io::Error::other("it cannot be read as a file"))
    }
}

fn in_words(title: &str, book: &Gradebook) -> String {
    let student = |grade: &Grade| grade.student().map(ToString::to_string).unwrap_or_default();
    let steps = book.tasks.iter().map(|task| format!("Step {} ({})", task.step + 1, task.out_of));
    let header = ["Student".into(), "File".into()].into_iter().chain(steps);
    let mut rows = vec![Vec::from_iter(header.chain([format!("Total ({})", book.out_of), String::new()]))];
    let mut remarks = String::new();
    for grade in &book.grades {
        let points = (0..book.tasks.len()).map(|task| grade.tasks.get(task).map(|it| it.points.to_string()));
        let total = grade.total().map_or("not marked".into(), |total| total.to_string());
        let flagged = if grade.flags.is_empty() { "" } else { "flagged" };
        let row =
            [student(grade), grade.file.clone()].into_iter().chain(points.map(Option::unwrap_or_default));
        rows.push(row.chain([total, flagged.into()]).collect());

        let lost = book.tasks.iter().zip(&grade.tasks).filter(|(task, grade)| grade.points < task.out_of);
        let reasons = lost.map(|(task, grade)| format!("  Step {}: {}\n", task.step + 1, grade.reason));
        let lines: String =
            grade.flags.iter().map(|flag| format!("  Flag: {flag}\n")).chain(reasons).collect();
        if !lines.is_empty() {
            remarks += &format!("{}\n{lines}\n", grade.file);
        }
    }
    let median = book.median().map(|median| format!(" The median is {median}.")).unwrap_or_default();
    let title = title.replace(char::is_control, " ");
    format!("{title}\n\n{remarks}{}\n{}{median}\n", table::aligned(&rows, 2), book.summary().join(" "))
}
