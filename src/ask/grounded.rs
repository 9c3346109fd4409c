//! The last resort: a language model gets the passages and facts that bear on a question, in SENIF's five steps.
//! Its answer stands only if those bear it out.

use super::vouching::{ANSWERS, answer_in, is_vetted};
use super::{Answer, Found, inference, reread};
use crate::english::{phrases, words};
use crate::models::prompter::Manner;
use crate::story::Story;
use crate::world::Standing;
use crate::{Checker, Coverage, Error, Result};
use std::cmp::Reverse;
use std::collections::HashMap;

/// A wrong fact does more harm than a missing one.
pub(super) const SURE: f32 = 0.5;
/// The entailment model reads no more.
const MOST_BYTES: usize = 900;
/// So many facts are tried against the question, and so many listed. A small model is led astray by any that is beside the point.
const FACTS_TRIED: usize = 24;
const FACTS_LISTED: usize = 2;
const MANNER: Manner = Manner { opening: "1. Asked:", most_tokens: 110, temperature: 0.0, last_line: Some("5.") };

/// What the model is given besides the passages.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aid {
    Nothing,
    Facts,
    FactsAndRules,
}

/// An answer, and the steps that led to it.
type Reasoned = (Found, Vec<String>);

pub(crate) struct Briefing {
    pub(super) sentences: Vec<usize>,
    pub(super) passage: String,
    pub(super) facts: Vec<Found>,
    pub(super) question: String,
    pub message: String,
}

/// What was read from these sentences.
pub(super) fn facts(story: &Story, sentences: &[usize]) -> Vec<Found> {
    let of = |&at: &usize| {
        let facts = story
            .facts_of(at)
            .iter()
            .filter(|fact| fact.confidence >= SURE && fact.standing != Standing::Unreal && fact.call != "here");
        let changes = story.changes.iter().filter(move |change| change.sentence == at && !change.undoes);
        let all = facts.map(|fact| &fact.says).chain(changes.map(|change| &change.says));
        all.map(move |says| Found { answer: says.clone(), sentences: vec![at] })
    };
    sentences.iter().flat_map(of).collect()
}

fn is_yes_or_no(question: &str) -> bool {
    phrases!("^(is|was|are|were|do|does|did|has|have|had|can|could|will|would)").is_match(question)
}

/// With a name for "this person", or "this ship" if that is a concept: the one of whom the story tells most.
fn with_topic(checker: &Checker, story: &Story, end: usize, question: &str) -> String {
    let mut counts = HashMap::new();
    for (at, change) in story.changes.iter().take_while(|change| change.sentence < end).enumerate() {
        counts.entry(&change.name).or_insert((0, Reverse(at))).0 += 1;
    }
    let is_a_concept = |noun: &str| noun == "person" || checker.schema.concepts.iter().any(|(name, _)| name == noun);
    let pointer = phrases!("this ([a-z]+)").captures_iter(question).find(|found| is_a_concept(&found[1]));
    match pointer.zip(counts.into_iter().max_by_key(|(_, count)| *count)) {
        Some((pointer, (name, _))) => question.replacen(&pointer[0], name, 1),
        None => question.into(),
    }
}

impl Briefing {
    pub fn new(checker: &Checker, story: &Story, end: usize, question: &str, aid: Aid) -> Result<Self> {
        let question = &with_topic(checker, story, end, question);
        let is_short = (0..end).map(|at| story.text(at).len()).sum::<usize>() <= MOST_BYTES;
        let sentences =
            if is_short { (0..end).collect() } else { reread::bearing_on(story, end, question, MOST_BYTES) };
        let mut facts = if aid == Aid::Nothing { Vec::new() } else { facts(story, &sentences) };
        if aid == Aid::FactsAndRules {
            let derived = inference::derive(story, end, &checker.definitions)?;
            facts.extend(derived.into_iter().filter(|fact| words::share_a_word(&fact.answer, question)));
        }
        facts.sort_by_key(|fact| !words::share_a_word(&fact.answer, question));
        let mut answering = Vec::new();
        for fact in facts.into_iter().take(FACTS_TRIED) {
            let odds = match is_yes_or_no(question) {
                true => words::share_a_word(&fact.answer, question).then_some(ANSWERS),
                false => answer_in(checker, story, question, &fact.answer)?.map(|(_, odds)| odds),
            };
            answering.extend(odds.map(|odds| (fact, odds)));
        }
        answering.sort_by(|a, b| b.1.total_cmp(&a.1));
        let facts: Vec<Found> = answering.into_iter().map(|(fact, _)| fact).take(FACTS_LISTED).collect();
        let passage = sentences.iter().map(|&at| story.text(at)).collect::<Vec<_>>().join(" ");
        let listed: Vec<&str> = facts.iter().map(|fact| &fact.answer[..]).collect();
        let listed = if listed.is_empty() { "none listed".into() } else { listed.join(" ") };
        let values = [("passage", &passage[..]), ("facts", &listed), ("question", question)];
        let message = words::fill(&checker.definitions.text("prompts/grounded.txt")?, &values);
        Ok(Self { message, sentences, passage, facts, question: question.clone() })
    }

