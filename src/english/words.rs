//! Words, their stems, and the small words that bend a sentence's meaning.

use super::{phrases, word_set};
use regex::Regex;
use rust_stemmers::{Algorithm, Stemmer};
use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Debug)]
pub(crate) struct Word<'a> {
    /// Without `'s` or `'d`.
    pub text: &'a str,
    pub lower: String,
    pub start: usize,
    pub is_possessive: bool,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn may_be_a_name(&self) -> bool {
        self.is_capitalised() && !is_function_word(&self.lower)
    }

    /// True too in scripts that have no capitals.
    pub fn is_capitalised(&self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() && !first.is_lowercase())
    }
}

pub(crate) fn split(text: &str) -> Vec<Word<'_>> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+(?:['-]\w+)*").unwrap());
    WORD.find_iter(text)
        .map(|found| {
            let (bare, ending) = match found.as_str().rsplit_once('\'') {
                Some((bare, ending)) if ["s", "d", "ll", "m", "re", "ve"].contains(&ending.to_lowercase().as_str()) => {
                    (bare, ending)
                }
                _ => (found.as_str(), ""),
            };
            Word {
                text: bare,
                lower: bare.to_lowercase(),
                start: found.start(),
                is_possessive: ending.eq_ignore_ascii_case("s"),
            }
        })
        .collect()
}

pub(crate) fn stem(lower: &str) -> String {
    static BASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let rows = include_str!("lists/irregular_verbs.txt").lines().filter_map(|line| line.split_once(' '));
        rows.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
    });
    static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
    STEMMER.stem(BASES.get(lower).unwrap_or(&lower)).into_owned()
}

/// The stems of the words that carry meaning. The parts of a hyphenated word count apart.
pub(crate) fn stems(text: &str) -> Vec<String> {
    let words = split(text);
    words.iter().flat_map(|word| word.lower.split('-')).filter(|part| !is_function_word(part)).map(stem).collect()
}

pub(crate) fn share_a_word(one: &str, other: &str) -> bool {
    let others = stems(other);
    stems(one).iter().any(|stem| others.contains(stem))
}

pub(crate) fn is_function_word(lower: &str) -> bool {
    lower.ends_with("n't")
        || word_set!(
            "a an the this that these those my your his her hers its our their mine yours i me you he him she it we us they them \
             myself yourself himself herself itself themselves who whom whose which what when where why how there here \
             am is are was were be been being have has had having do does did would shall should can could might must cannot \
             and or but nor so yet if then than as because though although while until till since once not no never \
             of in on at to for from by with without about into onto over under up down out off through across after before \
             behind beside between among against upon near very too also just only even still quite rather such own same \
             some any all each every both either neither another other much more most oh ah yes well now ever again \
             everyone everybody someone somebody anyone anybody nobody none nothing something anything everything"
        )
        .contains(lower)
}

pub(crate) fn is_speech_verb(lower: &str) -> bool {
    word_set!(include_str!("lists/speech_verbs.txt")).contains(lower)
}

pub(crate) fn is_negated(text: &str) -> bool {
    phrases!(r"not|no|never|none|nor|neither|cannot|without|unable|nobody|nothing|\w+n't").is_match(text)
}

/// Whether the words speak of what might be, or be like, and not of what is.
pub(crate) fn is_supposed(text: &str) -> bool {
    phrases!(r"would|could|might|should|shall|will|if|as though|unless|wish\w*|hop(ed?|es|ing)|want\w*|imagin\w+|suppos\w+|perhaps|maybe|pretend\w*|meant to|going to|\w+'ll")
        .is_match(text)
}

/// The clause of `text` that holds the byte at `offset`, up to that byte.
pub(crate) fn clause_before(text: &str, offset: usize) -> &str {
    static BOUNDARY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[,;:—"]| (and|but|so|then|when|while|because) "#).unwrap());
    let before = &text[..offset];
    &before[BOUNDARY.find_iter(before).last().map_or(0, |found| found.end())..]
}

/// Where the first word of `text` that has this stem begins.
pub(crate) fn find(text: &str, wanted: &str) -> Option<usize> {
    split(text).iter().find(|word| word.lower.split('-').any(|part| stem(part) == wanted)).map(|word| word.start)
}

/// The stem of the noun that a phrase is about: "key" in "the iron key to the cellar".
pub(crate) fn head(phrase: &str) -> Option<String> {
    let words = split(phrase);
    let is_link =
        |word: &Word| word_set!("of to for from in on at with by under that which").contains(word.lower.as_str());
    let end = words.iter().skip(1).position(is_link).map_or(words.len(), |at| at + 1);
    let is_measure =
        end < words.len() && word_set!("pair piece set bit sheet bunch").contains(words[end - 1].lower.as_str());
    words[..if is_measure { words.len() } else { end }]
        .iter()
        .rfind(|word| !is_function_word(&word.lower))
        .map(|word| stem(&word.lower))
}

pub(crate) fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().map(|first| first.to_uppercase().chain(chars).collect()).unwrap_or_default()
}

/// A template with each `{name}` replaced. In one pass, so that a value which holds braces stays text.
pub(crate) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let value = |name: &str| values.iter().find(|(known, _)| *known == name).map(|(_, value)| *value);
    let mut pieces = template.split('{');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| match piece.split_once('}').and_then(|(name, rest)| value(name).zip(Some(rest))) {
        Some((value, rest)) => text + value + rest,
        None => text + "{" + piece,
    })
}
