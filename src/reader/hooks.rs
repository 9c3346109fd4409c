//! The few tokens of a sentence on which another sentence might catch.
//!
//! A head on the reader's last layer gives each token a weight and two vectors, trained so that the
//! words of a fact meet the words that later contradict it. So any two sentences can be compared
//! for next to nothing, however far apart they were read, and whether or not they got a call.

use crate::models::adapter::Head;
use crate::models::llama::Token;
use serde::{Deserialize, Serialize};

// Keep these three in step with training/.
const MOST: usize = 8;
const WIDTH: usize = 48;
const SAME_TOKEN: f32 = 2.0;
/// Vectors are kept as whole numbers of this step.
const STEP: f32 = 1.0 / 32.0;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Hook {
    pub token: Token,
    weight: f32,
    as_earlier: Vec<i8>,
    as_later: Vec<i8>,
}

/// The weightiest of a sentence's tokens, given each one's last state.
pub(super) fn of<'a>(head: &Head, tokens: impl Iterator<Item = (Token, &'a [f32])>) -> Vec<Hook> {
    let mut weighed: Vec<_> =
        tokens.filter_map(|(token, state)| Some((token, state, head.outputs(state).next()?))).collect();
    weighed.sort_by(|a, b| b.2.total_cmp(&a.2));
    let hook = |(token, state, weight): (Token, &[f32], f32)| {
        let mut steps = head.outputs(state).skip(1).map(|value| (value / STEP).round() as i8);
        Hook { token, weight, as_earlier: steps.by_ref().take(WIDTH).collect(), as_later: steps.collect() }
    };
    weighed.into_iter().take(MOST).map(hook).collect()
}

/// The log-odds that a sentence is at odds with a later one, if they reach `least`.
pub(crate) fn catch(earlier: &[Hook], later: &[Hook], least: f32) -> Option<f32> {
    let odds = |one: &Hook, other: &Hook| {
        // A known length lets the compiler use vector instructions.
        let (Some(a), Some(b)) = (one.as_earlier.first_chunk::<WIDTH>(), other.as_later.first_chunk::<WIDTH>()) else {
            return f32::NEG_INFINITY;
        };
        let steps: i32 = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        let bonus = if one.token == other.token { SAME_TOKEN } else { 0.0 };
        one.weight + other.weight + steps as f32 * STEP * STEP + bonus
    };
    let all = || earlier.iter().flat_map(|one| later.iter().map(move |other| odds(one, other)));
    // Few pairs are worth the exponentials.
    let most = all().fold(f32::NEG_INFINITY, f32::max) + ((MOST * MOST) as f32).ln();
    (most >= least).then(|| all().map(f32::exp).sum::<f32>().ln()).filter(|odds| *odds >= least)
}

#[cfg(test)]
impl Hook {
    pub fn bare(token: Token, weight: f32) -> Self {
        Self { token, weight, as_earlier: vec![0; WIDTH], as_later: vec![0; WIDTH] }
    }
}
