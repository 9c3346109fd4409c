//! What the prompted model would need for the same text, extrapolated from a passage in its middle.

use crate::models::llama::Step;
use crate::reader::Chosen;
use crate::reader::{Reader, Window};
use crate::{Checker, Manuscript, Options, Result, Style};
use serde::Serialize;
use std::time::Instant;

/// llama.cpp's own batch, at which it is fastest.
const BATCH: usize = 512;
const BATCHES: usize = 3;
const SENTENCES: usize = 16;

#[derive(Serialize)]
pub(super) struct Baselines {
    pub model: String,
    pub sampled_sentences: usize,
    /// Each batch is read afresh, with nothing before it to attend to.
    pub merely_reading: f64,
    /// Every sentence in turn, without the time for the shared prompt.
    pub papers_way: f64,
}

pub(super) fn of(story: &Manuscript, options: &Options) -> Result<Baselines> {
    let checker = Checker::new(Options { style: Some(Style::Abstract), endpoint: None, ..options.clone() })?;
    let (texts, model) = (story.texts(), checker.prompter.load()?);
    let tokens = model.tokens(texts.join(" ").as_bytes());
    let (mut decoder, mut fastest) = (model.decoder(BATCH, options.threads())?, f64::MAX);
    for batch in tokens.chunks(BATCH).take(BATCHES) {
        decoder.clear();
        let began = Instant::now();
        decoder.feed(&Step::run(batch, 0, 0))?;
        fastest = fastest.min(began.elapsed().as_secs_f64() / batch.len() as f64);
    }
    drop(decoder);

    let sample = &texts[texts.len().saturating_sub(SENTENCES) / 2..][..SENTENCES.min(texts.len())];
    let Chosen::Prompted(reader) = &checker.chosen else { unreachable!("a style selects the prompted reader") };
    let seconds = |sentences: &[&str]| {
        let began = Instant::now();
        reader.read(&[&Window { sentences, context: 0 }], &mut |_, _| Ok(())).map(|()| began.elapsed().as_secs_f64())
    };
    let beyond_the_prompt = seconds(sample)? - seconds(&["Yes."])?;
    let share = model.tokens(sample.join(" ").as_bytes()).len() as f64 / tokens.len() as f64;
    Ok(Baselines {
        model: checker.prompter.name.clone(),
        sampled_sentences: sample.len(),
        merely_reading: fastest * tokens.len() as f64,
        papers_way: beyond_the_prompt / share,
    })
}
