//! Puts a question to the reader, over the sentences that bear on it. Its answer counts only if
//! the words that it quotes are there, and so is the answer.

use super::Found;
use crate::cast::Who;
use crate::english::kin::Relation;
use crate::english::words;
use crate::reader::{Quoted, Reader};
use crate::store::Cache;
use crate::story::Story;
use crate::{Result, hash};
use std::collections::BTreeSet;

/// About what the reader was trained on.
const MOST_BYTES: usize = 4400;
/// A sentence comes with this many before it, which say who is meant.
const LEAD_IN: usize = 2;

/// The answer, and how sure the reader was.
pub(super) fn answer(
    story: &Story,
    end: usize,
    question: &str,
    reader: &dyn Reader,
    cache: &Cache,
) -> Result<Option<(Found, f32)>> {
    let chosen = bearing_on(story, end, question, MOST_BYTES);
    if chosen.is_empty() {
        return Ok(None);
    }
    let texts: Vec<&str> = chosen.iter().map(|&sentence| story.text(sentence)).collect();
    let key = hash::of_parts(["question", &reader.identity(), question].iter().chain(&texts));
    let Some(Quoted { words: quote, answer, is_told, probability }) =
        cache.remember(&key, || reader.answer(&texts, question))?
    else {
        return Ok(None);
    };
    let source = chosen.iter().rfind(|&&sentence| story.text(sentence).to_lowercase().contains(&quote.to_lowercase()));
    // A relation may be worked out and not copied, but only from a sentence about the relative.
    let is_supported = match Relation::named(&answer).and(source) {
        Some(&source) => people(story, question).next().is_some_and(|who| is_in(story, who, source)),
        // A name may stand far from its pronoun, but any other answer must be beside its evidence.
        None => chosen.iter().any(|&at| {
            let is_near =
                story.cast.named(&answer).is_some() || source.is_some_and(|source| source.abs_diff(at) <= LEAD_IN);
            is_near && words::share_a_word(&answer, story.text(at))
        }),
    };
    let answer = story
        .cast
        .named(&answer)
        .filter(|_| answer.starts_with(char::is_uppercase))
        .map_or(answer, |who| story.cast.name(who).to_owned());
    Ok(source
        .filter(|_| is_supported && !quote.is_empty())
        .map(|&sentence| (Found { answer, sentences: vec![sentence] }, is_told * probability)))
}

fn people(story: &Story, question: &str) -> impl Iterator<Item = Who> {
    words::split(question)
        .into_iter()
        .filter(words::Word::is_capitalised)
        .filter_map(|word| story.cast.named(word.text))
}

fn is_in(story: &Story, who: Who, sentence: usize) -> bool {
    story.cast.mentions_of(who, sentence).next().is_some() || story.cast.speakers[sentence] == Some(who)
}

/// In text order. A word of the question counts for more the rarer it is, and the later a sentence the better.
pub(super) fn bearing_on(story: &Story, end: usize, question: &str, most_bytes: usize) -> Vec<usize> {
    let mut scores = vec![0.0; end];
    let mut count = |sentences: &[usize]| {
        sentences.iter().for_each(|&sentence| scores[sentence] += (1.0 + end as f32 / sentences.len() as f32).ln())
    };
    for word in words::split(question).iter().filter(|word| !words::is_function_word(&word.lower)) {
        match story.cast.named(word.text).filter(|_| word.is_capitalised()) {
            Some(who) => count(&(0..end).filter(|&at| is_in(story, who, at)).collect::<Vec<_>>()),
            None => count(story.uses(&words::stem(&word.lower), 0..end)),
        }
    }
    let mut ranked: Vec<usize> = (0..end).rev().filter(|&sentence| scores[sentence] > 0.0).collect();
    ranked.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let (mut chosen, mut bytes) = (BTreeSet::new(), 0);
    for sentence in
        ranked.into_iter().flat_map(|at| (at.saturating_sub(LEAD_IN)..=at).rev().chain(at + 1..end.min(at + 2)))
    {
        let length = story.text(sentence).len();
        if bytes + length <= most_bytes && chosen.insert(sentence) {
            bytes += length;
        }
    }
    chosen.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::testing;
    use crate::reader::{Reply, Window};
    use crate::workers::Done;

    struct Says(&'static str, &'static str);

    impl Reader for Says {
        fn identity(&self) -> String {
            String::new()
        }

        fn read(&self, _: &[&Window], _: Done<Vec<Reply>>) -> Result<()> {
            unreachable!()
        }

        fn answer(&self, _: &[&str], _: &str) -> Result<Option<Quoted>> {
            Ok(Some(Quoted { words: self.0.into(), answer: self.1.into(), is_told: 1.0, probability: 1.0 }))
        }
    }

    #[test]
    fn an_invented_quote_or_answer_is_dropped() {
        let story = testing::story(&testing::checker(), "It rained.\nAda hid the key in the barn.");
        let cited = |reader: Says, end: usize| {
            let found = answer(&story, end, "Where is the key?", &reader, &Cache::in_memory()).unwrap();
            found.map(|(found, _)| found.sentences)
        };
        assert_eq!(cited(Says("hid the key", "the barn"), 2), Some(vec![1]));
        assert_eq!(cited(Says("hid the key", "the barn"), 1), None);
        assert_eq!(cited(Says("left the key", "the barn"), 2), None);
        assert_eq!(cited(Says("hid the key", "the cellar"), 2), None);
    }
}
