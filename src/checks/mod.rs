//! One file for each kind of slip, with its explanation and its examples.
//!
//! A check hands facts to the solver, and gives each conflict that comes back a second look: at both
//! passages and at what lies between them. Every doubt lowers the rule's belief in the candidate.

mod age;
mod appearance;
mod attributes;
mod bible;
mod fact;
pub(crate) mod fields;
mod geography;
mod identity;
pub(crate) mod kinship;
mod knowledge;
mod life;
mod location;
mod physics;
mod places;
mod possession;
mod premise;
mod rules;
mod second_look;
mod suspects;
#[cfg(test)]
pub(crate) mod testing;
mod things;
mod timeline;

use crate::project::dismissals::Dismissals;
use crate::story::Story;
use crate::world::{Fact, Standing};
use crate::{Checker, Result};
use std::collections::HashMap;

pub(crate) struct Check {
    /// Named for what went wrong in the story.
    pub name: &'static str,
    /// One word for it.
    pub kind: &'static str,
    /// Opens the message when no rule can say more.
    summary: &'static str,
    /// For a novelist: what it notices, a passage that trips it, and when to ignore it.
    pub explanation: &'static str,
    find: fn(&Case) -> Result<Vec<Candidate>>,
}

pub(crate) const ALL: [&Check; 15] = [
    &appearance::CHECK,
    &identity::CHECK,
    &age::CHECK,
    &kinship::CHECK,
    &life::CHECK,
    &possession::CHECK,
    &location::CHECK,
    &timeline::CHECK,
    &fact::CHECK,
    &knowledge::CHECK,
    &geography::CHECK,
    &rules::CHECK,
    &physics::CHECK,
    &premise::CHECK,
    &bible::CHECK,
];

/// All that a check may consult.
pub(crate) struct Case<'a> {
    pub story: &'a Story,
    pub checker: &'a Checker,
    pub dismissals: &'a Dismissals,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Candidate {
    pub check: &'static str,
    pub entity: String,
    /// In text order.
    pub sentences: Vec<usize>,
    pub message: String,
    pub proof: Vec<String>,
    pub confidence: f32,
    pub signs: second_look::Signs,
    is_excused: bool,
    /// The rule knows what the second look cannot, and its confidence stands.
    needs_no_look: bool,
    /// The sentences of the weaker candidates that show the same slip.
    pub shadows: Vec<Vec<usize>>,
    /// The simulation that refutes it.
    pub scene: Option<crate::physics::Scene>,
}

impl Candidate {
    fn new(entity: &str, facts: &[&Fact], message: String, rule: &str) -> Self {
        Self {
            entity: entity.to_owned(),
            sentences: facts.iter().map(|fact| fact.sentence).collect(),
            message: crate::english::words::capitalised(&message),
            proof: facts.iter().map(|fact| fact.says.clone()).chain([rule.to_owned()]).collect(),
            // Three facts that fit together into a conflict are no likelier to be chance than two.
            confidence: facts.iter().map(|fact| belief(fact)).product::<f32>().powf(2.0 / facts.len().max(2) as f32),
            ..Self::default()
        }
    }

    /// A doubt that the story gives in so many words. It counts against the second look too.
    fn excuse(&mut self, applies: bool, factor: f32) {
        self.doubt(applies, factor);
        self.is_excused |= applies;
    }

    fn doubt(&mut self, applies: bool, factor: f32) {
        if applies {
            self.confidence *= factor;
        }
    }
}

/// That a fact is true of the story. A call's probability understates it: much of the model's
/// doubt is whether the fact is worth a call, and grounding has already dropped the inventions.
fn belief(fact: &Fact) -> f32 {
    fact.confidence.powf(0.25) * if fact.standing == Standing::Said { 0.85 } else { 1.0 }
}

/// Every candidate, the most confident first, and one for each slip; then the same of those that are dismissed.
pub(crate) fn run(case: &Case) -> Result<[Vec<Candidate>; 2]> {
    let (mut candidates, progress) = (Vec::new(), &case.checker.judge.models.progress);
    for check in ALL {
        let found = progress.timed("rules", || (check.find)(case))?;
        candidates.extend(found.into_iter().map(|candidate| Candidate { check: check.name, ..candidate }));
    }
    let in_premise = |sentence: &usize| *sentence < case.story.premise;
    for candidate in &mut candidates {
        candidate.sentences.sort_unstable();
        candidate.sentences.dedup();
    }
    candidates.retain(|candidate| {
        (candidate.sentences.len() > 1 || candidate.needs_no_look)
            && candidate.sentences.last() >= Some(&case.story.first)
    });
    let mut candidates = progress.timed("suspects", || second_look::weigh(case, candidates))?;
    for candidate in candidates.iter_mut().filter(|candidate| candidate.sentences.iter().any(in_premise)) {
        candidate.check =
            if candidate.sentences[0] < case.story.pins { bible::CHECK.name } else { premise::CHECK.name };
    }
    candidates.sort_by(|a, b| {
        b.confidence.total_cmp(&a.confidence).then_with(|| (&a.sentences, &a.message).cmp(&(&b.sentences, &b.message)))
    });
    let (dismissed, standing) = candidates.into_iter().partition(|candidate| case.is_dismissed(candidate));
    Ok([standing, dismissed].map(|candidates| one_for_each_slip(case.story, candidates)))
}

impl Case<'_> {
    fn is_dismissed(&self, candidate: &Candidate) -> bool {
        let texts: Vec<&str> = candidate.sentences.iter().map(|&sentence| self.story.text(sentence)).collect();
        self.dismissals.covers(&texts, candidate.signs.is_of_a_rule().then_some(&candidate.message))
    }
}

/// One wrong sentence conflicts with every right one, and may trip two checks.
fn one_for_each_slip(story: &Story, candidates: Vec<Candidate>) -> Vec<Candidate> {
    let (mut kept, mut pairs, mut cited, mut messages): (Vec<Candidate>, _, _, _) =
        (Vec::new(), HashMap::new(), HashMap::new(), HashMap::new());
    for candidate in candidates {
        let in_story = candidate.sentences.iter().filter(|&&sentence| sentence >= story.premise);
        let keys: Vec<_> = in_story.map(|&sentence| (candidate.check, candidate.entity.clone(), sentence)).collect();
        let message = candidate.signs.is_of_a_rule().then(|| candidate.message.clone());
        let surer = keys
            .iter()
            .find_map(|key| cited.get(key))
            .or(pairs.get(&candidate.sentences))
            .or(message.as_ref().and_then(|message| messages.get(message)));
        if let Some(&surer) = surer {
            let surer: &mut Candidate = &mut kept[surer];
            surer.shadows.push(candidate.sentences);
        } else {
            cited.extend(keys.into_iter().map(|key| (key, kept.len())));
            pairs.insert(candidate.sentences.clone(), kept.len());
            messages.extend(message.map(|message| (message, kept.len())));
            kept.push(candidate);
        }
    }
    kept
}

/// A fact that the reader did not write, which a check found by looking again with a question in mind.
fn noticed(like: &Fact, sentence: usize, call: &str, says: String, confidence: f32) -> Fact {
    Fact {
        sentence,
        standing: Standing::Narrated,
        call: call.into(),
        other: None,
        says: crate::english::words::capitalised(&says),
        confidence,
        ..like.clone()
    }
}
