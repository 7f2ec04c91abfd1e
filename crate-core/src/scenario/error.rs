use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScenarioError {
    pub message: String,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// Lines and columns count from 1. `text` is the whole line.
    File { line: usize, column: usize, text: String },
    /// A `NAME=VALUE` given beside the file.
    Override(String),
}

impl Location {
    pub fn in_text(text: &str, offset: usize) -> Location {
        let before = &text[..text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        Location::File {
            line: before.matches('\n').count() + 1,
            column: before[start..].chars().count() + 1,
            text: text[start..].lines().next().unwrap_or_default().into(),
        }
    }
}

impl ScenarioError {
    /// Without a line, for where the user has not seen the file.
    pub fn cause(&self) -> String {
        if matches!(self.location, Location::Override(_)) { self.to_string() } else { self.message.clone() }
    }
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.location {
            Location::File { line, column, .. } => {
                write!(f, "line {line}, column {column}: {}", self.message)
            }
            Location::Override(given) => write!(f, "{given}: {}", self.message),
        }
    }
}

impl std::error::Error for ScenarioError {}
