//! What training added to a published model: a change of low rank to each weight, and small heads
//! of its own. `training/adapter.py` writes the file.

use super::hub::Source;
use super::weights::{Tensor, Weights};
use crate::definitions::Definitions;
use crate::{Error, Result, hash};
use serde::Deserialize;
use std::borrow::Cow;
use std::io::Cursor;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    calls: Vec<String>,
    base: Source,
}

pub(crate) struct Adapter {
    pub base: Source,
    /// The hash of the calls of each schema that it was trained to write.
    pub calls: Vec<String>,
    /// Of the adapter and its base.
    pub hash: String,
    bytes: Cow<'static, [u8]>,
}

pub(super) struct Changes<'a>(Weights<Cursor<&'a [u8]>>);

/// A linear layer that reads a token's last state.
pub(crate) struct Head {
    pub(super) weight: Tensor,
    pub(super) bias: Tensor,
}

impl Adapter {
    pub fn load(name: &str, definitions: &Definitions) -> Result<Self> {
        let Manifest { calls, base, .. } = definitions.toml(&format!("adapters/{name}.toml"))?;
        let bytes = definitions.bytes(&format!("adapters/{name}.safetensors"))?;
        let hash = hash::of_parts([base.hash().as_bytes(), &bytes])[..16].to_owned();
        Ok(Self { base, calls, hash, bytes })
    }

    /// The base model, its revision and the hash of the two together.
    pub fn name(&self) -> String {
        format!("{}@{}+{}", self.base.repository, self.base.revision, self.hash)
    }

    pub(super) fn changes(&self) -> Result<Changes<'_>> {
        Weights::new(Cursor::new(&self.bytes[..])).map(Changes)
    }

    pub fn head(&self, name: &str) -> Result<Head> {
        self.changes()?.head(name)
    }
}

fn misfit() -> Error {
    Error::Definition("The adapter was not trained on the model that its manifest names.".into())
}

impl Changes<'_> {
    /// Adds `up × steps × down` to the weight of the layer `name`, if the adapter has them.
    pub fn merge(&mut self, name: &str, weight: &mut Tensor) -> Result<()> {
        if !self.0.has(&format!("{name}.steps")) {
            return Ok(());
        }
        let [up, steps, down] = ["up", "steps", "down"].map(|part| self.0.get(&format!("{name}.{part}")));
        let (up, steps, down) = (up?, steps?.values, down?);
        let rank = steps.len();
        if !matches!(weight.shape[..], [outputs, inputs] if rank > 0 && down.shape == [rank, inputs] && up.shape == [outputs, rank])
        {
            return Err(misfit());
        }
        for (row, mix) in weight.values.chunks_mut(down.shape[1]).zip(up.values.chunks(rank)) {
            for ((direction, amount), step) in down.values.chunks(down.shape[1]).zip(mix).zip(&steps) {
                row.iter_mut().zip(direction).for_each(|(value, part)| *value += step * amount * part);
            }
        }
        Ok(())
    }

    pub fn head(&mut self, name: &str) -> Result<Head> {
        let (weight, bias) = (self.0.get(&format!("{name}.weight"))?, self.0.get(&format!("{name}.bias"))?);
        let fits = matches!(weight.shape[..], [outputs, inputs] if inputs > 0 && bias.shape == [outputs]);
        fits.then_some(Head { weight, bias }).ok_or_else(misfit)
    }
}

impl Head {
    /// Its outputs, each worked out only when it is asked for.
    pub fn outputs(&self, state: &[f32]) -> impl Iterator<Item = f32> {
        let rows = self.weight.values.chunks(self.weight.shape[1]).zip(&self.bias.values);
        rows.map(|(row, bias)| bias + row.iter().zip(state.iter()).map(|(weight, value)| weight * value).sum::<f32>())
    }
}
