//! Passages of one domain, with their facts and the answers to the same few questions. The measures are SENIF's.
//! A file's schema is the `schema.toml` beside it, unless --schema names another.

use super::statistics::{bootstrap, rounded};
use super::{Method, Outcome, Trial, malformed, read};
use crate::ask::grounded::{Aid, Briefing};
use crate::english::words;
use crate::story::Story;
use crate::{Checker, Manuscript, Result};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

#[derive(serde::Deserialize)]
struct Passage {
    text: String,
    /// A call's name, then its arguments.
    #[serde(default)]
    facts: Vec<Vec<String>>,
    /// The right wordings; none if the passage does not say.
    #[serde(default)]
    answers: BTreeMap<String, Vec<String>>,
}

/// In a folder, the passages kept for tuning are left out.
fn load(trial: &Trial) -> Result<Vec<(PathBuf, Vec<Passage>)>> {
    let file = |path: PathBuf| {
        let parse = |line: &str| serde_json::from_str(line).map_err(|cause| malformed(&path, cause));
        let passages = read(&path)?.lines().filter(|line| !line.trim().is_empty()).map(parse).collect::<Result<_>>()?;
        Ok((path, passages))
    };
    trial
        .files(".jsonl")?
        .into_iter()
        .filter(|path| path == trial.data || !path.ends_with("tuning.jsonl"))
        .map(file)
        .collect()
}

fn checker_for(trial: &Trial, file: &Path) -> Result<Checker> {
    let (named, beside) = (Path::new(&trial.checker.options.schema), file.with_file_name("schema.toml"));
    trial.with_schema(if named == "fiction" && beside.exists() { &beside } else { named })
}

fn stories(checker: &Checker, passages: &[&Passage]) -> Result<Vec<Story>> {
    let all = passages.iter().map(|one| Manuscript::from_text("passage.txt", &one.text)).collect::<Result<Vec<_>>>()?;
    checker.read(checker.reader(), &all.iter().map(Manuscript::texts).collect::<Vec<_>>())?;
    all.iter().map(|text| checker.understand(text, None)).collect()
}

/// As SQuAD compares: without case, punctuation or articles.
fn tokens(text: &str) -> Vec<String> {
    words::split(text)
        .into_iter()
        .map(|word| word.lower)
        .filter(|word| !["a", "an", "the"].contains(&&word[..]))
        .collect()
}

fn f1(prediction: Option<&str>, labels: &[String]) -> f64 {
    let Some(given) = prediction.map(tokens) else { return labels.is_empty().into() };
    let against = |label: &String| {
        let wanted = tokens(label);
        let shared = given.iter().collect::<BTreeSet<_>>().into_iter().filter(|token| wanted.contains(token)).count();
        2.0 * shared as f64 / (given.len() + wanted.len()).max(1) as f64
    };
    labels.iter().map(against).fold(0.0, f64::max)
}

fn mean(values: &[f64]) -> f64 {
    rounded(values.iter().sum::<f64>() / values.len().max(1) as f64)
}

fn of_mean(scores: &[f64], predictions: Vec<Value>) -> Outcome {
    let interval = if scores.is_empty() { [0.0; 2] } else { bootstrap(scores, mean) };
    Outcome { n: scores.len(), score: mean(scores), interval, predictions, ..Outcome::default() }
}

