//! Holds what a story says came of a scene against what the simulation says must.

use super::problem::{Kind, Property::*, Stated};
use super::{Problem, Query, Verdict, solve, units};
use crate::english::phrases;
use crate::models::mujoco::Mujoco;

/// A storyteller's figures are round ones, so only a figure that is out by this factor is wrong.
const LEEWAY: f64 = 2.0;
/// In metres. In a longer fall the air slows even a stone.
const LONGEST_FALL: f64 = 300.0;

pub(crate) struct Refuted {
    /// What the story says, as a clause.
    pub claim: String,
    pub verdict: Verdict,
}

/// The outcome that the rest of the scene rules out, if there is one.
pub(crate) fn refute(problem: &Problem, engine: &Mujoco) -> Option<Refuted> {
    let floats = phrases!(
        r"(feather|lea[fv]e?|paper|letter|page|petal|snow|flake|ash|dust|scarf|handkerchief|balloon|parachute|seed|hat)s?"
    );
    let is_long = |stated: &_| matches!(stated, (Height, Stated::Is(_, height)) if *height > LONGEST_FALL);
    let is_aloft = matches!(problem.kind, Kind::Fall | Kind::Projection);
    if is_aloft && (problem.bodies.iter().any(|body| floats.is_match(body)) || problem.stated.iter().any(is_long)) {
        return None;
    }
    let refuted = |at: usize| {
        let mut rest = problem.clone();
        let (property, stated) = rest.stated.remove(at);
        let (names, query) = (
            &problem.bodies,
            match stated {
                Stated::Is(body, _) => Query::What(property, body),
                Stated::More(body) | Stated::Times(body, _) => Query::Compare(property, body),
            },
        );
        let verdict = solve(&Problem { query: Some(query), ..rest }, query, engine).ok()?;
        let claim = match stated {
            Stated::Is(body, value) => {
                let is_off = verdict.amount.is_some_and(|amount| amount.max(value) > LEEWAY * amount.min(value));
                is_off.then(|| format!("the {property} of {} is {}", names[body], units::written(value, property)))
            }
            Stated::More(body) => {
                (verdict.answer != "greater").then(|| format!("{} has the greater {property}", names[body]))
            }
            Stated::Times(_, 1.0) => {
                (verdict.answer != super::THE_SAME).then(|| format!("both have the same {property}"))
            }
            Stated::Times(..) => None,
        };
        Some(Refuted { claim: claim?, verdict })
    };
    let is_outcome = |at: &usize| !problem.inputs().contains(&problem.stated[*at].0);
    (0..problem.stated.len()).rev().filter(is_outcome).find_map(refuted)
}
