//! A file as lines of prose, with Markdown's markup taken out.

use super::prose::{Glyph, glyphs};
use crate::formats::{Document, Role};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Default)]
pub(super) struct Line {
    pub glyphs: Vec<Glyph>,
    pub is_heading: bool,
    pub is_indented: bool,
}

/// Each line with its ending: LF, CRLF or CR.
pub(crate) fn ranges(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    static LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[^\r\n]*(\r\n|\r|\n)|[^\r\n]+").unwrap());
    LINE.find_iter(text).map(|line| line.range())
}

pub(super) fn of_plain(text: &str) -> Vec<Line> {
    let line = |range: Range<usize>| Line {
        glyphs: glyphs(&text[range.clone()], range.start).collect(),
        is_heading: false,
        is_indented: text[range].starts_with([' ', '\t']),
    };
    ranges(text).map(line).collect()
}

pub(super) fn of_document(document: &Document) -> Vec<Line> {
    let mut lines = Lines(vec![Line::default()]);
    for (span, role) in &document.paragraphs {
        let text = &document.text[span.clone()];
        // Words that the file does not have take up none of it, so that they are never quoted.
        let added = |words: &str, at: usize| {
            words.chars().map(|char| Glyph { char, start: at as u32, end: at as u32 }).collect::<Vec<_>>()
        };
        match *role {
            Role::Break => lines.push(glyphs("#", span.start)),
            Role::Speech(name) => {
                let start = span.start + name + ": ".len();
                lines.push(added(&format!("{} says, “", &text[..name]), start).into_iter());
                lines.push(glyphs(&document.text[start..span.end], start).chain(added("”", span.end)));
            }
            Role::Prose | Role::Heading => lines.push(glyphs(text, span.start)),
        }
        lines.last().is_heading = *role == Role::Heading;
        lines.end_block();
    }
    lines.0
}

pub(super) fn of_markdown(text: &str) -> Vec<Line> {
    static FRONT_MATTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\A\x{feff}?(---[ \t]*[\r\n]+([\w-]+:.*[\r\n]+([ \t-].*[\r\n]+)*?)+(---|\.\.\.)[ \t]*[\r\n])?")
            .unwrap()
    });
    static CHAT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?mR)^(\[[^\]\n]+\]):( *[^\s/#]+ *)$").unwrap());
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)<!--.*?-->|</?[A-Za-z][a-z0-9]*(\s+[\w-]+=("[^"]*"|[^\s<>]+))*\s*/?>"#).unwrap()
    });

    // The parser's own metadata blocks would also swallow prose between two `---` scene breaks.
    let skipped = FRONT_MATTER.find(text).map_or(0, |found| found.end());
    let mut lines = Lines(vec![Line::default()]);
    // A line of chat, `[Tom]: Dead`, would vanish as a link's definition. Spans need the same length.
    let parsed = CHAT.replace_all(&text[skipped..], "$1;$2");
    for (event, range) in Parser::new_ext(&parsed, Options::empty()).into_offset_iter() {
        let range = range.start + skipped..range.end + skipped;
        let source = &text[range.clone()];
        match event {
            // Writers indent their paragraphs, so what Markdown calls code is prose too.
            Event::Code(_) => lines.push(glyphs(source, range.start).filter(|glyph| glyph.char != '`')),
            Event::Text(words) => match parsed[range.start - skipped..range.end - skipped].find(&*words) {
                Some(at) => lines.push(glyphs(&source[at..at + words.len()], range.start + at)),
                None => lines.push(words.chars().map(|char| Glyph {
                    char,
                    start: range.start as u32,
                    end: range.end as u32,
                })),
            },
            Event::Start(Tag::HtmlBlock) => {
                let mut at = 0;
                for tag in
                    TAG.find_iter(source).map(|tag| tag.range()).chain(std::iter::once(source.len()..source.len()))
                {
                    lines.push(glyphs(&source[at..tag.start], range.start + at));
                    if ["</p", "<br", "</div"].iter().any(|block| source[tag.clone()].starts_with(block)) {
                        lines.end_block();
                    }
                    at = tag.end;
                }
            }
            Event::InlineHtml(tag) if tag.starts_with("<br") => lines.start(false),
            // Angle brackets may hold thought or a message, and a list may start with a year.
            Event::InlineHtml(_) if !TAG.is_match(source) => lines.push(glyphs(source, range.start)),
            Event::Start(Tag::Item) => {
                lines.end_block();
                let marker = source.split_inclusive(' ').next().unwrap_or_default();
                lines.push(
                    glyphs(marker, range.start).filter(|_| marker.len() > 4 && marker.starts_with(char::is_numeric)),
                );
            }
            Event::SoftBreak | Event::HardBreak => lines.start(text[range.end..].starts_with([' ', '\t'])),
            Event::Rule => {
                lines.push(glyphs("#", range.start));
                lines.end_block();
            }
            // `---` straight under a sentence is a scene break, though Markdown makes a heading of it.
            Event::End(TagEnd::Heading(_)) => {
                let words = source.lines().rev().nth(1).unwrap_or_default().trim_end_matches([' ', '\t', '*', '_']);
                if words.ends_with(['.', '"', '”', '’', '\'', '?', '!', '…', '—', '-', ',', ':'])
                    || source.lines().count() > 2
                {
                    lines.end_block();
                    lines.push(glyphs("#", range.start));
                } else {
                    lines.last().is_heading = true;
                }
                lines.end_block();
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::CodeBlock | TagEnd::HtmlBlock) => lines.end_block(),
            _ => {}
        }
    }
    lines.0
}

struct Lines(Vec<Line>);

impl Lines {
    fn last(&mut self) -> &mut Line {
        self.0.last_mut().expect("there is always a line being written")
    }

    fn start(&mut self, is_indented: bool) {
        self.0.push(Line { is_indented, ..Line::default() });
    }

    fn end_block(&mut self) {
        self.start(false);
        self.start(false);
    }

    fn push(&mut self, glyphs: impl Iterator<Item = Glyph>) {
        for glyph in glyphs {
            self.last().glyphs.push(glyph);
            if glyph.char == '\n' {
                self.start(false);
            }
        }
    }
}
