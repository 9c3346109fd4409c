//! From a reader's replies to a story understood: its cast, its timeline and its facts.

mod changes;
pub(crate) mod corrections;
mod dates;
mod facts;
mod setting;

use crate::Result;
use crate::cast::{Cast, Who};
use crate::english::words;
use crate::manuscript::{Manuscript, Sentence};
use crate::reader::Reply;
use crate::schema::Schema;
use crate::timeline::Timeline;
use crate::world::Fact;
use crate::world::fields::Change;
use corrections::Corrections;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::OnceLock;

pub(crate) struct Story {
    pub manuscript: Manuscript,
    /// The manuscript holds the bible's pinned facts, a premise, earlier books and then the story.
    /// These are where the first three end.
    pub pins: usize,
    pub premise: usize,
    pub first: usize,
    /// Sentences whose reading the writer has corrected.
    pub corrected: HashSet<usize>,
    pub cast: Cast,
    pub timeline: Timeline,
    /// In text order.
    pub facts: Vec<Fact>,
    pub changes: Vec<Change>,
    /// Each sentence's code that ran, or why none did.
    pub replies: Vec<Reply>,
    /// For each sentence that a check had to translate and could not, the cause.
    pub missed: Vec<OnceLock<String>>,
    /// The sentences that use each stem.
    index: HashMap<String, Vec<usize>>,
}

impl Story {
    /// The three numbers are the ends of the pins, the premise and the earlier books.
    pub fn understand(
        manuscript: Manuscript,
        [pins, premise, first]: [usize; 3],
        mut replies: Vec<Reply>,
        schema: &Schema,
        corrections: &Corrections,
    ) -> Result<Self> {
        let (cast, mut facts, changes) =
            facts::of(&manuscript, &mut replies, schema, &corrections.for_cast(&manuscript))?;
        let (notes, calendar) = (corrections.for_timeline(&manuscript), corrections.bible.calendar());
        dates::add(&mut facts, &manuscript, &notes, &calendar, schema);
        let timeline = Timeline::of(&manuscript, &facts, premise, &notes, calendar);
        for fact in facts.iter_mut().filter(|fact| fact.is_present() && fact.call != "scene") {
            fact.standing = timeline.standing(fact.sentence).unwrap_or(fact.standing);
        }
        let mut index: HashMap<String, Vec<usize>> = HashMap::new();
        for (number, sentence) in manuscript.sentences.iter().enumerate() {
            for stem in words::stems(&sentence.text).into_iter().collect::<HashSet<_>>() {
                index.entry(stem).or_default().push(number);
            }
        }
        let (corrected, missed) = (HashSet::new(), vec![OnceLock::new(); replies.len()]);
        let mut story = Self {
            manuscript,
            pins,
            premise,
            first,
            corrected,
            cast,
            timeline,
            facts,
            changes,
            replies,
            missed,
            index,
        };
        corrections.apply(&mut story, schema);
        Ok(story)
    }

    /// Whether a fact is from the bible, and not from the reader.
    pub fn is_the_writers(&self, fact: &Fact) -> bool {
        fact.sentence < self.pins || (self.corrected.contains(&fact.sentence) && fact.confidence == 1.0)
    }

    /// The Python that ran for the first `end` sentences, after the stubs. A sentence is one line, so it stays a comment.
    pub fn program(&self, end: usize) -> String {
        let mut python = String::new();
        for (index, reply) in self.replies[..end].iter().enumerate().skip(self.pins) {
            python += &format!("## {}\n", self.text(index));
            python += &match reply {
                Ok(_) => crate::reader::program_with(reply, |line| format!("  # {:.2}", line.probability())),
                Err(reason) => format!("# Not read: {}\n", reason.replace(char::is_control, " ")),
            };
        }
        python
    }

    pub fn len(&self) -> usize {
        self.manuscript.sentences.len()
    }

    /// The sentences of `range` that use a word with this stem.
    pub fn uses(&self, stem: &str, range: Range<usize>) -> &[usize] {
        let all = self.index.get(stem).map_or(&[][..], Vec::as_slice);
        let bound = |end: usize| all.partition_point(|&sentence| sentence < end);
        &all[bound(range.start)..bound(range.end.max(range.start))]
    }

    /// A sentence with its first pronoun for `who` replaced by the name, so that it stands alone.
    pub fn naming(&self, who: Who, index: usize) -> String {
        let mut text = self.text(index).to_owned();
        if let Some(mention) = self.cast.mentions_of(who, index).next().filter(|mention| !mention.in_speech) {
            let name = self.cast.name(who);
            let has_ending = text[mention.end..].starts_with('\'');
            text.replace_range(
                mention.start..mention.end,
                &if mention.is_possessive && !has_ending { format!("{name}'s") } else { name.to_owned() },
            );
        }
        words::capitalised(&text)
    }

    pub fn sentence(&self, index: usize) -> &Sentence {
        &self.manuscript.sentences[index]
    }

    pub fn text(&self, index: usize) -> &str {
        &self.sentence(index).text
    }

    /// The clause that a fact's value was copied from.
    pub fn clause(&self, fact: &Fact) -> &str {
        let (text, at) = (self.text(fact.sentence), facts::spot(self.sentence(fact.sentence), &fact.value, false));
        let end = text[at..].find([',', ';', ':', '—']).map_or(text.len(), |length| at + length);
        let end = text[at..end].match_indices(' ').nth(4).map_or(end, |(length, _)| at + length);
        &text[at - words::clause_before(text, at).len()..end]
    }

    pub fn calls<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Fact> {
        self.facts.iter().filter(|fact| names.contains(&fact.call.as_str()))
    }

    pub fn facts_of(&self, sentence: usize) -> &[Fact] {
        let bound = |end: usize| self.facts.partition_point(|fact| fact.sentence < end);
        &self.facts[bound(sentence)..bound(sentence + 1)]
    }
}
