//! Stories with planted errors and traps, their clean versions, their casts and their questions.

use super::planted::{Pair, Planted};
use super::statistics::{share, wilson};
use super::{Outcome, Trial};
use crate::ask;
use crate::checks::{self, Candidate};
use crate::english::words;
use crate::report::rounded;
use crate::story::Story;
use crate::{Checker, Result};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};

#[derive(Default)]
struct Tally {
    counts: BTreeMap<&'static str, usize>,
    lost_by: BTreeMap<&'static str, usize>,
    /// Found and planted.
    by_kind: BTreeMap<String, [usize; 2]>,
    /// Right and all, of the candidates in each fifth of confidence.
    by_confidence: [[usize; 2]; 5],
    lines: Vec<Value>,
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let mut tally = Tally::default();
    trial.each(&trial.sample(trial.files("gold.json")?)?, |path| {
        let (planted, first) = (Planted::load(path, trial.books)?, tally.lines.len());
        tally.flawed(trial.checker, &planted)?;
        tally.clean(trial.checker, &planted)?;
        Ok(json!({ "story": planted.name, "results": tally.lines[first..] }))
    })?;
    let count = |name: &str| tally.counts.get(name).copied().unwrap_or(0);
    let of = |part: &str, whole: &str| json!([count(part), count(whole)]);
    let outcome =
        Outcome { failed: count("failed"), ..Outcome::of_share(count("found"), count("errors"), tally.lines.clone()) };
    Ok(outcome
        .with("recall", share(count("found"), count("errors")))
        .with("precision", share(count("right"), count("findings")))
        .with("precision_interval", json!(wilson(count("right"), count("findings"))))
        .with("findings_right", of("right", "findings"))
        .with("traps_sprung", of("sprung", "traps"))
        .with("findings_in_clean_stories", of("false alarms", "stories"))
        .with("cast_found", of("cast found", "cast"))
        .with("cast_merged", count("merged"))
        .with("questions_right", of("answered", "questions"))
        .with("lost_by", json!(tally.lost_by))
        .with("found_by_kind", json!(tally.by_kind))
        .with("right_by_fifth_of_confidence", json!(tally.by_confidence)))
}

fn cites(planted: &Planted, candidate: &Candidate, quote: &str) -> bool {
    planted.sentences(quote).any(|sentence| candidate.sentences.contains(&sentence))
}

/// A fact may be stated more than once, so beside the gold later passage another than the gold
/// earlier one will do: if the check is of the error's kind, and that passage is no trap.
fn finds(planted: &Planted, candidate: &Candidate, error: &Pair) -> bool {
    let traps = planted.gold.traps.iter().flat_map(|trap| [&trap.earlier, &trap.later]);
    let cites_trap = traps
        .into_iter()
        .any(|quote| cites(planted, candidate, quote) && planted.sentences(quote) != planted.sentences(&error.later));
    let is_its_kind = checks::ALL.iter().any(|check| check.name == candidate.check && check.kind == error.kind);
    cites(planted, candidate, &error.later)
        && (cites(planted, candidate, &error.earlier) || (is_its_kind && !cites_trap))
}

pub(super) fn described(story: &Story, candidate: &Candidate) -> Value {
    let quotes: Vec<&str> = candidate.sentences.iter().map(|&sentence| story.text(sentence)).collect();
    json!({ "check": candidate.check, "confidence": rounded(candidate.confidence), "message": candidate.message, "quotes": quotes, "signs": candidate.signs })
}

/// The first stage at which a missed error was lost.
fn lost_by(planted: &Planted, story: &Story, error: &Pair) -> &'static str {
    let counts = |call: &str| call != "here" || ["life", "location", "knowledge"].contains(&error.kind.as_str());
    let [earlier, later] = [&error.earlier, &error.later].map(|quote| {
        planted
            .sentences(quote)
            .flat_map(|sentence| story.facts_of(sentence))
            .filter(|fact| counts(&fact.call))
            .collect::<Vec<_>>()
    });
    let mut alike = earlier
        .iter()
        .flat_map(|one| later.iter().map(move |other| (one, other)))
        .filter(|(one, other)| one.attribute.name == other.attribute.name)
        .peekable();
    if earlier.is_empty() || later.is_empty() {
        "reader"
    } else if alike.peek().is_some() && alike.all(|(one, other)| one.subject != other.subject) {
        "cast"
    } else if [earlier, later].iter().any(|facts| !facts.iter().any(|fact| fact.is_present())) {
        "standing"
    } else {
        "checks"
    }
}

