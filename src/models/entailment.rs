//! Does one text follow from another, or contradict it? Any model that `nli_models/` describes.

use super::hub::Source;
use super::pair::PairModel;
use super::product::FORMAT;
use super::{Models, bart, deberta, runtime};
use crate::definitions::Definitions;
use crate::error::OrModelError;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    graph: Graph,
    labels: [Label; 3],
    max_tokens: usize,
    pub threshold: f32,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Graph {
    Bart,
    Deberta,
    Onnx,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Label {
    Contradiction,
    Neutral,
    Entailment,
}

/// Two of three probabilities; the rest is neutral.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Verdict {
    pub contradiction: f32,
    pub entailment: f32,
}

pub(crate) struct Entailment {
    model: PairModel,
    labels: [Label; 3],
}

impl Manifest {
    pub fn load(definitions: &Definitions) -> Result<Self> {
        definitions.toml("nli_models/bart-large-mnli.toml")
    }

    pub fn of_the_question_reader(definitions: &Definitions) -> Result<Self> {
        definitions.toml("nli_models/deberta-v3-nli.toml")
    }

    pub fn hash(&self) -> String {
        crate::hash::of_parts([
            self.source.hash(),
            format!("{:?} {:?} {} {FORMAT}", self.graph, self.labels, self.max_tokens),
        ])[..16]
            .to_owned()
    }

    pub fn folder_name(&self) -> String {
        format!("entailment-{}", self.hash())
    }

    /// The model's folder, fetched and made first if need be, with the runtime.
    pub fn prepare(&self, models: &Models) -> Result<PathBuf> {
        let folder = models.once(&self.folder_name(), |draft| {
            let source = self.source.fetch(&models.progress)?;
            let copy = |from: &str, to: &str| {
                let copied = std::fs::read(source.join(from)).and_then(|bytes| std::fs::write(draft.join(to), bytes));
                copied.or_could_not("save the entailment model")
            };
            match self.graph {
                Graph::Bart => bart::build(&source, draft, &models.progress),
                Graph::Deberta => deberta::build(&source, None, draft, &models.progress),
                Graph::Onnx => {
                    let ready = self.source.files.keys().find(|file| file.ends_with(".onnx"));
                    copy("tokenizer.json", "tokenizer.json")?;
                    copy(
                        ready.ok_or_else(|| Error::Definition("The manifest lists no .onnx file.".into()))?,
                        "model.onnx",
                    )
                }
            }
        })?;
        runtime::library(models)?;
        Ok(folder)
    }
}

impl Entailment {
    pub fn load(manifest: &Manifest, models: &Models) -> Result<Self> {
        Ok(Self {
            model: PairModel::load(&manifest.prepare(models)?, manifest.max_tokens, models)?,
            labels: manifest.labels,
        })
    }

    pub fn judge(&mut self, premise: &str, hypothesis: &str) -> Result<Verdict> {
        let logits = self.model.run(premise, hypothesis)?;
        let total: f32 = logits.iter().map(|logit| logit.exp()).sum();
        let share = |wanted: Label| {
            self.labels
                .iter()
                .zip(&logits)
                .filter(|(label, _)| **label == wanted)
                .map(|(_, logit)| logit.exp() / total)
                .sum()
        };
        Ok(Verdict { contradiction: share(Label::Contradiction), entailment: share(Label::Entailment) })
    }
}

#[cfg(test)]
mod tests {
    /// `tests/entailment/reference.py` wrote the probabilities, with Transformers in full precision.
    #[test]
    fn probabilities_are_close_to_the_reference_implementations() {
        let pairs: Vec<serde_json::Value> =
            serde_json::from_str(include_str!("../../tests/entailment/pairs.json")).unwrap();
        let checker = crate::checks::testing::checker();
        let gap = |pair: &serde_json::Value| {
            let ours =
                checker.judge.verdict(pair["premise"].as_str().unwrap(), pair["hypothesis"].as_str().unwrap()).unwrap();
            let all = [
                ("contradiction", ours.contradiction),
                ("entailment", ours.entailment),
                ("neutral", 1.0 - ours.contradiction - ours.entailment),
            ];
            all.map(|(label, ours)| (f64::from(ours) - pair[label].as_f64().unwrap()).abs())
                .into_iter()
                .fold(0.0, f64::max)
        };
        let widest = pairs.iter().map(gap).fold(0.0, f64::max);
        println!("the widest gap on {} pairs is {widest:.4}", pairs.len());
        assert!(pairs.len() >= 50 && widest < 0.06, "{widest}");
    }
}
