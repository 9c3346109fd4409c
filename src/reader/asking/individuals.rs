//! Whom and what a sentence is about. The models read names far better than pronouns, so each pronoun gets a stand-in.

use crate::Result;
use crate::english::{names, phrases, word_set, words};
use crate::models::extraction::Extractor;
use std::ops::Range;

/// The pronoun as the cast knows it, its other forms, its possessive, and its stand-in.
const PRONOUNS: [(&str, &str, &str, &str); 4] = [
    ("he", "him", "his", "Edwin"),
    ("she", "her", "her", "Edith"),
    ("I", "me", "my", "Robin"),
    ("it", "it", "its", "Avalon"),
];

/// So many sentences are asked what they are about.
const TOPIC_SENTENCES: usize = 6;

pub(super) struct Individuals {
    /// The sentence, with stand-ins.
    pub text: String,
    pub names: Vec<String>,
    /// Those of them that a fact may be about.
    pub subjects: Vec<String>,
    /// By each of `PRONOUNS`.
    meant: [Option<String>; 4],
    original: String,
}

/// Runs of capitalised words. One that opens the sentence must look like a name, or be one `elsewhere`.
pub(crate) fn names_in(text: &str, elsewhere: &[&str]) -> Vec<Range<usize>> {
    let all = words::split(text);
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, word) in all.iter().enumerate().filter(|(_, word)| word.may_be_a_name()) {
        let opens = at == 0 || text[..word.start].ends_with('"');
        let is_common = || {
            ["ed", "ing", "ly"].iter().any(|ending| word.lower.ends_with(ending))
                || (text[word.end()..].starts_with(',')
                    && !phrases!("^(who|whose|with)").is_match(text[word.end() + 1..].trim_start()))
                || all.get(at + 1).is_some_and(|next| {
                    ["in", "at", "to", "of", "by", "the", "she", "he", "later"].contains(&&next.lower[..])
                })
        };
        let is_known = || {
            names::sex_of_given_name(&word.lower).is_some()
                || elsewhere.iter().any(|other| other.contains(&format!(" {}", word.text)))
        };
        match found.last_mut() {
            Some(last) if &text[last.end..word.start] == " " => last.end = word.end(),
            _ if opens && is_common() && !is_known() => {}
            _ => found.push(word.start..word.end()),
        }
    }
    found
}

impl Individuals {
    /// Of the last of `sentences`: its people, or its individuals of the concept `thing`. With a thing, "the vessel" at
    /// the sentence's start is the passage's topic too.
    pub fn of(sentences: &[&str], thing: Option<&str>, model: &mut Extractor) -> Result<Self> {
        let is_of_things = thing.is_some();
        let (sentence, mut text, mut end) = (sentences[sentences.len() - 1], String::new(), 0);
        let all = words::split(sentence);
        for (at, word) in all.iter().enumerate() {
            let next = all
                .get(at + 1)
                .filter(|next| &sentence[word.end()..next.start] == " " && !words::is_function_word(&next.lower));
            let forms = |(plain, other, owning, _): &&(&str, &str, &str, &str)| {
                [plain, other, owning].iter().any(|form| form.eq_ignore_ascii_case(word.text))
            };
            if let Some((_, other, owning, name)) =
                PRONOUNS.iter().find(forms).filter(|found| is_of_things || found.0 != "it")
            {
                let owns = *owning == word.lower && (owning != other || next.is_some());
                text.extend([&sentence[end..word.start], name, if owns { "'s" } else { "" }]);
                end = word.end();
            } else if let Some(noun) = next
                .filter(|noun| is_of_things && at == 0 && word.lower == "the" && !noun.is_capitalised())
                .filter(|_| all.get(2).is_none_or(|name| !name.is_capitalised()))
            {
                (text, end) = (PRONOUNS[3].3.into(), noun.end());
            }
        }
        text += &sentence[end..];
        let mut names: Vec<String> = Vec::new();
        for name in names_in(&text, sentences).into_iter().filter(|name| is_of_things || may_be_someone(&text, name)) {
            names.extend((!names.iter().any(|known| *known == text[name.clone()])).then(|| text[name].to_owned()));
        }
        // A capital tells nothing of the first word.
        let is_met = |name: &str| sentences.iter().any(|other| other.contains(&format!(" {name}")));
        names.retain(|name| {
            !sentence.starts_with(&name[..])
                || !model.is_common(name)
                || is_met(name)
                || names::sex_of_given_name(&name.to_lowercase()).is_some()
        });
        let is_subject = |name: &&String| {
            !is_of_things
                || text.match_indices(&name[..]).any(|(at, _)| !is_governed(&text, at) || *name == PRONOUNS[3].3)
        };
        let subjects = names.iter().filter(is_subject).cloned().collect();
        let topic = thing.map(|thing| topic(thing, sentences, model)).transpose()?;
        let meant = PRONOUNS.map(|(pronoun, ..)| topic.clone().unwrap_or_else(|| meant_by(pronoun, sentences)));
        Ok(Self { text, names, subjects, meant, original: sentence.into() })
    }

