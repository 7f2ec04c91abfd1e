//! `[experiment]`: the one choice that a scenario is about, and the measures that answer it.

use super::field::{Field, Read};
use crate::suggest;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Experiment {
    /// What is chosen, in a word or two.
    pub name: String,
    /// Each choice's label, and the overrides that make it. The first is the scenario as written.
    pub choices: Vec<(String, Vec<String>)>,
    /// Each measure's label and name.
    pub measures: Vec<(String, String)>,
}

pub(super) fn read(table: &Field) -> Read<Experiment> {
    let mut experiment = Experiment::default();
    let words = |list: &Field| list.each(1..=8, |word| Ok(word.text()?.to_owned()));
    for field in table.table()? {
        match field.name {
            "name" => experiment.name = field.text()?.into(),
            "choices" => {
                experiment.choices = field
                    .each(1..=12, |choice| words(choice).map(|words| (words[0].clone(), words[1..].into())))?
            }
            "measures" => {
                let measure = |pair: &Field| {
                    pair.each(2..=2, |word| Ok(word.text()?.to_owned()))
                        .map(|pair| (pair[0].clone(), pair[1].clone()))
                };
                experiment.measures = field.each(1..=6, measure)?;
            }
            other => {
                let hint = suggest::hint(other, ["name", "choices", "measures"]);
                return Err(field.flaw_in_name(format!("[experiment] has no `{other}`: {hint}")));
            }
        }
    }
    if experiment.choices.is_empty() || experiment.measures.is_empty() {
        return Err(table.flaw("[experiment] needs `choices` and `measures`"));
    }
    Ok(experiment)
}
