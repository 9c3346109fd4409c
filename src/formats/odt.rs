//! OpenDocument text. Deleted text stands apart from the body, so changes read as if accepted.

use super::archive::Archive;
use super::xml::{self, Node};
use super::{Document, Parsed, Role, push_collapsed};

const NOT_STORY: [&str; 7] =
    ["tracked-changes", "annotation", "note", "table-of-content", "alphabetical-index", "title", "desc"];

pub(super) fn read(archive: &mut Archive) -> Parsed<Document> {
    // A frame holds paragraphs inside a paragraph.
    let (mut document, mut open): (_, Vec<(String, Role)>) = (Document::default(), Vec::new());
    xml::walk(&archive.text("content.xml")?, |node, _| {
        match (node, open.last_mut()) {
            (Node::Open(tag), last) => match (tag.name(), last, tag.get("style-name").as_deref()) {
                (name, ..) if NOT_STORY.contains(&name) => return false,
                ("h", ..) | ("p", _, Some("Title")) => open.push((String::new(), Role::Heading)),
                ("p", _, Some("Horizontal_20_Line")) => open.push((String::new(), Role::Break)),
                ("p", ..) => open.push((String::new(), Role::Prose)),
                ("s" | "tab", Some((text, _)), _) => text.push(' '),
                ("line-break", Some((text, _)), _) => text.push('\n'),
                _ => {}
            },
            (Node::Text(words), Some((text, _))) => push_collapsed(text, words),
            (Node::Close("p" | "h"), _) => open.pop().into_iter().for_each(|(text, role)| document.push(&text, role)),
            _ => {}
        }
        true
    })?;
    Ok(document)
}
