//! Runs a scene whose inputs are all known, and measures everything else on the trajectories.

use super::Outcome;
use super::mjcf::{self, GIVE, input};
use super::problem::{Kind, Property::*, Values};
use crate::models::mujoco::Mujoco;

/// The time step is fitted to the scene, so that its end comes after about this many.
const STEPS: usize = 120;
const TRIES: usize = 12;
/// Dry friction is softened near rest, so a slide is followed down to this share of its speed, and its line continued.
const NEARLY_STILL: f64 = 0.1;
const HELD: &str = "friction holds it still";

/// Time, the way across, height, and the velocity across and up.
type Point = [f64; 5];

#[derive(Clone)]
pub(super) struct Run {
    pub values: Values,
    pub points: Vec<Point>,
    pub step: f64,
}

fn speed(point: &Point) -> f64 {
    point[3].hypot(point[4])
}

fn between(one: &Point, other: &Point, share: f64) -> Point {
    std::array::from_fn(|at| one[at] + share * (other[at] - one[at]))
}

/// One body, from its start to the end of its scene. `step` is a first guess.
pub(super) fn alone(kind: Kind, inputs: &Values, mut step: f64, engine: &Mujoco) -> Outcome<Run> {
    let (of, [across, up]) = (|property| input(inputs, property), mjcf::line(kind, inputs));
    let point = |state: &[f64]| match *state {
        [time, along, rate] => [time, along * across, of(Height) + along * up, rate * across, rate * up],
        _ => [state[0], state[1], of(Height) + state[2], state[3], state[4]],
    };
    // It falls to nothing at the end.
    let left = |point: &Point| match kind {
        Kind::Motion => of(Time) - point[0],
        Kind::Sliding | Kind::Climb => point[3] / across - NEARLY_STILL * of(Speed),
        _ => point[2],
    };
    step = if kind == Kind::Motion { of(Time) / STEPS as f64 } else { step };
    for _ in 0..TRIES {
        let states = engine.run(&mjcf::apart(kind, &[*inputs], step), 3 * STEPS, |state| left(&point(state)) <= 0.0)?;
        let mut points: Vec<Point> = states.iter().map(|state| point(state)).collect();
        let [before, last] = [points[points.len() - 2], points[points.len() - 1]];
        if left(&last) > 0.0 {
            step *= 8.0;
        } else if points.len() < STEPS / 2 {
            step *= (points.len() - 1) as f64 / STEPS as f64;
        } else {
            points.pop();
            points.push(between(&before, &last, left(&before) / (left(&before) - left(&last))));
            return measured(kind, inputs, points, step);
        }
    }
    Err(if of(Friction) > 0.0 && of(Height) > 0.0 { HELD } else { "the scene never starts, or never ends" }.into())
}

fn measured(kind: Kind, inputs: &Values, mut points: Vec<Point>, step: f64) -> Outcome<Run> {
    let (first, middle, mut last) = (points[0], points[points.len() / 2], points[points.len() - 1]);
    let acceleration = (middle[3] - first[3]).hypot(middle[4] - first[4]) / middle[0];
    // What friction holds still creeps, at a steady pace.
    let is_held = !mjcf::is_in_flight(kind)
        && input(inputs, Friction) > 0.0
        && (speed(&last) - speed(&middle)).abs() < 1e-3 * speed(&last);
    let stops = matches!(kind, Kind::Sliding | Kind::Climb);
    if is_held && !stops {
        return Err(HELD.into());
    }
    if stops {
        let rest = speed(&last) / acceleration;
        last = [last[0] + rest, last[1] + last[3] * rest / 2.0, last[2] + last[4] * rest / 2.0, 0.0, 0.0];
        points.push(last);
    }
    // Of a slide, what is asked is what it had to lose.
    let (mass, moving) = (input(inputs, Mass), speed(if stops { &first } else { &last }));
    let mut values = *inputs;
    for (property, value) in [
        (Time, last[0]),
        (FinalSpeed, speed(&last)),
        (SpeedChange, (speed(&last) - speed(&first)).abs()),
        (Acceleration, acceleration),
        (Force, mass * acceleration),
        (Distance, if kind == Kind::Projection { last[1] } else { last[1].hypot(last[2] - first[2]) }),
        (Peak, points.iter().map(|point| point[2]).fold(0.0, f64::max)),
        (Energy, mass * moving * moving / 2.0),
        (Momentum, mass * moving),
    ] {
        values[property as usize].get_or_insert(value);
    }
    if kind == Kind::Climb {
        values[Height as usize] = Some(last[2]);
    }
    Ok(Run { values, points, step })
}

/// Both bodies until well after they meet, and the scene's MJCF.
pub(super) fn collision(
    inputs: &[Values],
    is_chase: bool,
    bounces: bool,
    engine: &Mujoco,
) -> Outcome<(Vec<Run>, String)> {
    let speeds = [0, 1].map(|body| input(&inputs[body], Speed));
    let order = if is_chase && speeds[1] > speeds[0] { [1, 0] } else { [0, 1] };
    let velocities = [speeds[order[0]], speeds[order[1]] * if is_chase { 1.0 } else { -1.0 }];
    let closing = velocities[0] - velocities[1];
    if closing <= 0.0 {
        return Err("the bodies never meet".into());
    }
    // A bounce is over in pi times this, and a damper has all but finished in twelve.
    let pace = GIVE / closing;
    let step = pace * if bounces { 5.0 } else { 14.0 } / (2 * STEPS) as f64;
    let xml = mjcf::collision(order.map(|body| &inputs[body]), velocities, bounces, step);
    let states = engine.run(&xml, 2 * STEPS, |_| false)?;
    let energy = |state: &[f64]| {
        (0..2).map(|joint| input(&inputs[order[joint]], Mass) * state[3 + joint].powi(2) / 2.0).sum::<f64>()
    };
    let (before, after) = (energy(&states[0]), energy(&states[states.len() - 1]));
    // A loss this small is the integrator's.
    let lost = Some(before - after).filter(|&lost| lost > 1e-3 * before).unwrap_or(0.0);
    let run = |body: usize| {
        let (joint, mut values) = (order[body], inputs[body]);
        let points: Vec<Point> =
            states.iter().map(|state| [state[0], state[1 + joint], 0.0, state[3 + joint], 0.0]).collect();
        let (mass, after) = (input(&values, Mass), points[points.len() - 1][3]);
        let change = (after - points[0][3]).abs();
        let after = if after.abs() < 1e-3 * closing { 0.0 } else { after.abs() };
        let acceleration = change / input(&values, Time);
        for (property, value) in [
            (FinalSpeed, after),
            (SpeedChange, change),
            (Acceleration, acceleration),
            (Force, mass * acceleration),
            (Energy, mass * after * after / 2.0),
            (Momentum, mass * after),
            (EnergyLost, lost),
        ] {
            values[property as usize] = Some(value);
        }
        Run { values, points, step }
    };
    Ok((vec![run(0), run(1)], xml))
}
