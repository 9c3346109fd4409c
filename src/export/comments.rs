//! A copy of a Word document with a comment on each flagged passage. Its XML is only added to, and
//! the other parts of the archive are copied as they are.

use super::word::{self, Word};
use crate::formats::archive::{self, Archive};
use crate::formats::docx::{self, Body, Piece};
use crate::formats::xml::{self, Node, escaped};
use crate::formats::{Format, Parsed, refused};
use crate::story::Story;
use crate::{Error, Finding, Result};
use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::ops::Range;
use std::path::Path;

const STRICT: &str = "http://purl.oclc.org/ooxml/wordprocessingml/main";
const STRICT_RELATIONS: &str = "http://purl.oclc.org/ooxml/officeDocument/relationships";

pub(crate) struct Comment {
    pub sentence: usize,
    pub text: String,
}

/// What is said at one of a finding's passages. Word has no line numbers, so it quotes the others.
pub(crate) fn wording(finding: &Finding, at: usize) -> String {
    let others = finding.evidence.iter().enumerate().filter(|(index, _)| *index != at);
    let others = others.map(|(_, other)| {
        format!("{}: “{}”", other.chapter, other.quote.split_whitespace().collect::<Vec<_>>().join(" "))
    });
    let others = others.collect::<Vec<_>>().join(" and ");
    let others = if others.is_empty() { "?".into() } else { format!(" against {others}") };
    format!(
        "Could you check this{others} {} If that is meant, please ignore this note. [{}]",
        finding.message, finding.id
    )
}

/// One for each passage of each finding, and for each sentence that was not read.
pub(crate) fn usual(story: &Story, findings: &[Finding]) -> Vec<Comment> {
    let of_finding = |finding: &Finding| {
        let comment = |(at, &sentence): (usize, &usize)| Comment { sentence, text: wording(finding, at) };
        finding.sentences.iter().enumerate().map(comment).collect::<Vec<_>>()
    };
    let unread = (0..story.len()).filter(|&sentence| story.replies[sentence].is_err());
    let unread = unread.map(|sentence| Comment { sentence, text: "This sentence could not be checked.".into() });
    findings.iter().flat_map(of_finding).chain(unread).collect()
}

/// A story that is not one Word file is set out as a new one.
pub(crate) fn write(story: &Story, mut comments: Vec<Comment>, author: &str) -> Result<Vec<u8>> {
    comments.retain(|comment| comment.sentence >= story.first);
    comments.sort_by_key(|comment| comment.sentence);
    let files = story.manuscript.files(story.first..story.len());
    let path = Path::new(files[0]);
    let is_original = files.len() == 1 && Format::of(path) == Some(Format::Docx);
    let (mut archive, spans) = if is_original {
        (
            Archive::open(path)?,
            (story.first..story.len()).map(|sentence| story.sentence(sentence).span.clone()).collect(),
        )
    } else {
        set_out(story).map_err(|problem| refused(path, &problem))?
    };
    let body = docx::read(&mut archive).map_err(|problem| refused(path, &problem))?;
    let placed: Vec<_> =
        comments.iter().map(|comment| (spans[comment.sentence - story.first].clone(), comment)).collect();
    let is_there = |(span, comment): &(Range<usize>, &Comment)| {
        body.document.text.get(span.clone()) == Some(story.manuscript.quote(comment.sentence))
    };
    if is_original && !placed.iter().all(is_there) {
        return Err(Error::Input(format!("{} changed while it was being checked; check it again.", path.display())));
    }
    commented(&mut archive, &body, &placed, author).map_err(|problem| refused(path, &problem))
}