    pub fn is_stand_in(&self, value: &str) -> bool {
        PRONOUNS.iter().any(|(.., name)| value.starts_with(name) && !self.original.contains(name))
    }

    /// `value` as the sentence has it. A pronoun that is in doubt is left for the cast. `None` if a stand-in is only part of it.
    pub fn restore(&self, value: &str, is_a_person: bool) -> Option<String> {
        match PRONOUNS
            .iter()
            .zip(&self.meant)
            .find(|((.., name), _)| value.contains(name) && !self.original.contains(name))
        {
            None => Some(value.into()),
            Some(((.., name), _)) if value != *name => value.strip_prefix(&format!("{name}'s ")).map(String::from),
            Some(((pronoun, ..), meant)) => meant.clone().or_else(|| is_a_person.then(|| (*pronoun).into())),
        }
    }
}

/// No person is "the" anything, and none is lived in.
fn may_be_someone(text: &str, name: &Range<usize>) -> bool {
    !phrases!("university|college|school|academy|institute|guild|company").is_match(&text[name.clone()])
        && words::split(&text[..name.start])
            .last()
            .is_none_or(|word| !word_set!("the a an no in at near as native").contains(&word.lower[..]))
}

/// Whether a preposition comes before it.
fn is_governed(text: &str, start: usize) -> bool {
    let before = words::split(&text[..start]).into_iter().rfind(|word| word.lower != "the");
    before.is_some_and(|word| word_set!("by from at in to of near under with for").contains(&word.lower[..]))
}

/// The thing that a passage is about.
fn topic(thing: &str, sentences: &[&str], model: &mut Extractor) -> Result<Option<String>> {
    let passage = sentences[sentences.len().saturating_sub(TOPIC_SENTENCES)..].join(" ");
    let answer = model.answer(&format!("What is the name of the {thing}?"), &passage)?.map(|(span, _)| span);
    let mut all = names_in(&passage, sentences).into_iter();
    let name = answer.and_then(|answer| all.find(|name| name.start < answer.end && answer.start < name.end));
    Ok(name.map(|name| passage[name].into()))
}

/// The last name to open a sentence, or else the first that is surely a name: a passage keeps to its subject.
/// Only for the pronoun that the passage uses first.
fn meant_by(pronoun: &str, sentences: &[&str]) -> Option<String> {
    let sex = names::sex_of_pronoun(pronoun);
    let all = sentences.iter().flat_map(|text| names_in(text, sentences).into_iter().map(move |name| (*text, name)));
    let given = |name: &str| names::sex_of_given_name(&words::split(name).first()?.lower);
    let fits = |(text, name): &(&str, Range<usize>)| {
        let own = given(&text[name.clone()]);
        may_be_someone(text, name) && names::may_agree(own, sex) && (text[name.clone()].contains(' ') || own.is_some())
    };
    let fitting: Vec<(&str, Range<usize>)> = all.filter(fits).collect();
    let opener = fitting.iter().rfind(|(text, name)| name.start == 0 && !text[name.end..].starts_with('\''));
    let first =
        sentences.iter().flat_map(|text| words::split(text)).find_map(|word| names::sex_of_pronoun(&word.lower));
    let (text, name) = opener.or(fitting.first()).filter(|_| sex.is_some() && sex == first)?;
    Some(text[name.clone()].into())
}
