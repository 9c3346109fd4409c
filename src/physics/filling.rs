//! Fills in what a problem leaves open, in several seeded ways that each fit all that it states.
//!
//! Each way starts from random inputs and is moved by the least that makes the statements true, by
//! Gauss-Newton steps on logarithms with the simulation as the function. So "how high is the cliff?" needs no formula.

use super::problem::{Kind, Problem, Property, Property::*, Stated, Values};
use super::simulation::{self, Run};
use super::{Outcome, Scene, Track, mjcf};
use crate::models::mujoco::Mujoco;

/// If an answer hangs on something open, all of these agree once in about two thousand times.
const TRIALS: usize = 12;
const ATTEMPTS: usize = 30;
const ROUNDS: usize = 25;
/// These are in logarithms.
const FITS: f64 = 3e-4;
const NUDGE: f64 = 0.01;
const LONGEST_MOVE: f64 = 2.0;
/// Stated figures are rounded, so more of them than are needed fit only this well.
const FITS_ROUGHLY: f64 = 0.03;

pub(super) struct Trial {
    pub runs: Vec<Run>,
    /// The inputs that the text gives no figure for and does not compare.
    pub open: Vec<Property>,
    collision: Option<String>,
}

/// One way of filling: the inputs, and those among them that may move.
struct Filling<'a> {
    problem: &'a Problem,
    engine: &'a Mujoco,
    inputs: Vec<Values>,
    free: Vec<(usize, Property)>,
    bounces: bool,
}

pub(super) fn trials(problem: &Problem, asked: Property, engine: &Mujoco) -> Outcome<Vec<Trial>> {
    let (mut random, mut trials, mut failure) = (fastrand::Rng::with_seed(0), Vec::new(), String::new());
    for attempt in 0..ATTEMPTS {
        match Filling::new(problem, engine, attempt, &mut random).settle(asked, &mut random) {
            Ok(trial) => trials.push(trial),
            Err(cause) => failure = cause,
        }
        if trials.len() == TRIALS || (trials.is_empty() && attempt == ATTEMPTS / 3) {
            break;
        }
    }
    if trials.len() < TRIALS / 3 { Err(failure) } else { Ok(trials) }
}

impl<'a> Filling<'a> {
    fn new(problem: &'a Problem, engine: &'a Mujoco, attempt: usize, random: &mut fastrand::Rng) -> Self {
        let (mut inputs, mut free) = (vec![Values::default(); problem.bodies.len()], Vec::new());
        for (body, &property) in (0..inputs.len()).flat_map(|body| problem.inputs().iter().map(move |one| (body, one)))
        {
            let known = problem.figure(property, body).or(problem.usual(property, body).map(|(value, _)| value));
            free.extend(known.is_none().then_some((body, property)));
            let others = problem.figure(property, inputs.len() - 1 - body).filter(|figure| *figure > 0.0);
            let (least, most): (f64, f64) = match property {
                Angle => (20.0, 65.0),
                // On both sides of the other body's figure, or all the ways might agree by chance.
                _ if let Some(figure) = others => (figure / 3.0, figure * 3.0),
                Friction => (0.03, 0.3),
                Force => (10.0, 300.0),
                _ => (1.0, 25.0),
            };
            inputs[body][property as usize] = known.or(Some(least * (most / least).powf(random.f64())));
        }
        Self { problem, engine, inputs, free, bounces: problem.bounces.unwrap_or(attempt.is_multiple_of(2)) }
    }

    /// A body whose inputs are as they were in `last` is not run again.
    fn run(&self, inputs: &[Values], last: Option<(&[Values], &[Run])>) -> Outcome<(Vec<Run>, Option<String>)> {
        let Problem { kind, is_chase, .. } = *self.problem;
        if inputs.iter().any(|values| values[Angle as usize] > Some(90.0)) {
            return Err("no angle fits".into());
        }
        if kind == Kind::Collision {
            return simulation::collision(inputs, is_chase, self.bounces, self.engine)
                .map(|(runs, xml)| (runs, Some(xml)));
        }
        let run = |body: usize| match last {
            Some((before, runs)) if before[body] == inputs[body] => Ok(runs[body].clone()),
            _ => simulation::alone(kind, &inputs[body], last.map_or(0.01, |(_, runs)| runs[body].step), self.engine),
        };
        Ok(((0..inputs.len()).map(run).collect::<Outcome<_>>()?, None))
    }

