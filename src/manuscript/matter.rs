//! What stands around a story and is no part of it. In doubt, a paragraph is story.

use super::blocks::{Block, chapter_number, ends_sentence};
use super::lines::Line;
use super::prose;
use crate::english::{phrases, words};

/// A longer section under "Dedication" or "Acknowledgements" may be the story, begun without a heading.
const LONGEST_MATTER: usize = 4000;
const LONGEST_ENTRY: usize = 100;

pub(super) fn drop_gutenberg_wrapper(lines: &mut Vec<Line>) {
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

pub(super) fn is_heading(line: &str) -> bool {
    line.len() < 60
        && phrases!(
            r"^((table of )?contents|dedication|acknowledge?ments?|about the author|author's note|also by .*|copyright|",
            r"(list of )?illustrations|epigraph|colophon)$"
        )
        .is_match(line.trim_end_matches(['.', ':']))
}

/// Contents, a dedication, acknowledgements and the like, under their headings.
pub(super) fn drop_sections(blocks: &mut Vec<Block>) {
    let (mut is_dropped, mut has_story) = (vec![false; blocks.len()], false);
    let length = |block: &Block| if let Block::Paragraph(glyphs) = block { glyphs.len() } else { 0 };
    for (index, block) in blocks.iter().enumerate() {
        has_story |= length(block) > LONGEST_ENTRY && !is_dropped[index];
        let Block::Heading(title) = block else { continue };
        if is_dropped[index] || !is_heading(title) {
            continue;
        }
        let after = &blocks[index + 1..];
        let count = if phrases!("contents").is_match(title) {
            entries(after)
        } else {
            let end =
                after.iter().position(|block| matches!(block, Block::Heading(_))).or(has_story.then_some(after.len()));
            end.filter(|&end| after[..end].iter().map(length).sum::<usize>() <= LONGEST_MATTER).unwrap_or(0)
        };
        is_dropped[index + 1..][..count].fill(true);
    }
    let mut is_dropped = is_dropped.into_iter();
    blocks.retain(|_| is_dropped.next() == Some(false));
}

/// How many blocks are a table of contents: all that look like entries, up to the last heading among them.
fn entries(blocks: &[Block]) -> usize {
    let is_entry = |block: &&Block| match block {
        Block::Paragraph(glyphs) => {
            let text = prose::text(glyphs);
            let is_numbered = phrases!(r"^(chapter )?([0-9]+|[ivxlc]+\.)|[0-9]$").is_match(&text);
            (is_numbered || !ends_sentence(&text) || is_title(&text))
                && (glyphs.len() <= LONGEST_ENTRY || !ends_sentence(&text))
        }
        _ => true,
    };
    let count = blocks.iter().take_while(is_entry).count();
    blocks[..count].iter().rposition(|block| matches!(block, Block::Heading(_))).unwrap_or(count)
}

fn is_title(text: &str) -> bool {
    words::split(text)
        .iter()
        .all(|word| !word.text.starts_with(char::is_lowercase) || words::is_function_word(&word.lower))
}

/// What stands above the first sentence: a title, a byline, a word count, a dedication or a notice of copyright.
pub(super) fn drop_title_page(blocks: &mut Vec<Block>) {
    let is_credit = phrases!(r"^(by|a novel|a (short )?story|copyright)|[0-9] words$|[\w.]+@[\w.]+$");
    let is_notice = phrases!(
        r"all rights reserved|is a work of fiction|^isbn|^copyright\W+(c\W+)?[0-9]{4}|^(first published|produced by|transcribed from|e-?text prepared)"
    );
    let has_chapters = blocks.iter().take(40).any(|block| matches!(block, Block::Heading(title) if opens_story(title)));
    let belongs = |block: &Block| match block {
        Block::Paragraph(glyphs) => {
            let text = prose::text(glyphs);
            let is_short = glyphs.len() <= 70 && !text.contains([':', '"']);
            let is_dedication =
                has_chapters && phrases!(r"^((for|to) (my|(?-i:\p{Lu})\w+)|in memory of|dedicated to)").is_match(&text);
            (is_short && (is_dedication || (!ends_sentence(&text) && (is_title(&text) || is_credit.is_match(&text)))))
                || (glyphs.len() < 1000 && (is_notice.is_match(&text) || text.starts_with('©')))
        }
        // Under the heading of a chapter, such a line is a dateline and part of the story.
        Block::Heading(title) => !opens_story(title),
        Block::Break => true,
    };
    if let Some(end) = blocks.iter().position(|block| !belongs(block)) {
        let headings: Vec<Block> = blocks.drain(..end).filter(|block| matches!(block, Block::Heading(_))).collect();
        blocks.splice(..0, headings);
    }
}

fn opens_story(title: &str) -> bool {
    chapter_number(title).is_some() || phrases!("^prologue").is_match(title)
}
