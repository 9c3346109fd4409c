//! Each family that the story tells of, laid out with a row to a generation.

use crate::cast::Who;
use crate::english::kin::Relation;
use crate::story::Story;
use crate::world::{Fact, Standing};
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};

const LEAST_CONFIDENCE: f32 = 0.3;
const COLUMN: usize = 230;
const ROW: usize = 110;

#[derive(Serialize)]
pub(super) struct Family<'a> {
    width: usize,
    height: usize,
    people: Vec<Person<'a>>,
    ties: Vec<Tie<'a>>,
}

#[derive(Serialize)]
struct Person<'a> {
    who: Who,
    anchor: String,
    name: &'a str,
    x: usize,
    y: usize,
}

#[derive(Serialize)]
struct Tie<'a> {
    from: [usize; 2],
    to: [usize; 2],
    /// What the two are to each other, in a word.
    label: &'a str,
    says: &'a str,
    chapter: &'a str,
}

/// How many generations older the first person is than the second.
fn step(relation: Relation) -> i32 {
    match relation.tie {
        "grandparent" => 2,
        "parent" | "uncle" => 1,
        "child" | "nephew" => -1,
        "grandchild" => -2,
        _ => 0,
    }
}

pub(super) fn of(story: &Story) -> Vec<Family<'_>> {
    // Of two tellings of one pair, the surer is drawn.
    let mut ties: BTreeMap<[Who; 2], (Who, Who, Relation, &Fact)> = BTreeMap::new();
    for fact in
        story.calls(&["kin"]).filter(|fact| fact.confidence >= LEAST_CONFIDENCE && fact.standing != Standing::Unreal)
    {
        if let (Some(who), Some(other), Some(relation)) = (fact.who(), fact.other, Relation::named(&fact.value)) {
            let known = ties.entry([who.min(other), who.max(other)]).or_insert((who, other, relation, fact));
            if known.3.confidence < fact.confidence {
                *known = (who, other, relation, fact);
            }
        }
    }
    let mut relatives: BTreeMap<Who, Vec<(Who, i32)>> = BTreeMap::new();
    for &(who, other, relation, _) in ties.values() {
        relatives.entry(who).or_default().push((other, step(relation)));
        relatives.entry(other).or_default().push((who, -step(relation)));
    }
    let mut families = Vec::new();
    while let Some(&first) = relatives.keys().next() {
        let (mut rows, mut waiting): (BTreeMap<i32, Vec<Who>>, _) = (BTreeMap::new(), VecDeque::from([(first, 0)]));
        while let Some((who, row)) = waiting.pop_front() {
            let Some(others) = relatives.remove(&who) else { continue };
            rows.entry(row).or_default().push(who);
            waiting.extend(others.into_iter().map(|(other, older)| (other, row + older)));
        }
        let width = rows.values().map(Vec::len).max().unwrap_or(1) * COLUMN;
        let mut people = Vec::new();
        for (row, members) in rows.values().enumerate() {
            let left = (width - members.len() * COLUMN + COLUMN) / 2;
            let person = |(column, &who): (usize, &Who)| Person {
                who,
                anchor: super::anchor(story.cast.name(who)),
                name: story.cast.name(who),
                x: left + column * COLUMN,
                y: row * ROW + 30,
            };
            people.extend(members.iter().enumerate().map(person));
        }
        let place = |who: Who| people.iter().find(|person| person.who == who).map(|person| [person.x, person.y]);
        let tie = |&(who, other, relation, fact): &(Who, Who, Relation, _)| {
            let fact: &Fact = fact;
            let label = match relation.tie {
                "child" => "parent",
                "grandchild" => "grandparent",
                "nephew" => "uncle or aunt",
                "spouse" => "married",
                "sibling" => "siblings",
                "cousin" => "cousins",
                _ => relation.word(),
            };
            let chapter = &story.manuscript.chapters[story.sentence(fact.sentence).chapter];
            Some(Tie { from: place(who)?, to: place(other)?, label, says: &fact.says, chapter })
        };
        let ties = ties.values().filter_map(tie).collect();
        families.push(Family { width, height: rows.len() * ROW - 40, people, ties });
    }
    families
}
