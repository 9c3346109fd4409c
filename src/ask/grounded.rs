//! The last resort: a language model gets the passages and facts that bear on a question, in SENIF's five steps.
//! Its answer stands only if those bear it out.

use super::{Answer, Found, inference, reread};
use crate::english::{phrases, words};
use crate::models::prompter::Manner;
use crate::reader::Chosen;
use crate::reader::asking::individuals::names_in;
use crate::story::Story;
use crate::world::Standing;
use crate::{Checker, Coverage, Error, Result};

/// A wrong fact does more harm than a missing one.
pub(super) const SURE: f32 = 0.5;
/// The entailment model reads no more.
const MOST_BYTES: usize = 900;
/// So many facts are tried against the question, and so many listed. A small model is led astray by any that is beside the point.
const FACTS_TRIED: usize = 24;
const FACTS_LISTED: usize = 2;
/// The least log-odds that a sentence answers the question.
const ANSWERS: f32 = 3.5;
const ENTAILED: f32 = 0.5;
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
    sentences: Vec<usize>,
    facts: Vec<Found>,
    question: String,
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

/// With a name for "this person" or "this ship": that of whom the story tells most.
fn with_topic(story: &Story, end: usize, question: &str) -> String {
    let told = story.changes.iter().filter(|change| change.sentence < end).map(|change| &change.name);
    let mut counts = std::collections::HashMap::<_, (usize, std::cmp::Reverse<usize>)>::new();
    told.enumerate().for_each(|(at, name)| counts.entry(name).or_insert((0, std::cmp::Reverse(at))).0 += 1);
    let is_nameless = names_in(question, &[]).is_empty();
    match counts.into_iter().max_by_key(|(_, count)| *count).filter(|_| is_nameless) {
        Some((name, _)) => phrases!("this [a-z]+").replace(question, regex::NoExpand(name)).into(),
        None => question.into(),
    }
}

/// The words of a statement that answer the question, and how surely, if it is about whom the question names.
fn answer_in(checker: &Checker, story: &Story, question: &str, statement: &str) -> Result<Option<(String, f32)>> {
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

impl Briefing {
    pub fn new(checker: &Checker, story: &Story, end: usize, question: &str, aid: Aid) -> Result<Self> {
        let question = &with_topic(story, end, question);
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
        let passage: Vec<&str> = sentences.iter().map(|&at| story.text(at)).collect();
        let listed: Vec<&str> = facts.iter().map(|fact| &fact.answer[..]).collect();
        let listed = if listed.is_empty() { "none listed".into() } else { listed.join(" ") };
        let values = [("passage", &passage.join(" ")[..]), ("facts", &listed), ("question", question)];
        let message = words::fill(&checker.definitions.text("prompts/grounded.txt")?, &values);
        Ok(Self { message, sentences, facts, question: question.clone() })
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

    /// An answer stands if a second model draws the same from a vetted fact, from the passages, or from a conclusion that they entail.
    fn vouched(&self, checker: &Checker, story: &Story, conclusion: &str, answer: &str) -> Result<Option<Found>> {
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
        let passage = self.sentences.iter().map(|&at| story.text(at)).collect::<Vec<_>>().join(" ");
        for source in facts.iter().map(|fact| &fact.answer).chain([&passage]).filter(|_| !is_verdict) {
            if let Some(found) = agreed(source)? {
                return Ok(Some(found));
            }
        }
        // The entailment model may lose one sentence among many.
        let entails =
            |premise| checker.judge.verdict(premise, conclusion).map(|verdict| verdict.entailment >= ENTAILED);
        match entails(nearest)? || entails(&passage)? {
            true if is_verdict => Ok(found(answer)),
            true => agreed(conclusion),
            false => Ok(None),
        }
    }
}

/// A fact that was read may be wrong, unless the reader already found it entailed. The solver's conclusions have two sentences.
fn is_vetted(checker: &Checker, story: &Story, fact: &Found) -> bool {
    let is_a_field = story.changes.iter().any(|change| change.says == fact.answer);
    fact.sentences.len() > 1 || (is_a_field && !matches!(checker.chosen, Chosen::Prompted(_)))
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
