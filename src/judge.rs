//! How a check puts a narrow question about given sentences to a model. A model is loaded only when
//! an answer is not in the cache, and so never while the reader runs.

use crate::definitions::Definitions;
use crate::models::Models;
use crate::models::adapter::Adapter;
use crate::models::clash::{self, Clash, Clashes};
use crate::models::entailment::{Entailment, Manifest, Verdict};
use crate::models::extraction::{self, Extractor};
use crate::store::Cache;
use crate::{Result, hash};
use serde::{Serialize, de::DeserializeOwned};
use std::cell::{RefCell, RefMut};

/// What `bench` calls a model's time, its questions, and those that were not in the cache.
const ENTAILMENT: [&str; 3] = ["entailment model", "entailments asked", "entailments run"];
const SECOND_LOOK: [&str; 3] = ["second look model", "second looks asked", "second looks run"];
const EXTRACTION: [&str; 3] = ["extraction model", "extractions asked", "extractions run"];

pub(crate) struct Judge {
    pub manifest: Manifest,
    pub adapter: Adapter,
    pub models: Models,
    pub cache: Cache,
    /// For `bench`: a pair that is not in the cache is passed without being read.
    pub is_dry: bool,
    manifest_hash: String,
    extraction: extraction::Manifest,
    extractor: RefCell<Option<Extractor>>,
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
        let (entailment, clashes, extractor) = Default::default();
        Ok(Self {
            manifest_hash: manifest.hash(),
            manifest,
            extraction: extraction::Manifest::load(definitions)?,
            extractor,
            adapter,
            models,
            cache,
            is_dry: false,
            entailment,
            clashes,
        })
    }

    /// From another judge of the same definitions.
    pub fn take_models(&self, other: Self) {
        self.entailment.swap(&other.entailment);
        self.clashes.swap(&other.clashes);
        self.extractor.swap(&other.extractor);
    }

    /// Fetches and converts the two models of `check`, if need be.
    pub fn prepare(&self) -> Result<()> {
        self.manifest.prepare(&self.models)?;
        clash::prepare(&self.adapter, &self.models).map(drop)
    }

    pub fn verdict(&self, premise: &str, hypothesis: &str) -> Result<Verdict> {
        self.asked(ENTAILMENT, [&self.manifest_hash, premise, hypothesis], || {
            loaded(&self.entailment, || Entailment::load(&self.manifest, &self.models))?.judge(premise, hypothesis)
        })
    }

    pub fn clash(&self, pair: &[String; 2]) -> Result<Clash> {
        self.asked(SECOND_LOOK, [&clash::folder_name(&self.adapter), &pair[0], &pair[1]], || {
            loaded(&self.clashes, || Clashes::load(&self.adapter, &self.models))?.judge(pair)
        })
    }

    /// The words of `text` that best answer a question, and their log-odds against there being no answer.
    pub fn extract(&self, question: &str, text: &str) -> Result<Option<(String, f32)>> {
        self.asked(EXTRACTION, [&self.extraction.folder_name(), question, text], || {
            Ok(self.extractor()?.answer(question, text)?.map(|(span, odds)| (text[span].to_owned(), odds)))
        })
    }

    pub fn is_common(&self, word: &str) -> Result<bool> {
        Ok(self.extractor()?.is_common(word))
    }

    fn extractor(&self) -> Result<RefMut<'_, Extractor>> {
        loaded(&self.extractor, || Extractor::load(&self.extraction, &self.models))
    }

    fn asked<T: Default + Serialize + DeserializeOwned>(
        &self,
        [stage, asked, run]: [&'static str; 3],
        question: [&str; 3],
        ask: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let (key, progress) = (hash::of_parts(question), &self.models.progress);
        progress.count(asked, 1);
        if self.is_dry {
            return Ok(self.cache.get(&key).unwrap_or_default());
        }
        self.cache.remember(&key, || {
            progress.count(run, 1);
            progress.timed(stage, ask)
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
