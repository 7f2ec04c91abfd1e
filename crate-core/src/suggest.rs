/// No known word is near this long, and comparing takes time for each letter.
const LONGEST_WORD: usize = 100;
/// More names than this are not read.
const LONGEST_LIST: usize = 12;

/// The end of an error about an unknown word: the nearest known word, or else all of them.
pub(crate) fn hint<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(unknown, known.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("expected one of {}", known.join(", ")),
    }
}

/// The same, but in place of a long list it says where to find one.
pub(crate) fn hint_or<'a>(
    unknown: &str,
    known: impl IntoIterator<Item = &'a str>,
    listed_in: &str,
) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match known.len() > LONGEST_LIST && nearest(unknown, known.iter().copied()).is_none() {
        true => listed_in.into(),
        false => hint(unknown, known),
    }
}

pub(crate) fn nearest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let unknown = unknown[..unknown.floor_char_boundary(LONGEST_WORD)].to_ascii_lowercase();
    known
        .into_iter()
        .map(|word| {
            let edits = strsim::osa_distance(&unknown, word);
            let abbreviates = unknown.len() > 3 && word.contains(&unknown);
            (if abbreviates { edits.min(2) } else { edits }, word)
        })
        .filter(|(edits, word)| *edits <= word.len().div_ceil(3))
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, word)| word)
}

/// The known word that a lesson's `name` is, or an error that calls it a `kind`.
pub(crate) fn among(name: &str, known: &[&'static str], kind: &str) -> Result<&'static str, String> {
    let hint = || hint_or(name, known.iter().copied(), "docs/lessons.md says which there are");
    let missing = || format!("there is no {kind} `{name}`: {}", hint());
    known.iter().copied().find(|&known| known == name).ok_or_else(missing)
}
