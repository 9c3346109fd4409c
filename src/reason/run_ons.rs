//! Parts two statements of kinship that lack the full stop between them, since the translator mixes up their people.

use crate::english::kin::{Relation, is_relative};
use crate::english::words::{self, Word};

fn is_name(word: &Word) -> bool {
    word.may_be_a_name() && Relation::or_in_law(&word.lower).is_none()
}

/// The statements of all the sentences, each with the index of its own.
pub(super) fn parted<'a>(sentences: &[&'a str]) -> Vec<(usize, &'a str)> {
    let mut parts = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        let (all, mut first) = (words::split(sentence), 0);
        let mut start = 0;
        for at in 1..all.len() {
            if starts_afresh(sentence, &all[first..], at - first) {
                parts.push((index, sentence[start..all[at].start].trim_end()));
                (first, start) = (at, all[at].start);
            }
        }
        parts.push((index, &sentence[start..]));
    }
    parts
}

/// A name starts a statement if a whole one stands before it, and it is the subject of what follows.
fn starts_afresh(sentence: &str, all: &[Word], at: usize) -> bool {
    let (before, after) = all.split_at(at);
    let ([.., earlier, last], [name, next, ..]) = (before, after) else { return false };
    if !is_name(name) || &sentence[last.end()..name.start] != " " {
        return false;
    }
    let is_a_tie =
        |words: &[Word]| words.iter().any(is_relative) && words.iter().filter(|word| is_name(word)).count() > 1;
    // "Her brother Tom Voss" is one man, unless the rest tells of someone else's relative.
    let ends_there =
        if is_name(last) { is_relative(earlier) } else { !is_relative(last) && !words::is_function_word(&last.lower) };
    let is_subject =
        name.is_possessive || !is_name(next) && &sentence[name.end()..next.start] == " " && next.lower != "to";
    ends_there && is_subject && before.len() >= 5 && is_a_tie(before) && is_a_tie(after)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_two_whole_statements_are_parted() {
        for (sentence, expected) in [
            (
                "Ada wrote to her brother Tom Una baked for her son Pim.",
                vec!["Ada wrote to her brother Tom", "Una baked for her son Pim."],
            ),
            (
                "Ada and her aunt Flo ran the shop Pim met his father Ned.",
                vec!["Ada and her aunt Flo ran the shop", "Pim met his father Ned."],
            ),
            (
                "Ada wrote to her brother Tom Voss about the farm.",
                vec!["Ada wrote to her brother Tom Voss about the farm."],
            ),
            (
                "Ada and her aunt Flo left when Pim met his father Ned.",
                vec!["Ada and her aunt Flo left when Pim met his father Ned."],
            ),
        ] {
            assert_eq!(super::parted(&[sentence]).into_iter().map(|(_, part)| part).collect::<Vec<_>>(), expected);
        }
    }
}
