//! StepGame (Shi et al., 2022): where one thing lies from another, over a chain of up to ten steps.

use super::puzzles::{self, Manner, Puzzle};
use super::{Outcome, Trial, babi};
use crate::Result;

fn spell(_: &Puzzle, parts: &[String]) -> String {
    let words = parts.join(" ");
    let has = |either: &[&str]| either.iter().any(|word| words.contains(word));
    let across = [("left", has(&["left", "west"])), ("right", has(&["right", "east"]))].into_iter().find(|side| side.1);
    match (has(&["upper", "above", "north"]), has(&["lower", "below", "south"]), across) {
        (true, _, Some((side, _))) => format!("upper-{side}"),
        (_, true, Some((side, _))) => format!("lower-{side}"),
        (.., Some((side, _))) => side.into(),
        (true, ..) => "above".into(),
        (_, true, _) => "below".into(),
        _ if has(&["same", "overlap"]) => "overlap".into(),
        _ => words,
    }
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let form =
        "Answer with one of: left, right, above, below, upper-left, upper-right, lower-left, lower-right, overlap.";
    let parts = |reply: &str| reply.trim().lines().take(1).map(str::to_lowercase).collect();
    puzzles::run(trial, babi::puzzles(trial)?, &Manner { spell, form, parts, ..Manner::USUAL })
}
