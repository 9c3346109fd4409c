//! FlawedFictions (Ahuja et al., 2025): does `score` rank the flawed stories above the sound ones?

use super::statistics::{auc, bootstrap};
use super::{Outcome, Trial, malformed, read};
use crate::{Manuscript, Result};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Item {
    id: Value,
    story: String,
    cont_error: u8,
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let mut items: Vec<Item> = Vec::new();
    for path in trial.files(".jsonl")? {
        for item in serde_json::Deserializer::from_str(&read(&path)?).into_iter() {
            items.push(item.map_err(|cause| malformed(&path, cause))?);
        }
    }
    let (mut scores, mut lengths, mut lines, mut failed) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for item in trial.sample(items)? {
        let is_flawed = item.cont_error == 1;
        let report = trial
            .checker
            .check(&Manuscript::from_text("story.md", &item.story.replace("<p>", "").replace("</p>", "\n\n"))?, None)?;
        failed += usize::from(report.coverage.failed > 0);
        scores.push((if report.coverage.failed > 0 { f64::from(!is_flawed) } else { report.score }, is_flawed));
        lengths.push((item.story.split_whitespace().count() as f64, is_flawed));
        lines.push(json!({ "id": item.id, "prediction": u8::from(!report.findings.is_empty()), "score": report.score, "finding": report.findings.first() }));
    }
    // A score that only tracked length would tell long stories from short ones.
    let mut sorted: Vec<f64> = lengths.iter().map(|(length, _)| *length).collect();
    sorted.sort_by(f64::total_cmp);
    let by_length: Vec<(f64, bool)> = scores
        .iter()
        .zip(&lengths)
        .map(|((score, _), (length, _))| (*score, *length >= sorted[sorted.len() / 2]))
        .collect();
    let outcome = Outcome {
        n: scores.len(),
        score: auc(&scores),
        interval: bootstrap(&scores, auc),
        failed,
        predictions: lines,
        ..Outcome::default()
    };
    Ok(outcome.with("auc_of_length_alone", auc(&lengths)).with("auc_of_score_for_length", auc(&by_length)))
}
