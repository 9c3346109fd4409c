//! A Scrivener 3 project: the draft folder in the binder's order, without what is left out of compiling.

use super::xml::{self, Node};
use super::{Document, Format, Parsed, Role, refused, rtf};
use crate::manuscript::read_text;
use crate::{Error, Result};
use regex::Regex;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

#[derive(Default)]
struct Item {
    id: String,
    title: String,
    is_folder: bool,
    is_included: bool,
    /// 0 directly under the draft.
    depth: usize,
}

pub(super) fn read(path: &Path, document: &mut Document) -> Result<Parsed<()>> {
    /// Style marks, placeholders, inline annotations and inline footnotes.
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<!?\$[^<>]*>|(?s)\{\\Scrv_(annot|fn).*?\\end_Scrv_(annot|fn)\}|\{\\Scrv_ps=|\\end_Scrv_ps\}")
            .unwrap()
    });
    let binder = binder(path)?;
    let items = match draft(&read_text(&binder)?) {
        Ok(items) => items,
        Err(problem) => return Ok(Err(problem)),
    };
    for item in items.iter().filter(|item| item.is_included) {
        if item.id.is_empty() || !item.id.chars().all(|char| char.is_ascii_alphanumeric() || char == '-') {
            return Ok(Err("is not a Scrivener 3 project; open it in Scrivener 3, or compile it to .docx".into()));
        }
        let is_chapter = item.is_folder || item.depth == 0;
        document.push(if is_chapter { &item.title } else { "" }, if is_chapter { Role::Heading } else { Role::Break });
        // An item that was never written in has no file.
        let file = binder.with_file_name("Files").join("Data").join(&item.id).join("content.rtf");
        if file.exists() {
            let paragraphs = rtf::paragraphs(&file)?.map_err(|problem| refused(&file, &problem))?;
            let text: Vec<String> = paragraphs.into_iter().map(|(text, _)| text).collect();
            for paragraph in MARKUP.replace_all(&text.join("\r"), "").split('\r') {
                document.push(paragraph, Role::Prose);
            }
            crate::manuscript::check_size(&path.to_string_lossy(), document.text.len())?;
        }
    }
    Ok(Ok(()))
}

fn binder(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let entries = std::fs::read_dir(path).map_err(|cause| Error::unreadable(path, &cause))?.flatten();
    let is_binder = |file: &PathBuf| Format::of(file) == Some(Format::Scrivener) && !crate::manuscript::is_hidden(file);
    match &entries.map(|entry| entry.path()).filter(is_binder).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        all => Err(refused(path, &format!("holds {} .scrivx files; name the one to read", all.len()))),
    }
}

fn draft(binder: &str) -> Parsed<Vec<Item>> {
    let (mut items, mut depth, mut field): (Vec<Item>, usize, String) = (Vec::new(), 0, String::new());
    xml::walk(binder, |node, _| {
        match (node, items.last_mut().filter(|_| depth > 1)) {
            (Node::Open(tag), _) if tag.name() == "BinderItem" => {
                let kind = tag.get("Type").unwrap_or_default();
                if depth == 0 && kind != "DraftFolder" {
                    return false;
                }
                let (id, is_folder) = (tag.get("UUID").unwrap_or_default(), kind == "Folder");
                items.extend(depth.checked_sub(1).map(|depth| Item { id, is_folder, depth, ..Item::default() }));
                depth += 1;
            }
            (Node::Open(tag), _) if tag.name() == "CustomMetaData" => return false,
            (Node::Open(tag), _) => field = tag.name().into(),
            (Node::Text(text), Some(item)) if field == "Title" => item.title += text,
            (Node::Text(text), Some(item)) if field == "IncludeInCompile" => item.is_included = text.trim() == "Yes",
            (Node::Close(name), _) => (depth, field) = (depth - usize::from(name == "BinderItem"), String::new()),
            _ => {}
        }
        true
    })?;
    Ok(items)
}
