//! What a bible, a style sheet and a report list of each character: every lasting fact, where it is first told.

use crate::cast::Who;
use crate::story::Story;
use crate::world::{Fact, Standing, state};
use std::collections::{BTreeMap, HashSet};

/// A weaker reading is listed only if a finding cites its sentence.
const LEAST_CONFIDENCE: f32 = 0.3;

pub(crate) struct Entry<'a> {
    pub who: Who,
    pub name: &'a str,
    pub aliases: Vec<&'a str>,
    /// With their attributes and values, by attribute.
    pub facts: Vec<(String, String, &'a Fact)>,
}

/// Everyone with a name or a fact, the most often named first.
pub(crate) fn of<'a>(story: &'a Story, cited: &HashSet<usize>) -> Vec<Entry<'a>> {
    let mut facts: BTreeMap<Who, Vec<(String, String, &Fact)>> = BTreeMap::new();
    let is_listed = |fact: &&Fact| {
        let is_sure = fact.confidence >= if cited.contains(&fact.sentence) { 0.05 } else { LEAST_CONFIDENCE };
        is_sure && fact.standing != Standing::Unreal
    };
    for fact in story.calls(&state::LASTING).filter(is_listed) {
        let Some(who) = fact.who() else { continue };
        let ((attribute, value), known) = (state::lasting(story, fact), facts.entry(who).or_default());
        let is_new = !known.iter().any(|(name, earlier, _)| *name == attribute && earlier.eq_ignore_ascii_case(&value));
        if (is_new || cited.contains(&fact.sentence)) && !value.is_empty() {
            known.push((attribute, value, fact));
        }
    }
    let mut entries = Vec::new();
    for (who, character) in story.cast.characters.iter().enumerate() {
        let mut facts = facts.remove(&who).unwrap_or_default();
        facts.sort_by(|a, b| a.0.cmp(&b.0));
        let aliases =
            character.forms.iter().map(|form| form.written.as_str()).filter(|form| *form != character.name).collect();
        if !(character.forms.is_empty() && facts.is_empty()) {
            entries.push(Entry { who, name: &character.name, aliases, facts });
        }
    }
    let uses = |entry: &Entry| story.cast.characters[entry.who].forms.iter().map(|form| form.uses.len()).sum::<usize>();
    entries.sort_by_cached_key(|entry| std::cmp::Reverse(uses(entry)));
    entries
}
