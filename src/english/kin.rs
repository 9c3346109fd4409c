//! Words for relatives.

use super::names::Sex;
use super::words;

/// A tie, as `asp_modules/family.lp` names it, then its words for a man, a woman and either.
const TIES: [(&str, [&str; 3]); 9] = [
    ("parent", ["father dad daddy papa pa", "mother mum mummy mom mommy mama mamma ma", "parent"]),
    ("child", ["son", "daughter", "child"]),
    ("sibling", ["brother", "sister", "sibling twin"]),
    ("spouse", ["husband widower", "wife widow", "spouse"]),
    ("grandparent", ["grandfather grandpa grandad granddad", "grandmother grandma granny gran", "grandparent"]),
    ("grandchild", ["grandson", "granddaughter", "grandchild"]),
    ("uncle", ["uncle", "aunt auntie aunty", "uncle"]),
    ("nephew", ["nephew", "niece", "nephew"]),
    ("cousin", ["cousin", "cousin", "cousin"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Relation {
    pub tie: &'static str,
    pub sex: Option<Sex>,
}

impl Relation {
    /// "elder brother" is a relation; "brother-in-law" and "husband's nephew" are not followed.
    pub fn named(phrase: &str) -> Option<Self> {
        let words = words::split(phrase);
        let is_removed = |word: &words::Word| {
            word.is_possessive || ["great", "step", "foster", "former", "future", "law"].contains(&word.lower.as_str())
        };
        let last = &words.last().filter(|_| !words.iter().any(is_removed))?.lower;
        TIES.iter().find_map(|(tie, columns)| {
            let sex = match columns.each_ref().map(|column| column.split(' ').any(|word| word == last)) {
                [false, false, false] => return None,
                [true, false, _] => Some(Sex::Male),
                [false, true, _] => Some(Sex::Female),
                _ => None,
            };
            Some(Self { tie, sex })
        })
    }

    /// The same, by blood or by marriage.
    pub fn or_in_law(phrase: &str) -> Option<Self> {
        Self::named(phrase.trim_end_matches("-in-law"))
    }

    pub fn ties() -> impl Iterator<Item = &'static str> {
        TIES.iter().map(|(tie, _)| *tie)
    }

    pub fn word(self) -> &'static str {
        let column = self.sex.map_or(2, |sex| usize::from(sex == Sex::Female));
        TIES.iter()
            .find(|(tie, _)| *tie == self.tie)
            .and_then(|(_, columns)| columns[column].split(' ').next())
            .unwrap_or(self.tie)
    }

    /// Whether a person usually has only one.
    pub fn is_sole(self) -> bool {
        matches!(self.tie, "parent" | "spouse") && self.sex.is_some()
    }
}

/// Whether it is a word like "aunt" or "aunts".
pub(crate) fn is_relative(word: &super::words::Word) -> bool {
    Relation::or_in_law(word.lower.trim_end_matches('s')).is_some()
}