    fn settle(mut self, asked: Property, random: &mut fastrand::Rng) -> Outcome<Trial> {
        let problem = self.problem;
        let is_input = |property: &Property| problem.inputs().contains(property);
        // "More" is tried as some multiple, from slight to large.
        let firm = |&(property, stated): &(Property, Stated)| match stated {
            Stated::More(body) => (
                property,
                Stated::Times(body, 1.0 + 0.1 * 30f64.powf(random.f64() * if property == Angle { 0.4 } else { 1.0 })),
            ),
            _ => (property, stated),
        };
        let mut wanted: Vec<(Property, Stated)> = problem.stated.iter().map(firm).collect();
        wanted.extend(problem.shares_time().then_some((Time, Stated::Times(0, 1.0))));
        // The inputs go first, since they need no simulation, and a random scene may not even run.
        let of_inputs: Vec<_> = wanted.iter().copied().filter(|(property, _)| is_input(property)).collect();
        self.fit(&of_inputs, false)?;
        let (mut worst, start) = (Err(String::new()), self.inputs.clone());
        for keeps_multiples in [true, false] {
            if !worst.as_ref().is_ok_and(|worst| *worst < FITS_ROUGHLY) {
                let is_kept =
                    |at: &usize| keeps_multiples || !matches!(problem.stated.get(*at), Some((_, Stated::More(_))));
                self.inputs.clone_from(&start);
                worst = self.fit(&(0..wanted.len()).filter(is_kept).map(|at| wanted[at]).collect::<Vec<_>>(), true);
            }
        }
        let (runs, collision) = self.run(&self.inputs, None)?;
        let holds = |(property, stated): &(Property, Stated)| {
            let Stated::More(body) = *stated else { return true };
            let [more, less] = [body, 1 - body].map(|body| runs[body].values[*property as usize]);
            more.zip(less).is_none_or(|(more, less)| more > 1.02 * less)
        };
        if worst? >= FITS_ROUGHLY || !problem.stated.iter().all(holds) {
            return Err("what is stated cannot all be true".into());
        }
        let mut open: Vec<Property> = self.free.iter().map(|(_, property)| *property).collect();
        open.sort();
        open.dedup();
        if open.iter().any(|property| *property != asked && !problem.states(*property)) {
            open.retain(|property| *property != asked && !problem.states(*property));
        }
        Ok(Trial { runs, open, collision })
    }

    /// Moves the free inputs towards `wanted`, and gives the worst miss that is left.
    fn fit(&mut self, wanted: &[(Property, Stated)], simulates: bool) -> Outcome<f64> {
        let (mut worst, mut last) = (f64::INFINITY, None::<(Vec<Values>, Vec<Run>)>);
        let needs_runs = simulates && wanted.iter().any(|(property, _)| !self.problem.inputs().contains(property));
        for _ in 0..ROUNDS {
            let misses_of = |inputs: &[Values], last: &Option<(Vec<Values>, Vec<Run>)>| {
                if !needs_runs {
                    return Ok::<_, String>((misses(wanted, inputs), Vec::new()));
                }
                let (runs, _) = self.run(inputs, last.as_ref().map(|(inputs, runs)| (&inputs[..], &runs[..])))?;
                Ok((misses(wanted, &runs.iter().map(|run| run.values).collect::<Vec<_>>()), runs))
            };
            let (now, runs) = misses_of(&self.inputs, &last)?;
            let before = std::mem::replace(&mut worst, now.iter().fold(0.0, |worst, miss| miss.abs().max(worst)));
            if worst < FITS || (before - worst).abs() < FITS / 10.0 {
                break;
            }
            last = Some((self.inputs.clone(), runs));
            let slopes = |&(body, property): &(usize, Property)| {
                let mut nudged = self.inputs.clone();
                scale(&mut nudged[body], property, -NUDGE);
                Ok(misses_of(&nudged, &last)?.0.iter().zip(&now).map(|(then, now)| (now - then) / NUDGE).collect())
            };
            let moves = least_moves(&self.free.iter().map(slopes).collect::<Outcome<Vec<Vec<f64>>>>()?, &now);
            let mut share = (LONGEST_MOVE / moves.iter().fold(0.0, |most: f64, one| most.max(one.abs()))).min(1.0);
            // A move may overshoot into a scene that cannot run.
            let moved = |_| {
                let mut moved = self.inputs.clone();
                self.free
                    .iter()
                    .zip(&moves)
                    .for_each(|(&(body, property), by)| scale(&mut moved[body], property, share * by));
                share /= 3.0;
                misses_of(&moved, &last).ok().map(|(_, runs)| (moved, runs))
            };
            let Some((moved, runs)) = (0..4).find_map(moved) else { break };
            (self.inputs, last) = (moved.clone(), Some((moved, runs)));
        }
        Ok(worst)
    }
}

