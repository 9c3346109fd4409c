//! BART's sequence classifier as an ONNX graph, built from the published weights.
//! It takes one unpadded pair at a time, as `input_ids` of shape [1, length].

use super::layers::Layers;
use super::onnx::Element;
use super::weights;
use crate::Result;
use crate::progress::Progress;
use bytemuck::cast_slice;
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
struct Config {
    encoder_layers: usize,
    decoder_layers: usize,
    encoder_attention_heads: i64,
    decoder_attention_heads: i64,
    decoder_start_token_id: i64,
}

pub(super) fn build(source: &Path, folder: &Path, progress: &Progress) -> Result<()> {
    let config: Config = weights::json(&source.join("config.json"))?;
    let mut bart = Layers::new(source, source, None, folder)?;
    // Seven bits move its probabilities by up to 0.07.
    bart.needs_eight_bits = true;
    let bar = progress.steps("Preparing the entailment model", config.encoder_layers + config.decoder_layers);

    let tokens = bart.graph.input("input_ids", Element::Long);
    let length = bart.graph.node("Shape", &[&tokens], &[("start", 1)]);
    let table = bart.table("model.shared.weight")?;

    let mut encoded = bart.embed("model.encoder", &table, &tokens, &length)?;
    for layer in bar.wrap_iter(0..config.encoder_layers) {
        let layer = format!("model.encoder.layers.{layer}");
        encoded =
            bart.attend(&format!("{layer}.self_attn"), &encoded, &encoded, config.encoder_attention_heads, false)?;
        encoded = bart.feed_forward(&layer, &encoded)?;
    }

    let start = bart.graph.constant(Element::Long, &[1, 1], cast_slice(&[config.decoder_start_token_id]))?;
    let all_but_last = bart.slice(&tokens, 0, -1)?;
    let shifted = bart.graph.node("Concat", &[&start, &all_but_last], &[("axis", 1)]);
    let mut decoded = bart.embed("model.decoder", &table, &shifted, &length)?;
    for index in bar.wrap_iter(0..config.decoder_layers) {
        let layer = format!("model.decoder.layers.{index}");
        decoded =
            bart.attend(&format!("{layer}.self_attn"), &decoded, &decoded, config.decoder_attention_heads, true)?;
        if index + 1 == config.decoder_layers {
            // The head reads only the last position.
            decoded = bart.slice(&decoded, -1, i64::MAX)?;
        }
        decoded =
            bart.attend(&format!("{layer}.encoder_attn"), &decoded, &encoded, config.decoder_attention_heads, false)?;
        decoded = bart.feed_forward(&layer, &decoded)?;
    }

    let dense = bart.linear("classification_head.dense", &decoded)?;
    let squashed = bart.graph.node("Tanh", &[&dense], &[]);
    let logits = bart.linear("classification_head.out_proj", &squashed)?;
    bart.graph.finish(&[&logits], &folder.join("model.onnx"))
}

impl Layers<'_> {
    fn embed(&mut self, name: &str, table: &str, tokens: &str, length: &str) -> Result<String> {
        let positions = self.positions(&format!("{name}.embed_positions.weight"), length)?;
        let words = self.words(table, tokens);
        self.add_and_norm(&format!("{name}.layernorm_embedding"), &words, &positions)
    }

    fn attend(&mut self, name: &str, input: &str, to: &str, heads: i64, backwards_only: bool) -> Result<String> {
        let query = self.linear(&format!("{name}.q_proj"), input)?;
        let (key, value) = (self.linear(&format!("{name}.k_proj"), to)?, self.linear(&format!("{name}.v_proj"), to)?);
        let settings = [("num_heads", heads), ("unidirectional", backwards_only.into())];
        let mixed = self.graph.node("ms.MultiHeadAttention", &[&query, &key, &value], &settings);
        let output = self.linear(&format!("{name}.out_proj"), &mixed)?;
        self.add_and_norm(&format!("{name}_layer_norm"), input, &output)
    }

    fn feed_forward(&mut self, layer: &str, input: &str) -> Result<String> {
        let wide = self.linear(&format!("{layer}.fc1"), input)?;
        let bent = self.graph.node("Gelu", &[&wide], &[]);
        let output = self.linear(&format!("{layer}.fc2"), &bent)?;
        self.add_and_norm(&format!("{layer}.final_layer_norm"), input, &output)
    }
}
