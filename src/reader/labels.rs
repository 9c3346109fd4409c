//! Passages with their code, in the format of `training/labels/`.

use crate::{Error, Result, manuscript};
use std::path::Path;

#[derive(Clone, Debug)]
pub(crate) struct Labelled {
    pub text: String,
    pub calls: Vec<String>,
}

/// After a line `@ FILE`, a sentence is given as a byte span of that file under `books`.
pub(crate) fn parse(name: &str, text: &str, books: &Path) -> Result<Vec<Vec<Labelled>>> {
    let mut passages: Vec<Vec<Labelled>> = Vec::new();
    let mut passage: Vec<Labelled> = Vec::new();
    let mut book: Option<String> = None;
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
        let mistake = |problem: &str| Error::Input(format!("{name}, line {number}: {problem}."));
        if let Some(file) = line.strip_prefix("@ ") {
            book = Some(manuscript::read_text(&books.join(file))?);
        } else if let Some(sentence) = line.strip_prefix("## ") {
            let spanned = |book: &String| {
                let (start, end) = sentence.split_once(' ')?;
                book.get(start.parse().ok()?..end.parse().ok()?).map(manuscript::as_prose)
            };
            let text = book.as_ref().map_or_else(|| Some(manuscript::as_prose(sentence)), spanned);
            passage.push(Labelled {
                text: text.ok_or_else(|| mistake("this is not a span of the book"))?,
                calls: Vec::new(),
            });
        } else if line == "===" {
            passages.push(std::mem::take(&mut passage));
        } else if !line.is_empty() {
            passage
                .last_mut()
                .ok_or_else(|| mistake("a call must follow a line that starts with ##"))?
                .calls
                .push(line.to_owned());
        }
    }
    passages.push(passage);
    passages.retain(|passage| !passage.is_empty());
    Ok(passages)
}
