//! gSCAN (Ruis et al., 2020): an order in words, carried out on a grid that is given as facts.

use super::puzzles::{self, Manner, Puzzle};
use super::{Outcome, Trial, malformed, read};
use crate::Result;
use crate::english::phrases;
use crate::logic::{Atom, Term};

/// The data's facts, in the terms of `asp_modules/grid.lp`.
fn grid(facts: &str) -> Option<Vec<Atom>> {
    let term = |word: &str| word.parse().map_or_else(|_| Term::Text(word.into()), Term::Number);
    let facts: Vec<Vec<&str>> = facts
        .split('.')
        .map(|fact| fact.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect())
        .collect();
    let facing = facts.iter().find(|fact| fact.first() == Some(&"dir"))?.last()?;
    let atom = |fact: &Vec<&str>| {
        let (name, terms) = match fact[..] {
            ["gridSize", size] => ("grid", vec![size]),
            ["pos", "agent", row, column] => ("agent", vec![row, column, facing]),
            ["pos", thing, row, column] => ("object", vec![thing, row, column]),
            ["size", thing, size] => ("size", vec![thing, size]),
            ["shape" | "color" | "weight", thing, word] => ("is", vec![thing, word]),
            _ => return None,
        };
        Some(Atom::new(name, terms.into_iter().map(term)))
    };
    Some(facts.iter().filter_map(atom).collect())
}

fn in_words(grid: &[Atom]) -> String {
    let thing = |atom: &Atom| match (&atom.name[..], &atom.terms[..]) {
        ("grid", [size]) => format!("The grid is {size} by {size}, and places are (row, column). "),
        ("agent", [row, column, facing]) => format!("You are at ({row},{column}), facing {facing}. "),
        ("object", [thing, row, column]) => {
            let about = grid.iter().filter(|other| other.terms.len() == 2 && other.terms[0] == *thing);
            format!("({row},{column}):{}. ", about.map(|other| format!(" {}", other.terms[1])).collect::<String>())
        }
        _ => String::new(),
    };
    grid.iter().map(thing).collect()
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let mut all = Vec::new();
    for path in trial.files(".csv")? {
        let text = read(&path)?;
        for row in csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes()).records() {
            let row = row.map_err(|cause| malformed(&path, cause))?;
            let given = row
                .get(2)
                .and_then(grid)
                .ok_or_else(|| malformed(&path, "a row needs an order, its actions and a grid"))?;
            let question = crate::english::words::capitalised(&row[0].replace(',', " ")) + ".";
            let (group, label, setting) = (trial.group(&path), row[1].into(), in_words(&given));
            all.push(Puzzle { group, question, label, setting, given, ..Puzzle::default() });
        }
    }
    let manner = Manner {
        form: "Answer with a list of these actions: walk, push, pull, stay, turn left, turn right.",
        parts: |reply| {
            phrases!("walk|push|pull|stay|turn (left|right)")
                .find_iter(reply)
                .map(|one| one.as_str().to_lowercase())
                .collect()
        },
        most_tokens: 60,
        ..Manner::USUAL
    };
    puzzles::run(trial, all, &manner)
}
