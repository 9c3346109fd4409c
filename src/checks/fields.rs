//! The check on a schema's own fields, as CoRRPUS does it: like attributes are put into sentences
//! and compared by the entailment model.

use super::{Candidate, Case};
use crate::Result;
use crate::english::{phrases, words};
use crate::schema::Changes;
use crate::story::Story;
use crate::world::fields::Change;
use std::collections::HashMap;

/// A value is held against this many different ones before it.
const MOST_VALUES: usize = 8;
/// A prompted reader errs often, and a cause may have gone unrecorded.
const BELIEF: f32 = 0.6;
/// In sentences before the new value.
const FARTHEST_CAUSE: usize = 200;

/// Differing values of an attribute that may not change freely, the earlier first. What one person
/// is to another is one attribute, whichever is named first.
pub(crate) fn like_pairs(story: &Story) -> Vec<[&Change; 2]> {
    let mut known: HashMap<(&str, Vec<&str>), Vec<&Change>> = HashMap::new();
    let mut pairs = Vec::new();
    for later in story.changes.iter().filter(|change| change.changes != Changes::Freely) {
        let mut about: Vec<&str> = later.keys.iter().chain([&later.name]).map(String::as_str).collect();
        about.sort_unstable();
        let values = known.entry((&later.field, about)).or_default();
        values.retain(|earlier| !later.undoes && earlier.says != later.says);
        let others = values.iter().rev().filter(|earlier| earlier.sentence < later.sentence).take(MOST_VALUES);
        pairs.extend(others.map(|&earlier| [earlier, later]));
        values.extend((!later.undoes).then_some(later));
    }
    pairs
}

pub(super) fn conflicts(case: &Case) -> Result<Vec<Candidate>> {
    let mut candidates = Vec::new();
    for [earlier, later] in like_pairs(case.story) {
        let numbers = earlier.value.parse::<u32>().ok().zip(later.value.parse::<u32>().ok());
        let sureness = match numbers.filter(|_| later.changes == Changes::Forwards) {
            Some((first, second)) => f32::from(second < first),
            None => case.checker.judge.exclude(&earlier.says, &later.says)?,
        };
        let is_cause = |at: usize| {
            let (text, changed) = (
                case.story.text(at),
                phrases!(r"now|new|anew|bec[ao]me|chang\w+|henceforth|no longer|from (this|that)|transferr?\w*"),
            );
            changed.is_match(text)
                && (at + 1 >= later.sentence || words::share_a_word(&later.field.replace('_', " "), text))
        };
        let is_excused = later.changes == Changes::WithCause
            && (earlier.sentence + 1..=later.sentence).rev().take(FARTHEST_CAUSE).any(is_cause);
        let mut candidate = Candidate {
            entity: later.name.clone(),
            sentences: vec![earlier.sentence, later.sentence],
            message: format!("First \"{}\" Later \"{}\"", earlier.says, later.says),
            proof: vec![
                earlier.says.clone(),
                later.says.clone(),
                format!("they contradict each other ({sureness:.2})"),
            ],
            confidence: sureness * if later.changes == Changes::WithCause { BELIEF } else { BELIEF.sqrt() },
            ..Candidate::default()
        };
        candidate.excuse(is_excused, 0.2);
        candidates.push(candidate);
    }
    Ok(candidates)
}
