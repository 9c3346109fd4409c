//! Does one text follow from another, or contradict it? Any model that `nli_models/` describes.

use super::hub::Source;
use super::{Models, bart, runtime};
use crate::definitions::Definitions;
use crate::error::OrModelError;
use crate::{Error, Result};
use ort::session::Session;
use ort::value::Tensor;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use tokenizers::{Tokenizer, TruncationDirection, TruncationParams};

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
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(crate) struct Verdict {
    pub contradiction: f32,
    pub entailment: f32,
}

pub(crate) struct Entailment {
    session: Session,
    tokenizer: Tokenizer,
    labels: [Label; 3],
}

impl Manifest {
    pub fn load(definitions: &Definitions) -> Result<Self> {
        definitions.toml("nli_models/bart-large-mnli.toml")
    }

    pub fn hash(&self) -> String {
        crate::hash::of_parts([self.source.hash(), format!("{:?} {:?} {}", self.graph, self.labels, self.max_tokens)])
            [..16]
            .to_owned()
    }

    /// The runtime and the model's folder, fetched and made first if need be.
    pub fn prepare(&self, models: &Models) -> Result<(PathBuf, PathBuf)> {
        const TASK: &str = "save the entailment model";
        let folder = models.once(&format!("entailment-{}", self.hash()), |draft| {
            let source = self.source.fetch(models.progress)?;
            let copy = |from: &str, to: &str| {
                std::fs::read(source.join(from)).and_then(|bytes| std::fs::write(draft.join(to), bytes))
            };
            copy("tokenizer.json", "tokenizer.json").or_could_not(TASK)?;
            match self.graph {
                Graph::Bart => bart::build(&source, draft, models.progress),
                Graph::Onnx => {
                    let ready = self.source.files.keys().find(|file| file.ends_with(".onnx"));
                    copy(
                        ready.ok_or_else(|| Error::Definition("The manifest lists no .onnx file.".into()))?,
                        "model.onnx",
                    )
                    .or_could_not(TASK)
                }
            }
        })?;
        Ok((runtime::library(models)?, folder))
    }
}

impl Entailment {
    pub fn load(manifest: &Manifest, models: &Models) -> Result<Self> {
        let (library, folder) = manifest.prepare(models)?;
        let task = format!("load the model in {} (delete that folder and it will be made again)", folder.display());
        let session = Session::builder(runtime::environment(&library)?)
            .or_could_not(&task)?
            .with_intra_threads(models.threads)
            .or_could_not(&task)?
            // Spinning threads collapse when another process takes a core.
            .with_intra_op_spinning(false)
            .or_could_not(&task)?
            .commit_from_file(folder.join("model.onnx"))
            .or_could_not(&task)?;
        let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json")).or_could_not(&task)?;
        let truncation = TruncationParams {
            max_length: manifest.max_tokens,
            direction: TruncationDirection::Left,
            ..Default::default()
        };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).or_could_not(&task)?;
        // Story text that spells a control token stays text.
        tokenizer.set_encode_special_tokens(true);
        Ok(Self { session, tokenizer, labels: manifest.labels })
    }

    pub fn judge(&mut self, premise: &str, hypothesis: &str) -> Result<Verdict> {
        const TASK: &str = "run the entailment model";
        let encoded = self.tokenizer.encode((premise, hypothesis), true).or_could_not(TASK)?;
        let mut inputs = Vec::new();
        for input in self.session.inputs() {
            let values = match input.name() {
                "attention_mask" => encoded.get_attention_mask(),
                "token_type_ids" => encoded.get_type_ids(),
                _ => encoded.get_ids(),
            };
            let values: Vec<i64> = values.iter().map(|&value| value.into()).collect();
            inputs.push((input.name().to_owned(), Tensor::from_array(([1, values.len()], values)).or_could_not(TASK)?));
        }
        let outputs = self.session.run(inputs).or_could_not(TASK)?;
        let (_, logits) = outputs[0].try_extract_tensor::<f32>().or_could_not(TASK)?;
        let total: f32 = logits.iter().map(|logit| logit.exp()).sum();
        let share = |wanted: Label| {
            self.labels
                .iter()
                .zip(logits)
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
