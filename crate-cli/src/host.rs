//! What the commands need of the system that runs them, which is the operating system or Node.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use lookaside_core::batch::{self, Hire, Task};

pub trait Host {
    /// The first `most` bytes of a file, or with no path of standard input.
    fn read(&self, path: Option<&Path>, most: usize) -> io::Result<Vec<u8>>;

    /// A symbolic link has the kind of its target.
    fn kind(&self, path: &Path) -> io::Result<Kind>;

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    fn write(&self, stream: Stream, text: &str) -> io::Result<()>;

    /// Shows how far a job has come, on a terminal and if the job is a long one. `done == total` ends it.
    fn progress(&self, done: u64, total: u64, unit: &str);

    fn workers(&self) -> Hire;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    /// A pipe or a device.
    Other,
}

pub struct Entry {
    pub name: PathBuf,
    /// A symbolic link to a folder is none.
    pub is_folder: bool,
}

#[derive(Clone, Copy)]
pub enum Stream {
    Output = 1,
    Error = 2,
}

impl dyn Host + '_ {
    pub(crate) fn print(&self, text: &str) -> io::Result<()> {
        self.write(Stream::Output, &inert(text))
    }

    /// If this cannot be written, there is nowhere left to say so.
    pub(crate) fn tell(&self, line: &str) {
        self.write(Stream::Error, &(inert(line) + "\n")).ok();
    }

    /// Does the tasks on every core that the host has. A `Result` ends at the first error.
    pub(crate) fn each<T: Task, All: FromIterator<T::Output>>(
        &self,
        tasks: impl ExactSizeIterator<Item = T>,
        unit: &str,
    ) -> All {
        let total = tasks.len() as u64;
        let counted = |(output, done)| {
            self.progress(done, total, unit);
            output
        };
        let all = batch::outputs(tasks, self.workers()).zip(1..).map(counted).collect();
        self.progress(total, total, unit);
        all
    }
}

/// Spells out the characters that a terminal would obey, in a form that JSON and TOML read back.
fn inert(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    let mut done = 0;
    for (at, control) in text.match_indices(char::is_control) {
        if !matches!(control, "\n" | "\t") && !text[at..].starts_with("\r\n") {
            inert += &text[done..at];
            inert.extend(control.chars().map(|it| format!("\\u{:04x}", u32::from(it))));
            done = at + control.len();
        }
    }
    inert + &text[done..]
}

/// The usual causes, in the same words on every host.
pub(crate) fn cause(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => "there is no such file".into(),
        ErrorKind::IsADirectory => "this is a folder".into(),
        ErrorKind::PermissionDenied => "permission is denied".into(),
        ErrorKind::StorageFull => "the disk is full".into(),
        _ => error.to_string(),
    }
}
