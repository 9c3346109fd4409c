//! Extractive question answering: RoBERTa as an ONNX graph, built from the published weights.

use super::hub::Source;
use super::layers::Layers;
use super::onnx::Element;
use super::pair::PairModel;
use super::product::FORMAT;
use super::{Models, weights};
use crate::Result;
use crate::definitions::Definitions;
use serde::Deserialize;
use std::ops::Range;
use std::path::{Path, PathBuf};

const MOST_TOKENS: usize = 384;
const LONGEST_ANSWER: usize = 14;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    pub source: Source,
    tokenizer: Source,
}

#[derive(Deserialize)]
struct Config {
    num_hidden_layers: usize,
    num_attention_heads: i64,
}

pub(crate) struct Extractor(PairModel);

impl Manifest {
    pub fn load(definitions: &Definitions) -> Result<Self> {
        definitions.toml("nli_models/roberta-squad2.toml")
    }

    pub fn folder_name(&self) -> String {
        format!("extraction-{}-{FORMAT}", &self.source.hash()[..16])
    }

    /// The model's folder, fetched and made first if need be.
    pub fn prepare(&self, models: &Models) -> Result<PathBuf> {
        models.once(&self.folder_name(), |draft| {
            build(&self.source.fetch(&models.progress)?, &self.tokenizer.fetch(&models.progress)?, draft)
        })
    }
}

/// Its output is two logits for each token: that the answer starts there, and that it ends there.
fn build(source: &Path, tokenizer: &Path, folder: &Path) -> Result<()> {
    let config: Config = weights::json(&source.join("config.json"))?;
    let mut model = Layers::new(source, tokenizer, None, folder)?;
    let tokens = model.graph.input("input_ids", Element::Long);
    let length = model.graph.node("Shape", &[&tokens], &[("start", 1)]);
    let table = model.table("roberta.embeddings.word_embeddings.weight")?;
    let (words, side) =
        (model.words(&table, &tokens), model.floats("roberta.embeddings.token_type_embeddings.weight")?);
    let words = model.graph.node("Add", &[&words, &side], &[]);
    let positions = model.positions("roberta.embeddings.position_embeddings.weight", &length)?;
    let mut state = model.add_and_norm("roberta.embeddings.LayerNorm", &words, &positions)?;
    for layer in 0..config.num_hidden_layers {
        let name = format!("roberta.encoder.layer.{layer}");
        let [query, key, value] =
            ["query", "key", "value"].map(|part| model.linear(&format!("{name}.attention.self.{part}"), &state));
        let heads = [("num_heads", config.num_attention_heads)];
        let mixed = model.graph.node("ms.MultiHeadAttention", &[&query?, &key?, &value?], &heads);
        state = model.after_attention(&name, &state, &mixed)?;
    }
    let logits = model.linear("qa_outputs", &state)?;
    model.graph.finish(&[&logits], &folder.join("model.onnx"))
}

impl Extractor {
    pub fn load(manifest: &Manifest, models: &Models) -> Result<Self> {
        PairModel::load(&manifest.prepare(models)?, MOST_TOKENS, models).map(Self)
    }

    /// Whether a word is common enough in lower case to have a token of its own. `Ġ` is the space before it.
    pub fn is_common(&self, word: &str) -> bool {
        self.0.knows(&format!("Ġ{}", word.to_lowercase()))
    }

    /// The likeliest whole words of `text` to answer, and their log-odds against there being no answer.
    pub fn answer(&mut self, question: &str, text: &str) -> Result<Option<(Range<usize>, f32)>> {
        let (logits, tokens) = self.0.run_with_tokens(question, text)?;
        let (sides, words, offsets) = (tokens.get_sequence_ids(), tokens.get_word_ids(), tokens.get_offsets());
        let own: Vec<usize> = (1..sides.len().saturating_sub(1)).filter(|&at| sides[at] == Some(1)).collect();
        // It declines by pointing at the first token.
        let declining = logits[0] + logits[1];
        let spans =
            own.iter().enumerate().filter(|&(_, &first)| words[first - 1] != words[first]).flat_map(|(at, &first)| {
                own[at..]
                    .iter()
                    .take(LONGEST_ANSWER)
                    .filter(|&&last| words[last + 1] != words[last])
                    .map(move |&last| (first, last))
            });
        let scored = spans.map(|(first, last)| {
            (offsets[first].0..offsets[last].1, logits[2 * first] + logits[2 * last + 1] - declining)
        });
        Ok(scored.max_by(|a, b| a.1.total_cmp(&b.1)))
    }
}
