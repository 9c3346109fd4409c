//! Titles, given names and nouns for people, and what they say of a person's sex. All in lower case.

use super::word_set;
use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sex {
    Female,
    Male,
}

pub(crate) fn may_agree(one: Option<Sex>, other: Option<Sex>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}

fn sex(is_female: bool, is_male: bool) -> Option<Sex> {
    is_female.then_some(Sex::Female).or(is_male.then_some(Sex::Male))
}

pub(crate) fn sex_of_title(word: &str) -> Option<Sex> {
    let women = word_set!(
        "mrs miss ms madam madame mme mlle mademoiselle mistress lady dame queen princess duchess countess baroness empress \
         aunt auntie aunty sister mother granny grandma grandmother widow dona doña senhora señora signora frau fräulein tia tía"
    );
    let men = word_set!(
        "mr mister master sir lord king prince duke count baron emperor earl squire uncle brother father grandpa grandad \
         grandfather don senhor señor signor herr monsieur tio tío friar"
    );
    sex(women.contains(word), men.contains(word))
}

pub(crate) fn is_title(word: &str) -> bool {
    sex_of_title(word).is_some()
        || word_set!(
            "dr doctor prof professor captain capt colonel col major general gen admiral commander lieutenant lt sergeant sgt \
             corporal private detective inspector constable officer sheriff deputy marshal judge justice reverend rev pastor \
             bishop rabbi nurse chief mayor senator president governor agent cousin old young little poor dear"
        )
        .contains(word)
}

pub(crate) fn is_abbreviated_title(word: &str) -> bool {
    word_set!("mr mrs ms dr prof st mt capt col gen lt sgt rev hon messrs mme mlle").contains(word)
}

/// A word that may stand inside a name without a capital.
pub(crate) fn is_particle(word: &str) -> bool {
    word_set!("de da di du del della van von der den la le al el bin ibn").contains(word)
}

pub(crate) fn sex_of_given_name(word: &str) -> Option<Sex> {
    sex(
        word_set!(include_str!("lists/women.txt")).contains(word),
        word_set!(include_str!("lists/men.txt")).contains(word),
    )
}

pub(crate) fn sex_of_pronoun(word: &str) -> Option<Sex> {
    sex(["she", "her", "hers", "herself"].contains(&word), ["he", "him", "his", "himself"].contains(&word))
}

/// `Some` for a noun that means a person, holding the sex if the noun tells it.
pub(crate) fn person_noun(word: &str) -> Option<Option<Sex>> {
    static NOUNS: LazyLock<HashMap<&str, Option<Sex>>> = LazyLock::new(|| {
        let rows = include_str!("lists/person_nouns.txt").lines().filter_map(|line| line.split_once(' '));
        rows.flat_map(|(mark, nouns)| nouns.split(' ').map(move |noun| (noun, sex(mark == "f", mark == "m")))).collect()
    });
    NOUNS.get(word).copied()
}

/// The given names that `short` is a usual pet form of.
pub(crate) fn formal_names(short: &str) -> &'static [&'static str] {
    static FORMAL: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
        let mut formal: HashMap<&str, Vec<&str>> = HashMap::new();
        for (name, forms) in include_str!("lists/nicknames.txt").lines().filter_map(|line| line.split_once(' ')) {
            forms.split(' ').for_each(|form| formal.entry(form).or_default().push(name));
        }
        formal
    });
    FORMAL.get(short).map_or(&[], Vec::as_slice)
}
