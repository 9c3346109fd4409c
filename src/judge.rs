//! How a check puts a narrow question about given sentences to the entailment model. The model is
//! loaded only when an answer is not in the cache, and so never while the reader runs.

use crate::models::Models;
use crate::models::entailment::{Entailment, Manifest, Verdict};
use crate::store::Cache;
use crate::{Result, hash};
use std::cell::RefCell;

pub(crate) struct Judge {
    pub manifest: Manifest,
    pub models: Models,
    pub cache: Cache,
    loaded: RefCell<Option<Entailment>>,
}

impl Judge {
    pub fn new(manifest: Manifest, models: Models, cache: Cache) -> Self {
        Self { manifest, models, cache, loaded: RefCell::default() }
    }

    pub fn verdict(&self, premise: &str, hypothesis: &str) -> Result<Verdict> {
        let key = hash::of_parts([&self.manifest.hash(), premise, hypothesis]);
        if let Some(verdict) = self.cache.get(&key) {
            return Ok(verdict);
        }
        let mut loaded = self.loaded.borrow_mut();
        let model = match &mut *loaded {
            Some(model) => model,
            empty => empty.insert(Entailment::load(&self.manifest, &self.models)?),
        };
        let verdict = model.judge(premise, hypothesis)?;
        self.cache.put(&key, &verdict);
        Ok(verdict)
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
