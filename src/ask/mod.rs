//! Questions answered from the world, or by reading again, with the sentences behind the answer.

mod facts;
mod fields;
mod question;
mod reread;

use crate::reader::Reader;
use crate::story::Story;
use crate::{Checker, Coverage, Passage, Result, manuscript};
pub(crate) use question::Question;
use serde::Serialize;

/// How sure the reader must be to overrule the facts, and to answer where they are silent.
const TO_OVERRULE: f32 = 0.8;
const TO_ANSWER: f32 = 0.35;

/// The reply to a question. Its `Display` is the terminal form.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// Of the JSON format.
    pub version: u32,
    /// A few words, or `None` when the story does not say.
    pub answer: Option<String>,
    /// The sentences that say so.
    pub evidence: Vec<Passage>,
    /// How much of the story so far was read.
    pub coverage: Coverage,
}

struct Found {
    answer: String,
    sentences: Vec<usize>,
}

/// As of the first `end` sentences.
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
    let (answer, mut sentences) = found.map_or((None, Vec::new()), |found| (Some(found.answer), found.sentences));
    sentences.sort_unstable();
    sentences.dedup();
    let evidence = sentences.into_iter().map(|sentence| story.manuscript.passage(sentence)).collect();
    Ok(Answer { version: 1, answer, evidence, coverage: Coverage::of(story, end) })
}

fn from_fiction(
    checker: &Checker,
    reader: &dyn Reader,
    story: &Story,
    end: usize,
    question: &str,
) -> Result<Option<Found>> {
    let sort = Question::parse(question)?;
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
