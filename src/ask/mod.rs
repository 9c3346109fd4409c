//! Questions answered from the world, with the sentences behind the answer.
//!
//! A question goes to the simulator if it is physical, and to the logic modules if it is of their sort.
//! Otherwise the world's facts answer, or the reader reads again, and last of all a larger model is asked.

mod facts;
mod fields;
pub(crate) mod grounded;
mod inference;
mod physical;
mod question;
mod reread;
mod solver;
mod vouching;

use crate::physics::Scene;
use crate::reader::Reader;
use crate::story::Story;
use crate::{Checker, Coverage, Error, Manuscript, Passage, Result, manuscript};
pub(crate) use physical::simulated;
use question::Question;
use serde::Serialize;

/// How sure the reader must be to overrule the facts, and to answer where they are silent.
const TO_OVERRULE: f32 = 0.8;
const TO_ANSWER: f32 = 0.35;
const LONGEST_QUESTION: usize = 4000;

/// The reply to a question. Its `Display` is the terminal form.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// Of the JSON format.
    pub version: u32,
    /// A few words, or `None` when the story does not say or the simulator cannot tell.
    pub answer: Option<String>,
    /// What answered: `facts`, `solver`, `simulator`, or `model` for a language model's own answer.
    pub source: String,
    /// The sentences that say so.
    pub evidence: Vec<Passage>,
    /// The facts and rules that lead to it; of a simulation, its hint and what it assumes.
    pub proof: Vec<String>,
    /// Why the simulator cannot tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How much of the story so far was read.
    pub coverage: Coverage,
    #[serde(skip)]
    pub(crate) scene: Option<Scene>,
}

pub(crate) struct Found {
    pub answer: String,
    pub sentences: Vec<usize>,
}

impl Answer {
    fn new(source: &str, found: Option<Found>, manuscript: &Manuscript, coverage: Coverage) -> Self {
        let (answer, mut sentences) = found.map_or((None, Vec::new()), |found| (Some(found.answer), found.sentences));
        sentences.sort_unstable();
        sentences.dedup();
        let evidence = sentences.into_iter().map(|sentence| manuscript.passage(sentence)).collect();
        Self {
            version: 1,
            answer,
            source: source.into(),
            evidence,
            proof: Vec::new(),
            reason: None,
            coverage,
            scene: None,
        }
    }
}

fn as_asked(question: &str) -> Result<String> {
    if question.len() > LONGEST_QUESTION || !question.contains(char::is_alphabetic) {
        return Err(Error::Input(format!("A question needs words, and at most {LONGEST_QUESTION} bytes of them.")));
    }
    Ok(manuscript::as_prose(question))
}

/// As of the end of the chapter `at`, after the earlier books of `canon`.
pub(crate) fn of(
    checker: &Checker,
    story: &Manuscript,
    canon: &[Manuscript],
    question: &str,
    at: Option<&str>,
) -> Result<Answer> {
    let (end, question) = (story.end_of(at)?, as_asked(question)?);
    let physical = physical::answer(checker, story, end, &question)?;
    if let Some((answer, true)) = physical {
        return Ok(answer);
    }
    let solved = solver::answer(checker, story, end, &question)?;
    if let Some(solved) = solved.as_ref().filter(|solved| solved.answer.is_some() || checker.schema.has_questions()) {
        return Ok(solved.clone());
    }
    let story = checker.understand_series(story, None, canon)?;
    let known = answer(checker, checker.reader(), &story, story.first + end, &question)?;
    Ok(match physical {
        _ if known.answer.is_some() => known,
        // A model would guess.
        Some((cannot_tell, _)) if physical::is_surely_physical(&question) => cannot_tell,
        _ => grounded::answer(checker, &story, story.first + end, &question)?.unwrap_or(known),
    })
}

/// From the facts of the first `end` sentences.
pub(crate) fn answer(
    checker: &Checker,
    reader: &dyn Reader,
    story: &Story,
    end: usize,
    question: &str,
) -> Result<Answer> {
    let question = manuscript::as_prose(question);
    let found = match fields::answer(story, end, &question) {
        None if checker.schema.has_fiction() => from_fiction(checker, reader, story, end, &question)?,
        found => found,
    };
    let proof = found.as_ref().map(|found| grounded::facts(story, &found.sentences)).unwrap_or_default();
    let proof = proof.into_iter().map(|fact| fact.answer).collect();
    Ok(Answer { proof, ..Answer::new("facts", found, &story.manuscript, Coverage::of(story, end)) })
}

fn from_fiction(
    checker: &Checker,
    reader: &dyn Reader,
    story: &Story,
    end: usize,
    question: &str,
) -> Result<Option<Found>> {
    let Some(sort) = Question::parse(question) else { return Ok(None) };
    let known = facts::answer(&sort, story, end, &checker.definitions)?;
    let least = if known.is_some() { TO_OVERRULE } else { TO_ANSWER };
    // The solver follows a family tree better than the reader does.
    let read = match (&known, sort) {
        (Some(_), Question::Related(..)) => None,
        (Some(known), _) if known.sentences.iter().any(|at| *at < story.pins || story.corrected.contains(at)) => None,
        _ => reread::answer(story, end, question, reader, &checker.judge.cache)?,
    };
    Ok(read.filter(|(_, sureness)| *sureness >= least).map(|(found, _)| found).or(known))
}

#[cfg(test)]
mod tests {
    use crate::checks::testing;

    #[test]
    fn answers_come_from_the_story_so_far_or_not_at_all() {
        let checker = testing::checker();
        let story = testing::story(
            &checker,
            r#"Ada came to the mill with the key. | world.at("Ada", "mill") | world.has("Ada", "key")
               Ada had green eyes. | world.look("Ada", "eyes", "green")
               Tom was Ada's brother. | world.kin("Tom", "brother", "Ada")
               Ada was Lucy's mother. | world.kin("Ada", "mother", "Lucy")
               Ada gave Tom the key. | world.give("Ada", "key", "Tom")
               Lucy learned of the fire. | world.learn("Lucy", "the fire")"#,
        );
        let ask = |question: &str, end: usize| {
            let answer = super::answer(&checker, &testing::Recorded::default(), &story, end, question).unwrap();
            (answer.answer.unwrap_or_default(), answer.evidence.len())
        };
        for (question, end, answer, passages) in [
            ("Who has the key?", 4, "Ada", 1),
            ("Who has the key?", 6, "Tom", 1),
            ("Where is Ada?", 6, "mill", 1),
            ("What colour are Ada’s eyes?", 6, "green", 1),
            ("How is Tom related to Lucy?", 6, "uncle", 2),
            ("Who knows about the fire?", 6, "Lucy", 1),
            ("Who knows about the fire?", 5, "", 0),
            ("What colour is Tom's hair?", 6, "", 0),
        ] {
            assert_eq!(ask(question, end), (answer.to_owned(), passages), "{question}");
        }
    }
}
