//! Physical questions and claims, answered by simulation. After Liu et al. (2022).
//!
//! The `physics` schema's calls make a [`Problem`]. What it leaves open is filled in many ways, MuJoCo
//! runs each, and there is an answer only if they all agree.

pub(crate) mod claims;
mod filling;
mod mjcf;
mod problem;
mod simulation;
#[cfg(test)]
mod tests;
mod units;
mod wording;

use crate::models::mujoco::Mujoco;
use problem::Kind;
pub(crate) use problem::{Problem, Property, Query};
use serde::Serialize;
use std::cmp::Ordering;

/// Values that differ by less than this share are the same.
const SAME: f64 = 0.002;
/// An amount is known if every way of filling the scene gives it this nearly.
const KNOWN: f64 = 0.02;
pub(crate) const THE_SAME: &str = "the same";

/// Why there is no answer.
pub(crate) type Outcome<T> = Result<T, String>;

/// What the simulation says.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub answer: String,
    /// In SI units, if the answer is an amount.
    pub amount: Option<f64>,
    /// The result as a sentence, which a language model can be given.
    pub hint: String,
    pub assumptions: Vec<String>,
    pub scene: Scene,
}

/// One of the scenes that were run.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Scene {
    pub mjcf: String,
    pub tracks: Vec<Track>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Track {
    pub name: String,
    /// Time, the way across, height and speed.
    pub points: Vec<[f64; 4]>,
}

impl Verdict {
    pub fn proof(&self) -> Vec<String> {
        vec![format!("Hint from the simulation: {}", self.hint), format!("it assumes {}", self.assumptions.join(", "))]
    }
}

pub(crate) fn answer(problem: &Problem, engine: &Mujoco) -> Outcome<Verdict> {
    let query = problem.query.ok_or("it asks for nothing that the scene could show")?;
    let is_of_height = matches!(query, Query::What(Property::Height | Property::Peak, _));
    let is_timed_fall =
        problem.kind == Kind::Fall && problem.states(Property::Time) && problem.states(Property::Height);
    if !is_timed_fall || !(is_of_height || problem.asks(Property::FinalSpeed)) {
        return solve(problem, query, engine);
    }
    // Until it lands, a body falls alike from any height.
    let (whole, mut so_far) = (problem.without(Property::Time), problem.without(Property::Height));
    so_far.share(Property::Time);
    let amount = |problem: &Problem, property, body| {
        solve(problem, Query::What(property, body), engine).map(|verdict| verdict.amount.unwrap_or_default())
    };
    for (body, name) in problem.bodies.iter().enumerate() {
        if amount(&so_far, Property::Time, body)? > amount(&whole, Property::Time, body)? * (1.0 + KNOWN) {
            return Err(format!("{name} has landed by then"));
        }
    }
    let (Query::What(_, body), true) = (query, is_of_height) else { return solve(&so_far, query, engine) };
    let fallen = solve(&so_far, Query::What(Property::Height, body), engine)?;
    let left = (amount(&whole, Property::Height, body)? - fallen.amount.unwrap_or_default()).max(0.0);
    let answer = units::written(left, Property::Height);
    let hint = format!("By then {} has fallen {}, and is {answer} up.", problem.bodies[body], fallen.answer);
    Ok(Verdict { answer, amount: Some(left), hint, ..fallen })
}

fn order(one: f64, other: f64) -> Ordering {
    if (one - other).abs() <= SAME * one.max(other) { Ordering::Equal } else { one.total_cmp(&other) }
}

/// "X will have a greater mass than Y."
pub(crate) fn comparison(names: &[String], property: Property, order: Ordering) -> String {
    let (more, less) = if order.is_lt() { (&names[1], &names[0]) } else { (&names[0], &names[1]) };
    let sentence = match (property, order.is_eq()) {
        (Property::Time, true) => format!("{more} and {less} will take the same time."),
        (Property::Time, false) => format!("{more} will take longer, and {less} will finish first."),
        (_, true) => format!("{more} and {less} will have the same {property}."),
        (_, false) => format!("{more} will have the greater {property}, and {less} the smaller."),
    };
    crate::english::words::capitalised(&sentence)
}

fn solve(problem: &Problem, query: Query, engine: &Mujoco) -> Outcome<Verdict> {
    let (property, names) = (query.property(), &problem.bodies);
    let trials = filling::trials(problem, property, engine)?;
    let value = |trial: &filling::Trial, body: usize| {
        trial.runs[body].values[property as usize].ok_or_else(|| format!("this scene has no {property}"))
    };
    let open = || {
        let unstated: Vec<String> = trials[0].open.iter().map(Property::to_string).collect();
        format!("it depends on what is not stated, which may be the {}", unstated.join(" or the "))
    };
    let (answer, amount, hint) = if let Query::What(_, body) = query {
        let amounts = trials.iter().map(|trial| value(trial, body)).collect::<Outcome<Vec<f64>>>()?;
        if amounts.iter().any(|amount| (amount - amounts[0]).abs() > KNOWN * amount.max(amounts[0])) {
            return Err(open());
        }
        let written = units::written(amounts[0], property);
        (written.clone(), Some(amounts[0]), format!("The {property} of {} is {written}.", names[body]))
    } else {
        if names.len() < 2 {
            return Err("there is only one body to compare".into());
        }
        let orders =
            trials.iter().map(|trial| Ok(order(value(trial, 0)?, value(trial, 1)?))).collect::<Outcome<Vec<_>>>()?;
        if orders.iter().any(|order| *order != orders[0]) {
            return Err(open());
        }
        (query.answer(orders[0], names), None, comparison(names, property, orders[0]))
    };
    Ok(Verdict { answer, amount, hint, assumptions: problem.assumptions(), scene: trials[0].scene(problem) })
}
