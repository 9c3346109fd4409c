//! Who a reader meant by "Mrs Aldous", "she", "I" or "Ada's brother" in a given sentence.

use super::{Cast, Kind, Mention, Who};
use crate::english::kin::Relation;
use crate::english::names;
use crate::english::phrases;
use crate::english::words::{self, Word};
use crate::manuscript::Sentence;

/// Where a call was made: the sentence, and the byte of it that the call is about.
#[derive(Clone, Copy)]
struct Spot<'a> {
    index: usize,
    sentence: &'a Sentence,
    at: usize,
}

impl Cast {
    /// The character, and how sure that is. "Everyone" and "they" are nobody.
    pub fn resolve(&mut self, written: &str, index: usize, sentence: &Sentence, at: usize) -> Option<(Who, f32)> {
        self.resolve_at(written, Spot { index, sentence, at })
    }

    fn resolve_at(&mut self, written: &str, spot: Spot) -> Option<(Who, f32)> {
        let lower = written.trim().to_lowercase();
        if ["i", "me", "my", "myself"].contains(&lower.as_str()) {
            return if spot.sentence.is_speech_at(spot.at) {
                Some((self.speakers[spot.index]?, 0.8))
            } else {
                Some((self.narrators[spot.index], 1.0))
            };
        }
        // A premise may speak of the narrator, and a story be told to "you".
        if lower.ends_with("narrator") || (lower == "you" && spot.sentence.speech.is_empty()) {
            return Some((self.narrators[spot.index], 1.0));
        }
        let is_addressed = spot.sentence.is_speech_at(spot.at)
            && phrases!("your?").is_match(words::clause_before(&spot.sentence.text, spot.at));
        if lower == "you" || (is_addressed && names::sex_of_pronoun(&lower).is_some()) {
            return Some((self.hearers[spot.index].unwrap_or(self.narrators[spot.index]), 0.6));
        }
        if let Some(sex) = names::sex_of_pronoun(&lower) {
            return Some((
                self.nearest(spot, |mention| mention.kind == Kind::Pronoun && mention.sex == Some(sex))?.who?,
                0.7,
            ));
        }
        let words = words::split(written);
        let is_family = Relation::named(written).is_some_and(Relation::is_sole);
        match self.named(written).filter(|_| words.iter().any(Word::is_capitalised) && !is_family) {
            Some(who) => Some(self.confirm(who, spot)),
            None => self.described(written, &words, spot),
        }
    }

    /// The last fitting mention before the spot, or else the first after it.
    fn nearest(&self, spot: Spot, fits: impl Fn(&Mention) -> bool) -> Option<&Mention> {
        let in_speech = spot.sentence.is_speech_at(spot.at);
        let mut fitting =
            self.mentions[spot.index].iter().filter(|mention| mention.in_speech == in_speech && fits(mention));
        fitting.clone().rfind(|mention| mention.start <= spot.at).or_else(|| fitting.next())
    }

    /// The reader's commonest fault is the wrong name for a pronoun, so its choice is held against ours.
    fn confirm(&self, who: Who, spot: Spot) -> (Who, f32) {
        // The one who tells the story is never "he" or "she" in it.
        let agrees = |mention: &Mention| {
            names::may_agree(mention.sex, self.characters[who].sex)
                && (mention.in_speech || who != self.narrators[spot.index])
        };
        let nearest = self.nearest(spot, |_| true);
        let owner = nearest.filter(|mention| {
            mention.kind == Kind::Pronoun && mention.is_possessive && (mention.end..mention.end + 16).contains(&spot.at)
        });
        let pronoun = self.nearest(spot, |mention| mention.kind == Kind::Pronoun);
        let any_agrees = self.nearest(spot, |mention| mention.kind == Kind::Pronoun && agrees(mention)).is_some();
        let is_named = self.mentions_of(who, spot.index).any(|mention| mention.kind == Kind::Name);
        let in_speech = spot.sentence.is_speech_at(spot.at);
        let says_you = in_speech && phrases!("your?").is_match(&spot.sentence.text);
        let is_meant =
            self.mentions_of(who, spot.index).next().is_some() || (says_you && self.hearers[spot.index] == Some(who));
        // Someone else stands before the words, and this person only after them.
        let comes_after = self.mentions_of(who, spot.index).all(|mention| mention.start > spot.at + 40) && !says_you;
        let leads = nearest.filter(|mention| comes_after && mention.start <= spot.at && !mention.is_possessive);
        match (owner.or(leads).filter(|mention| mention.kind == Kind::Pronoun && !agrees(mention)), nearest) {
            (Some(pronoun), _) => pronoun.who.map_or((who, 0.1), |other| (other, 0.7)),
            _ if leads.is_some_and(|mention| mention.kind == Kind::Name) => (who, 0.15),
            _ if is_named && says_you => (who, 0.9),
            (_, Some(Mention { kind: Kind::First, who: Some(other), .. }))
                if !is_named && *other != who && !any_agrees && !says_you =>
            {
                (*other, 0.6)
            }
            _ if is_meant => (who, 1.0),
            _ if says_you => (self.hearers[spot.index].unwrap_or(who), 0.5),
            _ => match pronoun {
                Some(pronoun) if !any_agrees => pronoun.who.map_or((who, 0.1), |other| (other, 0.6)),
                Some(_) => (who, 0.6),
                None => (who, 0.7),
            },
        }
    }

