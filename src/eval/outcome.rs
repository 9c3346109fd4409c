//! What a benchmark gave, as JSON and as a table.

use super::statistics::{auc, bootstrap, share, wilson};
use serde::Serialize;
use serde_json::{Map, Value};
use std::fmt::{Display, Formatter, Result};

#[derive(Default, Serialize)]
pub(crate) struct Outcome {
    pub n: usize,
    pub score: f64,
    /// 95%
    pub interval: [f64; 2],
    /// Items that were not wholly read. They count as wrong.
    pub failed: usize,
    pub seconds: f64,
    pub method: String,
    pub reader: String,
    pub model: String,
    /// The published score of each method.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub paper: Map<String, Value>,
    #[serde(flatten)]
    pub details: Map<String, Value>,
    pub run: Value,
    #[serde(skip)]
    pub predictions: Vec<Value>,
}

impl Outcome {
    pub fn of_share(right: usize, n: usize, predictions: Vec<Value>) -> Self {
        Self { n, score: share(right, n), interval: wilson(right, n), predictions, ..Self::default() }
    }

    /// ROC-AUC over scores and whether each is positive. Those of one group are resampled together.
    pub fn of_ranking(groups: &[Vec<(f64, bool)>], predictions: Vec<Value>) -> Self {
        let score = |groups: &[Vec<(f64, bool)>]| auc(&groups.concat());
        let n = groups.iter().map(Vec::len).sum();
        Self { n, score: score(groups), interval: bootstrap(groups, score), predictions, ..Self::default() }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.into(), value.into());
        self
    }

    pub fn beside(self, published: &[(&str, f64)]) -> Self {
        Self { paper: published.iter().map(|&(method, score)| (method.into(), score.into())).collect(), ..self }
    }
}

impl Display for Outcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let Self { n, score, interval: [low, high], failed, seconds, method, reader, model, .. } = self;
        writeln!(out, "score {score:.3} (95%: {low:.3} to {high:.3}) on {n} items, {failed} failed, in {seconds} s")?;
        writeln!(out, "method {method}, reader {reader}, model {model}")?;
        if !self.paper.is_empty() {
            writeln!(out, "\n{:<20}{:>6}{:>8}", "", "here", "paper")?;
            for name in self.paper.keys().chain(Some(method).filter(|method| !self.paper.contains_key(*method))) {
                let cell = |score: Option<f64>| score.map_or_else(|| "-".into(), |score| format!("{score:.3}"));
                let published = self.paper.get(name).and_then(Value::as_f64);
                writeln!(out, "{name:<20}{:>6}{:>8}", cell((name == method).then_some(*score)), cell(published))?;
            }
            writeln!(out)?;
        }
        for (name, value) in &self.details {
            match value.as_object().filter(|rows| !rows.is_empty() && rows.values().all(Value::is_object)) {
                Some(rows) => rows.iter().try_for_each(|(row, value)| writeln!(out, "{name}, {row}: {value}"))?,
                None => writeln!(out, "{name}: {value}")?,
            }
        }
        Ok(())
    }
}
