//! What a sentence says of where and when, for the check on places.

use crate::cast::{Kind, Who};
use crate::english::{calendar, numbers, phrases, word_set, words};
use crate::story::Story;
use crate::world::{Fact, Standing};

pub(super) fn says_same_time(text: &str) -> bool {
    phrases!("meanwhile|meantime|simultaneously|just then|(same|(that|this) (very|exact|precise)) (moment|time|instant|hour|minute|stroke|second|sunrise|sunset|dawn|noon|midnight)|right (now|then)|at once,? in|while (he|she|I|we) (was|were|is|am|are)|(was|were|is|are|am) also (in|at|on|standing|sitting)|at that (moment|instant|hour)|all (the|that|this) (while|time)|while [^,]{0,30} still").is_match(text)
}

pub(super) fn says_it_lasts(text: &str) -> bool {
    phrases!("(all|all of|all through the|whole|whole of|entire|rest of the|throughout the|throughout) ((\\w+ )?\\w*day|night|morning|afternoon|evening|week|month|year|summer|winter|\\w+(ary|ber)|march|april|may|june|july|august)|until|till|stay(ed|s) behind|never (once )?(left|leaves)|(not|n.t) leave|without leaving|hours").is_match(text) && !phrases!("had (been|spent)").is_match(text)
}

/// The words of a sentence's clock time, if it has one: `noon`, or `nine`.
pub(super) fn clock(story: &Story, sentence: usize) -> Vec<String> {
    let times =
        story.facts_of(sentence).iter().filter(|fact| fact.call == "time" && fact.standing == Standing::Narrated);
    let stems: Vec<String> = times.flat_map(|fact| words::stems(&fact.value)).collect();
    let is_hour = |stem: &String| {
        ["noon", "midnight", "dawn"].contains(&stem.as_str()) || numbers::whole(stem).is_some_and(|hour| hour <= 24)
    };
    let weekday = calendar::weekday(story.text(sentence)).filter(|_| stems.iter().any(is_hour));
    stems
        .into_iter()
        .filter(is_hour)
        .take(2)
        .chain(weekday.map(|day| calendar::WEEKDAYS[day as usize].to_owned()))
        .collect()
}

/// "From two until four", and then "at three o'clock".
pub(super) fn is_within_hours(story: &Story, stay: usize, sentence: usize) -> bool {
    let hour = clock(story, sentence).first().and_then(|word| numbers::whole(word));
    match (&numbers::all(story.text(stay))[..], hour) {
        ([from, to, ..], Some(hour)) => {
            (1..(to.value - from.value).rem_euclid(12)).contains(&(hour - from.value).rem_euclid(12))
        }
        _ => false,
    }
}

/// A town or a country: a name with no article, after "in", "to" or "for".
pub(super) fn town(story: &Story, fact: &Fact) -> Option<String> {
    let text = story.text(fact.sentence);
    // "The ward" is in a town if the sentence goes on "in Toronto".
    let after = text.split_once(fact.value.as_str()).and_then(|(_, rest)| rest.strip_prefix(" in "));
    let mut names =
        words::split(&fact.value).into_iter().chain(words::split(after.unwrap_or_default()).into_iter().take(1));
    let name = names.find(|word| {
        word.is_capitalised() && ["in", "to", "for"].iter().any(|link| text.contains(&format!("{link} {}", word.text)))
    })?;
    Some(name.lower.clone()).filter(|_| {
        !name.is_possessive && story.cast.named(name.text).is_none() && !calendar::is_calendar_word(&name.lower)
    })
}

pub(super) fn is_far(story: &Story, fact: &Fact) -> bool {
    town(story, fact).is_some()
}

pub(super) fn is_fetched(text: &str, place: &str) -> bool {
    let at = words::stems(place).first().and_then(|stem| words::find(text, stem)).unwrap_or(0);
    let before: String = text[..at].split(' ').rev().take(6).collect::<Vec<_>>().join(" ");
    phrases!("from|out").is_match(&before) || phrases!("where (it|they) had|where (he|she|I) had").is_match(&text[at..])
}

/// The subject of a sentence, and the first phrase of place in its narration.
pub(super) fn whereabouts(story: &Story, sentence: usize) -> Option<(Who, String)> {
    let who = story.cast.subject(sentence).filter(|mention| mention.kind != Kind::Noun)?.who?;
    let text = story.text(sentence);
    let is_not_a_place = word_set!(
        "moment time instant hour minute stroke second noon midnight night morning evening afternoon day dawn dusk once last first \
         least fact silence voice hand hands arms eyes face way surprise hurry"
    );
    let place = phrases!(r"(in|at|aboard|inside|into) ((the|a|an|his|her|my|our|their) )?[\w'-]+( [\w'-]+)?")
        .find_iter(text)
        .find_map(|found| {
            let words = words::split(found.as_str());
            let is_bare = !words::is_function_word(&words[1].lower);
            let noun: Vec<_> = words[if is_bare { 1 } else { 2 }..]
                .iter()
                .take_while(|word| !words::is_function_word(&word.lower) && !word.lower.ends_with("ing"))
                .collect();
            let is_time = |word: &&words::Word| {
                is_not_a_place.contains(word.lower.as_str())
                    || calendar::is_calendar_word(&word.lower)
                    || numbers::whole(&word.lower).is_some()
            };
            let place = noun.iter().map(|word| word.text).collect::<Vec<_>>().join(" ");
            let fits = !noun.is_empty()
                && !noun.iter().any(is_time)
                && (!is_bare || noun[0].is_capitalised())
                && story.cast.named(&place).is_none();
            (fits && !story.sentence(sentence).is_speech_at(found.start())).then_some(place)
        });
    Some((who, place?))
}
