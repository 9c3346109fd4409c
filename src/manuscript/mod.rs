//! Files to chapters, paragraphs, sentences and quotations, each with its source span.
//! Knows nothing of models or schemas.

mod blocks;
mod files;
mod fitness;
mod lines;
mod matter;
mod printing;
mod prose;
mod quotations;
mod sentences;

use crate::formats::{self, Document, Format};
use crate::{Error, Result};
use blocks::Block;
pub(crate) use files::{check_size, files_under, is_hidden, is_plain_chapter, plain_chapters, read_bytes, read_text};
pub(crate) use lines::ranges as line_ranges;
use serde::Serialize;
use std::ops::Range;
use std::path::Path;

/// A story as it was understood: its chapters and sentences. Loading one never writes anything.
#[derive(Clone, Debug, Default)]
pub struct Manuscript {
    sources: Vec<Source>,
    pub(crate) chapters: Vec<String>,
    pub(crate) sentences: Vec<Sentence>,
    /// What it is called in a series.
    pub(crate) title: String,
    /// The first sentence of each text that was put after another.
    pub(crate) joins: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    text: String,
    line_starts: Vec<usize>,
    /// The text was taken from a file of another format.
    is_converted: bool,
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
    /// The line and byte at which `text` prints it, if its source is converted.
    printed: Option<(usize, usize)>,
}

