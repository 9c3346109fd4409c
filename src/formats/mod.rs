//! Writers' own files to paragraphs. Knows nothing of sentences or chapters: `manuscript` finds
//! those in the same way for every format.

pub(crate) mod archive;
pub(crate) mod docx;
mod epub;
mod fountain;
mod html;
mod odt;
mod rtf;
mod scrivener;
pub(crate) mod xml;

use crate::manuscript::read_text;
use crate::{Error, Result};
use archive::Archive;
use std::ops::Range;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Plain,
    Markdown,
    Docx,
    Odt,
    Rtf,
    Epub,
    Html,
    Fountain,
    Scrivener,
    /// Writing that cannot be read, and what to do about it.
    Other(&'static str),
}

/// What is wrong with a file, worded to follow its name.
pub(crate) type Parsed<T> = std::result::Result<T, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Prose,
    Heading,
    Break,
    /// `NAME: words`, where the name has this many bytes.
    Speech(usize),
}

#[derive(Default)]
pub(crate) struct Document {
    /// A paragraph to a line, but for line breaks of the writer's own.
    pub text: String,
    pub paragraphs: Vec<(Range<usize>, Role)>,
}

impl Format {
    /// By its ending; `None` for one that is not of writing.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_string_lossy().to_lowercase().as_str() {
            "txt" | "text" => Self::Plain,
            "md" | "markdown" | "mdown" | "mkd" => Self::Markdown,
            "docx" | "docm" => Self::Docx,
            "odt" => Self::Odt,
            "rtf" => Self::Rtf,
            "epub" => Self::Epub,
            "html" | "htm" | "xhtml" => Self::Html,
            "fountain" => Self::Fountain,
            "scriv" | "scrivx" => Self::Scrivener,
            "pdf" => Self::Other(
                "is a PDF, which has lost its paragraphs; export the manuscript as .docx or plain text instead",
            ),
            "doc" => Self::Other("is in Word's old format; open it and save it as .docx"),
            "pages" | "wpd" | "fdx" | "gdoc" | "mobi" | "azw3" => {
                Self::Other("is in a format that cannot be read; export it as .docx or plain text")
            }
            _ => return None,
        })
    }
}

/// `None` for a file that is prose as it stands.
pub(crate) fn read(path: &Path) -> Result<Option<Document>> {
    let parsed = match Format::of(path).unwrap_or(Format::Plain) {
        Format::Plain | Format::Markdown => return Ok(None),
        Format::Docx => docx::read(&mut Archive::open(path)?).map(|body| body.document),
        Format::Odt => odt::read(&mut Archive::open(path)?),
        Format::Epub => epub::read(&mut Archive::open(path)?),
        Format::Rtf => Document::filled(|document| rtf::read(path, document))?,
        Format::Html => Document::filled(|document| Ok(html::read(&read_text(path)?, document)))?,
        Format::Fountain => Ok(fountain::read(&read_text(path)?)),
        Format::Scrivener => Document::filled(|document| scrivener::read(path, document))?,
        Format::Other(advice) => Err(advice.into()),
    };
    parsed.map(Some).map_err(|problem| refused(path, &problem))
}

pub(crate) fn refused(path: &Path, problem: &str) -> Error {
    Error::Input(format!("{} {}.", path.display(), problem.replace(char::is_control, " ")))
}

impl Document {
    fn filled(fill: impl FnOnce(&mut Self) -> Result<Parsed<()>>) -> Result<Parsed<Self>> {
        let mut document = Self::default();
        Ok(fill(&mut document)?.map(|()| document))
    }

    /// Control characters become spaces of the same length, so that offsets hold and a terminal is safe.
    fn push(&mut self, paragraph: &str, role: Role) {
        if role != Role::Break && paragraph.trim().is_empty() {
            return;
        }
        let start = self.text.len();
        self.text.extend(paragraph.chars().map(|char| match char {
            '\n' if role == Role::Prose => '\n',
            _ if char.is_ascii_control() => ' ',
            _ if char.is_control() => '\u{a0}',
            _ => char,
        }));
        self.paragraphs.push((start..self.text.len(), role));
        self.text.push('\n');
    }
}

/// Adds text in which, as in HTML, any run of white space is one space.
fn push_collapsed(paragraph: &mut String, text: &str) {
    for char in text.chars() {
        if !char.is_ascii_whitespace() {
            paragraph.push(char);
        } else if !paragraph.is_empty() && !paragraph.ends_with([' ', '\n']) {
            paragraph.push(' ');
        }
    }
}
