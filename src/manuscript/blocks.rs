//! Lines to headings, scene breaks and paragraphs, whether or not they were hard-wrapped.

use super::lines::Line;
use super::matter;
use super::prose::{self, Glyph};
use crate::english::{numbers, words};
use regex::Regex;
use std::sync::LazyLock;

pub(super) enum Block {
    Heading(String),
    Break,
    Paragraph(Vec<Glyph>),
}

pub(super) fn of(mut lines: Vec<Line>) -> Vec<Block> {
    matter::drop_gutenberg_wrapper(&mut lines);
    let texts: Vec<String> = lines.iter().map(|line| prose::text(&prose::tidy(line.glyphs.iter().copied()))).collect();
    let width = wrapping_width(&texts);
    // Where chapters are marked in a surer way, a line in capitals is a sign or a telegram.
    let has_chapters = lines.iter().zip(&texts).any(|(line, text)| line.is_heading || names_a_chapter(text));
    let mut blocks = Vec::new();
    let mut open: Vec<Glyph> = Vec::new();
    let mut previous: Option<usize> = None;
    for (index, (line, text)) in lines.iter().zip(&texts).enumerate() {
        if line.glyphs.iter().all(|glyph| glyph.char.is_whitespace() || glyph.char == '\u{feff}') {
            continue;
        }
        let after_gap = previous.is_none_or(|last| last + 1 < index);
        let runs_on = !open.is_empty()
            && previous.is_some_and(|last| {
                let indents = line.is_indented && !lines[last].is_indented;
                runs_on(&texts[last], text, width, after_gap, indents)
            });
        let alone = after_gap && texts.get(index + 1).is_none_or(String::is_empty);
        let mid_sentence = runs_on && previous.is_some_and(|last| !ends_sentence(&texts[last]));
        let mark = if !text.chars().any(char::is_alphanumeric) && !text.contains(['"', '\'']) {
            Some(Block::Break)
        } else {
            let under_heading = open.is_empty() && matches!(blocks.last(), Some(Block::Heading(_)));
            let is_heading = line.is_heading
                || (names_a_chapter(text)
                    && (!mid_sentence || (text.starts_with(char::is_uppercase) && !ends_sentence(text))))
                || (alone
                    && !mid_sentence
                    && (is_numeral(text)
                        || (matter::is_heading(text) && !text.ends_with('.'))
                        || ((!has_chapters || under_heading) && is_in_capitals(text))));
            is_heading.then(|| Block::Heading(text.trim_matches(['#', ' ']).to_owned()))
        };
        if mark.is_some() || !runs_on {
            close(&mut open, &mut blocks);
        }
        match mark {
            Some(mark) => push_mark(mark, &mut blocks),
            None => {
                open.extend(open.last().map(|last| Glyph { char: ' ', start: last.end, end: last.end }));
                open.extend(&line.glyphs);
            }
        }
        previous = Some(index);
    }
    close(&mut open, &mut blocks);
    matter::drop_sections(&mut blocks);
    matter::drop_title_page(&mut blocks);
    blocks
}

fn close(open: &mut Vec<Glyph>, blocks: &mut Vec<Block>) {
    let glyphs = prose::tidy(open.drain(..));
    if !glyphs.is_empty() {
        blocks.push(Block::Paragraph(glyphs));
    }
}

fn push_mark(mark: Block, blocks: &mut Vec<Block>) {
    match (blocks.last_mut(), mark) {
        (Some(Block::Heading(number)), Block::Heading(title))
            if chapter_number(number).is_some() && chapter_number(&title).is_none() && !names_a_chapter(&title) =>
        {
            *number = format!("{number} {title}");
        }
        (_, mark) => blocks.push(mark),
    }
}

/// The width at which a file was hard-wrapped, if it was: that of the lines which stop mid-sentence.
fn wrapping_width(texts: &[String]) -> Option<usize> {
    let lines: Vec<&String> = texts.iter().filter(|text| !text.is_empty()).collect();
    let cut_short = lines.windows(2).filter(|pair| !ends_sentence(pair[0]) && pair[1].starts_with(char::is_lowercase));
    let mut lengths: Vec<usize> = cut_short.map(|pair| pair[0].chars().count()).collect();
    lengths.sort_unstable();
    lengths.get(lengths.len() * 9 / 10).copied().filter(|_| lengths.len() * 20 >= lines.len())
}

pub(super) fn ends_sentence(line: &str) -> bool {
    line.trim_end_matches(['"', '\'', ')']).ends_with(['.', '!', '?', ':', '。'])
        || line.ends_with("—\"")
        || line.ends_with("—'")
}

/// Whether `next` carries on the paragraph of `line`.
fn runs_on(line: &str, next: &str, width: Option<usize>, after_gap: bool, indents: bool) -> bool {
    let next_word = next.split(' ').next().unwrap_or_default().chars().count();
    let was_full = width.is_some_and(|width| (line.chars().count() + next_word) * 10 >= width * 8);
    let lower_case = next.starts_with(char::is_lowercase);
    match (ends_sentence(line), after_gap) {
        (true, true) => false,
        (true, false) => was_full && !indents && !(line.ends_with(['"', '\'']) && next.starts_with(['"', '\''])),
        (false, true) => lower_case && was_full,
        (false, false) => lower_case || was_full || line.ends_with([',', ';']) || (width.is_none() && line.len() > 50),
    }
}

fn names_a_chapter(line: &str) -> bool {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(#{1,6} .*|(prologue|epilogue|interlude|preface|afterword)\.?([:—] ?.*)?)$").unwrap()
    });
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?i:chapter|part|book) [\w-]+(\.?$|[.:—] ?\S| \p{Lu}[^.]*$)").unwrap());
    // "Part one: she had to steal the key." is a sentence.
    let is_sentence =
        || line.ends_with('.') && words::split(line).iter().skip(2).filter(|word| !word.is_capitalised()).count() > 2;
    line.len() <= 120
        && (NAMED.is_match(line) || (NUMBERED.is_match(line) && chapter_number(line).is_some() && !is_sentence()))
}

fn is_numeral(line: &str) -> bool {
    let is_bare = !line.contains([' ', ':']) && (!line.ends_with(['.', '?', '!']) || line == line.to_uppercase());
    is_bare && chapter_number(line).is_some_and(|number| number < 200)
}

fn is_in_capitals(line: &str) -> bool {
    line.split(' ').count() <= 6
        && line == line.to_uppercase()
        && line != line.to_lowercase()
        && !line.contains('"')
        && !ends_sentence(line)
}

/// The number in "Chapter 12", "CHAPTER XII: Home", "Twelve" or "12".
pub(super) fn chapter_number(heading: &str) -> Option<usize> {
    let heading = heading.trim().to_lowercase();
    let rest = ["chapter", "part", "book"].iter().find_map(|word| heading.strip_prefix(word)).unwrap_or(&heading);
    // "Two Brothers" is a title, and "Chapter Two Brothers" has a number.
    let ends: &[char] = if rest.len() < heading.len() { &[' ', '.', ':', '—'] } else { &['.', ':', '—'] };
    let word = rest.trim_start_matches([' ', '-', '_']).split(ends).next()?;
    numbers::roman(word).or_else(|| numbers::whole(word)).and_then(|number| usize::try_from(number).ok())
}
