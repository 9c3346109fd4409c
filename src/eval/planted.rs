//! A story with planted errors: its `gold.json`, and its clean and flawed texts.

use super::{malformed, read};
use crate::{Manuscript, Result, manuscript};
use serde::Deserialize;
use std::ops::Range;
use std::path::Path;

#[derive(Deserialize)]
pub(super) struct Gold {
    pub errors: Vec<Pair>,
    #[serde(default)]
    pub traps: Vec<Pair>,
    #[serde(default)]
    pub characters: Vec<Character>,
    #[serde(default)]
    pub questions: Vec<Question>,
    /// Published text is not stored: the clean text is this span of a book.
    source: Option<Source>,
    /// What makes the flawed text, where there is no `flawed.md`.
    #[serde(default)]
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
pub(super) struct Pair {
    pub kind: String,
    pub earlier: String,
    pub later: String,
}

#[derive(Deserialize)]
pub(super) struct Character {
    pub name: String,
    pub aliases: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Question {
    pub question: String,
    pub answer: Vec<String>,
}

#[derive(Deserialize)]
struct Source {
    file: String,
    start: usize,
    end: usize,
}

#[derive(Deserialize)]
struct Edit {
    old: String,
    new: String,
}

pub(super) struct Planted {
    pub name: String,
    pub gold: Gold,
    pub clean: Manuscript,
    pub flawed: Manuscript,
    flawed_text: String,
}

impl Planted {
    pub fn load(path: &Path, books: &Path) -> Result<Self> {
        let gold: Gold = serde_json::from_str(&read(path)?).map_err(|cause| malformed(path, cause))?;
        let (file, clean) = match &gold.source {
            Some(source) => {
                let book = manuscript::read_text(&books.join(&source.file))?;
                let excerpt = book
                    .get(source.start..source.end)
                    .ok_or_else(|| malformed(path, "the source is not a span of the book"))?;
                let paragraphs: Vec<String> =
                    excerpt.replace("\r\n", "\n").split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect();
                ("story.txt", paragraphs.join("\n\n"))
            }
            None => ("story.md", read(&path.with_file_name("clean.md"))?),
        };
        let mut flawed_text =
            if gold.edits.is_empty() { read(&path.with_file_name("flawed.md"))? } else { clean.clone() };
        for edit in &gold.edits {
            let at = flawed_text
                .find(&edit.old)
                .ok_or_else(|| malformed(path, format!("\"{}\" is not in the story", edit.old)))?;
            flawed_text.replace_range(at..at + edit.old.len(), &edit.new);
        }
        let quotes = gold.errors.iter().chain(&gold.traps).flat_map(|pair| [&pair.earlier, &pair.later]);
        if let Some(missing) = quotes.into_iter().find(|quote| !flawed_text.contains(*quote)) {
            return Err(malformed(path, format!("\"{missing}\" is not in the flawed story")));
        }
        let name = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            name,
            gold,
            clean: Manuscript::from_text(file, &clean)?,
            flawed: Manuscript::from_text(file, &flawed_text)?,
            flawed_text,
        })
    }

    /// The sentences of the flawed story that hold a gold quote.
    pub fn sentences(&self, quote: &str) -> Range<usize> {
        let start = self.flawed_text.find(quote).unwrap_or(0);
        let sentences = &self.flawed.sentences;
        sentences.partition_point(|sentence| sentence.span.end <= start)
            ..sentences.partition_point(|sentence| sentence.span.start < start + quote.len())
    }
}
