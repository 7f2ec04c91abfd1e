//! Marks a class on the page. The files are read here, and go nowhere.

mod view;

use std::rc::Rc;

use lookaside_core::assignment::{Assignment, Grade, Gradebook, HandIn, Mark};
use lookaside_core::batch::Batch;
use lookaside_core::lesson::Lesson;
use lookaside_core::scenario::ASSIGNMENTS;
use lookaside_core::words::{csv, decoded};
use lookaside_workers::hire;

use crate::host::Host;

/// A file that was dropped or chosen.
#[derive(Clone, PartialEq)]
pub struct Upload {
    /// With the folders that it was in.
    pub path: String,
    pub bytes: Rc<[u8]>,
}

#[derive(Clone)]
pub enum Command {
    Add(Vec<Upload>),
    /// One of the built-in assignments.
    Choose(usize),
    Clear,
    /// Shows or hides the reason for a row's task.
    Unfold(usize, usize),
    SaveCsv,
    SaveCopy,
}

#[derive(Default)]
pub struct Marking {
    /// With the name of its file.
    assignment: Option<(String, Assignment)>,
    hand_ins: Vec<Upload>,
    /// Of the first hand-ins. The next are in the batch.
    grades: Vec<Grade>,
    batch: Option<Batch<Mark>>,
    /// Once every hand-in has its grade.
    book: Option<Gradebook>,
    unfolded: Option<(usize, usize)>,
    refusal: String,
}

impl Upload {
    fn is_assignment(&self) -> bool {
        let text = decoded(&self.bytes);
        Lesson::is_in(&text) && !HandIn::is_in(&text)
    }
}

impl Marking {
    pub fn handle(&mut self, command: Command, host: &Host) {
        let assignment = self.assignment.as_ref().map(|it| &it.1);
        self.refusal.clear();
        match (command, assignment, &self.book) {
            (Command::Add(files), ..) => self.refusal = self.add(files).err().unwrap_or_default(),
            (Command::Choose(index), ..) => {
                self.refusal =
                    self.set(ASSIGNMENTS[index].name, ASSIGNMENTS[index].text).err().unwrap_or_default();
            }
            (Command::Clear, ..) => *self = Marking::default(),
            (Command::Unfold(row, task), ..) => {
                self.unfolded = Some((row, task)).filter(|&it| Some(it) != self.unfolded)
            }
            (Command::SaveCsv, _, Some(book)) => host.save("marks.csv", &csv(book.rows())),
            (Command::SaveCopy, Some(assignment), _) => match assignment.students_copy() {
                Ok(text) => host.save("for-students.toml", &text),
                Err(cause) => self.refusal = cause,
            },
            (Command::SaveCsv | Command::SaveCopy, ..) => {}
        }
    }

    /// A student could hand in an assignment of their own making. So only a file that comes alone replaces the one
    /// that is set, and one that comes loose is preferred to any in a folder.
    fn add(&mut self, mut files: Vec<Upload>) -> Result<(), String> {
        files.retain(|file| !file.path.split('/').any(Gradebook::skips) && !self.hand_ins.contains(file));
        let may_set = self.assignment.is_none() || matches!(&files[..], [one] if !one.path.contains('/'));
        let mut found = Vec::from_iter((0..files.len()).filter(|&it| may_set && files[it].is_assignment()));
        if found.iter().any(|&it| !files[it].path.contains('/')) {
            found.retain(|&it| !files[it].path.contains('/'));
        }
        let outcome = match found[..] {
            [] => Ok(()),
            [one] => {
                let file = files.remove(one);
                self.set(&file.path, &decoded(&file.bytes))
            }
            _ => Err("Several of these files are assignments. Drop your own alone.".into()),
        };
        self.hand_ins.extend(files);
        (self.book, self.unfolded) = (None, None);
        outcome
    }

    fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
        let assignment = Assignment::parse(text).map_err(|error| format!("{name}: {error}"))?;
        assignment.check_for_marking().map_err(|cause| format!("{name}: {cause}"))?;
        let hand_ins = std::mem::take(&mut self.hand_ins);
        *self = Marking { assignment: Some((name.into(), assignment)), hand_ins, ..Marking::default() };
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        self.assignment.is_some() && !self.hand_ins.is_empty() && self.book.is_none()
    }

    fn marked(&self) -> usize {
        self.grades.len() + self.batch.as_ref().map_or(0, Batch::ended)
    }

    pub fn work(&mut self, has_time: impl Fn() -> bool) {
        let Some((_, assignment)) = self.assignment.as_ref().filter(|_| self.is_busy()) else { return };
        let mark = |it: &Upload| Mark {
            assignment: assignment.clone(),
            file: it.path.clone(),
            bytes: Ok(it.bytes.to_vec()),
            sender: None,
        };
        self.batch
            .get_or_insert_with(|| Batch::new(self.hand_ins[self.grades.len()..].iter().map(mark).collect()));
        if let Some(batch) = self.batch.take_if(|batch| batch.work(&has_time, hire)) {
            self.grades.extend(batch.into_ended().map(|(_, grade)| grade));
        }
        if self.grades.len() == self.hand_ins.len() {
            self.book = Some(Gradebook::new(assignment, self.grades.clone()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn upload(path: &str, text: &str) -> Upload {
        Upload { path: path.into(), bytes: text.as_bytes().into() }
    }

    #[test]
    fn an_assignment_among_the_hand_ins_is_not_marked_against() {
        let own = upload("mine.toml", ASSIGNMENTS[0].text);
        let forged = |path| upload(path, &ASSIGNMENTS[0].text.replace("points = 2", "points = 90"));
        let hand_in = upload("class/a.toml", "format = 1\nassignment = 'homework-memcache'\nstudent = 'a'");
        let mut marking = Marking::default();
        marking.add(vec![forged("class/b.toml"), hand_in.clone(), own]).unwrap();
        marking.add(vec![forged("c.toml"), upload("d.txt", "late"), hand_in]).unwrap();
        marking.work(|| true);
        let book = marking.book.unwrap();
        assert_eq!((book.out_of, book.summary()[0].as_str()), (10.0, "1 of 4 files is marked."));
    }
}
