//! Finds the scenario that an argument names, and says what is wrong with it.

use std::io::{self, ErrorKind};
use std::path::Path;

use clap::ValueHint;
use lookaside_core::scenario::{BuiltIn, Location, Note, ScenarioError, limits};
use lookaside_core::words::decoded;
use lookaside_core::{Moment, Scenario};

use crate::host::{Host, Kind, cause};

/// The argument that stands for standard input.
pub const INPUT: &str = "-";

/// A longer line is not worth quoting under an error.
const LONGEST_QUOTE: usize = 200;

#[derive(clap::Args)]
pub struct SourceOptions {
    /// A scenario file, the name of a built-in scenario or race, a link from the page's Share button, or - for standard input
    #[arg(value_name = "FILE|NAME|LINK", value_hint = ValueHint::FilePath)]
    given: String,
    /// Change a setting, as in --set load.rate=50000; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
}

impl SourceOptions {
    pub fn open<'a>(&'a self, host: &'a dyn Host) -> Result<Source<'a>, String> {
        let given = &self.given;
        let (name, text) = match Moment::is_link(given) {
            true => ("the link", given.clone()),
            false => (name_of(given), text_of(given, BuiltIn::named, host)?),
        };
        let link = Moment::is_link(&text).then(|| Moment::from_link(&text)).transpose()?;
        if let Some(remark) = link.as_ref().and_then(|moment| moment.remark.as_ref()) {
            host.tell(&format!("note: {remark}"));
        }
        let text = link.as_ref().map_or(text, Moment::saved);
        Ok(Source { name, text, link, overrides: self.set.iter().map(String::as_str).collect(), host })
    }
}

pub struct Source<'a> {
    pub name: &'a str,
    /// It may be given as it is, or saved in a file.
    pub link: Option<Moment>,
    text: String,
    overrides: Vec<&'a str>,
    host: &'a dyn Host,
}

impl Source<'_> {
    /// Hands the file's text and the overrides to `parse`, and explains any error.
    pub fn read<T>(&self, parse: impl Fn(&str, &[&str]) -> Result<T, ScenarioError>) -> Result<T, String> {
        parse(&self.text, &self.overrides).map_err(|error| explain(self.name, error))
    }

    pub fn tell(&self, notes: Vec<Note>) {
        for note in notes {
            self.host.tell(&format!("note: {}", explain(self.name, note.remark)));
        }
    }

    /// Tells the notes of the scenario that it gives.
    pub fn load(&self, fixed: bool) -> Result<Scenario, String> {
        let (scenario, notes) = self.read(|text, overrides| {
            let scenario = Scenario::parse_with(text, overrides)?;
            let chosen = scenario.fix.as_ref().filter(|_| fixed).map_or(&scenario, |fix| &fix.scenario);
            let notes = chosen.notes(text, overrides);
            Ok((scenario, notes))
        })?;
        self.tell(notes);
        let name = self.name;
        match (fixed, &scenario.fix) {
            (false, _) => Ok(scenario),
            (true, Some(fix)) => Ok(Scenario {
                title: format!("{}, with {}", self.title(&scenario), fix.name),
                ..fix.scenario.clone()
            }),
            (true, None) => Err(format!("{name}: --fixed needs a [fix] table, and there is none")),
        }
    }

    pub fn title(&self, scenario: &Scenario) -> String {
        if scenario.title.is_empty() { self.name } else { &scenario.title }.replace(char::is_control, " ")
    }
}

pub fn name_of(given: &str) -> &str {
    if given == INPUT { "standard input" } else { given }
}

/// Of a file that is too large, just enough to show that.
pub fn bytes_of(path: &Path, host: &dyn Host) -> io::Result<Vec<u8>> {
    host.read(Some(path).filter(|path| *path != INPUT), limits::FILE_BYTES + 1)
}

/// A file wins over a built-in one of the same name.
pub fn text_of(
    given: &str,
    built_in: fn(&str) -> Result<&'static BuiltIn, String>,
    host: &dyn Host,
) -> Result<String, String> {
    let (path, name) = (Path::new(given), name_of(given));
    let error = match bytes_of(path, host).map(String::from_utf8) {
        Ok(Ok(text)) => return Ok(text),
        Ok(Err(error)) => {
            let link = Some(decoded(error.as_bytes())).filter(|text| Moment::is_link(text));
            return link.ok_or(format!("{name}: this is not UTF-8 text: save it as UTF-8"));
        }
        Err(error) => error,
    };
    // Windows refuses a folder as it does a forbidden file.
    let kind =
        if matches!(host.kind(path), Ok(Kind::Folder)) { ErrorKind::IsADirectory } else { error.kind() };
    match (kind, built_in(given)) {
        (ErrorKind::NotFound | ErrorKind::IsADirectory, Ok(built_in)) => Ok(built_in.text.into()),
        (ErrorKind::NotFound, Err(message)) if !given.contains(['.', '/', '\\']) => {
            Err(format!("there is no such file, and {message}"))
        }
        _ => Err(format!("{name}: {}", cause(&error))),
    }
}

pub fn explain(name: &str, ScenarioError { message, location }: ScenarioError) -> String {
    match location {
        Location::Override(given) => format!("{given}: {message}"),
        Location::File { line, column, text } => {
            let mut explained = format!("{name}:{line}:{column}: {message}");
            if (1..=LONGEST_QUOTE).contains(&text.len()) {
                explained += &format!(
                    "\n{line:>5} | {}\n      | {:>column$}",
                    text.replace(char::is_control, " "),
                    "^"
                );
            }
            explained
        }
    }
}
