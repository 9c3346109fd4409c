//! The speed of embedded llama.cpp, measured as `benches/native/speed.cpp` measures a native build's.

use crate::models::llama::{LanguageModel, Step};
use crate::models::{adapter::Adapter, gguf};
use crate::{Checker, Result};
use serde_json::{Value, json};
use std::time::Instant;

const PROMPT: usize = 256;
const WRITTEN: usize = 32;
const REPEATS: usize = 3;

pub(crate) fn speed(checker: &Checker) -> Result<Value> {
    let (adapter, threads) = (Adapter::load("translator", &checker.definitions)?, checker.judge.models.threads);
    let file = gguf::file(&adapter.base, Some(&adapter), &checker.judge.models)?;
    let model = LanguageModel::load(&file, &checker.judge.models)?;
    let mut decoder = model.decoder(4096, threads)?;
    let mut rate = |count: usize, at_once: usize| -> Result<f64> {
        let step = |position: usize| Step {
            token: 1000 + position,
            position,
            sequence: 0,
            wants_logits: (position + 1).is_multiple_of(at_once),
        };
        let steps: Vec<Step> = (0..count).map(step).collect();
        let mut seconds = 0.0;
        // The first round warms up.
        for round in 0..=REPEATS {
            decoder.clear();
            let began = Instant::now();
            steps.chunks(at_once).try_for_each(|batch| decoder.feed(batch))?;
            seconds += if round > 0 { began.elapsed().as_secs_f64() } else { 0.0 };
        }
        Ok((count * REPEATS) as f64 / seconds)
    };
    Ok(json!({ "file": file, "threads": threads, "reads": rate(PROMPT, PROMPT)?, "writes": rate(WRITTEN, 1)? }))
}
