//! The last resort: a language model gets the passages and facts that bear on a question, in SENIF's five steps.
//! Its answer stands only if those have its words, and entail its conclusion.

use super::{Answer, Found, inference, reread};
use crate::english::{phrases, words};
use crate::models::prompter::Manner;
use crate::story::Story;
use crate::world::Standing;
use crate::{Checker, Coverage, Error, Result};

/// A wrong fact does more harm than a missing one.
pub(super) const SURE: f32 = 0.5;
/// The entailment model reads no more.
const MOST_BYTES: usize = 900;
const MOST_FACTS: usize = 12;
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

impl Briefing {
    pub fn new(checker: &Checker, story: &Story, end: usize, question: &str, aid: Aid) -> Result<Self> {
        let is_short = (0..end).map(|at| story.text(at).len()).sum::<usize>() <= MOST_BYTES;
        let sentences =
            if is_short { (0..end).collect() } else { reread::bearing_on(story, end, question, MOST_BYTES) };
        let mut facts = if aid == Aid::Nothing { Vec::new() } else { facts(story, &sentences) };
        if aid == Aid::FactsAndRules {
            let derived = inference::derive(story, end, &checker.definitions)?;
            facts.extend(derived.into_iter().filter(|fact| words::share_a_word(&fact.answer, question)));
        }
        facts.sort_by_key(|fact| !words::share_a_word(&fact.answer, question));
        facts.truncate(MOST_FACTS);
        let passage: Vec<&str> = sentences.iter().map(|&at| story.text(at)).collect();
        let listed: Vec<&str> = facts.iter().map(|fact| &fact.answer[..]).collect();
        let listed = if listed.is_empty() { "none listed".into() } else { listed.join(" ") };
        let values = [("passage", &passage.join(" ")[..]), ("facts", &listed), ("question", question)];
        Ok(Self { message: words::fill(&checker.definitions.text("prompts/grounded.txt")?, &values), sentences, facts })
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
        let (Some(conclusion), Some(answer)) = (step('4'), step('5')) else { return Ok(None) };
        let (answer, is_verdict) =
            (answer.trim_matches(['.', '"']), phrases!("^(yes|no)$").is_match(answer.trim_end_matches('.')));
        let passages = self.sentences.iter().map(|&at| (story.text(at), vec![at]));
        let sources: Vec<(&str, Vec<usize>)> =
            self.facts.iter().map(|fact| (&fact.answer[..], fact.sentences.clone())).chain(passages).collect();
        let shared =
            |text: &str| words::stems(conclusion).iter().filter(|stem| words::find(text, stem).is_some()).count();
        let source = sources
            .iter()
            .filter(|(text, _)| is_verdict || words::share_a_word(answer, text))
            .max_by_key(|(text, _)| shared(text));
        let declines = phrases!("not (said|stated|given|mentioned|known)|unknown|none");
        let Some((nearest, sentences)) =
            source.filter(|_| !declines.is_match(answer) && !declines.is_match(conclusion))
        else {
            return Ok(None);
        };
        // Facts that were read may be wrong, so only the story itself and the solver's conclusions vouch.
        let vouching = sources.iter().enumerate().filter(|(at, (_, from))| *at >= self.facts.len() || from.len() > 1);
        let premise: Vec<&str> = vouching.map(|(_, (text, _))| *text).collect();
        // The entailment model may lose one sentence among many.
        let entails =
            |premise: &str| checker.judge.verdict(premise, conclusion).map(|verdict| verdict.entailment >= ENTAILED);
        let is_entailed = (premise.contains(nearest) && entails(nearest)?) || entails(&premise.join(" "))?;
        let steps = reply.lines().filter(|line| line.starts_with(['1', '2', '3', '4'])).map(String::from).collect();
        Ok(is_entailed.then(|| (Found { answer: answer.into(), sentences: sentences.clone() }, steps)))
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
    let briefing = Briefing::new(checker, story, end, question, Aid::FactsAndRules)?;
    if briefing.sentences.is_empty() {
        return Ok(None);
    }
    let found = match Briefing::answers(checker, &[(story, briefing)]) {
        // Offline, and without the larger model, the facts' own silence still stands.
        Err(Error::Model(cause)) if checker.prompter.server().is_none() => {
            checker.judge.models.progress.say(&cause);
            let proof = vec![format!("the facts give no answer, and the larger model could not be asked: {cause}")];
            return Ok(Some(Answer {
                proof,
                ..Answer::new("facts", None, &story.manuscript, Coverage::of(story, end))
            }));
        }
        found => found?.remove(0),
    };
    Ok(found.map(|(found, proof)| Answer {
        proof,
        ..Answer::new("model", Some(found), &story.manuscript, Coverage::of(story, end))
    }))
}
