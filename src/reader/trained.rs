//! The reader that was trained on a schema's calls: a small model with an adapter merged in.

use super::branches::Writer;
use super::{Reader, Reply, Window};
use crate::definitions::Definitions;
use crate::models::Models;
use crate::models::gguf::Adapted;
use crate::models::hub::Source;
use crate::models::llama::LanguageModel;
use crate::schema::Schema;
use crate::schema::grammar::Grammar;
use crate::{Error, Result};
use serde::Deserialize;
use std::borrow::Cow;
use std::path::PathBuf;

/// Raise it when a change to decoding makes cached replies stale.
const DECODING: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    calls: String,
    scale: f32,
    base: Source,
}

pub(crate) struct Trained {
    manifest: Manifest,
    adapter: Cow<'static, [u8]>,
    grammar: Grammar,
    models: Models,
    /// The base model and the hash of what it is merged into.
    pub name: String,
}

impl Trained {
    pub fn new(schema: &Schema, definitions: &Definitions, models: &Models) -> Result<Self> {
        let manifest: Manifest = definitions.toml("adapters/fiction.toml")?;
        if manifest.calls != schema.calls_hash() {
            return Err(Error::Definition(format!(
                "No reader is trained for the calls of the schema \"{}\" ({}); keep the calls of \"fiction\" and change only its attributes.",
                schema.name,
                schema.calls_hash()
            )));
        }
        let adapter = definitions.bytes("adapters/fiction.safetensors")?;
        let mut reader =
            Self { manifest, adapter, grammar: Grammar::of(schema), models: models.clone(), name: String::new() };
        reader.name = format!(
            "{}@{}+{}",
            reader.manifest.base.repository,
            reader.manifest.base.revision,
            reader.adapted().hash()
        );
        Ok(reader)
    }

    fn adapted(&self) -> Adapted<'_> {
        Adapted { base: &self.manifest.base, adapter: &self.adapter, scale: self.manifest.scale }
    }

    /// The converted model, fetched and made first if need be.
    pub fn prepare(&self) -> Result<PathBuf> {
        self.adapted().file(&self.models)
    }
}

impl Reader for Trained {
    fn identity(&self) -> String {
        format!("{} {DECODING}", self.name)
    }

    fn read(&self, windows: &[&Window], answer: &mut dyn FnMut(Vec<Reply>)) -> Result<()> {
        let model = LanguageModel::load(&self.prepare()?, self.models.threads)?;
        let mut writer = Writer::new(&model, &self.grammar)?;
        for window in windows {
            answer(writer.write(window));
        }
        Ok(())
    }
}
