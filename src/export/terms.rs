//! The words that a copy editor lists: places, unusual terms, and words that are spelt in two ways.

use crate::english::{calendar, names, phrases, words};
use crate::story::Story;
use std::collections::{BTreeMap, BTreeSet};
use unicode_normalization::UnicodeNormalization;

#[derive(Default)]
pub(super) struct Terms {
    pub places: BTreeMap<String, Use>,
    pub unusual: BTreeMap<String, Use>,
    pub variants: Vec<BTreeMap<String, Use>>,
}

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub first: usize,
    pub count: usize,
}

fn note(uses: &mut BTreeMap<String, Use>, word: &str, sentence: usize) {
    uses.entry(word.to_owned()).or_insert(Use { first: sentence, count: 0 }).count += 1;
}

/// `is_rare` says whether a word is unlike those of everyday English.
pub(super) fn of(story: &Story, is_rare: impl Fn(&str) -> bool) -> Terms {
    let (mut spellings, mut titles, mut places) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
    let is_a_name = |word: &words::Word| {
        word.may_be_a_name() && !calendar::is_calendar_word(&word.lower) && !names::is_title(&word.lower)
    };
    for sentence in story.premise..story.len() {
        let (text, all) = (story.text(sentence), words::split(story.text(sentence)));
        all.iter().for_each(|word| note(&mut spellings, &word.lower, sentence));
        let is_someone = |word: &words::Word| {
            story.cast.mentions[sentence]
                .iter()
                .any(|mention| mention.who.is_some() && (mention.start..mention.end).contains(&word.start))
        };
        let is_term = |word: &words::Word| is_a_name(word) && !is_someone(word);
        for run in all
            .chunk_by(|a, b| is_term(a) && is_term(b) && &text[a.end()..b.start] == " ")
            .filter(|run| is_term(&run[0]))
        {
            let (before, title) = (text[..run[0].start].trim_end(), &text[run[0].start..run[run.len() - 1].end()]);
            // After anything else, a capital may only begin the sentence.
            if before.ends_with(|last: char| last.is_alphanumeric() || last == ',') {
                note(&mut titles, title, sentence);
                let is_there = story
                    .facts_of(sentence)
                    .iter()
                    .any(|fact| ["at", "leave"].contains(&fact.call.as_str()) && fact.value.contains(title));
                if is_there || phrases!("(in|at|to|from|near|towards?|reached|left)$").is_match(before) {
                    places.insert(title);
                }
            }
        }
    }
    let mut groups: BTreeMap<String, BTreeMap<String, Use>> = BTreeMap::new();
    for (word, &used) in &spellings {
        groups.entry(skeleton(word)).or_default().insert(word.clone(), used);
    }
    let mut variants: Vec<_> = groups.into_values().filter(|group| group.len() > 1).collect();
    variants.extend(like_names(story));
    let (places, mut unusual): (BTreeMap<_, _>, BTreeMap<_, _>) =
        titles.into_iter().partition(|(title, _)| places.contains(title.as_str()));
    let named: BTreeSet<String> =
        places.keys().chain(unusual.keys()).flat_map(|title| words::split(title)).map(|word| word.lower).collect();
    let is_invented = |(word, used): &(String, Use)| {
        let is_plain =
            word.chars().all(char::is_alphabetic) && !named.contains(word) && story.cast.named(word).is_none();
        used.count > 1 && is_plain && is_rare(word) && is_rare(&words::stem(word))
    };
    unusual.extend(spellings.into_iter().filter(is_invented));
    Terms { places, unusual, variants }
}

/// A word without its hyphens and accents, and with British endings made American.
fn skeleton(word: &str) -> String {
    let mut bare: String = word.nfd().filter(|char| char.is_alphanumeric() || *char == '\'').collect();
    for (pattern, british, american) in [
        (phrases!(r"\w{3,}our\w*"), "our", "or"),
        (phrases!(r"\w{3,}is(e[sd]?|ing|ation)"), "is", "iz"),
        (phrases!(r"\w{3,}[tb]res?"), "re", "er"),
        (phrases!(r"\w{3,}ell(ed|ing|ers?)"), "ll", "l"),
        (phrases!(r"grey\w*"), "ey", "ay"),
        (phrases!(r"(to|after|back|for|up|down)wards"), "ds", "d"),
        (phrases!(r"(def|off|lic|pret)ences?"), "ce", "se"),
    ] {
        if let Some(at) = bare.rfind(british).filter(|_| pattern.is_match(&bare)) {
            bare.replace_range(at..at + british.len(), american);
        }
    }
    bare
}

/// Names of five letters or more that differ in one, such as Katherine and Katharine.
fn like_names(story: &Story) -> Vec<BTreeMap<String, Use>> {
    let mut parts: BTreeMap<String, Use> = BTreeMap::new();
    for form in story.cast.characters.iter().flat_map(|character| &character.forms) {
        for (part, &sentence) in form
            .parts
            .iter()
            .filter(|part| part.len() >= 5)
            .flat_map(|part| form.uses.iter().map(move |used| (part, used)))
        {
            note(&mut parts, &words::capitalised(part), sentence);
        }
    }
    let parts: Vec<(String, Use)> = parts.into_iter().collect();
    let mut alike = Vec::new();
    for (index, one) in parts.iter().enumerate() {
        let with_its_initial =
            parts[index + 1..].iter().take_while(|other| other.0.chars().next() == one.0.chars().next());
        let near = with_its_initial
            .filter(|other| strsim::osa_distance(&one.0, &other.0) == 1 && other.0 != format!("{}s", one.0));
        alike.extend(near.map(|other| BTreeMap::from([one.clone(), other.clone()])));
    }
    alike
}