impl Tally {
    fn add(&mut self, name: &'static str, count: impl Into<usize>) {
        *self.counts.entry(name).or_default() += count.into();
    }

    fn flawed(&mut self, checker: &Checker, planted: &Planted) -> Result<()> {
        let story = checker.understand(&planted.flawed, None)?;
        let candidates = checker.candidates(&story)?;
        let report = checker.report(&story, &candidates);
        let (reported, is_whole) = (&candidates[..report.findings.len()], report.coverage.failed == 0);
        for error in &planted.gold.errors {
            let best = candidates.iter().position(|candidate| finds(planted, candidate, error));
            let found = is_whole && best.is_some_and(|rank| rank < reported.len());
            let stage = (!found).then(|| if best.is_some() { "threshold" } else { lost_by(planted, &story, error) });
            stage.inspect(|stage| *self.lost_by.entry(stage).or_default() += 1);
            for (name, applies) in [("errors", true), ("found", found), ("failed", !is_whole)] {
                self.add(name, applies);
            }
            let [found_of_kind, all_of_kind] = self.by_kind.entry(error.kind.clone()).or_default();
            (*found_of_kind, *all_of_kind) = (*found_of_kind + usize::from(found), *all_of_kind + 1);
            let finding = best.map(|rank| described(&story, &candidates[rank]));
            self.lines.push(json!({ "story": planted.name, "error": error.kind, "earlier": error.earlier, "later": error.later, "prediction": found, "lost_by": stage, "finding": finding }));
        }
        for (rank, candidate) in candidates.iter().enumerate() {
            let is_right = planted.gold.errors.iter().any(|error| finds(planted, candidate, error));
            let [right, all] = &mut self.by_confidence[((candidate.confidence * 5.0) as usize).min(4)];
            (*right, *all) = (*right + usize::from(is_right), *all + 1);
            if rank < reported.len() {
                self.add("findings", true);
                self.add("right", is_right);
            }
            let verdict = if is_right { "right" } else { "false" };
            self.lines.push(json!({ "story": planted.name, "prediction": verdict, "reported": rank < reported.len(), "finding": described(&story, candidate) }));
        }
        for trap in &planted.gold.traps {
            self.add("traps", true);
            self.add(
                "sprung",
                reported.iter().any(|candidate| {
                    cites(planted, candidate, &trap.earlier) && cites(planted, candidate, &trap.later)
                }),
            );
        }
        Ok(())
    }

    fn clean(&mut self, checker: &Checker, planted: &Planted) -> Result<()> {
        let story = checker.understand(&planted.clean, None)?;
        let candidates = checker.candidates(&story)?;
        let alarms = checker.report(&story, &candidates).findings.len();
        self.add("stories", true);
        self.add("false alarms", alarms);
        let line = |(rank, candidate)| json!({ "story": planted.name, "prediction": "in the clean story", "reported": rank < alarms, "finding": described(&story, candidate) });
        self.lines.extend(candidates.iter().enumerate().map(line));

        let mut taken_by = HashMap::new();
        for (index, character) in planted.gold.characters.iter().enumerate() {
            let matched: Vec<_> =
                character.aliases.iter().chain([&character.name]).filter_map(|name| story.cast.named(name)).collect();
            let is_merged = matched.iter().any(|who| *taken_by.entry(*who).or_insert(index) != index);
            self.add("cast", true);
            self.add("cast found", !matched.is_empty());
            self.add("merged", is_merged);
            self.lines.extend((matched.is_empty() || is_merged).then(|| json!({ "story": planted.name, "character": character.name, "prediction": if is_merged { "merged" } else { "missing" } })));
        }
        for asked in &planted.gold.questions {
            let answer = ask::answer(checker, checker.reader(), &story, story.len(), &asked.question)?.answer;
            let stems = words::stems(answer.as_deref().unwrap_or_default());
            let is_right = !stems.is_empty()
                && asked.answer.iter().any(|form| words::stems(form).iter().all(|stem| stems.contains(stem)));
            self.add("questions", true);
            self.add("answered", is_right);
            self.lines.push(
                json!({ "story": planted.name, "question": asked.question, "prediction": answer, "right": is_right }),
            );
        }
        Ok(())
    }
}
