//! What the writer's bible does to a story's facts. A pinned fact is a sentence before the story,
//! as those of a premise are. A corrected one takes the place of what was read from its sentence.

use super::Story;
use crate::cast::{Group, Told};
use crate::project::bible::{self, Bible, Character};
use crate::schema::Schema;
use crate::timeline::Note;
use crate::world::{Fact, Standing, Subject, state};
use crate::{Manuscript, manuscript};
use std::collections::HashSet;

const CHAPTER: &str = "Story bible";

pub(crate) struct Corrections<'a> {
    pub bible: &'a Bible,
    pins: Vec<(&'a Character, &'a bible::Fact)>,
}

impl<'a> Corrections<'a> {
    /// A correction whose sentence has been rewritten is a pin from then on.
    pub fn new(bible: &'a Bible, story: &Manuscript) -> Self {
        let sentences: HashSet<&str> = story.texts().into_iter().collect();
        let is_pin = |(of, fact): &(&Character, &bible::Fact)| {
            let is_adrift = fact.is_corrected(of) && !sentences.contains(manuscript::as_prose(&fact.quote).as_str());
            (fact.pinned || fact.read.is_none() || is_adrift)
                && !fact.value().is_empty()
                && fact.attribute != state::LIFE
        };
        Self { bible, pins: all_facts(bible).filter(is_pin).collect() }
    }

    pub fn pins(&self, schema: &Schema) -> Option<Manuscript> {
        let note =
            |(of, fact): &(&Character, &bible::Fact)| Some((fact.value.span(), stated(of, fact, schema)?.0.says));
        let notes: Vec<_> = self.pins.iter().filter_map(note).collect();
        (!notes.is_empty()).then(|| Manuscript::of_notes(&self.bible.name, &self.bible.text, CHAPTER, notes))
    }

    pub(super) fn for_cast(&self, story: &Manuscript) -> Told {
        let group = |character: &Character| Group {
            names: character.names().cloned().collect(),
            not: character.read.iter().filter(|old| !character.names().any(|name| name == *old)).cloned().collect(),
        };
        let narrated = self.bible.scenes.iter().filter(|scene| !scene.narrator.trim().is_empty());
        Told {
            groups: self.bible.characters.iter().filter(|character| character.is_the_writers()).map(group).collect(),
            narrators: narrated
                .filter_map(|scene| Some((scene.find(story)?, scene.narrator.trim().to_owned())))
                .collect(),
            no_one: self.bible.calendar().invented_words(),
        }
    }

    pub(super) fn for_timeline(&self, story: &Manuscript) -> Vec<Note> {
        let note = |scene: &bible::Scene| {
            Some(Note { scene: scene.find(story)?, date: scene.date().into(), is_flashback: scene.flashback })
        };
        self.bible.scenes.iter().filter(|scene| scene.is_the_writers()).filter_map(note).collect()
    }

    pub(super) fn apply(&self, story: &mut Story, schema: &Schema) {
        for (sentence, (of, fact)) in
            self.pins.iter().filter(|(of, fact)| stated(of, fact, schema).is_some()).enumerate()
        {
            add(story, sentence, of, fact, schema);
        }
        // A pin with a new value says that its old sentence is wrong, and not that it was misread.
        for (of, fact) in all_facts(self.bible)
            .filter(|(of, fact)| fact.is_corrected(of) && (!fact.pinned || fact.value().is_empty()))
        {
            let (Some([who, attribute, _]), quote) = (&fact.read, manuscript::as_prose(&fact.quote)) else { continue };
            let people = [who, &of.name].map(|name| story.cast.called(name));
            for sentence in
                (story.pins..story.len()).filter(|&sentence| story.text(sentence) == quote).collect::<Vec<_>>()
            {
                let mut facts = std::mem::take(&mut story.facts);
                facts.retain(|read| {
                    read.sentence != sentence
                        || !people.contains(&read.who())
                        || state::lasting(story, read).0 != *attribute
                });
                story.facts = facts;
                story.corrected.insert(sentence);
                add(story, sentence, of, fact, schema);
            }
        }
        story.facts.sort_by_key(|fact| fact.sentence);
    }
}

fn all_facts(bible: &Bible) -> impl Iterator<Item = (&Character, &bible::Fact)> {
    bible.characters.iter().flat_map(|character| character.facts.iter().map(move |fact| (character, fact)))
}

fn add(story: &mut Story, sentence: usize, of: &Character, told: &bible::Fact, schema: &Schema) {
    let Some((fact, other)) = stated(of, told, schema).filter(|_| !told.value().is_empty()) else { return };
    let who = story.cast.called_or_new(&of.name);
    let other = other.map(|name| story.cast.called_or_new(name));
    story.facts.push(Fact {
        sentence,
        subject: Subject::Character(who),
        name: story.cast.name(who).into(),
        other,
        ..fact
    });
}

/// The fact, yet to be given its sentence and its people, and the name of the other person in it.
fn stated<'a>(of: &Character, told: &'a bible::Fact, schema: &Schema) -> Option<(Fact, Option<&'a str>)> {
    let (attribute, value, who) = (told.attribute.trim(), told.value(), of.name.as_str());
    let other = attribute.strip_prefix("to ");
    let (name, values) = match (other, schema.call_of(attribute)) {
        (Some(other), _) => ("kin", vec![who, value, other]),
        _ if attribute == state::LIFE && value == "dead" => ("dead", vec![who]),
        (_, Some(call)) if call.arguments.len() == 2 => (call.name.as_str(), vec![who, value]),
        (_, call) => (call.map_or("fact", |call| &call.name), vec![who, attribute, value]),
    };
    let call = schema.call(name).filter(|call| !call.is_own)?;
    let attribute = schema.attribute(call, if values.len() == 3 && other.is_none() { attribute } else { name });
    let arguments: Vec<String> = values.into_iter().map(String::from).collect();
    let fact = Fact {
        sentence: 0,
        standing: Standing::Narrated,
        call: name.into(),
        subject: Subject::Story,
        name: String::new(),
        says: attribute.sentence(call, &arguments),
        arguments,
        attribute,
        value: if name == "dead" { String::new() } else { value.into() },
        other: None,
        confidence: 1.0,
    };
    Some((fact, other))
}