/// With the span of each sentence in the new document's text.
fn set_out(story: &Story) -> Parsed<(Archive, Vec<Range<usize>>)> {
    let (mut word, mut spans, mut end) = (Word::default(), Vec::new(), 0);
    let sentences: Vec<usize> = (story.first..story.len()).collect();
    for paragraph in sentences.chunk_by(|&a, &b| story.sentence(a).paragraph == story.sentence(b).paragraph) {
        let (this, last) =
            (story.sentence(paragraph[0]), (paragraph[0] > story.first).then(|| story.sentence(paragraph[0] - 1)));
        let title = story.manuscript.chapters[this.chapter].trim();
        if last.is_none_or(|last| last.chapter != this.chapter) && !title.is_empty() {
            word.heading(1, title);
            end += title.len() + 1;
        } else if last.is_some_and(|last| last.section != this.section) {
            word.paragraph("", "* * *");
            end += "* * *\n".len();
        }
        let words = |&sentence: &usize| {
            story
                .manuscript
                .quote(sentence)
                .split(|char: char| char.is_whitespace() || char.is_control())
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let quotes: Vec<String> = paragraph.iter().map(words).collect();
        for quote in &quotes {
            spans.push(end..end + quote.len());
            end += quote.len() + 1;
        }
        word.paragraph("", &quotes.join(" "));
    }
    Ok((Archive::new(Box::new(Cursor::new(word.finish().map_err(|cause| cause.to_string())?)))?, spans))
}

fn commented(archive: &mut Archive, body: &Body, placed: &[(Range<usize>, &Comment)], author: &str) -> Parsed<Vec<u8>> {
    let is_strict = body.xml.contains(STRICT);
    let (namespace, relations) =
        if is_strict { (STRICT, STRICT_RELATIONS) } else { (word::NAMESPACE, word::RELATIONS) };
    let mut changed: BTreeMap<String, String> = BTreeMap::new();
    let existing = docx::related(archive, &body.part, "comments")?;
    let part = existing.clone().unwrap_or_else(|| archive::resolve(&body.part, "comments.xml"));
    let list = if archive.has(&part) {
        archive.text(&part)?
    } else {
        format!(r#"{}<w:comments xmlns:w="{namespace}"/>"#, word::DECLARATION)
    };
    if existing.is_none() {
        let name = docx::relationships_of(&body.part);
        let old = if archive.has(&name) { archive.text(&name)? } else { word::NO_RELATIONSHIPS.into() };
        changed.insert(
            name,
            appended(&old, &word::relationship("storyworldComments", relations, "comments", "comments.xml"))?,
        );
    }
    let types = archive.text("[Content_Types].xml")?;
    if !types.contains(&format!("\"/{part}\"")) {
        changed.insert("[Content_Types].xml".into(), appended(&types, &word::content_type(&part, "comments"))?);
    }
    let first = xml::rows(&list, "comment", ["id"])?
        .iter()
        .filter_map(|[id]| id.parse::<u32>().ok())
        .max()
        .map_or(0, |id| id as usize + 1);
    let initials: String = author.split_whitespace().filter_map(|name| name.chars().next()).collect();
    let entry = |(id, (_, comment)): (usize, &(Range<usize>, &Comment))| {
        let (author, initials, text) = (escaped(author), escaped(&initials), word::run("", &comment.text));
        format!(
            r#"<w:comment xmlns:w="{namespace}" w:id="{id}" w:author="{author}" w:initials="{initials}"><w:p><w:r><w:annotationRef/></w:r>{text}</w:p></w:comment>"#
        )
    };
    changed.insert(part, appended(&list, &(first..).zip(placed).map(entry).collect::<String>())?);
    changed.insert(body.part.clone(), anchored(body, (first..).zip(placed).map(|(id, (span, _))| (id, span.clone()))));
    if placed.is_empty() {
        changed.clear();
    }
    rezipped(archive, changed).map_err(|cause| format!("could not be copied ({cause})"))
}

/// With `more` at the end of the root element, which may be empty.
fn appended(xml: &str, more: &str) -> Parsed<String> {
    let (mut root, mut close) = (None, 0..0);
    xml::walk(xml, |node, span| {
        match node {
            Node::Open(_) => drop(root.get_or_insert(span)),
            Node::Close(_) => close = span,
            Node::Text(_) => {}
        }
        true
    })?;
    let root = root.ok_or("is damaged: one of its parts is empty")?;
    if !close.is_empty() {
        return Ok(format!("{}{more}{}", &xml[..close.start], &xml[close.start..]));
    }
    let name = xml[root.start + 1..].split(|char: char| char.is_whitespace() || char == '/').next().unwrap_or_default();
    Ok(format!("{}>{more}</{name}>{}", &xml[..root.end - "/>".len()], &xml[root.end..]))
}

/// A run is cut where a passage starts or ends in it, and both halves keep its formatting.
fn anchored(body: &Body, spans: impl Iterator<Item = (usize, Range<usize>)>) -> String {
    let xml = &body.xml;
    // With its colon, if it has one.
    let prefix = |piece: &Piece| {
        let name = xml[piece.opening.start + 1..]
            .split(|char: char| char.is_whitespace() || char == '>')
            .next()
            .unwrap_or_default();
        name.strip_suffix('t').unwrap_or_default()
    };
    // The runs of an equation cannot hold a comment's marks.
    let pieces: Vec<&Piece> = body.pieces.iter().filter(|piece| prefix(piece) != "m:").collect();
    // By byte of the XML: the piece, and the marks that go there.
    let mut cuts: BTreeMap<usize, (&Piece, String)> = BTreeMap::new();
    for (id, span) in spans {
        let within = &pieces[pieces.partition_point(|piece| piece.text.end <= span.start)
            ..pieces.partition_point(|piece| piece.text.start < span.end)];
        let (Some(&first), Some(&last)) = (within.first(), within.last()) else { continue };
        let w = prefix(first);
        // An entity is longer in the XML than in the text, and is never cut.
        let is_plain = |piece: &Piece| piece.source.len() == piece.text.len();
        let start = first.source.start + if is_plain(first) { span.start.saturating_sub(first.text.start) } else { 0 };
        let end = last.source.end - if is_plain(last) { last.text.end.saturating_sub(span.end) } else { 0 };
        cuts.entry(start).or_insert((first, String::new())).1 += &format!(r#"<{w}commentRangeStart {w}id="{id}"/>"#);
        cuts.entry(end).or_insert((last, String::new())).1 +=
            &format!(r#"<{w}commentRangeEnd {w}id="{id}"/><{w}r><{w}commentReference {w}id="{id}"/></{w}r>"#);
    }
    let (mut written, mut copied) = (String::new(), 0);
    for (at, (piece, marks)) in cuts {
        let w = prefix(piece);
        let opening = format!(r#"<{w}t xml:space="preserve">"#);
        if copied <= piece.opening.start {
            written += &(xml[copied..piece.opening.start].to_owned() + &opening);
            copied = piece.opening.end;
        }
        written +=
            &format!("{}</{w}t></{w}r>{marks}<{w}r>{}{opening}", &xml[copied..at], &xml[piece.properties.clone()]);
        copied = at;
    }
    written + &xml[copied..]
}

fn rezipped(archive: &mut Archive, mut changed: BTreeMap<String, String>) -> zip::result::ZipResult<Vec<u8>> {
    let (mut zip, options) = (zip::ZipWriter::new(Cursor::new(Vec::new())), zip::write::SimpleFileOptions::default());
    let places: BTreeMap<usize, String> =
        changed.keys().filter_map(|name| Some((archive.zip.index_for_name(name)?, name.clone()))).collect();
    for index in 0..archive.zip.len() {
        match places.get(&index).and_then(|name| changed.remove_entry(name)) {
            Some((name, xml)) => zip.start_file(name, options).and_then(|()| Ok(zip.write_all(xml.as_bytes())?))?,
            None => zip.raw_copy_file(archive.zip.by_index_raw(index)?)?,
        }
    }
    for (name, xml) in changed {
        zip.start_file(name, options)?;
        zip.write_all(xml.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}
