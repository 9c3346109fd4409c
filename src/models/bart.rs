//! BART's sequence classifier as an ONNX graph, built from the published weights.
//! It takes one unpadded pair at a time, as `input_ids` of shape [1, length].
//! With the second look's adapter, it ends in that adapter's head.

use super::adapter::{Adapter, Changes};
use super::onnx::{Builder, Element};
use super::weights::{self, Tensor, Weights};
use crate::Result;
use crate::error::OrModelError;
use crate::progress::Progress;
use bytemuck::cast_slice;
use half::f16;
use serde::Deserialize;
use std::fs::File;
use std::path::Path;

const BLOCK: usize = 128;
/// BART's table of positions starts with two rows that it never uses.
const FIRST_POSITION: i64 = 2;

#[derive(Deserialize)]
struct Config {
    encoder_layers: usize,
    decoder_layers: usize,
    encoder_attention_heads: i64,
    decoder_attention_heads: i64,
    decoder_start_token_id: i64,
}

pub(super) fn build(source: &Path, adapter: Option<&Adapter>, folder: &Path, progress: &Progress) -> Result<()> {
    let config: Config = weights::json(&source.join("config.json"))?;
    std::fs::read(source.join("tokenizer.json"))
        .and_then(|bytes| std::fs::write(folder.join("tokenizer.json"), bytes))
        .or_could_not("save the entailment model")?;
    let mut bart = Bart {
        graph: Builder::new(folder)?,
        weights: Weights::open(&source.join("model.safetensors"))?,
        changes: adapter.map(Adapter::changes).transpose()?,
    };
    let bar = progress.steps("Preparing the entailment model", config.encoder_layers + config.decoder_layers);

    let tokens = bart.graph.input("input_ids", Element::Long);
    let length = bart.graph.node("Shape", &[&tokens], &[("start", 1)]);
    let shared = bart.weights.get("model.shared.weight")?;
    let halves: Vec<u16> = shared.values.into_iter().map(|value| f16::from_f32(value).to_bits()).collect();
    let table = bart.graph.constant(Element::Half, &shared.shape, cast_slice(&halves))?;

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
    let logits = match adapter.map(|adapter| adapter.head("verdict")).transpose()? {
        Some(head) => bart.product(&squashed, &head.weight, &head.bias)?,
        None => bart.linear("classification_head.out_proj", &squashed)?,
    };
    bart.graph.finish(&logits, &folder.join("model.onnx"))
}

struct Bart<'a> {
    graph: Builder,
    weights: Weights<File>,
    changes: Option<Changes<'a>>,
}

impl Bart<'_> {
    fn floats(&mut self, name: &str) -> Result<String> {
        let tensor = self.weights.get(name)?;
        self.graph.constant(Element::Float, &tensor.shape, cast_slice(&tensor.values))
    }

    fn long(&mut self, value: i64) -> Result<String> {
        self.graph.constant(Element::Long, &[1], cast_slice(&[value]))
    }

    /// Positions `from..to` of a sequence.
    fn slice(&mut self, input: &str, from: i64, to: i64) -> Result<String> {
        let (from, to, axis) = (self.long(from)?, self.long(to)?, self.long(1)?);
        Ok(self.graph.node("Slice", &[input, &from, &to, &axis], &[]))
    }

    fn embed(&mut self, name: &str, table: &str, tokens: &str, length: &str) -> Result<String> {
        let halves = self.graph.node("Gather", &[table, tokens], &[]);
        let words = self.graph.node("Cast", &[&halves], &[("to", Element::Float as i64)]);
        let (all, first) = (self.floats(&format!("{name}.embed_positions.weight"))?, self.long(FIRST_POSITION)?);
        let end = self.graph.node("Add", &[&first, length], &[]);
        let positions = self.graph.node("Slice", &[&all, &first, &end], &[]);
        self.add_and_norm(&format!("{name}.layernorm_embedding"), &words, &positions)
    }

    fn add_and_norm(&mut self, name: &str, input: &str, addend: &str) -> Result<String> {
        let sum = self.graph.node("Add", &[input, addend], &[]);
        let (scale, bias) = (self.floats(&format!("{name}.weight"))?, self.floats(&format!("{name}.bias"))?);
        Ok(self.graph.node("LayerNormalization", &[&sum, &scale, &bias], &[]))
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

    fn linear(&mut self, name: &str, input: &str) -> Result<String> {
        let mut weight = self.weights.get(&format!("{name}.weight"))?;
        if let Some(changes) = &mut self.changes {
            changes.merge(name, &mut weight)?;
        }
        let bias = self.weights.get(&format!("{name}.bias"))?;
        self.product(input, &weight, &bias)
    }

    fn product(&mut self, input: &str, weight: &Tensor, bias: &Tensor) -> Result<String> {
        let (outputs, inputs) = (weight.shape[0], weight.shape[1]);
        let (mut bytes, mut steps) = (Vec::with_capacity(weight.values.len()), Vec::new());
        for block in weight.values.chunks(BLOCK) {
            let step = block.iter().fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most)) / 127.0;
            bytes.extend(block.iter().map(|value| ((value / step).round() + 128.0) as u8));
            steps.push(step);
        }
        let bytes = self.graph.constant(Element::Byte, &[outputs, inputs / BLOCK, BLOCK], &bytes)?;
        let steps = self.graph.constant(Element::Float, &[outputs, inputs / BLOCK], cast_slice(&steps))?;
        let bias = self.graph.constant(Element::Float, &bias.shape, cast_slice(&bias.values))?;
        // Accuracy level 4 multiplies in 8 bits too, block by block.
        let settings = [
            ("K", inputs as i64),
            ("N", outputs as i64),
            ("bits", 8),
            ("block_size", BLOCK as i64),
            ("accuracy_level", 4),
        ];
        Ok(self.graph.node("ms.MatMulNBits", &[input, &bytes, &steps, "", "", &bias], &settings))
    }
}
