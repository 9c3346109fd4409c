//! Word's format, with tracked changes as if accepted. Comments, notes and headers are other parts
//! of the archive, and are never opened.

use super::archive::{self, Archive};
use super::xml::{self, Node, Tag};
use super::{Document, Parsed, Role};
use crate::english::phrases;
use std::collections::HashMap;
use std::ops::Range;

pub(crate) struct Body {
    pub document: Document,
    /// The main part, and its XML.
    pub part: String,
    pub xml: String,
    /// In the order of the document's text.
    pub pieces: Vec<Piece>,
}

/// Where some of the text came from, so that a comment can be hung on it.
#[derive(Clone)]
pub(crate) struct Piece {
    pub text: Range<usize>,
    /// These three are bytes of the XML: the piece, the `<w:t>` before it, and its run's `<w:rPr>`.
    pub source: Range<usize>,
    pub opening: Range<usize>,
    pub properties: Range<usize>,
}

#[derive(Default)]
struct Paragraph {
    text: String,
    pieces: Vec<Piece>,
    role: Role,
    is_contents: bool,
    /// Its end was deleted, or it is a dropped capital.
    runs_on: bool,
    opening: Option<Range<usize>>,
    properties: Range<usize>,
    in_settings: bool,
    is_hidden: bool,
}

/// The part that lists the relationships of `part`.
pub(crate) fn relationships_of(part: &str) -> String {
    archive::resolve(part, &format!("_rels/{}.rels", part.rsplit('/').next().unwrap_or_default()))
}

/// The part that `part` refers to as its `kind`, such as `styles`.
pub(crate) fn related(archive: &mut Archive, part: &str, kind: &str) -> Parsed<Option<String>> {
    let list = relationships_of(part);
    let listed = if archive.has(&list) { archive.text(&list)? } else { String::new() };
    let rows = xml::rows(&listed, "Relationship", ["Type", "Target"])?;
    let found = rows.into_iter().find(|[name, _]| name.rsplit('/').next() == Some(kind));
    Ok(found.map(|[_, target]| archive::resolve(part, &target)))
}

pub(crate) fn read(archive: &mut Archive) -> Parsed<Body> {
    let part = related(archive, "", "officeDocument")?.unwrap_or_else(|| "word/document.xml".into());
    let xml = archive.text(&part)?;
    if xml.contains(":altChunk ") {
        return Err("has another document embedded in it; open it in Word and save it again".into());
    }
    let listed = related(archive, &part, "styles")?.filter(|styles| archive.has(styles));
    let styles = listed.map(|styles| style_names(&archive.text(&styles)?)).transpose()?.unwrap_or_default();
    let (mut document, mut pieces) = (Document::default(), Vec::new());
    // A text box holds paragraphs inside a paragraph.
    let (mut open, mut unfinished): (Vec<Paragraph>, Option<Paragraph>) = (Vec::new(), None);
    let mut close = |paragraph: Paragraph| {
        let start = document.text.len();
        document.push(&paragraph.text, paragraph.role);
        let placed = |piece: Piece| Piece { text: start + piece.text.start..start + piece.text.end, ..piece };
        pieces.extend(paragraph.pieces.into_iter().map(placed).filter(|piece| piece.text.end <= document.text.len()));
    };
    xml::walk(&xml, |node, span| {
        match (node, open.last_mut()) {
            (Node::Open(tag), _) if tag.name() == "p" => {
                let Paragraph { text, pieces, .. } = unfinished.take().unwrap_or_default();
                open.push(Paragraph { text, pieces, ..Paragraph::default() });
            }
            (Node::Open(tag), Some(paragraph)) => return paragraph.enter(tag, span, &styles),
            (Node::Text(text), Some(paragraph)) => paragraph.add(text, span),
            (Node::Close("p"), _) => match open.pop() {
                Some(paragraph) if paragraph.is_contents => {}
                Some(paragraph) if paragraph.runs_on => unfinished = Some(paragraph),
                paragraph => paragraph.into_iter().for_each(&mut close),
            },
            (Node::Close("t"), Some(paragraph)) => paragraph.opening = None,
            (Node::Close("pPr"), Some(paragraph)) => paragraph.in_settings = false,
            (Node::Close("rPr"), Some(paragraph)) => paragraph.properties.end = span.end,
            _ => {}
        }
        true
    })?;
    unfinished.into_iter().for_each(close);
    Ok(Body { document, part, xml, pieces })
}

/// By id, which Word translates. A style with an outline level is named as a heading.
fn style_names(xml: &str) -> Parsed<HashMap<String, String>> {
    let (mut names, mut id) = (HashMap::new(), String::new());
    xml::walk(xml, |node, _| {
        let Node::Open(tag) = node else { return true };
        match (tag.name(), tag.get("val")) {
            ("style", _) => id = tag.get("styleId").unwrap_or_default(),
            ("name", Some(name)) => drop(names.insert(id.clone(), name)),
            ("outlineLvl", Some(level)) if level != "9" => drop(names.insert(id.clone(), "heading".into())),
            _ => {}
        }
        true
    })?;
    Ok(names)
}

impl Paragraph {
    fn enter(&mut self, tag: &Tag, span: Range<usize>, styles: &HashMap<String, String>) -> bool {
        let value = || tag.get("val").unwrap_or_default();
        match (tag.name(), self.in_settings) {
            // A fallback repeats a text box for older programs, and a change holds settings as they were.
            ("Fallback" | "pPrChange" | "rPrChange" | "rt", _) | ("del" | "moveFrom", false) => return false,
            ("pPr", _) => self.in_settings = true,
            ("del" | "moveFrom", true) => self.runs_on = true,
            ("framePr", true) => self.runs_on |= tag.get("dropCap").is_some_and(|kind| kind != "none"),
            ("outlineLvl", true) if value() != "9" => self.role = Role::Heading,
            ("pStyle", true) => {
                let name = styles.get(&value()).cloned().unwrap_or_else(value);
                self.is_contents = phrases!("^toc ?([0-9]|heading)$").is_match(&name);
                if phrases!("^(heading ?[0-9]?|title|chapter ?(title|heading|number))$").is_match(&name) {
                    self.role = Role::Heading;
                }
            }
            (_, true) => {}
            ("r", _) => (self.properties, self.is_hidden) = (0..0, false),
            ("rPr", _) => self.properties = span,
            ("vanish", _) => self.is_hidden = !["0", "false", "off"].contains(&value().as_str()),
            (_, _) if self.is_hidden => {}
            ("t", _) => self.opening = Some(span),
            ("tab" | "ptab", _) => self.text.push(' '),
            ("br" | "cr", _) => self.text.push('\n'),
            ("noBreakHyphen", _) => self.text.push('-'),
            ("rect", _) if tag.get("hr").is_some() && self.text.is_empty() => self.role = Role::Break,
            _ => {}
        }
        true
    }

    fn add(&mut self, text: &str, source: Range<usize>) {
        if let Some(opening) = self.opening.clone() {
            let start = self.text.len();
            self.text += &text.replace('\n', " ");
            self.pieces.push(Piece {
                text: start..self.text.len(),
                source,
                opening,
                properties: self.properties.clone(),
            });
        }
    }
}