/// One sentence, exactly as it stands in its file. For a file that is not plain text or Markdown,
/// lines and bytes are those of the manuscript's `Display`.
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
    /// Reads files, and folders of them, as one story in the order given: plain text, Markdown, DOCX,
    /// ODT, RTF, EPUB, HTML, Fountain and Scrivener 3.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Self> {
        Self::open_with(paths, |_| None)
    }

    /// `unsaved` may give a file's text in place of what is on disk.
    pub(crate) fn open_with(paths: &[impl AsRef<Path>], unsaved: impl Fn(&Path) -> Option<String>) -> Result<Self> {
        let mut manuscript = Self::default();
        for path in &files::list(paths)? {
            let name = path.to_string_lossy();
            match formats::read(path)? {
                Some(document) => manuscript.add_document(&name, document)?,
                None => manuscript.add_text(&name, unsaved(path).map_or_else(|| read_text(path), Ok)?)?,
            }
        }
        let names: Vec<_> = paths.iter().map(|path| path.as_ref().to_string_lossy()).collect();
        manuscript.finish(&names.join(", "))
    }

    /// Reads a story held in memory. A `name` that ends in `.md` makes it Markdown.
    pub fn from_text(name: &str, text: &str) -> Result<Self> {
        let mut manuscript = Self::default();
        manuscript.add_text(name, text.to_owned())?;
        manuscript.finish(name)
    }

    /// Sentences that stand for spans of some other file, as a story bible's facts do.
    pub(crate) fn of_notes(name: &str, text: &str, chapter: &str, notes: Vec<(Range<usize>, String)>) -> Self {
        let sentence = |(paragraph, (span, note)): (usize, (_, String))| Sentence {
            text: as_prose(&note),
            speech: Vec::new(),
            paragraph,
            section: 0,
            chapter: 0,
            span,
            source: 0,
            printed: None,
        };
        Self {
            sources: vec![Source::new(name, text.to_owned(), false)],
            chapters: vec![chapter.to_owned()],
            sentences: notes.into_iter().enumerate().map(sentence).collect(),
            ..Self::default()
        }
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
        let in_file =
            || (source.line_starts.partition_point(|&start| start <= sentence.span.start), sentence.span.start);
        let (line, start) = sentence.printed.unwrap_or_else(in_file);
        Passage {
            file: source.name.clone(),
            chapter: self.chapters[sentence.chapter].clone(),
            line,
            start,
            end: start + sentence.span.len(),
            quote: self.quote(index).to_owned(),
        }
    }

    pub(crate) fn quote(&self, index: usize) -> &str {
        let sentence = &self.sentences[index];
        &self.sources[sentence.source].text[sentence.span.clone()]
    }

    /// The name and the text of a sentence's file.
    pub(crate) fn source(&self, index: usize) -> (&str, &str) {
        let source = &self.sources[self.sentences[index].source];
        (&source.name, &source.text)
    }

    /// The files that these sentences are from, in order.
    pub(crate) fn files(&self, sentences: Range<usize>) -> Vec<&str> {
        let by_file = self.sentences[sentences].chunk_by(|a, b| a.source == b.source);
        by_file.map(|sentences| self.sources[sentences[0].source].name.as_str()).collect()
    }

    /// A copy with each of `added` as a paragraph after that of the given sentence.
    pub(crate) fn with_paragraphs(&self, added: &[(usize, String)]) -> Result<Self> {
        let (mut copy, mut added) = (self.clone(), added.to_vec());
        added.sort_by_key(|(after, _)| std::cmp::Reverse(*after));
        for (after, text) in added {
            let Sentence { paragraph, section, chapter, .. } = self.sentences[after];
            let (new, source) = (Self::from_text("the new paragraph", &text)?, copy.sources.len());
            let at = copy.sentences.partition_point(|sentence| sentence.paragraph <= paragraph);
            copy.sentences[at..].iter_mut().for_each(|later| later.paragraph += 1);
            let placed =
                |sentence: Sentence| Sentence { paragraph: paragraph + 1, section, chapter, source, ..sentence };
            copy.sentences.splice(at..at, new.sentences.into_iter().map(placed));
            copy.sources.extend(new.sources);
        }
        Ok(copy)
    }

    /// Each run of sentences between headings and scene breaks.
    pub(crate) fn scenes(&self) -> impl Iterator<Item = Range<usize>> {
        self.sentences.chunk_by(|a, b| a.section == b.section).scan(0, |end, scene| {
            *end += scene.len();
            Some(*end - scene.len()..*end)
        })
    }

    /// With each chapter named after the book too.
    pub(crate) fn in_series(&self) -> Self {
        let named = |chapter: &String| {
            if *chapter == self.title { chapter.clone() } else { format!("{}, {chapter}", self.title) }
        };
        Self { chapters: self.chapters.iter().map(named).collect(), ..self.clone() }
    }

    /// This story with `earlier` placed before it, as a premise or an earlier book is.
    pub(crate) fn after(&self, earlier: &Self) -> Self {
        let mut joined = earlier.clone();
        let (paragraphs, sections) = earlier.next_paragraph_and_section();
        joined.joins.extend([0].iter().chain(&self.joins).map(|join| join + earlier.sentences.len()));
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

    fn finish(mut self, name: &str) -> Result<Self> {
        if self.sentences.is_empty() {
            return Err(Error::Input(format!("{name} is empty: it holds no prose to read.")));
        }
        self.title = stem(name);
        self.place_in_print();
        Ok(self)
    }

    fn add_text(&mut self, name: &str, text: String) -> Result<()> {
        self.make_room(name, &text)?;
        let is_markdown = Format::of(Path::new(name)) == Some(Format::Markdown);
        let lines = if is_markdown { lines::of_markdown(&text) } else { lines::of_plain(&text) };
        self.add(Source::new(name, text, false), blocks::of(lines));
        Ok(())
    }

    fn add_document(&mut self, name: &str, document: Document) -> Result<()> {
        self.make_room(name, &document.text)?;
        let blocks = blocks::of(lines::of_document(&document));
        self.add(Source::new(name, document.text, true), blocks);
        Ok(())
    }

    fn make_room(&self, name: &str, text: &str) -> Result<()> {
        check_size(name, text.len() + self.sources.iter().map(|source| source.text.len()).sum::<usize>())
    }

    fn add(&mut self, source: Source, blocks: Vec<Block>) {
        let style = quotations::Style::of(&blocks);
        let (mut paragraph, mut section) = self.next_paragraph_and_section();
        // A heading makes a chapter only once prose follows it: a book's title does not.
        let mut heading = Some(stem(&source.name));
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
                            printed: None,
                        });
                    }
                    paragraph += 1;
                }
            }
        }
        self.sources.push(source);
    }
}

fn stem(name: &str) -> String {
    Path::new(name).file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
}

impl Source {
    fn new(name: &str, text: String, is_converted: bool) -> Self {
        Self {
            name: name.to_owned(),
            line_starts: lines::ranges(&text).map(|line| line.start).collect(),
            text,
            is_converted,
        }
    }
}

impl Sentence {
    /// Whether its line is one of the writer's own file.
    pub fn is_in_plain_text(&self) -> bool {
        self.printed.is_none()
    }

    pub fn is_speech_at(&self, offset: usize) -> bool {
        self.speech.iter().any(|range| range.contains(&offset))
    }
}

/// One line of text in the form that a sentence has.
pub(crate) fn as_prose(text: &str) -> String {
    prose::text(&prose::tidy(prose::glyphs(text, 0)))
}