fn scale(values: &mut Values, property: Property, logarithm: f64) {
    values[property as usize].iter_mut().for_each(|value| *value *= logarithm.exp());
}

/// How far each statement is from true. One about something that the scene does not have is no miss.
fn misses(wanted: &[(Property, Stated)], bodies: &[Values]) -> Vec<f64> {
    let miss = |&(property, stated): &(Property, Stated)| {
        let of = |body: usize| bodies[body][property as usize];
        Some(match stated {
            Stated::Is(body, 0.0) => of(body)?,
            Stated::Is(body, value) => (of(body)?.max(1e-9) / value).ln(),
            Stated::Times(body, factor) => (of(body)?.max(1e-9) / (factor * of(1 - body)?.max(1e-9))).ln(),
            Stated::More(_) => 0.0,
        })
    };
    wanted.iter().map(|one| miss(one).unwrap_or(0.0)).collect()
}

/// The least change that undoes `misses`, or most nearly does, if `slopes[input][miss]` hold.
fn least_moves(slopes: &[Vec<f64>], misses: &[f64]) -> Vec<f64> {
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    // The normal equations, slightly damped so that they always have a solution.
    let row = |(at, one): (usize, &Vec<f64>)| {
        let mut row: Vec<f64> = slopes.iter().map(|other| dot(one, other)).chain([-dot(one, misses)]).collect();
        row[at] += 1e-3;
        row
    };
    let mut rows: Vec<Vec<f64>> = slopes.iter().enumerate().map(row).collect();
    for at in 0..rows.len() {
        let pivot: Vec<f64> = rows[at].iter().map(|value| value / rows[at][at]).collect();
        for row in &mut rows {
            let factor = row[at];
            row.iter_mut().zip(&pivot).for_each(|(value, part)| *value -= factor * part);
        }
        rows[at] = pivot;
    }
    rows.iter().map(|row| row[slopes.len()]).collect()
}

impl Trial {
    pub fn scene(&self, problem: &Problem) -> Scene {
        let inputs = |run: &Run| {
            let mut inputs = Values::default();
            problem.inputs().iter().for_each(|&input| inputs[input as usize] = run.values[input as usize]);
            inputs
        };
        let step = self.runs.iter().map(|run| run.step).fold(f64::INFINITY, f64::min);
        let apart = || mjcf::apart(problem.kind, &self.runs.iter().map(inputs).collect::<Vec<_>>(), step);
        let track = |(name, run): (&String, &Run)| Track {
            name: name.clone(),
            points: run.points.iter().map(|&[time, x, z, across, up]| [time, x, z, across.hypot(up)]).collect(),
        };
        Scene {
            mjcf: self.collision.clone().unwrap_or_else(apart),
            tracks: problem.bodies.iter().zip(&self.runs).map(track).collect(),
        }
    }
}
