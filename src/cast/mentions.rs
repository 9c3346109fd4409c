//! Every word that refers to a person, and who is most in mind when a pronoun comes.

use super::forms::Found;
use super::{Cast, Kind, Mention, Who};
use crate::english::names::{self, Sex};
use crate::english::word_set;
use crate::english::words::{self, Word};
use crate::manuscript::Manuscript;

/// Only names are resolved here; `speakers` resolves the rest as it follows the story.
pub(super) fn find(manuscript: &Manuscript, found: &Found, cast: &Cast) -> Vec<Vec<Mention>> {
    let in_sentence = |(sentence, places): (&crate::manuscript::Sentence, &Vec<(std::ops::Range<usize>, usize)>)| {
        let words = words::split(&sentence.text);
        let mut mentions: Vec<Mention> = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let in_speech = sentence.is_speech_at(word.start);
            let mut mention = Mention {
                start: word.start,
                end: word.end(),
                kind: Kind::Name,
                who: None,
                sex: None,
                is_possessive: word.is_possessive,
                in_speech,
            };
            if let Some((range, id)) = places.iter().find(|(range, _)| range.contains(&word.start)) {
                if word.end() < range.end {
                    continue;
                }
                mention.start = range.start;
                mention.who = cast.by_name.get(&found.names[*id].key()).copied();
                mention.sex = mention.who.and_then(|who| cast.characters[who].sex);
            } else if let Some(sex) = names::sex_of_pronoun(&word.lower) {
                let owns = words.get(at + 1).is_some_and(|next| {
                    next.start == word.end() + 1 && (!words::is_function_word(&next.lower) || next.lower == "own")
                });
                (mention.kind, mention.sex) = (Kind::Pronoun, Some(sex));
                mention.is_possessive = word.lower == "his" || (word.lower == "her" && owns);
            } else if ["i", "me", "my", "myself"].contains(&word.lower.as_str()) {
                (mention.kind, mention.is_possessive) = (Kind::First, word.lower == "my");
            } else if let Some(sex) =
                names::person_noun(&word.lower).filter(|_| introduces_someone(&sentence.text, &words, at))
            {
                (mention.kind, mention.sex) = (Kind::Noun, sex);
            } else {
                continue;
            }
            // In "her brother Pip", the noun is Pip.
            if mention.kind == Kind::Name {
                mentions.pop_if(|last| {
                    last.kind == Kind::Noun && [" ", ", "].contains(&&sentence.text[last.end..mention.start])
                });
            }
            mentions.push(mention);
        }
        mentions
    };
    manuscript.sentences.iter().zip(&found.places).map(in_sentence).collect()
}

/// "The old sailor" is someone; "she was a sailor" and "like a sailor" are no one new.
fn introduces_someone(text: &str, words: &[Word], at: usize) -> bool {
    let is_determiner = |word: &Word| {
        word.is_possessive || word_set!("the a an his her my our their that this").contains(word.lower.as_str())
    };
    let Some(first) = (at.saturating_sub(3)..at).rfind(|&before| is_determiner(&words[before])) else { return false };
    let describes = |before: &Word| {
        word_set!("was is were been be am as like became for").contains(before.lower.as_str()) || before.is_possessive
    };
    let in_apposition = text[..words[first].start].ends_with(", ") && first > 1 && words[first - 1].is_capitalised();
    !words[..first].last().is_some_and(describes) && !in_apposition
}

/// The people lately mentioned, each with a weight that fades sentence by sentence.
#[derive(Clone, Default)]
pub(super) struct Attention(Vec<(Option<Who>, Option<Sex>, f32)>);

impl Attention {
    pub fn fade(&mut self) {
        self.0.iter_mut().for_each(|(.., weight)| *weight *= 0.6);
        self.0.sort_by(|a, b| b.2.total_cmp(&a.2));
        self.0.truncate(12);
    }

    /// `who` is `None` for someone known only by a noun.
    pub fn notice(&mut self, who: Option<Who>, sex: Option<Sex>, added: f32) {
        match self.0.iter_mut().find(|(other, their_sex, _)| *other == who && (who.is_some() || *their_sex == sex)) {
            Some((.., weight)) => *weight = weight.max(added) + weight.min(added) * 0.25,
            None => self.0.push((who, sex, added)),
        }
    }

    pub fn likeliest(&self, sex: Option<Sex>, except: &[Option<Who>]) -> Option<Who> {
        let weight = |(_, theirs, weight): &&(Option<Who>, Option<Sex>, f32)| {
            if theirs.is_some() { *weight } else { weight * 0.5 }
        };
        let fitting = self
            .0
            .iter()
            .filter(|(who, theirs, _)| names::may_agree(sex, *theirs) && (who.is_none() || !except.contains(who)));
        fitting.max_by(|a, b| weight(a).total_cmp(&weight(b)))?.0
    }
}
