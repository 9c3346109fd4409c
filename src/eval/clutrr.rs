//! CLUTRR (Sinha et al., 2019): what one member of a family is to another.

use super::puzzles::{self, Manner, Puzzle};
use super::{Outcome, Trial, malformed, read};
use crate::Result;
use crate::english::kin::Relation;
use crate::english::words;

#[derive(serde::Deserialize)]
struct Row {
    story: String,
    /// `('A', 'B')` asks what B is to A.
    query: String,
    target: String,
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let mut all = Vec::new();
    for path in trial.files(".csv")? {
        let text = read(&path)?;
        let niece = if text.contains("neice") { "neice" } else { "niece" };
        for row in csv::Reader::from_reader(text.as_bytes()).deserialize() {
            let Row { story, query, target } = row.map_err(|cause| malformed(&path, cause))?;
            let names: Vec<&str> = query.split(',').map(|name| name.trim_matches(['(', ')', '\'', '"', ' '])).collect();
            let [of, who] = names[..] else {
                return Err(malformed(&path, format!("the query {query} is not two names")));
            };
            all.push(Puzzle {
                group: trial.group(&path),
                story: story.replace(['[', ']'], ""),
                question: format!("What is {who} to {of}?"),
                label: target,
                note: niece.into(),
                ..Puzzle::default()
            });
        }
    }
    let manner = Manner {
        spell: |puzzle, parts| if parts[0] == "niece" { puzzle.note.clone() } else { parts[0].clone() },
        is_right: |puzzle, prediction| prediction.replace("neice", "niece") == puzzle.label.replace("neice", "niece"),
        form: "Answer with one word for a relative.",
        parts: |reply| {
            let all = words::split(reply).into_iter().map(|word| word.lower);
            all.filter(|word| Relation::or_in_law(word).is_some()).take(1).collect()
        },
        ..Manner::USUAL
    };
    puzzles::run(trial, all, &manner)
}
