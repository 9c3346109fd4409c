//! The copy editor's style sheet, as a Word document.

use super::terms::{self, Use};
use super::word::Word;
use crate::error::OrModelError;
use crate::project::bible::entries;
use crate::story::Story;
use crate::{Checker, Result};
use std::collections::{BTreeMap, HashSet};

/// Everyday words are one or two tokens in the entailment model's vocabulary.
const RARE_TOKENS: usize = 3;

pub(crate) fn write(checker: &Checker, story: &Story) -> Result<Vec<u8>> {
    const TASK: &str = "write the style sheet";
    let folder = checker.judge.manifest.prepare(&checker.judge.models)?;
    let vocabulary = tokenizers::Tokenizer::from_file(folder.join("tokenizer.json")).or_could_not(TASK)?;
    let terms = terms::of(story, |word| {
        vocabulary.encode(format!(" {word}"), false).is_ok_and(|tokens| tokens.len() >= RARE_TOKENS)
    });
    let chapter = |sentence: usize| &story.manuscript.chapters[story.sentence(sentence).chapter];
    let used = |used: &Use| {
        format!(
            "{}, first in {}",
            if used.count == 1 { "once".into() } else { format!("{} times", used.count) },
            chapter(used.first)
        )
    };

    let mut characters = entries::of(story, &HashSet::new());
    characters.sort_by_key(|entry| entry.name.to_lowercase());
    let character = |entry: &entries::Entry| {
        let also =
            if entry.aliases.is_empty() { String::new() } else { format!(" (also {})", entry.aliases.join(", ")) };
        let facts = entry
            .facts
            .iter()
            .map(|(attribute, value, fact)| format!("{attribute}: {value} ({})", chapter(fact.sentence)));
        let facts = facts.collect::<Vec<_>>().join("; ");
        (entry.name.to_owned(), format!("{also}{}{facts}", if facts.is_empty() { "" } else { " — " }))
    };
    let listed = |terms: &BTreeMap<String, Use>| {
        terms.iter().map(|(term, uses)| (term.clone(), format!(" — {}", used(uses)))).collect::<Vec<_>>()
    };
    let variant = |group: &BTreeMap<String, Use>| {
        let (spellings, uses): (Vec<&str>, Vec<String>) =
            group.iter().map(|(word, uses)| (word.as_str(), used(uses))).unzip();
        (spellings.join(" / "), format!(" — {}", uses.join(" / ")))
    };
    let timed = |(name, scene)| Some((name, super::times(story, scene))).filter(|(_, times)| !times.is_empty());
    let timeline =
        super::scenes(story).into_iter().filter_map(timed).map(|(name, times)| (name, format!(" — {times}")));

    let mut word = Word::default();
    word.heading(1, "Style sheet");
    word.paragraph(
        "",
        "Made by storyworld from its reading of the manuscript. Check an entry against the text before relying on it.",
    );
    if let unread @ 1.. = story.replies.iter().filter(|reply| reply.is_err()).count() {
        word.paragraph("", &format!("Sentences that could not be read: {unread}."));
    }
    for (title, rows) in [
        ("Characters", characters.iter().map(character).collect()),
        ("Places", listed(&terms.places)),
        ("Invented and unusual terms", listed(&terms.unusual)),
        ("Variant spellings", terms.variants.iter().map(variant).collect()),
        ("Timeline", timeline.collect()),
    ] {
        word.heading(2, title);
        rows.iter().for_each(|(lead, text)| word.paragraph(lead, text));
        if rows.is_empty() {
            word.paragraph("", "None found.");
        }
    }
    word.finish().or_could_not(TASK)
}
