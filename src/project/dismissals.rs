//! Findings that the writer has dismissed. Each is known by its sentences, not by where they stand,
//! which check raised it or how that is worded, so it outlasts edits and releases.

use crate::definitions::parse_toml;
use crate::english::words;
use crate::{Error, Result, hash, manuscript};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use toml_edit::{DocumentMut, Item, Table, value};

const NEW_FILE: &str = "# Findings that storyworld no longer reports. Delete one to have it back.\nversion = 1\n";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Dismissal {
    pub id: String,
    #[serde(default)]
    pub message: String,
    pub quotes: Vec<String>,
    /// The marks of other pairs of sentences that showed the same slip.
    #[serde(default)]
    pub also: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    dismissed: Vec<Dismissal>,
}

#[derive(Default)]
pub(crate) struct Dismissals {
    marks: HashSet<String>,
    /// The words of the dismissed messages that cite each sentence.
    messages: HashMap<String, Vec<BTreeSet<String>>>,
}

/// Of some sentences, whatever their order and punctuation. It is stored, so it must never change.
pub(crate) fn mark<'a>(sentences: impl IntoIterator<Item = &'a str>) -> String {
    let letters = |sentence: &str| {
        manuscript::as_prose(sentence).to_lowercase().replace(|char: char| !char.is_alphanumeric(), "")
    };
    hash::of_parts(sentences.into_iter().map(letters).collect::<BTreeSet<_>>())[..12].to_owned()
}

fn wording(message: &str) -> BTreeSet<String> {
    words::split(message).into_iter().map(|word| word.lower).collect()
}

impl Dismissals {
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let Some((path, text)) = path.zip(path.map(super::read).transpose()?.flatten()) else {
            return Ok(Self::default());
        };
        let File { dismissed, .. } = parse_toml(&path.to_string_lossy(), &text)?;
        Ok(dismissed.iter().collect())
    }

    /// A rule's `message` names the two values, so a new sentence that repeats one of them is the same slip.
    pub fn covers(&self, sentences: &[&str], message: Option<&str>) -> bool {
        let repeats = |message: &str| {
            let cited = sentences.iter().filter_map(|sentence| self.messages.get(&mark([*sentence])));
            cited.flatten().any(|dismissed| *dismissed == wording(message))
        };
        !self.marks.is_empty()
            && (self.marks.contains(&mark(sentences.iter().copied())) || message.is_some_and(repeats))
    }
}

impl<'a> FromIterator<&'a Dismissal> for Dismissals {
    fn from_iter<T: IntoIterator<Item = &'a Dismissal>>(dismissed: T) -> Self {
        let mut all = Self::default();
        for Dismissal { message, quotes, also, .. } in dismissed {
            all.marks.extend(also.iter().cloned().chain([mark(quotes.iter().map(String::as_str))]));
            for quote in quotes {
                all.messages.entry(mark([quote.as_str()])).or_default().push(wording(message));
            }
        }
        all
    }
}

/// Puts `dismissal` in place of any with this id. Says whether there was one.
pub(crate) fn set(path: &Path, id: &str, dismissal: Option<&Dismissal>) -> Result<bool> {
    let mut was_there = false;
    super::rewrite(path, |text| {
        let text = text.unwrap_or_else(|| NEW_FILE.into());
        parse_toml::<File>(&path.to_string_lossy(), &text)?;
        let mut file: DocumentMut = text.parse().map_err(|cause| Error::unwritable(path, &cause))?;
        let list = super::tables(&mut file, "dismissed");
        let is_it = |entry: &Table| entry.get("id").and_then(Item::as_str) == Some(id);
        was_there = list.iter().any(is_it);
        match dismissal {
            None => list.retain(|entry| !is_it(entry)),
            Some(_) if was_there => {}
            Some(Dismissal { id, message, quotes, also }) => list.push(Table::from_iter([
                ("id", value(id)),
                ("message", value(message)),
                ("quotes", super::list(quotes)),
                ("also", super::list(also)),
            ])),
        }
        Ok(file.to_string())
    })?;
    Ok(was_there)
}
