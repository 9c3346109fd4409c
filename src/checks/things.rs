//! Whether two mentions of "the key" are the same key.

use crate::cast::Who;
use crate::english::{word_set, words};
use crate::story::Story;

/// "The iron key", but "Dad's knife".
pub(super) fn called(name: &str) -> String {
    let is_definite = words::split(name)
        .iter()
        .any(|word| word.is_possessive || ["the", "my", "his", "her", "our"].contains(&word.lower.as_str()));
    if is_definite { name.to_owned() } else { format!("the {name}") }
}

#[derive(Debug, PartialEq)]
pub(super) enum Article {
    /// "A key", "another key", "no key".
    Indefinite,
    Definite,
    Owned(Option<Who>),
}

/// What introduces the noun `head` in a sentence, and the words between.
pub(super) fn introduced(story: &Story, head: &str, sentence: usize) -> Option<(Article, Vec<String>)> {
    let text = story.text(sentence);
    let noun = words::find(text, head)?;
    let mut between = Vec::new();
    for word in words::split(&text[..noun]).iter().rev().take(5) {
        let article = match word.lower.as_str() {
            "a" | "an" | "another" | "other" | "new" | "second" | "spare" | "some" | "no" | "any" | "fresh" => {
                Article::Indefinite
            }
            "the" | "that" | "this" | "those" | "these" => Article::Definite,
            owner if word.is_possessive || ["his", "her", "my", "our", "their", "your"].contains(&owner) => {
                Article::Owned(
                    story.cast.mentions[sentence]
                        .iter()
                        .find(|mention| mention.end == word.end())
                        .and_then(|mention| mention.who),
                )
            }
            other if words::is_function_word(other) && !["only", "own", "very"].contains(&other) => break,
            other => {
                between.push(other.to_owned());
                continue;
            }
        };
        return Some((article, between));
    }
    Some((Article::Definite, Vec::new()))
}

/// How sure it is that two mentions, each a sentence and the reader's name for the thing, are of
/// one thing.
pub(super) fn same(story: &Story, head: &str, earlier: (usize, &str), later: (usize, &str)) -> f32 {
    let marks = |name: &str| words::stems(name).into_iter().filter(|stem| stem != head).collect::<Vec<_>>();
    let (first, second) = (marks(earlier.1), marks(later.1));
    let is_marked_alike = first.iter().any(|mark| second.contains(mark));
    if !first.is_empty() && !second.is_empty() && !is_marked_alike {
        return 0.25;
    }
    let article = |sentence: usize| introduced(story, head, sentence).map(|(article, _)| article);
    let by_article = match (article(earlier.0), article(later.0)) {
        (_, Some(Article::Indefinite)) => 0.15,
        (Some(Article::Owned(Some(one))), Some(Article::Owned(Some(other)))) if one != other => 0.75,
        (_, None) => 0.6,
        _ => 1.0,
    };
    // The more things of a kind a story has, and the farther apart the mentions, the less a noun proves.
    let between = story.uses(head, earlier.0 + 1..later.0);
    let others = between.iter().take(40).any(|&sentence| article(sentence) == Some(Article::Indefinite));
    let is_commonplace = word_set!("door wall sky hous room light water dress coat shirt gown hat face hand cloud flower tree road paper money cup glass cigarett cigar thing one").contains(head);
    let is_far = later.0 - earlier.0 > 150;
    let doubts = [(others, 0.5), (is_commonplace && !is_marked_alike, 0.6), (is_far && !is_marked_alike, 0.55)];
    doubts.iter().filter(|(applies, _)| *applies).fold(by_article, |sureness, (_, factor)| sureness * factor)
}
