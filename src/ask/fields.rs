//! Answers from a schema's own fields: the question names someone or something, and has a word that asks for a field.

use super::Found;
use crate::english::words;
use crate::story::Story;
use crate::world::fields::{self, Change};

pub(super) fn answer(story: &Story, end: usize, question: &str) -> Option<Found> {
    let asked: Vec<String> = words::split(question).into_iter().map(|word| word.lower).collect();
    let stems = words::stems(question);
    let is_named = |name: &str| {
        let who = story.cast.named(name).filter(|_| name.starts_with(char::is_uppercase));
        let in_question = |word: &words::Word| word.is_capitalised() && story.cast.named(word.text) == who;
        (who.is_some() && words::split(question).iter().any(in_question))
            || words::head(name).is_some_and(|head| who.is_none() && stems.contains(&head))
    };
    let is_asked = |change: &Change| {
        let is_its_field = change.asks.iter().any(|word| asked.contains(word))
            || words::stems(&change.field.replace('_', " ")).iter().all(|stem| stems.contains(stem));
        is_its_field && is_named(&change.name) && change.keys.iter().all(|key| is_named(key))
    };
    let state = fields::at(&story.changes, end);
    let all = state.values().flat_map(|attributes| attributes.values());
    // "What is her rank?" names a field, which counts for more than a word that asks for one.
    let held = all
        .filter(|held| held.first().is_some_and(|change| is_asked(change)))
        .max_by_key(|held| (stems.contains(&words::stem(&held[0].field)), held[0].sentence))?;
    let values: Vec<&str> = held.iter().map(|change| change.value.as_str()).collect();
    Some(Found { answer: values.join(", "), sentences: held.iter().map(|change| change.sentence).collect() })
}
