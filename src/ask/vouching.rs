//! Holds a language model's answer against what it was given.

use super::Found;
use super::grounded::Briefing;
use crate::english::{phrases, words};
use crate::reader::Chosen;
use crate::reader::asking::individuals::names_in;
use crate::story::Story;
use crate::{Checker, Result};

/// The least log-odds that a sentence answers the question.
pub(super) const ANSWERS: f32 = 3.5;
const ENTAILED: f32 = 0.5;

/// The words of a statement that answer the question, and how surely, if it is about whom the question names.
pub(super) fn answer_in(
    checker: &Checker,
    story: &Story,
    question: &str,
    statement: &str,
) -> Result<Option<(String, f32)>> {
    let [asked, told] = [question, statement].map(|text| names_in(text, &[]).into_iter().map(|name| &text[name]));
    let told: Vec<_> = told.map(|name| story.cast.named(name)).collect();
    let is_told =
        |name: &str| statement.contains(name) || story.cast.named(name).is_some_and(|who| told.contains(&Some(who)));
    if !asked.into_iter().all(is_told) && !phrases!("^(he|she|it|they|his|her|its|their)").is_match(statement) {
        return Ok(None);
    }
    let found = checker.judge.extract(question, statement)?;
    Ok(found.filter(|(words, odds)| *odds >= ANSWERS && !question.contains(words)))
}

/// A fact that was read may be wrong, unless the reader already found it entailed. The solver's conclusions have two sentences.
pub(super) fn is_vetted(checker: &Checker, story: &Story, fact: &Found) -> bool {
    let is_a_field = story.changes.iter().any(|change| change.says == fact.answer);
    fact.sentences.len() > 1 || (is_a_field && !matches!(checker.chosen, Chosen::Prompted(_)))
}

impl Briefing {
    /// An answer stands if a second model draws the same from a vetted fact, from the passages, or from a conclusion that they entail.
    pub(super) fn vouched(
        &self,
        checker: &Checker,
        story: &Story,
        conclusion: &str,
        answer: &str,
    ) -> Result<Option<Found>> {
        let is_verdict = phrases!("^(yes|no)$").is_match(answer);
        let facts: Vec<&Found> = self.facts.iter().filter(|fact| is_vetted(checker, story, fact)).collect();
        let passages = self.sentences.iter().map(|&at| (story.text(at), vec![at]));
        let sources: Vec<_> =
            facts.iter().map(|fact| (&fact.answer[..], fact.sentences.clone())).chain(passages).collect();
        let shared = |text: &str| {
            [answer, conclusion]
                .map(|of| words::stems(of).iter().filter(|stem| words::find(text, stem).is_some()).count())
        };
        let nearest = sources.iter().rev().max_by_key(|(text, _)| shared(text));
        let Some((nearest, sentences)) = nearest.filter(|(text, _)| is_verdict || words::share_a_word(answer, text))
        else {
            return Ok(None);
        };
        let found = |answer: &str| Some(Found { answer: answer.into(), sentences: sentences.clone() });
        // The model often gives its whole conclusion again.
        let agreed = |statement: &str| {
            let words = answer_in(checker, story, &self.question, statement)?.map(|(words, _)| words);
            let words = words.filter(|words| words::share_a_word(answer, words));
            Ok(words.and_then(|words| found(if words.len() < answer.len() { &words } else { answer })))
        };
        for source in facts.iter().map(|fact| &fact.answer).chain([&self.passage]).filter(|_| !is_verdict) {
            if let Some(found) = agreed(source)? {
                return Ok(Some(found));
            }
        }
        // The entailment model may lose one sentence among many.
        let entails =
            |premise| checker.judge.verdict(premise, conclusion).map(|verdict| verdict.entailment >= ENTAILED);
        match entails(nearest)? || entails(&self.passage)? {
            true if is_verdict => Ok(found(answer)),
            true => agreed(conclusion),
            false => Ok(None),
        }
    }
}
