//! What is known at the cursor, from the last check that finished. Nothing here waits for a model.

use super::DISMISS;
use super::places::{Position, before_edit, location};
use crate::cast::Who;
use crate::desk::Checked;
use crate::english::words;
use crate::world::{Fact, Subject, state};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;

pub(super) struct Cursor {
    checked: Arc<Checked>,
    sentence: usize,
    /// Within the sentence as it is written.
    byte: usize,
}

impl Cursor {
    /// `None` if the file is not of this story.
    pub fn new(checked: Arc<Checked>, file: &Path, text: &str, position: Position) -> Option<Self> {
        let (story, manuscript) = (&checked.story, &checked.story.manuscript);
        let mut sentences =
            (story.first..story.len()).filter(|&sentence| Path::new(manuscript.source(sentence).0) == file).peekable();
        let first = *sentences.peek()?;
        let byte = before_edit(text, manuscript.source(first).1, position.byte(text));
        let sentence =
            sentences.take_while(|&sentence| story.sentence(sentence).span.start <= byte).last().unwrap_or(first);
        Some(Self { byte: byte.saturating_sub(story.sentence(sentence).span.start), sentence, checked })
    }

    /// The word under the cursor, as the tidied sentence has it.
    fn word(&self) -> Option<words::Word<'_>> {
        let story = &self.checked.story;
        let quote = story.manuscript.quote(self.sentence);
        let end = quote
            .get(self.byte..)?
            .find(|char: char| !char.is_alphanumeric())
            .map_or(quote.len(), |length| self.byte + length);
        let count = words::split(&crate::manuscript::as_prose(&quote[..end])).len();
        words::split(story.text(self.sentence))
            .into_iter()
            .nth(count.checked_sub(1)?)
            .filter(|_| quote[..end].ends_with(char::is_alphanumeric))
    }

    fn who(&self) -> Option<Who> {
        let start = self.word()?.start;
        self.checked.story.cast.mentions[self.sentence]
            .iter()
            .find(|mention| (mention.start..mention.end).contains(&start))?
            .who
    }

    /// Plain text, so that nothing in a story is taken for a link.
    pub fn hover(&self) -> Option<Value> {
        let (story, who) = (&self.checked.story, self.who()?);
        let (name, state) = (story.cast.name(who), state::at(story, self.sentence + 1));
        let chapter = |fact: &Fact| &story.manuscript.chapters[story.sentence(fact.sentence).chapter];
        let mut lines = vec![format!("{name}, at this point")];
        for (attribute, entry) in state.get(&Subject::Character(who)).into_iter().flatten() {
            let attribute = if entry.fact.call == "learn" { "knows" } else { attribute };
            lines.push(format!("{attribute}: {} ({})", entry.value, chapter(entry.fact)));
        }
        let held = state.values().filter_map(|known| known.get("held by")).filter(|entry| entry.value == name);
        lines.extend(held.map(|entry| format!("has: {} ({})", entry.fact.value, chapter(entry.fact))));
        Some(json!({ "contents": { "kind": "plaintext", "value": lines.join("\n") } }))
    }

    /// Where the fact under the cursor was first told, or where the character first appears.
    pub fn definition(&self) -> Option<Value> {
        let story = &self.checked.story;
        let first_mention =
            self.who().and_then(|who| (0..story.len()).find(|&at| story.cast.mentions_of(who, at).next().is_some()));
        let established = || {
            let word = self.word()?;
            let is_meant =
                |fact: &Fact| words::share_a_word(word.text, &format!("{} {}", fact.value, fact.attribute.name));
            let facts = story.facts_of(self.sentence).iter().filter(|fact| fact.call != "here");
            let fact =
                facts.max_by(|a, b| is_meant(a).cmp(&is_meant(b)).then(a.confidence.total_cmp(&b.confidence)))?;
            let is_of_a_thing = |fact: &Fact| ["has", "get", "lose", "give"].contains(&fact.call.as_str());
            let is_alike = |other: &&Fact| match is_of_a_thing(fact) {
                true => is_of_a_thing(other) && words::head(&other.value) == words::head(&fact.value),
                false => {
                    other.subject == fact.subject && state::lasting(story, other).0 == state::lasting(story, fact).0
                }
            };
            story
                .facts
                .iter()
                .filter(|other| other.confidence >= state::LEAST_CONFIDENCE)
                .find(is_alike)
                .map(|first| first.sentence)
        };
        location(&story.manuscript, first_mention.or_else(established)?)
    }

    /// A quick fix for each finding that quotes a sentence from here to `end`.
    pub fn dismissals(&self, end: &Self) -> Value {
        let findings = self.checked.report.findings.iter();
        let here = findings.filter(|finding| {
            finding.sentences.iter().any(|sentence| (self.sentence..=end.sentence).contains(sentence))
        });
        let action = |finding: &crate::Finding| {
            let title = format!("Dismiss: {}", finding.message);
            json!({ "title": title, "kind": "quickfix", "command": { "title": title, "command": DISMISS, "arguments": [finding.id] } })
        };
        here.map(action).collect()
    }
}
