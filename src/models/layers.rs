//! The layers that transformers share, as ONNX nodes from published weights.

use super::adapter::{Adapter, Changes};
use super::onnx::{Builder, Element};
use super::product::Rounded;
use super::weights::{Tensor, Weights};
use crate::Result;
use crate::error::OrModelError;
use bytemuck::cast_slice;
use half::f16;
use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

/// The tables of positions of BART and RoBERTa start with two rows that are never used.
const FIRST_POSITION: i64 = 2;

pub(super) struct Layers<'a> {
    pub graph: Builder,
    /// Of its layer norms.
    pub epsilon: f32,
    /// Weights have 7 otherwise.
    pub needs_eight_bits: bool,
    pub rounded: HashMap<String, Rounded>,
    weights: Weights<File>,
    changes: Option<Changes<'a>>,
}

impl<'a> Layers<'a> {
    /// Starts a model in `folder`, with the weights of `source` and the tokenizer of `words`.
    pub fn new(source: &Path, words: &Path, adapter: Option<&'a Adapter>, folder: &Path) -> Result<Self> {
        std::fs::read(words.join("tokenizer.json"))
            .and_then(|bytes| std::fs::write(folder.join("tokenizer.json"), bytes))
            .or_could_not("save the model")?;
        let (weights, changes) =
            (Weights::open(&source.join("model.safetensors"))?, adapter.map(Adapter::changes).transpose()?);
        Ok(Self {
            graph: Builder::new(folder)?,
            epsilon: 1e-5,
            needs_eight_bits: false,
            rounded: HashMap::new(),
            weights,
            changes,
        })
    }

    /// The embeddings of all tokens.
    pub fn table(&mut self, name: &str) -> Result<String> {
        let table = self.weights.get(name)?;
        let halves: Vec<u16> = table.values.into_iter().map(|value| f16::from_f32(value).to_bits()).collect();
        self.graph.constant(Element::Half, &table.shape, cast_slice(&halves))
    }

    pub fn words(&mut self, table: &str, tokens: &str) -> String {
        let halves = self.graph.node("Gather", &[table, tokens], &[]);
        self.graph.node("Cast", &[&halves], &[("to", Element::Float as i64)])
    }

    pub fn positions(&mut self, name: &str, length: &str) -> Result<String> {
        let (all, first) = (self.floats(name)?, self.longs(&[FIRST_POSITION])?);
        let end = self.graph.node("Add", &[&first, length], &[]);
        Ok(self.graph.node("Slice", &[&all, &first, &end], &[]))
    }

    /// Positions `from..to` of a sequence.
    pub fn slice(&mut self, input: &str, from: i64, to: i64) -> Result<String> {
        let (from, to, axis) = (self.longs(&[from])?, self.longs(&[to])?, self.longs(&[1])?);
        Ok(self.graph.node("Slice", &[input, &from, &to, &axis], &[]))
    }

    pub fn floats(&mut self, name: &str) -> Result<String> {
        let tensor = self.weights.get(name)?;
        self.graph.constant(Element::Float, &tensor.shape, cast_slice(&tensor.values))
    }

    pub fn longs(&mut self, values: &[i64]) -> Result<String> {
        self.graph.constant(Element::Long, &[values.len()], cast_slice(values))
    }

    pub fn reshape(&mut self, input: &str, shape: &[i64]) -> Result<String> {
        let shape = self.longs(shape)?;
        Ok(self.graph.node("Reshape", &[input, &shape], &[]))
    }

    pub fn norm(&mut self, name: &str, input: &str) -> Result<String> {
        self.normed("LayerNormalization", name, &[input])
    }

    pub fn add_and_norm(&mut self, name: &str, input: &str, addend: &str) -> Result<String> {
        self.normed("ms.SkipLayerNormalization", name, &[input, addend])
    }

    fn normed(&mut self, operator: &str, name: &str, inputs: &[&str]) -> Result<String> {
        let (scale, bias) = (self.floats(&format!("{name}.weight"))?, self.floats(&format!("{name}.bias"))?);
        let normed = self.graph.node(operator, &[inputs, &[&scale, &bias]].concat(), &[]);
        self.graph.set("epsilon", self.epsilon);
        Ok(normed)
    }

    /// The rest of a layer of BERT's family, given its input and what its attention `mixed`.
    pub fn after_attention(&mut self, layer: &str, input: &str, mixed: &str) -> Result<String> {
        let attended = self.linear(&format!("{layer}.attention.output.dense"), mixed)?;
        let state = self.add_and_norm(&format!("{layer}.attention.output.LayerNorm"), input, &attended)?;
        let wide = self.linear(&format!("{layer}.intermediate.dense"), &state)?;
        let bent = self.graph.node("Gelu", &[&wide], &[]);
        let output = self.linear(&format!("{layer}.output.dense"), &bent)?;
        self.add_and_norm(&format!("{layer}.output.LayerNorm"), &state, &output)
    }

    /// With the adapter's change.
    pub fn weight(&mut self, layer: &str) -> Result<Tensor> {
        let mut weight = self.weights.get(&format!("{layer}.weight"))?;
        if let Some(changes) = &mut self.changes {
            changes.merge(layer, &mut weight)?;
        }
        Ok(weight)
    }

    pub fn bias(&mut self, layer: &str) -> Result<Tensor> {
        self.weights.get(&format!("{layer}.bias"))
    }

    pub fn linear(&mut self, name: &str, input: &str) -> Result<String> {
        let (weight, bias) = (self.weight(name)?, self.bias(name)?);
        self.biased(input, weight, &bias)
    }

    pub fn biased(&mut self, input: &str, weight: Tensor, bias: &Tensor) -> Result<String> {
        let product = self.product(input, weight)?;
        let bias = self.graph.constant(Element::Float, &bias.shape, cast_slice(&bias.values))?;
        Ok(self.graph.node("Add", &[&product, &bias], &[]))
    }
}
