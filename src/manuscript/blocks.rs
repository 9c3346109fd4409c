//! Lines to headings, scene breaks and paragraphs, whether or not they were hard-wrapped.

use super::lines::Line;
use super::prose::{self, Glyph};
use crate::english::numbers;
use regex::Regex;
use std::sync::LazyLock;

pub(super) enum Block {
    Heading(String),
    Break,
    Paragraph(Vec<Glyph>),
}

pub(super) fn of(mut lines: Vec<Line>) -> Vec<Block> {
    drop_gutenberg_wrapper(&mut lines);
    let texts: Vec<String> = lines.iter().map(|line| prose::text(&prose::tidy(line.glyphs.iter().copied()))).collect();
    let width = wrapping_width(&texts);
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
            (!mid_sentence).then_some(Block::Break)
        } else {
            let is_heading = line.is_heading || (!mid_sentence && is_heading(text, alone));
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
    drop_title_page(&mut blocks);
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
            if chapter_number(number).is_some() && chapter_number(&title).is_none() =>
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

fn ends_sentence(line: &str) -> bool {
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

fn is_heading(line: &str, alone: bool) -> bool {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(#{1,6} .*|(prologue|epilogue|interlude|preface|afterword)\.?([:—] ?.*)?)$").unwrap()
    });
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?i:chapter|part|book) [\w-]+(\.?$|[.:—] ?\S| \p{Lu}[^.]*$)").unwrap());
    let is_numeral = || !line.contains(' ') && (!line.ends_with(['.', '?', '!']) || line == line.to_uppercase());
    let in_capitals =
        || line == line.to_uppercase() && line != line.to_lowercase() && !line.contains('"') && !ends_sentence(line);
    line.len() <= 120
        && (NAMED.is_match(line)
            || (NUMBERED.is_match(line) && chapter_number(line).is_some())
            || (alone
                && is_numeral()
                && line.starts_with(char::is_alphanumeric)
                && chapter_number(line).is_some_and(|number| number < 200))
            || (alone && line.len() <= 60 && in_capitals()))
}

/// The number in "Chapter 12", "CHAPTER XII: Home", "Twelve" or "12".
pub(super) fn chapter_number(heading: &str) -> Option<usize> {
    let heading = heading.trim().to_lowercase();
    let rest = ["chapter", "part", "book"].iter().find_map(|word| heading.strip_prefix(word)).unwrap_or(&heading);
    let word = rest.trim_start_matches([' ', '-', '_']).split([' ', '.', ':', '—']).next()?;
    numbers::roman(word).or_else(|| numbers::whole(word)).and_then(|number| usize::try_from(number).ok())
}

fn drop_gutenberg_wrapper(lines: &mut Vec<Line>) {
    let find = |lines: &[Line], marks: &[&str]| {
        lines.iter().position(|line| {
            let text = prose::text(&line.glyphs).to_uppercase();
            text.contains("PROJECT GUTENBERG")
                && marks.iter().any(|mark| text.trim_start_matches(['*', ' ']).starts_with(mark))
        })
    };
    if let Some(start) = find(lines, &["START OF TH"]) {
        lines.drain(..=start);
        lines.truncate(find(lines, &["END OF "]).unwrap_or(lines.len()));
    }
}

/// Short lines at the top that are not sentences: a title, a byline, an address, a word count.
fn drop_title_page(blocks: &mut Vec<Block>) {
    let is_sentence = |glyphs: &[Glyph]| {
        let text = prose::text(glyphs);
        glyphs.len() > 70 || ends_sentence(&text) || text.contains(". ") || text.ends_with(',')
    };
    let first = blocks.iter().position(|block| matches!(block, Block::Paragraph(glyphs) if is_sentence(glyphs)));
    let top = &blocks[..first.unwrap_or(0)];
    // Under the heading of a chapter, such a line is a dateline and part of the story.
    let chapter =
        top.iter().position(|block| matches!(block, Block::Heading(title) if chapter_number(title).is_some()));
    let (end, mut index) = (chapter.unwrap_or(top.len()), 0);
    if end <= 12 {
        blocks.retain(|block| {
            index += 1;
            index > end || !matches!(block, Block::Paragraph(_))
        });
    }
}
