//! Bytes of a file to LSP's positions and back. A column counts UTF-16 units, so an emoji is two.

use crate::manuscript::{self, Manuscript};
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub(super) struct Position {
    line: usize,
    character: usize,
}

pub(super) fn file_of(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

impl Position {
    fn of(text: &str, byte: usize) -> Self {
        let before = &text[..byte];
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        // An editor does not show a byte order mark.
        let line = before.rsplit(['\n', '\r']).next().unwrap_or_default().trim_start_matches('\u{feff}');
        Self { line: breaks, character: line.encode_utf16().count() }
    }

    /// A position past the end of a line or of the text is at that end.
    pub fn byte(self, text: &str) -> usize {
        let Some(line) = manuscript::line_ranges(text).nth(self.line) else { return text.len() };
        let mut units = 0;
        let is_before = |char: &char| {
            units += char.len_utf16();
            units <= self.character && !['\n', '\r'].contains(char)
        };
        line.start + text[line].chars().take_while(is_before).map(char::len_utf8).sum::<usize>()
    }
}

/// A sentence of a file that is not plain text is at the top of that file.
pub(super) fn location(story: &Manuscript, index: usize) -> Option<Value> {
    let (sentence, (file, text)) = (&story.sentences[index], story.source(index));
    let span = if sentence.is_in_plain_text() { sentence.span.clone() } else { 0..0 };
    let uri = Url::from_file_path(std::path::absolute(file).ok()?).ok()?;
    Some(
        json!({ "uri": uri.as_str(), "range": { "start": Position::of(text, span.start), "end": Position::of(text, span.end) } }),
    )
}

/// Where a byte of the editor's text was in the text that was last checked.
pub(super) fn before_edit(now: &str, then: &str, byte: usize) -> usize {
    let same = |one: &mut dyn Iterator<Item = (u8, u8)>| one.take_while(|(a, b)| a == b).count();
    let head = same(&mut now.bytes().zip(then.bytes()));
    let tail = same(&mut now.bytes().rev().zip(then.bytes().rev()));
    if byte > head && byte + tail >= now.len() { then.len() + byte - now.len() } else { byte.min(head) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf_16_and_every_kind_of_line_end() {
        let text = "a\r\nb\rZoë 🌧 e\u{301}x";
        let at = Position { line: 2, character: 9 };
        assert_eq!((Position::of(text, text.len() - 1), at.byte(text)), (at, text.len() - 1));
        assert_eq!(Position { line: 0, character: 9 }.byte(text), 1);
        assert_eq!([1, 5, 9].map(|byte| before_edit("one, new, two", "one, two", byte)), [1, 5, 4]);
    }
}
