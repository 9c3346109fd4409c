//! Stories of a few sentences with one plain slip, each with its corrected twin.

use super::{Outcome, Trial, malformed, read};
use crate::{Manuscript, Result};
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct File {
    pair: Vec<Pair>,
}

#[derive(Deserialize)]
struct Pair {
    kind: String,
    premise: Option<String>,
    flawed: String,
    clean: String,
}

pub(super) fn run(trial: &Trial) -> Result<Outcome> {
    let mut pairs = Vec::new();
    for path in trial.files("slips.toml")? {
        pairs.extend(toml::from_str::<File>(&read(&path)?).map_err(|cause| malformed(&path, cause))?.pair);
    }
    let pairs = trial.sample(pairs)?;
    let (mut found, mut alarms, mut failed) = (0, 0, 0);
    let mut by_kind: BTreeMap<String, [usize; 2]> = BTreeMap::new();
    let lines = trial.each(&pairs, |pair| {
        let premise = pair.premise.as_ref().map(|text| Manuscript::from_text("premise.txt", text)).transpose()?;
        let check = |text: &str| trial.checker.check(&Manuscript::from_text("story.txt", text)?, premise.as_ref());
        let (flawed, clean) = (check(&pair.flawed)?, check(&pair.clean)?);
        let is_whole = flawed.coverage.failed + clean.coverage.failed == 0;
        let is_found = is_whole && !flawed.findings.is_empty();
        (found, failed) = (found + usize::from(is_found), failed + usize::from(!is_whole));
        alarms += usize::from(!clean.findings.is_empty());
        let [found_of_kind, all_of_kind] = by_kind.entry(pair.kind.clone()).or_default();
        (*found_of_kind, *all_of_kind) = (*found_of_kind + usize::from(is_found), *all_of_kind + 1);
        let [first, false_alarm] =
            [&flawed, &clean].map(|report| report.findings.first().map(|finding| &finding.message));
        Ok(json!({ "story": pair.flawed, "prediction": is_found, "scores": [flawed.score, clean.score], "finding": first, "finding_in_twin": false_alarm }))
    })?;
    Ok(Outcome { failed, ..Outcome::of_share(found, pairs.len(), lines) }
        .with("twins_flagged", alarms)
        .with("found_by_kind", json!(by_kind)))
}
