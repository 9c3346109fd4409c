//! Files to chapters, paragraphs, sentences and quotations, each with its source span.
//! Knows nothing of models or schemas.

mod blocks;
mod files;
mod lines;
mod prose;
mod quotations;
mod sentences;

use crate::{Error, Result};
use blocks::Block;
pub(crate) use files::read_text;
use serde::Serialize;
use std::ops::Range;
use std::path::Path;

/// A story as it was understood: its chapters and sentences. Loading one never writes anything.
#[derive(Clone, Debug, Default)]
pub struct Manuscript {
    sources: Vec<Source>,
    pub(crate) chapters: Vec<String>,
    pub(crate) sentences: Vec<Sentence>,
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    text: String,
    line_starts: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Sentence {
    /// On one line, without markup, in plain punctuation, with speech in double quotes.
    pub text: String,
    /// The parts of `text` that stand inside quotation marks.
    pub speech: Vec<Range<usize>>,
    pub paragraph: usize,
    /// Counts chapter headings and scene breaks.
    pub section: usize,
    pub chapter: usize,
    pub span: Range<usize>,
    source: usize,
}

/// One sentence, exactly as it stands in its file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Passage {
    /// The file, as it was named.
    pub file: String,
    /// The chapter's heading, or the file's name where there is none.
    pub chapter: String,
    /// The line on which the sentence starts, from 1.
    pub line: usize,
    /// The byte at which it starts.
    pub start: usize,
    /// The byte after its last.
    pub end: usize,
    /// Bytes `start..end` of the file.
    pub quote: String,
}

