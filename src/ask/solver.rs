//! Answers by the logic modules, from a translation of the sentences that bear on the question.

use super::{Answer, Found};
use crate::english::kin::Relation;
use crate::english::{phrases, words};
use crate::reason::{Call, Language};
use crate::{Checker, Coverage, Manuscript, Result};

/// A story of plain statements is translated whole up to this length. Of any other, so many sentences are chosen.
const PLAIN_SENTENCES: usize = 1000;
const MOST_SENTENCES: usize = 200;
const PLAIN_WORDS: usize = 16;
/// In a novel the trained reader and the cast answer these better.
const OF_THE_WORLD: [&str; 9] =
    ["ask_why", "ask_next", "ask_at", "ask_where", "ask_holder", "ask_kin", "ask_relative", "ask_trait", "ask_carried"];

/// `None` if the question is not one for the modules.
pub(super) fn answer(checker: &Checker, story: &Manuscript, end: usize, question: &str) -> Result<Option<Answer>> {
    let language = match &checker.schema {
        schema if schema.has_questions() => Language::of(checker)?,
        schema if schema.has_fiction() && !checker.options.asks_for_prompting() => Language::named(checker, "logic")?,
        _ => return Ok(None),
    };
    let asked = language.question(question)?.unwrap_or_default();
    let Some(sort) = asked.iter().find(|call| call.is_question()) else { return Ok(None) };
    let (sentences, texts) = (&story.sentences[..end], &story.texts()[..end]);
    let is_plain = end <= PLAIN_SENTENCES
        && sentences.iter().filter(|sentence| !sentence.speech.is_empty()).count() * 8 <= end
        && texts.iter().map(|text| text.split(' ').count()).sum::<usize>() <= PLAIN_WORDS * end
        && story.chapters.len() == 1;
    let is_corrected = checker.options.bible.as_ref().is_some_and(|bible| bible.exists());
    if (!is_plain || is_corrected) && OF_THE_WORLD.contains(&&sort.name[..]) && !checker.schema.has_questions() {
        return Ok(None);
    }
    let wanted = if is_plain { (0..end).collect() } else { bearing_on(texts, sort) };
    let told = language.translate(texts, |at| wanted.binary_search(&at).is_ok())?;
    let derived = language.answer(&told, &asked, &[])?;
    let found =
        (!derived.answer.is_empty()).then(|| Found { answer: derived.answer.join(", "), sentences: derived.because });
    let proof = if found.is_some() { derived.proof } else { Vec::new() };
    Ok(Some(Answer { proof, ..Answer::new("solver", found, story, Coverage::of_some(story, end, &told)) }))
}

/// In text order. A chain runs through things that the question does not name, so its sort of words count too.
fn bearing_on(texts: &[&str], question: &Call) -> Vec<usize> {
    let is_of_its_sort = |text: &str| match &question.name[..] {
        "ask_lies" | "ask_position" | "ask_path" | "ask_plan" => {
            phrases!(r"(north|south|east|west)\w*|(left|right) of|above|below").is_match(text)
        }
        "ask_bigger" | "ask_smaller" => {
            phrases!(r"(bigg|larg|small|tall|short)er than|fit(s|ted)? in\w*").is_match(text)
        }
        "ask_earlier" => phrases!("before|after|followed|preceded").is_match(text),
        "ask_kin" | "ask_relative" => words::split(text).iter().any(|word| Relation::named(word.text).is_some()),
        _ => false,
    };
    let score = |at: usize| {
        let named = question.values.iter().filter(|value| words::share_a_word(value, texts[at])).count();
        (named + 2 * usize::from(is_of_its_sort(texts[at])), at)
    };
    let mut ranked: Vec<(usize, usize)> = (0..texts.len()).map(score).filter(|(score, _)| *score > 0).collect();
    ranked.sort_unstable_by(|a, b| b.cmp(a));
    let mut chosen: Vec<usize> = ranked.into_iter().take(MOST_SENTENCES).map(|(_, at)| at).collect();
    chosen.sort_unstable();
    chosen
}
