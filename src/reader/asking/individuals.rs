//! Whom and what a sentence is about. The models read names far better than pronouns, so each pronoun gets a stand-in.

use crate::english::{names, words};
use std::ops::Range;

/// The pronoun as the cast knows it, its other forms, its possessive, and its stand-in.
const PRONOUNS: [(&str, &str, &str, &str); 4] = [
    ("he", "him", "his", "Edwin"),
    ("she", "her", "her", "Edith"),
    ("I", "me", "my", "Robin"),
    ("it", "it", "its", "Avalon"),
];

pub(super) struct Individuals {
    /// The sentence, with stand-ins.
    pub text: String,
    pub names: Vec<String>,
    /// What the passage is about, which a thing's pronoun is taken to mean.
    topic: Option<String>,
    original: String,
}

/// Runs of capitalised words. One that opens the sentence must look like a name, or be one `elsewhere`.
pub(crate) fn names_in(text: &str, elsewhere: &[&str]) -> Vec<Range<usize>> {
    let all = words::split(text);
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, word) in
        all.iter().enumerate().filter(|(_, word)| word.is_capitalised() && !words::is_function_word(&word.lower))
    {
        let opens = at == 0 || text[..word.start].ends_with('"');
        let is_common = || {
            ["ed", "ing", "ly"].iter().any(|ending| word.lower.ends_with(ending))
                || text[word.end()..].starts_with(',')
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
    /// Of the last of `sentences`. With `is_of_things`, "the vessel" at its start is the passage's topic too.
    pub fn of(sentences: &[&str], is_of_things: bool) -> Self {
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
            } else if let Some(noun) =
                next.filter(|noun| is_of_things && at == 0 && word.lower == "the" && !noun.is_capitalised())
            {
                (text, end) = (PRONOUNS[3].3.into(), noun.end());
            }
        }
        text += &sentence[end..];
        let mut names: Vec<String> = Vec::new();
        for name in names_in(&text, sentences).into_iter().map(|range| &text[range]) {
            names.extend((!names.iter().any(|known| known == name)).then(|| name.to_owned()));
        }
        let opener = |text: &&str| {
            names_in(text, sentences)
                .first()
                .filter(|name| name.start <= "The ".len())
                .map(|name| text[name.clone()].to_owned())
        };
        let first =
            || sentences.iter().find_map(|text| Some(text[names_in(text, sentences).first()?.clone()].to_owned()));
        Self {
            text,
            names,
            original: sentence.into(),
            topic: sentences[..1]
                .iter()
                .find_map(opener)
                .or_else(|| sentences.iter().rev().find_map(opener))
                .or_else(first),
        }
    }

    /// `value` as the sentence has it. A person's pronoun is left for the cast. `None` if a stand-in is only part of it.
    pub fn restore(&self, value: &str, is_a_person: bool) -> Option<String> {
        match PRONOUNS.iter().find(|pronoun| value.contains(pronoun.3) && !self.original.contains(pronoun.3)) {
            None => Some(value.into()),
            Some((.., name)) if value != *name => value.strip_prefix(&format!("{name}'s ")).map(String::from),
            Some((pronoun, ..)) if is_a_person => Some((*pronoun).into()),
            Some(_) => self.topic.clone(),
        }
    }
}