impl Manuscript {
    /// Reads plain-text and Markdown files, and folders of them, as one story in the order given.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut manuscript = Self::default();
        let files = files::list(paths)?;
        for path in &files {
            manuscript.add(&path.to_string_lossy(), read_text(path)?)?;
        }
        let names: Vec<_> = paths.iter().map(|path| path.as_ref().to_string_lossy()).collect();
        manuscript.unless_empty(&names.join(", "))
    }

    /// Reads a story held in memory. A `name` that ends in `.md` makes it Markdown.
    pub fn from_text(name: &str, text: &str) -> Result<Self> {
        let mut manuscript = Self::default();
        manuscript.add(name, text.to_owned())?;
        manuscript.unless_empty(name)
    }

    /// Every sentence, in order.
    pub fn passages(&self) -> impl Iterator<Item = Passage> + '_ {
        (0..self.sentences.len()).map(|index| self.passage(index))
    }

    pub(crate) fn texts(&self) -> Vec<&str> {
        self.sentences.iter().map(|sentence| sentence.text.as_str()).collect()
    }

    pub(crate) fn passage(&self, index: usize) -> Passage {
        let sentence = &self.sentences[index];
        let source = &self.sources[sentence.source];
        Passage {
            file: source.name.clone(),
            chapter: self.chapters[sentence.chapter].clone(),
            line: source.line_starts.partition_point(|&start| start <= sentence.span.start),
            start: sentence.span.start,
            end: sentence.span.end,
            quote: source.text[sentence.span.clone()].to_owned(),
        }
    }

    /// This story with `earlier` placed before it, as a premise is.
    pub(crate) fn after(&self, earlier: &Self) -> Self {
        let mut joined = earlier.clone();
        let (paragraphs, sections) = earlier.next_paragraph_and_section();
        joined.sentences.extend(self.sentences.iter().map(|sentence| Sentence {
            paragraph: sentence.paragraph + paragraphs,
            section: sentence.section + sections,
            chapter: sentence.chapter + earlier.chapters.len(),
            source: sentence.source + earlier.sources.len(),
            ..sentence.clone()
        }));
        joined.chapters.extend_from_slice(&self.chapters);
        joined.sources.extend_from_slice(&self.sources);
        joined
    }

    /// The number of sentences up to the end of a chapter, given by its heading or its number.
    pub(crate) fn end_of(&self, chapter: Option<&str>) -> Result<usize> {
        let Some(wanted) = chapter else { return Ok(self.sentences.len()) };
        let find = |test: &dyn Fn(&str) -> bool| self.chapters.iter().position(|title| test(title));
        let number = blocks::chapter_number(wanted);
        let index = find(&|title| title.to_lowercase() == wanted.trim().to_lowercase())
            .or_else(|| find(&|title| number.is_some() && blocks::chapter_number(title) == number))
            .or_else(|| number?.checked_sub(1).filter(|&index| index < self.chapters.len()))
            .ok_or_else(|| {
                let count = self.chapters.len();
                Error::Input(format!(
                    "There is no chapter \"{wanted}\"; give a heading, or a number from 1 to {count}."
                ))
            })?;
        Ok(self.sentences.partition_point(|sentence| sentence.chapter <= index))
    }

    fn next_paragraph_and_section(&self) -> (usize, usize) {
        self.sentences.last().map_or((0, 0), |last| (last.paragraph + 1, last.section + 1))
    }

    fn unless_empty(self, name: &str) -> Result<Self> {
        if self.sentences.is_empty() {
            return Err(Error::Input(format!("{name} is empty: it holds no prose to read.")));
        }
        Ok(self)
    }

    fn add(&mut self, name: &str, text: String) -> Result<()> {
        files::check_size(name, text.len() + self.sources.iter().map(|source| source.text.len()).sum::<usize>())?;
        let path = Path::new(name);
        let blocks =
            blocks::of(if files::is_markdown(path) { lines::of_markdown(&text) } else { lines::of_plain(&text) });
        let style = quotations::Style::of(&blocks);
        let (mut paragraph, mut section) = self.next_paragraph_and_section();
        // A heading makes a chapter only once prose follows it: a book's title does not.
        let mut heading = Some(path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        for block in blocks {
            match block {
                Block::Heading(title) => (heading, section) = (Some(title), section + 1),
                Block::Break => section += 1,
                Block::Paragraph(mut glyphs) => {
                    self.chapters.extend(heading.take());
                    let quoted = quotations::mark(&mut glyphs, style);
                    for range in sentences::split(&glyphs) {
                        let (glyphs, quoted) = (&glyphs[range.clone()], &quoted[range]);
                        self.sentences.push(Sentence {
                            text: prose::text(glyphs),
                            speech: quotations::ranges(glyphs, quoted),
                            paragraph,
                            section,
                            chapter: self.chapters.len() - 1,
                            span: glyphs[0].start as usize..glyphs[glyphs.len() - 1].end as usize,
                            source: self.sources.len(),
                        });
                    }
                    paragraph += 1;
                }
            }
        }
        let line_starts = lines::ranges(&text).map(|line| line.start).collect();
        self.sources.push(Source { name: name.to_owned(), text, line_starts });
        Ok(())
    }
}

impl Sentence {
    pub fn is_speech_at(&self, offset: usize) -> bool {
        self.speech.iter().any(|range| range.contains(&offset))
    }
}

/// The prose as it was understood: headings, then a paragraph a line.
impl std::fmt::Display for Manuscript {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut previous: Option<&Sentence> = None;
        for sentence in &self.sentences {
            let heading = &self.chapters[sentence.chapter];
            match previous {
                None => write!(out, "# {heading}\n\n")?,
                Some(last) if last.chapter != sentence.chapter => write!(out, "\n\n# {heading}\n\n")?,
                Some(last) if last.section != sentence.section => write!(out, "\n\n* * *\n\n")?,
                Some(last) if last.paragraph != sentence.paragraph => write!(out, "\n\n")?,
                Some(_) => write!(out, " ")?,
            }
            out.write_str(&sentence.text)?;
            previous = Some(sentence);
        }
        writeln!(out)
    }
}

/// One line of text in the form that a sentence has.
pub(crate) fn as_prose(text: &str) -> String {
    prose::text(&prose::tidy(prose::glyphs(text, 0)))
}
