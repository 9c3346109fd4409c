//! Other ways to find errors, scored on the continuity stories as the checks are.

use super::planted::{Pair, Planted};
use super::statistics::share;
use super::{Outcome, Trial};
use crate::english::words;
use crate::{Manuscript, Result};
use serde_json::json;
use std::collections::{BTreeSet, HashMap};

const MOST_SIMILAR: usize = 20;
const CONTRADICTION: f32 = 0.9;
const LONGEST_REPLY: usize = 120;

/// Pairs of sentences, the earlier first.
type Found = BTreeSet<[usize; 2]>;

/// How alike sentences are, by tf-idf.
pub(super) struct Likeness {
    stems: Vec<BTreeSet<String>>,
    counts: HashMap<String, f32>,
}

impl Likeness {
    pub fn of(texts: &[&str]) -> Self {
        let stems: Vec<BTreeSet<String>> = texts.iter().map(|text| words::stems(text).into_iter().collect()).collect();
        let mut counts = HashMap::new();
        stems.iter().flatten().for_each(|stem| *counts.entry(stem.clone()).or_default() += 1.0);
        Self { stems, counts }
    }

    pub fn cosine(&self, one: usize, other: usize) -> f32 {
        let weight = |stem: &String| (self.stems.len() as f32 / self.counts[stem]).ln().powi(2);
        let shared = |a: usize, b: usize| self.stems[a].intersection(&self.stems[b]).map(weight).sum::<f32>();
        shared(one, other) / (shared(one, one) * shared(other, other)).sqrt().max(1e-6)
    }
}

/// The entailment model on the most similar pairs.
pub(super) fn similar(trial: &Trial) -> Result<Outcome> {
    score(trial, |story| {
        let texts = story.texts();
        let likeness = Likeness::of(&texts);
        let cosine = |[a, b]: [usize; 2]| (likeness.cosine(a, b), [a, b]);
        let mut pairs: Vec<_> = (0..texts.len()).flat_map(|b| (0..b).map(move |a| [a, b])).map(cosine).collect();
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut found = Found::new();
        for (_, [a, b]) in pairs.into_iter().take(MOST_SIMILAR) {
            found.extend(
                (trial.checker.judge.verdict(texts[a], texts[b])?.contradiction >= CONTRADICTION).then_some([a, b]),
            );
        }
        Ok(found)
    })
}

/// The prompted model is shown the numbered sentences, and asked.
pub(super) fn asking(trial: &Trial) -> Result<Outcome> {
    let task = trial.checker.definitions.text("prompts/list-errors.txt")?;
    score(trial, |story| {
        let numbered: String =
            (1..).zip(&story.sentences).map(|(number, one)| format!("{number}. {}\n", one.text)).collect();
        let pair = |line: &str| {
            let found = crate::english::phrases!(r"(\d+) and (?:sentence )?(\d+)").captures(line)?;
            let [a, b] = [1, 2].map(|group| found[group].parse::<usize>().ok()?.checked_sub(1));
            Some([a?.min(b?), a?.max(b?)])
        };
        // Left to itself, it answers that there are none.
        let reply =
            trial.replies(&[words::fill(&task, &[("story", &numbered)])], "- Sentences", LONGEST_REPLY)?.remove(0);
        Ok(reply.map_err(crate::Error::Model)?.text.lines().filter_map(pair).collect())
    })
}

/// The usual check, with a schema that is induced from the story and not edited.
pub(super) fn induced(trial: &Trial) -> Result<Outcome> {
    score(trial, |story| {
        let report = trial.with_induced(story, true)?.as_ref().unwrap_or(trial.checker).check(story, None)?;
        Ok(report
            .findings
            .iter()
            .map(|found| [found.sentences[0], found.sentences[found.sentences.len() - 1]])
            .collect())
    })
}

fn score(trial: &Trial, find: impl Fn(&Manuscript) -> Result<Found>) -> Result<Outcome> {
    let (mut lines, mut right, mut findings, mut alarms, mut stories) = (Vec::new(), 0, 0, 0, 0);
    trial.each(&trial.sample(trial.files("gold.json")?)?, |path| {
        let planted = Planted::load(path, trial.books)?;
        let found = find(&planted.flawed)?;
        let is_found = |error: &Pair| {
            let cites =
                |pair: &[usize; 2], quote: &str| planted.sentences(quote).any(|sentence| pair.contains(&sentence));
            found.iter().any(|pair| cites(pair, &error.earlier) && cites(pair, &error.later))
        };
        for error in &planted.gold.errors {
            right += usize::from(is_found(error));
            lines.push(
                json!({ "story": planted.name, "later": error.later, "prediction": is_found(error), "pairs": found }),
            );
        }
        (findings, alarms, stories) = (findings + found.len(), alarms + find(&planted.clean)?.len(), stories + 1);
        Ok(json!({ "story": planted.name, "pairs": found }))
    })?;
    Ok(Outcome::of_share(right, lines.len(), lines)
        .with("precision", share(right, findings))
        .with("findings_right", json!([right, findings]))
        .with("findings_in_clean_stories", json!([alarms, stories])))
}