pub(super) fn answers(trial: &Trial) -> Result<Outcome> {
    let files = load(trial)?;
    let all = files.iter().flat_map(|(path, passages)| {
        passages.iter().flat_map(move |one| one.answers.iter().map(move |asked| (path, one, asked)))
    });
    let aid = match trial.method {
        Some(Method::NoFacts) => Aid::Nothing,
        Some(Method::NoRules) => Aid::Facts,
        _ => Aid::FactsAndRules,
    };
    let (mut lines, mut by_question) = (Vec::new(), BTreeMap::<_, Vec<f64>>::new());
    for pairs in trial.sample(all.collect())?.chunk_by(|a, b| a.0 == b.0) {
        let (path, mut checker) = (pairs[0].0, checker_for(trial, pairs[0].0)?);
        if trial.method == Some(Method::Induced) {
            let texts = files
                .iter()
                .filter(|file| file.0 == *path)
                .flat_map(|file| &file.1)
                .map(|one| format!("{}\n\n", one.text));
            let induced =
                trial.with_induced(&Manuscript::from_text("passages.txt", &texts.collect::<String>())?, false)?;
            checker = induced.ok_or_else(|| malformed(path, "no schema could be induced from it"))?;
        }
        let stories = stories(&checker, &pairs.iter().map(|pair| pair.1).collect::<Vec<_>>())?;
        let briefings = stories.iter().zip(pairs).map(|(story, (.., (question, _)))| {
            Ok((story, Briefing::new(&checker, story, story.len(), question, aid)?))
        });
        let briefings = briefings.collect::<Result<Vec<_>>>()?;
        for (found, (.., (question, labels))) in Briefing::answers(&checker, &briefings)?.into_iter().zip(pairs) {
            let prediction = found.as_ref().map(|(found, _)| &found.answer[..]);
            by_question.entry((path, *question)).or_default().push(f1(prediction, labels));
            lines.push(json!({ "question": question, "prediction": prediction, "label": labels, "f1": f1(prediction, labels) }));
        }
    }
    let consistency =
        |least: f64| mean(&by_question.values().map(|scores| f64::from(mean(scores) >= least)).collect::<Vec<_>>());
    let scores: Vec<f64> = by_question.values().flatten().copied().collect();
    Ok(of_mean(&scores, lines).with("c@75", consistency(0.75)).with("c@90", consistency(0.9)))
}

/// The share of a fact's arguments that match those of the likest of `others` with its call.
fn best_match(fact: &[String], others: &[Vec<String>]) -> f64 {
    let against = |other: &Vec<String>| {
        let same = fact.iter().zip(other).skip(1).filter(|(one, two)| tokens(one) == tokens(two)).count();
        if fact.first() == other.first() { same as f64 / (fact.len().max(2) - 1) as f64 } else { 0.0 }
    };
    others.iter().map(against).fold(0.0, f64::max)
}

pub(super) fn facts(trial: &Trial) -> Result<Outcome> {
    let files = load(trial)?;
    let all = files.iter().flat_map(|(path, passages)| passages.iter().map(move |passage| (path, passage)));
    let (mut lines, mut precisions, mut recalls, mut failed) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let mut run = trial.checker.run();
    for passages in trial.sample(all.collect())?.chunk_by(|a, b| a.0 == b.0) {
        let (checker, passages) =
            (checker_for(trial, passages[0].0)?, passages.iter().map(|one| one.1).collect::<Vec<_>>());
        run = checker.run();
        for (story, passage) in stories(&checker, &passages)?.iter().zip(passages) {
            let fact = |change: &crate::world::fields::Change| {
                [&change.field, &change.name].into_iter().chain(&change.keys).chain([&change.value]).cloned().collect()
            };
            let read: Vec<Vec<String>> = story.changes.iter().map(fact).collect::<BTreeSet<_>>().into_iter().collect();
            precisions.extend(read.iter().map(|fact| best_match(fact, &passage.facts)));
            recalls.extend(passage.facts.iter().map(|fact| best_match(fact, &read)));
            failed += usize::from(story.replies.iter().any(|reply| reply.is_err()));
            lines.push(json!({ "text": passage.text, "prediction": read, "label": passage.facts }));
        }
    }
    let (recall, exact) = (of_mean(&recalls, Vec::new()), precisions.iter().map(|one| one.floor()).collect::<Vec<_>>());
    Ok(Outcome { failed, reader: run.reader, model: run.model, ..of_mean(&precisions, lines) }
        .with("recall", recall.score)
        .with("recall_interval", json!(recall.interval))
        .with("labelled_facts", recall.n)
        .with("wholly_right", mean(&exact)))
}
