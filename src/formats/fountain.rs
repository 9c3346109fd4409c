//! A screenplay in Fountain: its action and dialogue, with each scene a chapter.

use super::{Document, Role};
use crate::english::words;
use regex::Regex;
use std::sync::LazyLock;

macro_rules! pattern {
    ($pattern:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).unwrap());
        &*PATTERN
    }};
}

pub(super) fn read(text: &str) -> Document {
    let text = pattern!(r"\r\n?").replace_all(text.trim_start_matches('\u{feff}'), "\n");
    let title_page =
        pattern!(r"(?i)\A\s*(title|credit|authors?|source|draft date|date|contact|copyright|notes):(.+\n?|\n)(.+\n?)*");
    let text = title_page.replace(&text, "");
    // The boneyard and notes, then sections, synopses and page breaks.
    let text = pattern!(r"(?s)/\*.*?\*/|(?m)^\[\[[^\]\n]*\]\][ \t]*\n|\[\[(\n?[^\n])*?\n?\]\]").replace_all(&text, "");
    let text = pattern!(r"(?m)^[ \t]*[#=].*$").replace_all(&text, "");

    let mut document = Document::default();
    // A line of two spaces keeps a speech together.
    for block in pattern!(r"\n(( |\t+|   +)?\n)+").split(&text) {
        let lines: Vec<&str> = block.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        let Some((first, rest)) = lines.split_first() else { continue };
        if let Some(scene) =
            pattern!(r"(?i)^(?:\.(\w.*?)|((?:int|ext|est|int\.?/ext|i/e)[. ].*?))\s*(#[\w.-]+#)?$").captures(first)
        {
            document.push(scene.get(1).or(scene.get(2)).map_or("", |title| title.as_str()), Role::Heading);
            action(rest, &mut document);
        } else if let Some(name) = speaker(first).filter(|_| !rest.is_empty()) {
            let spoken = rest.iter().filter(|line| !(line.starts_with('(') && line.ends_with(')')));
            let spoken = spoken.map(|line| line.trim_start_matches('~')).collect::<Vec<_>>().join(" ");
            if !spoken.is_empty() {
                document.push(&format!("{name}: {spoken}"), Role::Speech(name.len()));
            }
        } else if !(rest.is_empty() && pattern!(r"^([^\p{Ll}!]*TO:|FADE (IN:|OUT\.?)|>.*[^<])$").is_match(first)) {
            action(&lines, &mut document);
        }
    }
    document
}

fn action(lines: &[&str], document: &mut Document) {
    let bare = lines.iter().map(|line| line.trim_start_matches(['!', '~', '>']).trim_end_matches('<').trim());
    document.push(&bare.collect::<Vec<_>>().join("\n"), Role::Prose);
}

/// "MRS ALDOUS (V.O.) ^" is Mrs Aldous.
fn speaker(line: &str) -> Option<String> {
    let name = line.split(['(', '^']).next()?.trim();
    let is_cue = name == name.to_uppercase()
        && name != name.to_lowercase()
        && !name.starts_with(['!', '>', '~'])
        && !name.ends_with(':');
    let spelt = || name.split(' ').map(|word| words::capitalised(&word.to_lowercase())).collect::<Vec<_>>().join(" ");
    name.strip_prefix('@').map(str::to_owned).or_else(|| is_cue.then(spelt))
}
