//! DeBERTa-v3's sequence classifier as an ONNX graph, built from the published weights. Keep in step with training/deberta.py.
//! It takes one unpadded pair at a time, as `input_ids` of shape [1, length]. With an adapter, it ends in that adapter's head.

use super::adapter::Adapter;
use super::layers::Layers;
use super::onnx::Element;
use super::weights::{self, Tensor};
use crate::Result;
use crate::error::OrModelError;
use crate::progress::Progress;
use bytemuck::cast_slice;
use ndarray::{Array2, ArrayView1, Axis};
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
struct Config {
    num_hidden_layers: usize,
    num_attention_heads: usize,
    hidden_size: usize,
    position_buckets: i64,
    max_position_embeddings: usize,
    layer_norm_eps: f32,
}

/// It knows no positions, only how far apart two tokens are.
struct Distances {
    /// A row for each distance.
    table: Array2<f32>,
    /// The nodes that give the rows that a text needs, from and to.
    range: [String; 2],
    /// For each head and each two tokens, their row within that range; and the same with the tokens swapped.
    rows: [String; 2],
}

impl Config {
    /// Past half the buckets, distances share rows.
    fn row(&self, apart: i64) -> i64 {
        let (span, near) = (self.position_buckets, self.position_buckets / 2);
        let logarithm = |distance: f32| (distance / near as f32).ln();
        let share = logarithm(apart.abs() as f32) / logarithm((self.max_position_embeddings - 1) as f32);
        let far = || ((share * (near - 1) as f32).ceil() as i64 + near) * apart.signum();
        (if apart.abs() <= near { apart } else { far() } + span).clamp(0, 2 * span - 1)
    }
}

pub(super) fn build(source: &Path, adapter: Option<&Adapter>, folder: &Path, progress: &Progress) -> Result<()> {
    let config: Config = weights::json(&source.join("config.json"))?;
    let mut model = Layers::new(source, source, adapter, folder)?;
    model.epsilon = config.layer_norm_eps;
    let bar = progress.steps("Preparing DeBERTa", config.num_hidden_layers);

    let tokens = model.graph.input("input_ids", Element::Long);
    let distances = model.distances(&config, &tokens)?;
    let table = model.table("deberta.embeddings.word_embeddings.weight")?;
    let words = model.words(&table, &tokens);
    let mut state = model.norm("deberta.embeddings.LayerNorm", &words)?;
    for layer in bar.wrap_iter(0..config.num_hidden_layers) {
        let name = format!("deberta.encoder.layer.{layer}");
        let mut mixed = model.attend_by_distance(&format!("{name}.attention.self"), &state, &distances, &config)?;
        if layer + 1 == config.num_hidden_layers {
            // The head reads only the first position.
            (mixed, state) = (model.slice(&mixed, 0, 1)?, model.slice(&state, 0, 1)?);
        }
        state = model.after_attention(&name, &state, &mixed)?;
    }
    let dense = model.linear("pooler.dense", &state)?;
    let bent = model.graph.node("Gelu", &[&dense], &[]);
    let logits = match adapter.map(|adapter| adapter.head("verdict")).transpose()? {
        Some(head) => model.biased(&bent, head.weight, &head.bias)?,
        None => model.linear("classifier", &bent)?,
    };
    model.graph.finish(&[&logits], &folder.join("model.onnx"))
}

fn matrix(tensor: Tensor, width: usize) -> Result<Array2<f32>> {
    Array2::from_shape_vec((tensor.values.len() / width, width), tensor.values).or_could_not("read the model's weights")
}

impl Layers<'_> {
    fn distances(&mut self, config: &Config, tokens: &str) -> Result<Distances> {
        let mut table = matrix(self.weight("deberta.encoder.rel_embeddings")?, config.hidden_size)?;
        let (scale, bias) = (self.weight("deberta.encoder.LayerNorm")?, self.bias("deberta.encoder.LayerNorm")?);
        for mut row in table.rows_mut() {
            let normed = (&row - row.mean().unwrap_or(0.0)) / (row.var(0.0) + config.layer_norm_eps).sqrt();
            row.assign(&(normed * ArrayView1::from(&scale.values) + ArrayView1::from(&bias.values)));
        }

        let most = config.max_position_embeddings;
        let all: Vec<i64> = (0..most * most).map(|at| config.row((at / most) as i64 - (at % most) as i64)).collect();
        let mut rows = self.graph.constant(Element::Long, &[most, most], cast_slice(&all))?;
        let (zero, one) = (self.longs(&[0])?, self.longs(&[1])?);
        let length = self.graph.node("Shape", &[tokens], &[("start", 1)]);
        for axis in [&zero, &one] {
            rows = self.graph.node("Slice", &[&rows, &zero, &length, axis], &[]);
        }
        let flat = self.reshape(&rows, &[-1])?;
        let [first, last] = ["ReduceMin", "ReduceMax"].map(|end| self.graph.node(end, &[&flat], &[]));
        let (end, rows) = (self.graph.node("Add", &[&last, &one], &[]), self.graph.node("Sub", &[&rows, &first], &[]));
        let (swapped, heads) =
            (self.graph.transpose(&rows, &[1, 0]), self.longs(&[1, config.num_attention_heads as i64, 1, 1])?);
        let rows = [rows, swapped].map(|rows| self.graph.node("Expand", &[&rows, &heads], &[]));
        Ok(Distances { table, range: [first, end], rows })
    }

    /// A score has three parts: word to word, the asking word to the distance, and the distance to the word that is asked.
    fn attend_by_distance(&mut self, name: &str, state: &str, apart: &Distances, config: &Config) -> Result<String> {
        let (heads, width) = (config.num_attention_heads, config.hidden_size / config.num_attention_heads);
        let scale = (3.0 * width as f32).sqrt().recip();
        let [query, key, value] =
            ["query", "key", "value"].map(|part| self.linear(&format!("{name}.{part}_proj"), state));
        let (query, key) = (query?, key?);
        let mut against = |words: &str, part: &str, rows: &str| {
            let layer = format!("{name}.{part}_proj");
            let (weight, bias) = (matrix(self.weight(&layer)?, config.hidden_size)?, self.bias(&layer)?);
            let projected = weight.dot(&apart.table.t()) + ArrayView1::from(&bias.values).insert_axis(Axis(1));
            let scaled: Vec<f32> = projected.iter().map(|value| value * scale).collect();
            let all = self.graph.constant(Element::Float, &[heads, width, apart.table.nrows()], cast_slice(&scaled))?;
            let (last_axis, split) = (self.longs(&[2])?, self.reshape(words, &[1, -1, heads as i64, width as i64])?);
            let needed = self.graph.node("Slice", &[&all, &apart.range[0], &apart.range[1], &last_axis], &[]);
            let by_head = self.graph.transpose(&split, &[0, 2, 1, 3]);
            let scores = self.graph.node("MatMul", &[&by_head, &needed], &[]);
            Ok::<_, crate::Error>(self.graph.node("GatherElements", &[&scores, rows], &[("axis", 3)]))
        };
        let (forwards, backwards) = (against(&query, "key", &apart.rows[0])?, against(&key, "query", &apart.rows[1])?);
        let backwards = self.graph.transpose(&backwards, &[0, 1, 3, 2]);
        let bias = self.graph.node("Add", &[&forwards, &backwards], &[]);
        let inputs = [&query[..], &key, &value?, "", "", &bias];
        let mixed = self.graph.node("ms.MultiHeadAttention", &inputs, &[("num_heads", heads as i64)]);
        self.graph.set("scale", scale);
        Ok(mixed)
    }
}
