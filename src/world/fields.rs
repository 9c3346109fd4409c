//! The fields that a schema has beyond those of `fiction`, as its Python set them.

use crate::schema::{Changes, Holds};
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub sentence: usize,
    /// As the cast spells it, for a character.
    pub name: String,
    pub field: String,
    pub keys: Vec<String>,
    /// Empty when a field is cleared.
    pub value: String,
    pub undoes: bool,
    pub holds: Holds,
    pub changes: Changes,
    /// Words that ask for this field, in lower case.
    pub asks: Vec<String>,
    pub says: String,
}

/// What each name's attributes hold, as the changes that put it there.
pub(crate) type Fields<'a> = BTreeMap<&'a str, BTreeMap<String, Vec<&'a Change>>>;

impl Change {
    pub fn attribute(&self) -> String {
        self.keys.iter().fold(self.field.clone(), |attribute, key| format!("{attribute} ({key})"))
    }
}

/// After the first `end` sentences.
pub(crate) fn at(changes: &[Change], end: usize) -> Fields<'_> {
    let mut fields = Fields::new();
    for change in changes.iter().take_while(|change| change.sentence < end) {
        let held = fields.entry(&change.name).or_default().entry(change.attribute()).or_default();
        held.retain(|earlier| change.holds == Holds::Many && earlier.value != change.value);
        held.extend((!change.undoes).then_some(change));
    }
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_holds_only_what_was_set_by_then_and_never_too_much() {
        let mut random = fastrand::Rng::with_seed(4);
        let change = |sentence: usize| {
            let holds = if random.bool() { Holds::One } else { Holds::Many };
            let (name, value, undoes) = (random.u8(..2).to_string(), random.u8(..3).to_string(), random.u8(..4) == 0);
            let (field, keys, asks, says) = (format!("{holds:?}"), Vec::new(), Vec::new(), String::new());
            Change { sentence, name, field, keys, value, undoes, holds, changes: Changes::Freely, asks, says }
        };
        let changes: Vec<Change> = (0..200).map(change).collect();
        for (end, last) in (1..).zip(&changes) {
            let fields = at(&changes, end);
            for held in fields.values().flat_map(BTreeMap::values) {
                assert!(held.iter().all(|one| one.sentence < end
                    && !one.undoes
                    && held.len() <= if one.holds == Holds::One { 1 } else { 3 }));
            }
            assert_eq!(fields[&last.name[..]][&last.field].iter().any(|one| one.value == last.value), !last.undoes);
        }
    }
}
