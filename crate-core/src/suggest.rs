/// No known word is near this long, and comparing takes time for each letter.
const LONGEST_WORD: usize = 100;

/// The end of an error about an unknown word: the nearest known word, or else all of them.
pub(crate) fn hint<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(unknown, known.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("expected one of {}", known.join(", ")),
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

/// The known word that `name` is, or an error that calls it a `kind`.
pub(crate) fn among(name: &str, known: &[&'static str], kind: &str) -> Result<&'static str, String> {
    let missing = || format!("there is no {kind} `{name}`: {}", hint(name, known.iter().copied()));
    known.iter().copied().find(|&known| known == name).ok_or_else(missing)
}
