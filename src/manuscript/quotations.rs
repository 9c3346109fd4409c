//! Which parts of a paragraph are speech.

use super::blocks::Block;
use super::prose::Glyph;
use std::ops::Range;

/// The mark that a file puts round speech. The other marks a quotation within it, or a title.
#[derive(Clone, Copy)]
pub(super) struct Style(char);

impl Style {
    pub fn of(blocks: &[Block]) -> Self {
        let openings = |mark: char| -> usize {
            let in_block = |block: &Block| match block {
                Block::Paragraph(glyphs) => (0..glyphs.len())
                    .filter(|&at| {
                        glyphs[at].char == mark && opens(glyphs, at) && !char_at(glyphs, at + 1).is_lowercase()
                    })
                    .count(),
                _ => 0,
            };
            blocks.iter().map(in_block).sum()
        };
        Self(if openings('\'') > openings('"') { '\'' } else { '"' })
    }
}

fn char_at(glyphs: &[Glyph], at: usize) -> char {
    glyphs.get(at).map_or(' ', |glyph| glyph.char)
}

fn opens(glyphs: &[Glyph], at: usize) -> bool {
    matches!(char_at(glyphs, at.wrapping_sub(1)), ' ' | '(' | '[' | '—' | ':') && char_at(glyphs, at + 1) != ' '
}

/// 'em, 'tis, the summer of '68.
fn is_elision(glyphs: &[Glyph], at: usize) -> bool {
    let word: String =
        glyphs[at + 1..].iter().map(|glyph| glyph.char).take_while(|c| c.is_alphanumeric()).take(8).collect();
    let is_year = word.len() <= 3 && word.starts_with(char::is_numeric) && at > 0;
    glyphs[at].char == '\''
        && (is_year || ["em", "tis", "twas", "til", "cause", "n", "im", "er", "bout"].contains(&word.as_str()))
}

/// Where the speech that opens at `from` ends. A single mark after a letter may be an apostrophe
/// ("the boys' boat"), so one after punctuation is preferred.
fn closing(glyphs: &[Glyph], from: usize, mark: char) -> Option<usize> {
    let mut after_letter = None;
    for at in (from + 1..glyphs.len()).filter(|&at| glyphs[at].char == mark) {
        let (before, after) = (glyphs[at - 1].char, char_at(glyphs, at + 1));
        if mark == '"' || (!after.is_alphanumeric() && !before.is_alphanumeric()) {
            return Some(at);
        } else if !after.is_alphanumeric() {
            after_letter = after_letter.or(Some(at));
        } else if before == ' ' && after_letter.is_some() {
            break;
        }
    }
    after_letter
}

/// Says of each glyph whether it is speech, and turns the marks round speech into double ones.
pub(super) fn mark(glyphs: &mut [Glyph], Style(mark): Style) -> Vec<bool> {
    // Some writers set speech off with a dash alone.
    let mut quoted = vec![glyphs[0].char == '—'; glyphs.len()];
    let mut at = 0;
    while at < glyphs.len() {
        let found = glyphs[at].char;
        if !((found == mark || found == '"') && (opens(glyphs, at) || at == 0)) || is_elision(glyphs, at) {
            at += 1;
            continue;
        }
        let end = closing(glyphs, at, found);
        // Speech that goes on in the next paragraph is left open.
        if end.is_none() && found == '\'' && at > 0 && !char_at(glyphs, at + 1).is_uppercase() {
            break;
        }
        let last = end.unwrap_or(glyphs.len() - 1);
        quoted[at..=last].fill(true);
        for glyph in glyphs[at..=last].iter_mut().filter(|glyph| glyph.char == '"') {
            glyph.char = '\'';
        }
        for edge in std::iter::once(at).chain(end) {
            glyphs[edge].char = '"';
        }
        at = last + 1;
    }
    quoted
}

/// The speech of one sentence, as ranges of its text.
pub(super) fn ranges(glyphs: &[Glyph], quoted: &[bool]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    for (glyph, &is_speech) in glyphs.iter().zip(quoted) {
        let end = at + glyph.char.len_utf8();
        match ranges.last_mut() {
            Some(open) if is_speech && open.end == at => open.end = end,
            _ if is_speech => ranges.push(at..end),
            _ => {}
        }
        at = end;
    }
    ranges
}
