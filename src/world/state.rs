//! The state of the world at a point of the story: the last word on each matter.

use super::fields::{self, Change};
use super::step::Step;
use super::{Fact, Standing, Subject};
use crate::cast::Who;
use crate::english::words;
use crate::schema::Changes;
use crate::story::Story;
use crate::{Coverage, Passage};
use serde::Serialize;
use std::collections::BTreeMap;

/// A weaker fact may be one side of a conflict, but is not shown as so.
pub(crate) const LEAST_CONFIDENCE: f32 = 0.2;

/// The calls that say what someone is.
pub(crate) const LASTING: [&str; 7] = ["look", "age", "born", "job", "kin", "fact", "dead"];
pub(crate) const LIFE: &str = "life";

/// The cast and the state of things. Its `Display` is the terminal listing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct World {
    /// Of the JSON format.
    pub version: u32,
    /// Those who have appeared so far, in that order.
    pub characters: Vec<Character>,
    /// The things of which something is known.
    pub things: Vec<Thing>,
    /// How much of the story so far was read.
    pub coverage: Coverage,
    /// The last sentence and what it changed, if the world was asked for after one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Step>,
    /// The Python that ran: the stubs, then each sentence's calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) code: Option<String>,
}

/// One person.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Character {
    /// The fullest form of their name.
    pub name: String,
    /// Its other forms.
    pub aliases: Vec<String>,
    /// What is known of them.
    pub details: Vec<Detail>,
}

/// One object.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Thing {
    /// As the story last called it.
    pub name: String,
    /// What is known of it.
    pub details: Vec<Detail>,
}

/// The value of an attribute, and the sentence that set it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Detail {
    /// Such as `eyes`, `place` or `held by`.
    pub attribute: String,
    /// In the story's words.
    pub value: String,
    /// Where it says so.
    pub evidence: Passage,
}

pub(crate) struct Entry<'a> {
    pub value: String,
    pub fact: &'a Fact,
}

/// By subject and attribute.
pub(crate) type State<'a> = BTreeMap<Subject, BTreeMap<String, Entry<'a>>>;

/// The attribute and the value of a fact that says what someone is.
pub(crate) fn lasting(story: &Story, fact: &Fact) -> (String, String) {
    match fact.call.as_str() {
        "dead" => (LIFE.into(), "dead".into()),
        "kin" => (format!("to {}", fact.other.map_or("someone", |who| story.cast.name(who))), fact.value.clone()),
        _ => (fact.attribute.name.clone(), fact.value.clone()),
    }
}

/// After the first `end` sentences.
pub(crate) fn at(story: &Story, end: usize) -> State<'_> {
    let mut state = State::new();
    let is_so = |fact: &&Fact| {
        let lasts = fact.attribute.changes == Changes::Never || ["kin", "dead"].contains(&fact.call.as_str());
        fact.confidence >= LEAST_CONFIDENCE && (fact.is_present() || (fact.standing == Standing::Past && lasts))
    };
    for fact in story.facts.iter().take_while(|fact| fact.sentence < end).filter(is_so) {
        let thing = || Subject::Thing(words::head(&fact.value).unwrap_or_default());
        let name = |who: Option<Who>| who.map_or("someone", |who| story.cast.name(who)).to_owned();
        let own = |attribute: &str, value: &str| (fact.subject.clone(), attribute.to_owned(), value.to_owned());
        let (subject, attribute, value) = match fact.call.as_str() {
            "here" | "time" | "later" | "scene" => continue,
            "at" | "leave" if fact.standing == Standing::Said => continue,
            "has" | "get" => (thing(), "held by".into(), name(fact.who())),
            "give" => (thing(), "held by".into(), name(fact.other)),
            "lose" => (thing(), "held by".into(), "no one".into()),
            "at" | "leave" => own("place", &fact.value),
            "learn" => own(&format!("learns ({})", fact.sentence + 1), &fact.value),
            _ => {
                let (attribute, value) = lasting(story, fact);
                own(&attribute, &value)
            }
        };
        // Of two readings of one sentence, the surer stands. A pinned fact always does.
        let known = state.entry(subject).or_default();
        let gives_way = |last: &Entry| last.fact.sentence < fact.sentence || last.fact.confidence < fact.confidence;
        if known.get(&attribute).is_none_or(|last| last.fact.sentence >= story.pins && gives_way(last)) {
            known.insert(attribute, Entry { value, fact });
        }
    }
    state
}

impl World {
    pub(crate) fn of(story: &Story, end: usize) -> Self {
        let state = at(story, end);
        let details = |subject: &Subject| {
            let detail = |(attribute, entry): (&String, &Entry)| Detail {
                attribute: if entry.fact.call == "learn" { "learns".into() } else { attribute.clone() },
                value: entry.value.clone(),
                evidence: story.manuscript.passage(entry.fact.sentence),
            };
            state.get(subject).into_iter().flatten().map(detail).collect::<Vec<_>>()
        };
        let mut own = fields::at(&story.changes, end);
        let own_details = |attributes: BTreeMap<String, Vec<&Change>>| {
            let detail = |change: &Change| Detail {
                attribute: change.attribute(),
                value: change.value.clone(),
                evidence: story.manuscript.passage(change.sentence),
            };
            attributes.into_values().flatten().map(detail).collect::<Vec<_>>()
        };
        let mut characters = Vec::new();
        for (who, character) in story.cast.characters.iter().enumerate() {
            let forms = || character.forms.iter().filter(|form| form.uses[0] < end);
            let known = state.get(&Subject::Character(who)).into_iter().flatten().map(|(_, entry)| entry.fact.sentence);
            if let Some(first) = forms().map(|form| form.uses[0]).chain(known).min() {
                let aliases =
                    forms().map(|form| form.written.clone()).filter(|written| *written != character.name).collect();
                let mut details = details(&Subject::Character(who));
                details.extend(own.remove(character.name.as_str()).into_iter().flat_map(own_details));
                characters.push((first, Character { name: character.name.clone(), aliases, details }));
            }
        }
        characters.sort_by_key(|(first, _)| *first);
        let thing = |(subject, known): (&Subject, &BTreeMap<String, Entry>)| {
            let last = known
                .values()
                .map(|entry| entry.fact)
                .max_by_key(|fact| fact.sentence)
                .filter(|_| matches!(subject, Subject::Thing(_)))?;
            Some(Thing {
                name: if last.subject == *subject { &last.name } else { &last.value }.clone(),
                details: details(subject),
            })
        };
        let own_thing = |(name, attributes): (&str, _)| Thing { name: name.into(), details: own_details(attributes) };
        Self {
            version: 1,
            characters: characters.into_iter().map(|(_, character)| character).collect(),
            things: state.iter().filter_map(thing).chain(own.into_iter().map(own_thing)).collect(),
            step: None,
            coverage: Coverage::of(story, end),
            code: None,
        }
    }
}
