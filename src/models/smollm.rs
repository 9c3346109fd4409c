//! A SmolLM2 model as an ONNX graph, built from the published weights, in which the caller says what each token may see.
//!
//! It takes the `tokens` of all lanes, their `counts`, and the `rows` whose logits are wanted. For each lane it takes their positions, a mask
//! that is added to their attention, and each layer's keys and values so far. It gives those logits, every token's last state, and the keys
//! and values with the new ones added.

use super::adapter::Adapter;
use super::layers::Layers;
use super::onnx::Element;
use super::weights::{self, Tensor};
use crate::Result;
use crate::error::OrModelError;
use crate::progress::Progress;
use bytemuck::cast_slice;
use serde::Deserialize;
use std::path::Path;

/// So many texts share one pass over the weights, which is most of the cost of writing a token. Each has attention
/// nodes of its own, and all else works token by token, so no bit of a text's result depends on the others.
pub(crate) const LANES: usize = 3;

#[derive(Deserialize)]
pub(super) struct Config {
    pub hidden_size: u32,
    pub intermediate_size: u32,
    pub max_position_embeddings: u32,
    pub num_attention_heads: u32,
    pub num_key_value_heads: u32,
    pub num_hidden_layers: u32,
    pub rms_norm_eps: f32,
    pub rope_theta: f32,
    pub bos_token_id: u32,
    pub eos_token_id: u32,
}

impl Config {
    pub fn of(folder: &Path) -> Result<Self> {
        weights::json(&folder.join("config.json"))
    }

    pub fn head_size(&self) -> u32 {
        self.hidden_size / self.num_attention_heads
    }
}

/// The names under which a layer's keys or values go in and come out.
pub(super) fn memory_names(lane: usize, index: u32) -> [String; 2] {
    ["past", "present"].map(|when| format!("{when}{lane}_{index}"))
}

pub(super) fn lane_names(lane: usize) -> [String; 4] {
    ["positions", "last", "total", "mask"].map(|what| format!("{what}{lane}"))
}

pub(super) fn build(source: &Path, adapter: &Adapter, folder: &Path, progress: &Progress) -> Result<()> {
    let config = Config::of(source)?;
    std::fs::read(source.join("config.json"))
        .and_then(|bytes| std::fs::write(folder.join("config.json"), bytes))
        .or_could_not("save the model")?;
    let mut model = Layers::new(source, source, Some(adapter), folder)?;
    model.epsilon = config.rms_norm_eps;
    let [tokens, counts, rows] = ["tokens", "counts", "rows"].map(|name| model.graph.input(name, Element::Long));
    let elements = [Element::Long, Element::Integer, Element::Integer, Element::Float];
    for (name, element) in (0..LANES).flat_map(|lane| lane_names(lane).into_iter().zip(elements)) {
        model.graph.input(&name, element);
    }
    let (cosines, sines) = (model.angles(&config, f64::cos)?, model.angles(&config, f64::sin)?);
    let settings = [
        ("num_heads", config.num_attention_heads.into()),
        ("kv_num_heads", config.num_key_value_heads.into()),
        ("do_rotary", 1),
    ];

    let table = model.table("model.embed_tokens.weight")?;
    let mut state = model.words(&table, &tokens);
    let bar = progress.steps("Preparing the reader", config.num_hidden_layers as usize);
    for layer in bar.wrap_iter(0..config.num_hidden_layers) {
        let name = format!("model.layers.{layer}");
        let normed = model.scaled(&format!("{name}.input_layernorm"), &state)?;
        let mut values = Vec::new();
        for part in ["q", "k", "v"] {
            values.extend(model.weight(&format!("{name}.self_attn.{part}_proj"))?.values);
        }
        let width = config.hidden_size as usize;
        let packed = model.product(&normed, Tensor { shape: vec![values.len() / width, width], values })?;
        let mut mixed = Vec::new();
        for (lane, packed) in model.graph.split(&packed, &counts, LANES).iter().enumerate() {
            let [positions, last, total, mask] = lane_names(lane);
            let memory = [2 * layer, 2 * layer + 1].map(|index| memory_names(lane, index));
            let [keys, values] = memory.each_ref().map(|[past, _]| model.graph.input(past, Element::Float));
            let inputs = [&packed[..], "", "", &keys, &values, &last, &total, &cosines, &sines, &positions, &mask];
            mixed.push(model.graph.node("ms.GroupQueryAttention", &inputs, &settings));
            memory.iter().for_each(|[_, present]| model.graph.also_give(present));
        }
        let mixed = model.graph.node("Concat", &mixed.iter().map(String::as_str).collect::<Vec<_>>(), &[("axis", 1)]);
        let attended = model.unbiased(&format!("{name}.self_attn.o_proj"), &mixed)?;
        state = model.graph.node("Add", &[&state, &attended], &[]);
        state = model.gated(&name, &state)?;
    }
    let states = model.scaled("model.norm", &state)?;
    let wanted = model.graph.node("Gather", &[&states, &rows], &[("axis", 1)]);
    // The output layer shares these weights.
    let logits = model.unbiased("model.embed_tokens", &wanted)?;
    model.graph.finish(&[&logits, &states], &folder.join("model.onnx"))
}

impl Layers<'_> {
    /// The cosine or sine of the angle by which each position turns each pair of a head's values.
    fn angles(&mut self, config: &Config, part: fn(f64) -> f64) -> Result<String> {
        let (positions, pairs) = (config.max_position_embeddings as usize, config.head_size() as usize / 2);
        let angle =
            |at: usize| (at / pairs) as f64 / f64::from(config.rope_theta).powf((at % pairs) as f64 / pairs as f64);
        let all: Vec<f32> = (0..positions * pairs).map(|at| part(angle(at)) as f32).collect();
        self.graph.constant(Element::Float, &[positions, pairs], cast_slice(&all))
    }

    /// The norm by root mean square.
    fn scaled(&mut self, name: &str, input: &str) -> Result<String> {
        let scale = self.floats(&format!("{name}.weight"))?;
        let normed = self.graph.node("SimplifiedLayerNormalization", &[input, &scale], &[]);
        self.graph.set("epsilon", self.epsilon);
        Ok(normed)
    }

    fn unbiased(&mut self, name: &str, input: &str) -> Result<String> {
        let weight = self.weight(name)?;
        self.product(input, weight)
    }

    /// The second half of a layer.
    fn gated(&mut self, layer: &str, state: &str) -> Result<String> {
        let normed = self.scaled(&format!("{layer}.post_attention_layernorm"), state)?;
        let [gate, up] = ["gate", "up"].map(|part| self.unbiased(&format!("{layer}.mlp.{part}_proj"), &normed));
        // With a factor of 1, this is SiLU.
        let gate = self.graph.node("ms.QuickGelu", &[&gate?], &[]);
        self.graph.set("alpha", 1.0);
        let gated = self.graph.node("Mul", &[&gate, &up?], &[]);
        let output = self.unbiased(&format!("{layer}.mlp.down_proj"), &gated)?;
        Ok(self.graph.node("Add", &[state, &output], &[]))
    }
}
