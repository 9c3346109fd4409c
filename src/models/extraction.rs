//! Extractive question answering: DistilBERT as an ONNX graph, built from the published weights.

use super::hub::Source;
use super::layers::Layers;
use super::onnx::Element;
use super::pair::PairModel;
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
}

#[derive(Deserialize)]
struct Config {
    n_layers: usize,
    n_heads: i64,
}

pub(crate) struct Extractor(PairModel);

impl Manifest {
    pub fn load(definitions: &Definitions) -> Result<Self> {
        definitions.toml("nli_models/distilbert-squad.toml")
    }

    pub fn folder_name(&self) -> String {
        format!("extraction-{}", &self.source.hash()[..16])
    }

    /// The model's folder, fetched and made first if need be.
    pub fn prepare(&self, models: &Models) -> Result<PathBuf> {
        models.once(&self.folder_name(), |draft| build(&self.source.fetch(&models.progress)?, draft))
    }
}

/// Its output is two logits for each token: that the answer starts there, and that it ends there.
fn build(source: &Path, folder: &Path) -> Result<()> {
    let config: Config = weights::json(&source.join("config.json"))?;
    let mut model = Layers::new(source, None, folder)?;
    let tokens = model.graph.input("input_ids", Element::Long);
    let length = model.graph.node("Shape", &[&tokens], &[("start", 1)]);
    let table = model.table("distilbert.embeddings.word_embeddings.weight")?;
    let words = model.words(&table, &tokens);
    let positions = model.positions("distilbert.embeddings.position_embeddings.weight", 0, &length)?;
    let mut state = model.add_and_norm("distilbert.embeddings.LayerNorm", &words, &positions)?;
    for layer in 0..config.n_layers {
        let name = |part: &str| format!("distilbert.transformer.layer.{layer}.{part}");
        let [query, key, value] =
            ["q", "k", "v"].map(|part| model.linear(&name(&format!("attention.{part}_lin")), &state));
        let mixed =
            model.graph.node("ms.MultiHeadAttention", &[&query?, &key?, &value?], &[("num_heads", config.n_heads)]);
        let attended = model.linear(&name("attention.out_lin"), &mixed)?;
        state = model.add_and_norm(&name("sa_layer_norm"), &state, &attended)?;
        let wide = model.linear(&name("ffn.lin1"), &state)?;
        let bent = model.graph.node("Gelu", &[&wide], &[]);
        let output = model.linear(&name("ffn.lin2"), &bent)?;
        state = model.add_and_norm(&name("output_layer_norm"), &state, &output)?;
    }
    let logits = model.linear("qa_outputs", &state)?;
    model.graph.finish(&logits, &folder.join("model.onnx"))
}

impl Extractor {
    pub fn load(manifest: &Manifest, models: &Models) -> Result<Self> {
        PairModel::load(&manifest.prepare(models)?, MOST_TOKENS, models).map(Self)
    }

    /// The likeliest whole words of `text` to answer, and their logit. It was never taught to decline.
    pub fn answer(&mut self, question: &str, text: &str) -> Result<Option<(Range<usize>, f32)>> {
        let (logits, tokens) = self.0.run_with_tokens(question, text)?;
        let (sides, words, offsets) = (tokens.get_sequence_ids(), tokens.get_word_ids(), tokens.get_offsets());
        let own: Vec<usize> = (1..sides.len().saturating_sub(1)).filter(|&at| sides[at] == Some(1)).collect();
        let spans =
            own.iter().enumerate().filter(|&(_, &first)| words[first - 1] != words[first]).flat_map(|(at, &first)| {
                own[at..]
                    .iter()
                    .take(LONGEST_ANSWER)
                    .filter(|&&last| words[last + 1] != words[last])
                    .map(move |&last| (first, last))
            });
        let scored =
            spans.map(|(first, last)| (offsets[first].0..offsets[last].1, logits[2 * first] + logits[2 * last + 1]));
        Ok(scored.max_by(|a, b| a.1.total_cmp(&b.1)))
    }
}
