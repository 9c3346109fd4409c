//! FlawedFictions (Ahuja et al., 2025): does `score` rank the flawed stories above the sound ones?

use super::statistics::auc;
use super::{Outcome, Trial};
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
    let items = trial.sample(trial.json_lines(|item: Item| {
        Ok((Manuscript::from_text("story.md", &item.story.replace("<p>", "").replace("</p>", "\n\n"))?, item))
    })?)?;
    let (mut scores, mut lengths, mut failed) = (Vec::new(), Vec::new(), 0);
    let lines = trial.each(&items, |(story, item)| {
        let (report, is_flawed) = (trial.checker.check(story, None)?, item.cont_error == 1);
        failed += usize::from(report.coverage.failed > 0);
        scores.push((if report.coverage.failed > 0 { f64::from(!is_flawed) } else { report.score }, is_flawed));
        lengths.push((item.story.split_whitespace().count() as f64, is_flawed));
        Ok(json!({ "id": item.id, "prediction": u8::from(!report.findings.is_empty()), "score": report.score, "finding": report.findings.first() }))
    })?;
    // A score that only tracked length would tell long stories from short ones.
    let mut sorted: Vec<f64> = lengths.iter().map(|(length, _)| *length).collect();
    sorted.sort_by(f64::total_cmp);
    let by_length: Vec<(f64, bool)> = scores
        .iter()
        .zip(&lengths)
        .map(|((score, _), (length, _))| (*score, *length >= sorted[sorted.len() / 2]))
        .collect();
    let alone: Vec<_> = scores.iter().map(|&item| vec![item]).collect();
    let outcome = Outcome { failed, ..Outcome::of_ranking(&alone, lines) };
    Ok(outcome.with("auc_of_length_alone", auc(&lengths)).with("auc_of_score_for_length", auc(&by_length)))
}