    /// The answer with its steps, of each briefing. Many at once are answered faster.
    pub fn answers(checker: &Checker, all: &[(&Story, Self)]) -> Result<Vec<Option<Reasoned>>> {
        let messages: Vec<String> = all.iter().map(|(_, briefing)| briefing.message.clone()).collect();
        let replies = checker.prompter.replies(&messages, MANNER, &checker.judge.cache)?;
        let failed = |cause| Error::Model(format!("Could not put the question: {cause}."));
        all.iter()
            .zip(replies)
            .map(|((story, one), reply)| one.grounded(checker, story, &reply.map_err(failed)?.text))
            .collect()
    }

    fn grounded(&self, checker: &Checker, story: &Story, reply: &str) -> Result<Option<Reasoned>> {
        let step = |number: char| Some(reply.lines().find(|line| line.starts_with(number))?.split_once(':')?.1.trim());
        let steps = reply.lines().filter(|line| line.starts_with(['1', '2', '3', '4'])).map(String::from).collect();
        let declines = |text: &&str| phrases!("not (said|stated|given|mentioned|known)|unknown|none").is_match(text);
        let [conclusion, answer] = ['4', '5'].map(|number| step(number).filter(|text| !declines(text)));
        let Some((conclusion, answer)) = conclusion.zip(answer.map(|answer| answer.trim_matches(['.', '"']))) else {
            // The model may overlook the very fact that it was shown.
            let Some(fact) = self.facts.first().filter(|fact| is_vetted(checker, story, fact)) else { return Ok(None) };
            let found = |answer| (Found { answer, sentences: fact.sentences.clone() }, vec![fact.answer.clone()]);
            let words = answer_in(checker, story, &self.question, &fact.answer)?;
            return Ok(words.filter(|_| !is_yes_or_no(&self.question)).map(|(words, _)| found(words)));
        };
        Ok(self.vouched(checker, story, conclusion, answer)?.map(|found| (found, steps)))
    }
}

/// `None` if the story does not say.
pub(super) fn answer(checker: &Checker, story: &Story, end: usize, question: &str) -> Result<Option<Answer>> {
    // The model is large and slow, and cannot answer about someone whom the story never names.
    let all = words::split(question);
    let is_absent = |word: &words::Word| {
        word.may_be_a_name() && words::stems(word.text).iter().all(|stem| story.uses(stem, 0..end).is_empty())
    };
    if words::stems(question).is_empty() || all.iter().skip(1).any(is_absent) {
        return Ok(None);
    }
    let asked = Briefing::new(checker, story, end, question, Aid::FactsAndRules).and_then(|briefing| {
        let is_empty = briefing.sentences.is_empty();
        if is_empty { Ok(None) } else { Ok(Briefing::answers(checker, &[(story, briefing)])?.remove(0)) }
    });
    let found = match asked {
        // Offline, and without the larger model, the facts' own silence still stands.
        Err(Error::Model(cause)) if checker.prompter.server().is_none() => {
            checker.judge.models.progress.say(&cause);
            let proof = vec![format!("the facts give no answer, and the larger model could not be asked: {cause}")];
            return Ok(Some(Answer {
                proof,
                ..Answer::new("facts", None, &story.manuscript, Coverage::of(story, end))
            }));
        }
        found => found?,
    };
    Ok(found.map(|(found, proof)| Answer {
        proof,
        ..Answer::new("model", Some(found), &story.manuscript, Coverage::of(story, end))
    }))
}
