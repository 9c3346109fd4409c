//! A paragraph to sentences. Speech stays with its tag: `"Who?" Ann asked.` is one sentence.

use super::prose::{self, Glyph};
use crate::english::{names, words};
use std::ops::Range;

/// A longer sentence is read in pieces, so that no part of it is beyond the reader's reach.
const LONGEST: usize = 700;

pub(super) fn split(glyphs: &[Glyph]) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for at in 0..glyphs.len() {
        if glyphs[at].char == ' ' && at > start && ends_before(glyphs, at) {
            push(glyphs, start..at, &mut sentences);
            start = at + 1;
        }
    }
    push(glyphs, start..glyphs.len(), &mut sentences);
    sentences
}

fn push(glyphs: &[Glyph], mut range: Range<usize>, sentences: &mut Vec<Range<usize>>) {
    while range.len() > LONGEST {
        let limit = range.start + LONGEST;
        let space_after = |marks: &str| {
            (limit - LONGEST / 2..limit)
                .rfind(|&at| glyphs[at].char == ' ' && (marks.is_empty() || marks.contains(glyphs[at - 1].char)))
        };
        let cut = space_after(";:").or_else(|| space_after(",")).or_else(|| space_after("")).unwrap_or(limit);
        sentences.push(range.start..cut);
        range.start = cut + usize::from(glyphs[cut].char == ' ');
    }
    sentences.push(range);
}

/// Whether a sentence ends just before the space at `at`.
fn ends_before(glyphs: &[Glyph], at: usize) -> bool {
    if !".!?\"')]。".contains(glyphs[at - 1].char) {
        return false;
    }
    let before = prose::text(&glyphs[at.saturating_sub(24)..at]);
    let after = prose::text(&glyphs[at + 1..glyphs.len().min(at + 48)]);
    let bare = before.trim_end_matches(['"', '\'', ')', ']']);
    let (closes, lower_case) = (bare.len() < before.len(), after.starts_with(char::is_lowercase));
    match bare.chars().last() {
        Some('!' | '?' | '—') if closes => !lower_case && !is_speech_tag(&after),
        Some('!' | '?' | '。') => !lower_case,
        Some('.') if closes || bare.ends_with("..") || bare.ends_with(" .") => !lower_case && !after.starts_with('.'),
        Some('.') => !is_abbreviation(bare, &after) && !after.starts_with('.'),
        _ => false,
    }
}

fn is_abbreviation(before: &str, after: &str) -> bool {
    let word = before.rsplit([' ', '"', '(', '—']).next().unwrap_or_default().trim_matches(['.', '\'']);
    let is_initial = word.chars().count() == 1 && word != "I" && word.starts_with(char::is_uppercase);
    let may_be =
        word.contains('.') || ["no", "etc", "vs", "viz", "jr", "sr", "esq"].contains(&word.to_lowercase().as_str());
    let starts_afresh = ["He ", "She ", "They ", "It ", "The ", "We ", "I "].iter().any(|word| after.starts_with(word));
    !starts_afresh
        && (is_initial
            || names::is_abbreviated_title(&word.to_lowercase())
            || (may_be && !after.starts_with(|c: char| c.is_uppercase() || c == '"')))
}

/// A name and then a verb of speaking, as in "Mrs Hale asked".
fn is_speech_tag(after: &str) -> bool {
    let mut rest = after.split(' ').skip_while(|word| word.starts_with(char::is_uppercase));
    let starts_afresh = ["He ", "She ", "They ", "We ", "The "].iter().any(|word| after.starts_with(word));
    !starts_afresh
        && after.starts_with(char::is_uppercase)
        && rest.next().is_some_and(|word| words::is_speech_verb(word.trim_end_matches(|c: char| !c.is_alphabetic())))
}
