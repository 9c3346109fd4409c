//! How a check puts a narrow question about given sentences to a model. A model is loaded only when
//! an answer is not in the cache, and so never while the reader runs.

use crate::definitions::Definitions;
use crate::models::Models;
use crate::models::adapter::Adapter;
use crate::models::clash::{self, Clash, Clashes};
use crate::models::entailment::{Entailment, Manifest, Verdict};
use crate::store::Cache;
use crate::{Result, hash};
use std::cell::{RefCell, RefMut};

pub(crate) struct Judge {
    pub manifest: Manifest,
    pub adapter: Adapter,
    pub models: Models,
    pub cache: Cache,
    manifest_hash: String,
    entailment: RefCell<Option<Entailment>>,
    clashes: RefCell<Option<Clashes>>,
}

fn loaded<T>(slot: &RefCell<Option<T>>, load: impl FnOnce() -> Result<T>) -> Result<RefMut<'_, T>> {
    let model = slot.take().map_or_else(load, Ok)?;
    Ok(RefMut::map(slot.borrow_mut(), |slot| slot.insert(model)))
}

impl Judge {
    pub fn new(definitions: &Definitions, models: Models, cache: Cache) -> Result<Self> {
        let (manifest, adapter) = (Manifest::load(definitions)?, Adapter::load("second-look", definitions)?);
        let (entailment, clashes) = Default::default();
        Ok(Self { manifest_hash: manifest.hash(), manifest, adapter, models, cache, entailment, clashes })
    }

    /// Fetches and converts both models, if need be.
    pub fn prepare(&self) -> Result<()> {
        self.manifest.prepare(&self.models)?;
        clash::prepare(&self.adapter, &self.models).map(drop)
    }

    pub fn verdict(&self, premise: &str, hypothesis: &str) -> Result<Verdict> {
        self.cache.remember(&hash::of_parts([&self.manifest_hash, premise, hypothesis]), || {
            loaded(&self.entailment, || Entailment::load(&self.manifest, &self.models))?.judge(premise, hypothesis)
        })
    }

    pub fn clash(&self, pair: &[String; 2]) -> Result<Clash> {
        self.cache.remember(&hash::of_parts([&self.adapter.hash, &pair[0], &pair[1]]), || {
            loaded(&self.clashes, || Clashes::load(&self.adapter, &self.models))?.judge(pair)
        })
    }

    /// How surely two statements exclude each other, whichever is put first; 0 if they may agree.
    pub fn exclude(&self, one: &str, other: &str) -> Result<f32> {
        let forwards = self.verdict(one, other)?.contradiction;
        if forwards < self.manifest.threshold {
            return Ok(0.0);
        }
        Ok(Some(forwards.min(self.verdict(other, one)?.contradiction))
            .filter(|&both| both >= self.manifest.threshold)
            .unwrap_or(0.0))
    }
}
