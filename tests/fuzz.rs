//! Seeded mutations of good files. Whatever comes of one, it is a result or an error, and never a panic.

mod common;

use common::{write, zipped};
use storyworld::{Checker, Manuscript, Options};

/// More with `STORYWORLD_FUZZ_ROUNDS`.
fn mutants(text: &str) -> impl Iterator<Item = String> {
    let rounds = std::env::var("STORYWORLD_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let (mut random, original) = (fastrand::Rng::with_seed(5), text.chars().collect::<Vec<char>>());
    (0..rounds).map(move |_| {
        let mut text = original.clone();
        for _ in 0..random.usize(1..5) {
            let (at, from) = (random.usize(..=text.len()), random.usize(..original.len()));
            let piece = match random.u8(..3) {
                0 => Vec::new(),
                1 => original[from..original.len().min(from + random.usize(..24))].to_vec(),
                _ => random.choice("{}<>\\\"'&#/*[]=-9\né🙂".chars().collect::<Vec<_>>()).into_iter().collect(),
            };
            text.splice(at..text.len().min(at + random.usize(..6)), piece);
        }
        text.into_iter().collect()
    })
}

#[test]
fn a_spoilt_manuscript_is_refused_or_quoted_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let word = r#"<w:document xmlns:w="w"><w:body><w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>One</w:t></w:r></w:p><w:p><w:ins><w:r><w:t>It rained &amp; blew.</w:t><w:br/></w:r></w:ins></w:p></w:body></w:document>"#;
    let open = r#"<office:text><text:h>One</text:h><text:p>It<text:s text:c="2"/>rained.<text:note>No.</text:note></text:p></office:text>"#;
    for (name, part, good) in [
        (
            "a.rtf",
            "",
            r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 A;}}\uc1 Caf\'e9 \u8220?Hi\u-10179?\u-8638?.\par{\*\x y}{\b It rained.}\bin2 ab\par}",
        ),
        ("a.html", "", "<html><h1>One</h1><p>It <i>rained</i> &amp; blew.<br><nav>No</nav><hr><p>Café.</html>"),
        (
            "a.fountain",
            "",
            "Title: A\n\nINT. MILL - DAY\n\nIt rained. [[no]] /* no */\n\nADA (V.O.)\n(low)\nCafé?\n\n> CUT TO:\n",
        ),
        ("a.md", "", "---\ntitle: A\n---\n# One\n\nIt *rained*, \"said\" [Ada](b).\n\n***\n\n> Café.\n"),
        ("a.docx", "word/document.xml", word),
        ("a.odt", "content.xml", open),
    ] {
        let mut read = 0;
        for text in mutants(good) {
            let bytes = if part.is_empty() { text.clone().into_bytes() } else { zipped(&[(part, &text)]) };
            let Ok(story) = Manuscript::open(&[write(folder.path(), name, bytes)]) else { continue };
            let source = if name == "a.md" { text.clone() } else { story.to_string() };
            assert!(story.passages().all(|passage| source[passage.start..passage.end] == passage.quote), "{text:?}");
            read += 1;
        }
        assert!(read > 0, "{name}");
    }
}

#[test]
fn a_spoilt_schema_loads_or_is_refused_with_its_place() {
    let folder = tempfile::tempdir().unwrap();
    for text in mutants(&std::fs::read_to_string("world_schemas/babi.toml").unwrap()) {
        let mut options = Options::default();
        (options.schema, options.cache_dir) = (write(folder.path(), "mine.toml", &text), Some(folder.path().into()));
        if let Err(cause) = Checker::new(options) {
            assert!(["line ", "prompts/examples"].iter().any(|place| cause.to_string().contains(place)), "{cause}");
        }
    }
}
