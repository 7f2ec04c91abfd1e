//! What scenarios, lessons and links share: TOML as people save it, with a format number.

use toml::Spanned;
use toml::de::DeTable;

use super::field::{Field, Flaw, Parsed, number_advice};
use super::{Form, Location, ScenarioError, Setting, limits};
use crate::Time;

const FORMAT: u64 = 1;
/// Bytes, at each end.
const KEPT_OF_MESSAGE: usize = 1_000;

pub(crate) struct File(String);

impl File {
    pub(crate) fn new(text: &str) -> Result<File, ScenarioError> {
        if text.len() > limits::FILE_BYTES {
            let message = format!("a file may be at most {} MiB", limits::FILE_BYTES >> 20);
            return Err(ScenarioError { message, location: Location::in_text("", 0) });
        }
        Ok(File(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")))
    }

    /// Text that this program wrote. It may be longer than the file that it came from, so it has no limit.
    pub(super) fn own(text: String) -> File {
        File(text)
    }

    pub(crate) fn text(&self) -> &str {
        &self.0
    }

    pub(crate) fn error(&self, flaw: Flaw) -> ScenarioError {
        ScenarioError { message: shortened(flaw.message), location: Location::in_text(&self.0, flaw.offset) }
    }

    pub(crate) fn document(&self) -> Result<Spanned<DeTable<'_>>, ScenarioError> {
        DeTable::parse(&self.0).map_err(|error| self.error(syntax_flaw(&error, &self.0)))
    }

    /// The top of the file, once its format is known to be ours.
    pub(crate) fn fields<'a>(
        &'a self,
        document: &'a Spanned<DeTable<'a>>,
    ) -> Result<Vec<Field<'a>>, ScenarioError> {
        let fields = Field::all_in(document.get_ref(), &self.0);
        check_format(fields.iter().find(|field| field.name == "format")).map_err(|flaw| self.error(flaw))?;
        Ok(fields)
    }
}

/// The fields of a table, each of which has one of the names that such a table may have.
pub(crate) struct Keys<'a>(pub Vec<Field<'a>>);

impl<'a> Keys<'a> {
    pub(crate) fn new(fields: Vec<Field<'a>>, owner: &str, known: &[&str]) -> Parsed<Keys<'a>> {
        let Some(stray) = fields.iter().find(|field| !known.contains(&field.name)) else {
            return Ok(Keys(fields));
        };
        let hint = crate::suggest::hint(stray.name, known.iter().copied());
        Err(stray.flaw_in_name(format!("{owner} has no `{}`: {hint}", stray.name)))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Field<'a>> {
        self.0.iter().find(|field| field.name == name)
    }

    /// Empty if there is none.
    pub(crate) fn text(&self, name: &str) -> Parsed<String> {
        Ok(self.get(name).map_or(Ok(""), Field::text)?.trim().into())
    }

    /// The items of a list, and none if there is no list.
    pub(crate) fn items(&self, name: &str) -> Parsed<Vec<Field<'a>>> {
        let list = |field: &Field<'a>| {
            field.tables().map_err(|_| field.flaw(format!("`{name}` must be a list, in [ ]")))
        };
        self.get(name).map_or(Ok(Vec::new()), list)
    }

    pub(crate) fn texts(&self, name: &str) -> Parsed<Vec<&'a str>> {
        self.items(name)?.iter().map(Field::text).collect()
    }
}

/// A message quotes what was written, which may be most of the file.
fn shortened(mut message: String) -> String {
    if message.len() > 2 * KEPT_OF_MESSAGE {
        message.replace_range(
            message.floor_char_boundary(KEPT_OF_MESSAGE)
                ..message.floor_char_boundary(message.len() - KEPT_OF_MESSAGE),
            "…",
        );
    }
    message
}

fn check_format(field: Option<&Field>) -> Parsed {
    let Some(field) = field else {
        return Err(Flaw { offset: 0, message: format!("the file must start with `format = {FORMAT}`") });
    };
    match field.whole(1..=999)? {
        FORMAT => Ok(()),
        later => {
            Err(field.flaw(format!("format {later} needs a newer Lookaside: this one reads format {FORMAT}")))
        }
    }
}

fn syntax_flaw(error: &toml::de::Error, text: &str) -> Flaw {
    let offset = error.span().map_or(0, |span| span.start);
    let advice = match Location::in_text(text, offset) {
        Location::File { text, .. } if text.contains(['“', '”', '‘', '’']) => {
            ": replace the curly quotes with \""
        }
        Location::File { text, .. } if text.contains('\u{a0}') => {
            ": replace the no-break spaces with plain ones"
        }
        Location::File { text, .. } if text.starts_with("```") => ": remove this Markdown fence",
        _ if error.message() == "duplicate key" => {
            ": is a header above it missing or misspelt? Each item of a list needs its own, such as [[event]] or [[step]]"
        }
        _ if error.message().contains("recurse") => ": lists and tables may be nested 80 deep",
        _ => match value_advice(text, offset) {
            Some(message) => return Flaw { offset, message },
            None => "",
        },
    };
    Flaw { offset, message: format!("{}{advice}", error.message()) }
}

/// What to write in place of a value that is no TOML. The parser's own advice is to quote it, which a number
/// or a flag cannot be.
fn value_advice(text: &str, offset: usize) -> Option<String> {
    let (before, _) = text[..text.floor_char_boundary(offset)].rsplit_once('=')?;
    let key = before.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    let rest = text[before.len() + 1..].split(['\n', '#', '}']).next()?;
    // In an inline table, the next key follows a comma.
    let value = rest.split_once('=').map_or(Some(rest), |(ours, _)| Some(ours.rsplit_once(',')?.0))?;
    if offset > before.len() + 1 + value.len() {
        return None;
    }
    let value = value.trim().trim_end_matches(',');
    let setting = Setting::all().find(|setting| setting.key() == key);
    let advice = match setting.map(|setting| (setting, setting.form())) {
        Some((setting, Form::Flag)) => format!("write {}", setting.takes()),
        Some((setting, Form::Whole(..) | Form::Number(_) | Form::Seed)) => {
            number_advice(value).unwrap_or_else(|| format!("write {}", setting.takes()))
        }
        _ if value.parse::<Time>().is_ok() => format!("write \"{value}\""),
        None => number_advice(value)?,
        Some(_) => return None,
    };
    Some(format!("`{key} = {value}` is not TOML: {advice}"))
}
