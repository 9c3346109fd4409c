//! The speaker of each quotation, in the Project Dialogism Novel Corpus (Vishnubhotla et al., 2022).
//! The cast works from the whole novel and without the reader's hints.

use super::{Outcome, Trial, malformed, read};
use crate::cast::Cast;
use crate::{Manuscript, Result};
use regex::Regex;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Quotation {
    #[serde(rename = "quoteID")]
    id: String,
    /// In characters, whatever the name says.
    quote_byte_spans: String,
    speaker: String,
    quote_type: String,
}

#[derive(Deserialize)]
struct Person {
    #[serde(rename = "Main Name")]
    name: String,
    #[serde(rename = "Aliases")]
    aliases: String,
}

fn rows<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    csv::Reader::from_reader(read(path)?.as_bytes())
        .deserialize()
        .collect::<std::result::Result<_, _>>()
        .map_err(|cause| malformed(path, cause))
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let python_string = Regex::new(r#"'([^']+)'|"([^"]+)""#).expect("the pattern is valid");
    let mut items = Vec::new();
    for path in trial.files("quotation_info.csv")? {
        let text = read(&path.with_file_name("novel_text.txt"))?;
        let novel = Manuscript::from_text("novel.txt", &text)?;
        let cast = Cast::of(&novel, &[]);
        let bytes: Vec<usize> = text.char_indices().map(|(byte, _)| byte).collect();
        let people: Vec<Person> = rows(&path.with_file_name("character_info.csv"))?;
        let goes_by = |person: &Person, name: &str| {
            python_string
                .captures_iter(&person.aliases)
                .any(|alias| alias.extract::<1>().1[0].eq_ignore_ascii_case(name))
        };
        // A character is spelt as the data set spells whoever goes by their most used name.
        let spelt = |who: usize| {
            let mut forms: Vec<_> = cast.characters[who].forms.iter().collect();
            forms.sort_by_key(|form| std::cmp::Reverse(form.uses.len()));
            let listed = forms
                .iter()
                .flat_map(|form| [form.written.clone(), format!("the {}", form.written)])
                .find_map(|name| {
                    people
                        .iter()
                        .find(|person| person.name.eq_ignore_ascii_case(&name))
                        .or_else(|| people.iter().find(|person| goes_by(person, &name)))
                });
            listed.map_or(cast.name(who), |person| &person.name).to_owned()
        };
        let names: Vec<String> = (0..cast.characters.len()).map(spelt).collect();
        for quotation in rows::<Quotation>(&path)? {
            let spans: Vec<[usize; 2]> = serde_json::from_str(&quotation.quote_byte_spans).unwrap_or_default();
            let start = spans
                .first()
                .and_then(|span| bytes.get(span[0]))
                .ok_or_else(|| malformed(&path, format!("{} has no span in the novel", quotation.id)))?;
            let sentence = novel.sentences.partition_point(|sentence| sentence.span.end <= *start);
            items.push((cast.speakers.get(sentence).copied().flatten().map(|who| names[who].clone()), quotation));
        }
    }
    let items = trial.sample(items)?;
    let mut by_type: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for (predicted, quotation) in &items {
        let [right, all] = by_type.entry(&quotation.quote_type).or_default();
        (*right, *all) = (*right + usize::from(predicted.as_ref() == Some(&quotation.speaker)), *all + 1);
    }
    let lines = trial.each(&items, |(predicted, quotation)| {
        Ok(json!({ "id": quotation.id, "prediction": predicted, "label": quotation.speaker }))
    })?;
    Ok(Outcome::of_share(by_type.values().map(|[right, _]| right).sum(), items.len(), lines)
        .with("right_by_type", json!(by_type)))
}