    fn described(&mut self, written: &str, words: &[Word], spot: Spot) -> Option<(Who, f32)> {
        let noun = words.last().filter(|word| !words::is_function_word(&word.lower))?;
        let relation = Relation::named(noun.text);
        let owner = match words.iter().rfind(|word| word.is_possessive) {
            Some(owner) => self.resolve_at(&written[..owner.end()], spot),
            None if ["my", "his", "her"].contains(&words[0].lower.as_str()) => self.resolve_at(words[0].text, spot),
            // To the one who tells the story, "Dad" is "my father".
            None if relation.is_some_and(Relation::is_sole) && noun.is_capitalised() => {
                Some((self.narrators[spot.index], 1.0))
            }
            None => None,
        };
        let key =
            (owner.map(|(who, _)| who), relation.map_or(noun.lower.as_str(), |relation| relation.word()).to_owned());
        let is_anyone =
            ["man", "woman", "boy", "girl", "child", "person", "lady", "gentleman", "fellow", "people", "men"]
                .contains(&noun.lower.as_str());
        let sureness = match (owner, relation) {
            (Some((_, sureness)), Some(relation)) if relation.is_sole() => sureness,
            _ if noun.is_capitalised() => 0.9,
            _ if is_anyone => 0.2,
            (_, Some(_)) => 0.5,
            _ => 0.8,
        };
        let known = self.by_description.get(&key).copied();
        let as_name = || {
            self.named(&words::capitalised(noun.text))
                .or(self.named(&key.1))
                .filter(|_| owner.is_none_or(|(who, _)| who == self.narrators[spot.index]))
        };
        let who = known
            .or_else(as_name)
            .or_else(|| self.family_name(relation?, owner?.0 == self.narrators[spot.index]))
            .unwrap_or_else(|| {
                let name = match key.0 {
                    Some(owner) => format!("{}'s {}", self.name(owner), key.1),
                    None if noun.is_capitalised() => written.to_owned(),
                    None => format!("the {}", key.1),
                };
                self.add(name, relation.and_then(|relation| relation.sex).or(names::person_noun(&noun.lower).flatten()))
            });
        self.by_description.insert(key, who);
        // The noun is that person's mention here; without it, so is a pronoun that has no one else.
        let has_noun = words::find(&spot.sentence.text, &words::stem(&noun.lower)).is_some();
        let sex = self.characters[who].sex;
        for mention in self.mentions[spot.index].iter_mut().filter(|mention| mention.who.is_none() && !is_anyone) {
            let is_theirs = match mention.kind {
                Kind::Noun => spot.sentence.text[mention.start..mention.end].to_lowercase() == noun.lower,
                kind => kind == Kind::Pronoun && !has_noun && names::may_agree(mention.sex, sex),
            };
            mention.who = is_theirs.then_some(who);
        }
        Some((who, sureness))
    }

    /// The character called "Dad" or "Mum", for the narrator's father or mother.
    fn family_name(&self, relation: Relation, is_narrators: bool) -> Option<Who> {
        self.characters.iter().position(|character| {
            is_narrators
                && relation.is_sole()
                && !character.forms.is_empty()
                && Relation::named(&character.name) == Some(relation)
        })
    }

    /// In "her brother Pip" or "Pip is my brother", who is the relative and whose, as far as the
    /// words at `at` settle it. The reader often takes the wrong person here, or turns the tie round.
    pub fn tie(&self, index: usize, sentence: &Sentence, at: usize) -> [Option<&Mention>; 2] {
        let (text, mentions) = (&sentence.text, &self.mentions[index]);
        let gap = |from: usize, to: usize| text.get(from..to).unwrap_or(";").trim_start_matches("'s").trim();
        let is_adjectives = |gap: &str| {
            gap.split(' ').count() <= 2
                && gap.split(' ').all(|word| {
                    word.chars().all(char::is_alphabetic)
                        && (word == "only" || word == "own" || !words::is_function_word(word))
                })
        };
        let owner = mentions
            .iter()
            .rfind(|mention| mention.end < at)
            .filter(|mention| mention.is_possessive && is_adjectives(gap(mention.end, at)));
        let end = text[at..].find(|c: char| !c.is_alphabetic()).map_or(text.len(), |length| at + length);
        let after = mentions.iter().find(|mention| {
            mention.kind == Kind::Name
                && !mention.is_possessive
                && ["", ","].contains(&gap(end, mention.start))
                && mention.start > end
                && !text[end..].starts_with('\'')
        });
        let is_linked = |mention: &&Mention| {
            owner.is_some_and(|owner| {
                mention.end < owner.start && ["is", "was", ",", "", "'m", "am"].contains(&gap(mention.end, owner.start))
            })
        };
        [after.or_else(|| mentions.iter().find(|mention| mention.kind != Kind::Noun && is_linked(mention))), owner]
    }

    /// From now on "the landlord", or "Ada's brother", is this person, unless the words are taken.
    pub fn describe(&mut self, who: Who, owner: Option<Who>, noun: &str) {
        let noun = Relation::named(noun)
            .map(|relation| relation.word().to_owned())
            .or_else(|| words::split(noun).pop().map(|word| word.lower));
        self.by_description.entry((owner, noun.unwrap_or_default())).or_insert(who);
    }
}
