//! Facts of time that the reader cannot know: the writer's dates, and the words of an invented calendar.

use crate::english::calendar::Calendar;
use crate::manuscript::Manuscript;
use crate::schema::Schema;
use crate::timeline::Note;
use crate::world::{Fact, Standing, Subject};

const FOUND_BY_NAME: f32 = 0.8;

pub(super) fn add(
    facts: &mut Vec<Fact>,
    manuscript: &Manuscript,
    notes: &[Note],
    calendar: &Calendar,
    schema: &Schema,
) {
    let Some(call) = schema.call("time").filter(|call| !call.is_own) else { return };
    let attribute = schema.attribute(call, "time");
    let time = |sentence: usize, value: String, standing: Standing, confidence: f32| Fact {
        says: attribute.sentence(call, std::slice::from_ref(&value)),
        name: value.clone(),
        arguments: vec![value.clone()],
        call: "time".into(),
        subject: Subject::Story,
        attribute: attribute.clone(),
        other: None,
        sentence,
        standing,
        value,
        confidence,
    };
    let dated = notes.iter().filter(|note| !note.date.is_empty());
    let mut added: Vec<Fact> = dated
        .filter_map(|note| Some(time(note.scene.start, calendar.spelt_out(&note.date)?, Standing::Narrated, 1.0)))
        .collect();
    let names: Vec<String> = calendar.invented_words().iter().map(|name| regex::escape(name)).collect();
    let pattern = format!(r"(?i)\b(([0-9]+(st|nd|rd|th)?|[\w-]+(st|nd|rd|th)) (day )?(of )?)?({})\b", names.join("|"));
    if let Some(pattern) = (!names.is_empty()).then(|| regex::Regex::new(&pattern).ok()).flatten() {
        for (index, sentence) in manuscript.sentences.iter().enumerate() {
            for found in pattern.find_iter(&sentence.text).filter(|found| found.as_str().contains(char::is_uppercase)) {
                let standing = if sentence.is_speech_at(found.start()) { Standing::Said } else { Standing::Narrated };
                added.push(time(index, found.as_str().into(), standing, FOUND_BY_NAME));
            }
        }
    }
    // Of a sentence's facts of time, the checks take the first.
    facts.splice(..0, added);
    facts.sort_by_key(|fact| fact.sentence);
}
