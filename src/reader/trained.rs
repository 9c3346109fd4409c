//! The reader that was trained on a schema's calls: a small model with an adapter merged in.

use super::branches::Writer;
use super::question::{self, Quoted};
use super::{Reader, Reply, Window};
use crate::Result;
use crate::definitions::Definitions;
use crate::models::Models;
use crate::models::adapter::Adapter;
use crate::models::tree::{self, Tree};
use crate::schema::Schema;
use crate::schema::grammar::Grammar;
use crate::workers::{self, Done};
use std::path::PathBuf;

/// Raise it when a change to decoding makes cached replies stale.
const DECODING: u32 = 3;

/// Each reads its own window, so that none waits for another, and a window's reply never depends
/// on which others were read with it. Each needs about 600 MB.
const MOST_WORKERS: usize = 4;

pub(crate) struct Trained {
    pub adapter: Adapter,
    grammar: Grammar,
    models: Models,
}

impl Trained {
    /// `None` if the adapter was not trained on this schema's calls.
    pub fn new(schema: &Schema, definitions: &Definitions, models: &Models) -> Result<Option<Self>> {
        let adapter = Adapter::load("fiction", definitions)?;
        let fits = adapter.calls.contains(&schema.calls_hash());
        Ok(fits.then(|| Self { adapter, grammar: Grammar::of(schema), models: models.clone() }))
    }

    /// The converted model, fetched and made first if need be.
    pub fn prepare(&self) -> Result<PathBuf> {
        tree::prepare(&self.adapter, &self.models)
    }
}

impl Reader for Trained {
    fn identity(&self) -> String {
        format!("{} {DECODING}", tree::folder_name(&self.adapter))
    }

    fn read(&self, windows: &[&Window], answer: Done<Vec<Reply>>) -> Result<()> {
        let workers = self.models.threads.min(MOST_WORKERS);
        let model = || Tree::load(&self.adapter, self.models.threads / workers, &self.models);
        let writer = || Writer::new(model()?, &self.grammar, self.adapter.head("hooks")?);
        workers::each(windows, workers, writer, |writer, window| Ok(writer.write(window)), answer)
    }

    fn answer(&self, sentences: &[&str], question: &str) -> Result<Option<Quoted>> {
        question::answer(Tree::load(&self.adapter, self.models.threads, &self.models)?, sentences, question)
    }
}
