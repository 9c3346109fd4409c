//! DeBERTa, trained further to say whether two marked sentences of a story cannot both be true.

use super::adapter::Adapter;
use super::pair::PairModel;
use super::product::FORMAT;
use super::{Models, deberta};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const MOST_TOKENS: usize = 512;
/// In the order of the model's outputs, after the first.
pub(crate) const KINDS: [&str; 10] =
    ["appearance", "identity", "age", "kinship", "life", "possession", "location", "timeline", "fact", "knowledge"];

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Clash {
    /// The log-odds, among pairs like those of its training.
    pub odds: f32,
    /// Of `KINDS`.
    pub kind: usize,
}

pub(crate) struct Clashes(PairModel);

pub(crate) fn folder_name(adapter: &Adapter) -> String {
    format!("second-look-{}-{FORMAT}", adapter.hash)
}

/// The model's folder, fetched and made first if need be.
pub(crate) fn prepare(adapter: &Adapter, models: &Models) -> Result<PathBuf> {
    models.once(&folder_name(adapter), |draft| {
        deberta::build(&adapter.base.fetch(&models.progress)?, Some(adapter), draft, &models.progress)
    })
}

impl Clashes {
    pub fn load(adapter: &Adapter, models: &Models) -> Result<Self> {
        PairModel::load(&prepare(adapter, models)?, MOST_TOKENS, models).map(Self)
    }

    /// Each text is a marked sentence in its setting.
    pub fn judge(&mut self, [earlier, later]: &[String; 2]) -> Result<Clash> {
        let verdict = self.0.run(earlier, later)?;
        let (&odds, kinds) =
            verdict.split_first().filter(|(_, kinds)| kinds.len() == KINDS.len()).ok_or_else(|| {
                Error::Definition("The adapter of the second look has other outputs than this release expects.".into())
            })?;
        Ok(Clash { odds, kind: (0..kinds.len()).max_by(|&a, &b| kinds[a].total_cmp(&kinds[b])).unwrap_or(0) })
    }
}

#[cfg(test)]
mod tests {
    /// The pairs and their odds are lines of the `judged.jsonl` that training writes, so they change with the adapter.
    #[test]
    fn the_graph_gives_the_odds_that_training_saw() {
        let pairs: Vec<serde_json::Value> =
            serde_json::from_str(include_str!("../../tests/entailment/looks.json")).unwrap();
        let checker = crate::checks::testing::checker();
        assert!(pairs.len() >= 10);
        for pair in pairs {
            let ours = checker.judge.clash(&serde_json::from_value(pair["texts"].clone()).unwrap()).unwrap().odds;
            assert!((f64::from(ours) - pair["odds"].as_f64().unwrap()).abs() < 0.6, "{ours}: {pair}");
        }
    }
}
