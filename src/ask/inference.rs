//! Facts that follow from family and personal ones, each with the sentences that it comes from.

use super::Found;
use crate::Result;
use crate::definitions::Definitions;
use crate::english::kin::Relation;
use crate::english::phrases;
use crate::logic::{Atom, Program, Term};
use crate::story::Story;

/// Even a plainly told tie seldom gets much more.
const LEAST_CONFIDENCE: f32 = 0.15;

/// A fact of either sort of call.
struct Stated<'a> {
    sentence: usize,
    name: &'a str,
    call: &'a str,
    /// A relation comes before whose it is.
    values: Vec<&'a str>,
    says: &'a str,
}

pub(super) fn derive(story: &Story, end: usize, definitions: &Definitions) -> Result<Vec<Found>> {
    let facts = story
        .calls(&["kin", "born"])
        .filter(|fact| fact.confidence >= LEAST_CONFIDENCE && fact.standing != crate::world::Standing::Unreal);
    let facts = facts.map(|fact| {
        let values = [&fact.value[..]].into_iter().chain(fact.other.map(|other| story.cast.name(other))).collect();
        Stated { sentence: fact.sentence, name: &fact.name, call: &fact.call, values, says: &fact.says }
    });
    let changes = story.changes.iter().map(|change| {
        let values = change.keys.iter().chain([&change.value]).map(String::as_str).collect();
        Stated { sentence: change.sentence, name: &change.name, call: &change.field, values, says: &change.says }
    });
    let mut seen = std::collections::HashSet::new();
    let stated: Vec<Stated> = facts.chain(changes).filter(|one| one.sentence < end && seen.insert(one.says)).collect();
    // A call may be named for its relation: `father(who, name)`.
    let tie = |one: &Stated| match one.values[..] {
        [relation, of] => Some((one.name.to_owned(), Relation::named(relation)?, of.to_owned())),
        [who] => Some((who.to_owned(), Relation::named(one.call)?, one.name.to_owned())),
        _ => None,
    };
    let mut program = Program::default();
    for (event, one) in stated.iter().enumerate() {
        let event = Term::Number(event as i32);
        if let Some((who, relation, of)) = tie(one) {
            program.atom(&Atom::new(relation.tie, [Term::Text(who), Term::Text(of), event]));
        } else if let Some(year) =
            one.values.iter().find_map(|value| phrases!(r"\d{4}").find(value)?.as_str().parse().ok())
        {
            let name = if phrases!(r"born\w*|birth\w*").is_match(one.call) { "born" } else { "dated" };
            program.atom(&Atom::new(name, [Term::Text(one.name.into()), Term::Number(year), event]));
        }
    }
    let found = |atom: &Atom| {
        let ([what, who, value, first, second], "follows") = (&atom.terms[..], &atom.name[..]) else { return None };
        let (from, who) = ([&stated[first.index()?], &stated[second.index()?]], who.to_string());
        let answer = match Relation::ties().find(|tie| *tie == what.to_string()) {
            Some(known) => {
                let by_word =
                    stated.iter().filter_map(tie).find_map(|(one, relation, _)| relation.sex.filter(|_| one == who));
                let sex = by_word.or_else(|| story.cast.characters[story.cast.named(&who)?].sex);
                format!("{who} is the {} of {value}.", Relation { tie: known, sex }.word())
            }
            None if what.to_string() == "older" => format!("{who} is older than {value}."),
            None => format!("{who} was about {value} when: {}", from[1].says),
        };
        Some(Found { answer, sentences: from.map(|one| one.sentence).into() })
    };
    let mut all: Vec<Found> = program.solve(&["family", "inference"], definitions)?.iter().filter_map(found).collect();
    all.dedup_by(|a, b| a.answer == b.answer);
    Ok(all)
}

#[cfg(test)]
mod tests {
    use crate::checks::testing;

    #[test]
    fn a_derived_fact_names_its_sentences() {
        let checker = testing::checker();
        let story = "Tom was Ada's father. | world.kin('Tom', 'father', 'Ada')\nIt rained.\n\
            Ada was Lucy's mother. | world.kin('Ada', 'mother', 'Lucy')";
        let derived = super::derive(&testing::story(&checker, story), 3, &checker.definitions).unwrap();
        assert!(
            derived
                .iter()
                .any(|fact| fact.answer == "Tom is the grandfather of Lucy."
                    && fact.sentences.iter().sum::<usize>() == 2),
            "{:?}",
            derived.iter().map(|fact| &fact.answer).collect::<Vec<_>>()
        );
    }
}
