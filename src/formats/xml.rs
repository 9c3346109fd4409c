//! XML as a stream of tags and text, each with its place. Names go without their prefixes.

use super::Parsed;
use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};
use std::ops::Range;

pub(super) const DEEPEST: usize = 256;

pub(crate) struct Tag<'a>(BytesStart<'a>);

pub(crate) enum Node<'a> {
    Open(&'a Tag<'a>),
    Text(&'a str),
    Close(&'a str),
}

impl Tag<'_> {
    pub fn name(&self) -> &str {
        local(self.0.name().0)
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let attribute = self.0.attributes().with_checks(false).flatten().find(|one| local(one.key.0) == name)?;
        Some(unescape(&attribute.value).ok()?.into_owned())
    }
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// `visit` is also given the node's bytes. If it answers false to a tag, all inside it and its close are passed over.
pub(crate) fn walk(xml: &str, mut visit: impl FnMut(Node, Range<usize>) -> bool) -> Parsed<()> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut depth, mut skipped_from) = (0, None);
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|cause| format!("is damaged: its XML is broken ({cause})"))?;
        let (span, is_read) = (start..reader.buffer_position() as usize, skipped_from.is_none());
        match event {
            Event::Start(_) if depth == DEEPEST => return Err(too_deep()),
            Event::Start(tag) => {
                if is_read && !visit(Node::Open(&Tag(tag)), span) {
                    skipped_from = Some(depth);
                }
                depth += 1;
            }
            Event::End(tag) => {
                depth -= 1;
                if is_read {
                    visit(Node::Close(local(tag.name().0)), span);
                }
                skipped_from = skipped_from.filter(|&from| from < depth);
            }
            Event::Text(text) if is_read => drop(visit(Node::Text(&text), span)),
            Event::CData(text) if is_read => drop(visit(Node::Text(&text), span)),
            Event::GeneralRef(name) if is_read => {
                let number = name.resolve_char_ref().ok().flatten().map(String::from);
                let text = number.as_deref().or_else(|| resolve_xml_entity(&name));
                visit(Node::Text(text.ok_or("is damaged: its XML uses an entity of its own")?), span);
            }
            Event::Eof if depth > 0 => return Err("is damaged: its XML is cut short".into()),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

pub(super) fn too_deep() -> String {
    format!("is nested past the limit of {DEEPEST} levels")
}

/// Some attributes of every tag of one name. One that is missing is empty.
pub(crate) fn rows<const N: usize>(xml: &str, name: &str, attributes: [&str; N]) -> Parsed<Vec<[String; N]>> {
    let mut rows = Vec::new();
    walk(xml, |node, _| {
        if let Node::Open(tag) = node
            && tag.name() == name
        {
            rows.push(attributes.map(|attribute| tag.get(attribute).unwrap_or_default()));
        }
        true
    })?;
    Ok(rows)
}

/// Text for an element or an attribute. XML has no way to write most control characters.
pub(crate) fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text.replace(char::is_control, " ").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
        .into_owned()
}
