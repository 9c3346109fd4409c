//! The ways in which a generated story is no whole story, and so must not be counted as a clean one.

use crate::english::words;
use crate::{Manuscript, Report};
use std::collections::HashSet;

/// A story loops if this share of its runs of so many words have come before, in all of it or in its last words.
const RUN: usize = 8;
const REPEATED: f32 = 0.5;
const LAST_WORDS: usize = 120;
const FEWEST_WORDS: usize = 20;

fn loops(story: &Manuscript) -> bool {
    let all: Vec<String> = story.texts().into_iter().flat_map(words::split).map(|word| word.lower).collect();
    let mut seen = HashSet::new();
    let repeats: Vec<bool> = all.windows(RUN).map(|run| !seen.insert(run)).collect();
    let share = |runs: &[bool]| runs.iter().filter(|is| **is).count() as f32 / runs.len().max(1) as f32;
    all.len() >= FEWEST_WORDS
        && share(&repeats).max(share(&repeats[repeats.len().saturating_sub(LAST_WORDS)..]) - 0.25) > REPEATED
}

fn is_cut_off(story: &Manuscript) -> bool {
    let last = story.texts().pop().unwrap_or_default();
    !last.trim_end_matches(['"', '\'', ')', ']']).ends_with(['.', '!', '?'])
        && !last.ends_with('"')
        && !last.eq_ignore_ascii_case("the end")
}

pub(super) fn status(story: &Manuscript, report: &Report) -> &'static str {
    match () {
        () if !story.foreign().contains(&false) => "not-english",
        () if loops(story) => "looping",
        () if is_cut_off(story) => "cut-off",
        () if report.coverage.failed > 0 => "partly-read",
        () if report.findings.is_empty() => "clean",
        () => "findings",
    }
}
