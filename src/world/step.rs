//! What one sentence changed.

use crate::story::Story;
use crate::{Passage, World};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// A sentence, and what it changed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// From 1.
    pub number: usize,
    /// The sentence.
    pub sentence: Passage,
    /// Empty if it changed nothing.
    pub changes: Vec<Difference>,
}

/// An attribute before and after a sentence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The character or thing.
    pub name: String,
    /// Such as `eyes` or `place`.
    pub attribute: String,
    /// `None` if it was unknown.
    pub from: Option<String>,
    /// `None` if it was cleared.
    pub to: Option<String>,
}

impl World {
    /// After the sentence `number`, counted from 1.
    pub(crate) fn after(story: &Story, number: usize) -> Self {
        let (before, after) = (Self::of(story, number - 1), Self::of(story, number));
        let changes = before.differences(&after);
        Self {
            step: Some(Step { number: number - story.first, sentence: story.manuscript.passage(number - 1), changes }),
            ..after
        }
    }

    pub(crate) fn differences(&self, later: &Self) -> Vec<Difference> {
        let (before, after) = (self.values(), later.values());
        let difference = |key: &(&str, &str)| Difference {
            name: key.0.into(),
            attribute: key.1.into(),
            from: before.get(key).map(|values| values.join(", ")),
            to: after.get(key).map(|values| values.join(", ")),
        };
        let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        keys.into_iter().map(difference).filter(|change| change.from != change.to).collect()
    }

    /// By name and attribute.
    pub(crate) fn values(&self) -> BTreeMap<(&str, &str), Vec<&str>> {
        let people = self.characters.iter().map(|character| (&character.name, &character.details));
        let mut values: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for (name, details) in people.chain(self.things.iter().map(|thing| (&thing.name, &thing.details))) {
            for detail in details {
                values.entry((name.as_str(), detail.attribute.as_str())).or_default().push(&detail.value);
            }
        }
        values
    }
}
