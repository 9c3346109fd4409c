//! Measures the program on labelled data, through the same reader, sandbox and checks as any
//! manuscript. Labels are read for scoring only.

mod baselines;
mod continuity;
pub(crate) mod engine;
mod flawed_fictions;
mod litbank;
mod pdnc;
mod planted;
mod reader;
pub(crate) mod settings;
mod slips;
mod statistics;

use crate::{Checker, Error, Result, manuscript};
use serde::Serialize;
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Benchmark {
    /// Each call that the reader writes; the score is F1
    Reader,
    /// Stories with planted errors and traps; the score is recall
    Continuity,
    /// A baseline on those stories: entailment on the 20 most similar pairs of sentences
    ContinuitySimilar,
    /// A baseline on those stories: asking the 1.7B model for the errors
    ContinuityAsking,
    /// Short stories with one slip, and their corrected twins; the score is the share found
    Slips,
    /// FlawedFictions; the score is ROC-AUC
    Flawedfictions,
    /// LitBank; the score is the share of "he" and "she" given to the right character
    Litbank,
    /// The Project Dialogism Novel Corpus; the score is the share of speakers right
    Pdnc,
}

pub(crate) struct Trial<'a> {
    pub checker: &'a Checker,
    pub data: &'a Path,
    pub books: &'a Path,
    pub limit: Option<usize>,
    pub seed: u64,
}

#[derive(Default, Serialize)]
pub(crate) struct Outcome {
    n: usize,
    score: f64,
    /// 95%
    interval: [f64; 2],
    /// Items that were not wholly read. They count as wrong.
    failed: usize,
    seconds: f64,
    #[serde(flatten)]
    details: Map<String, Value>,
    #[serde(skip)]
    predictions: Vec<Value>,
}

pub(crate) fn run(benchmark: Benchmark, trial: &Trial, predictions: Option<&Path>) -> Result<Outcome> {
    let began = Instant::now();
    let mut outcome = match benchmark {
        Benchmark::Reader => reader::run(trial),
        Benchmark::Continuity => continuity::run(trial),
        Benchmark::ContinuitySimilar => baselines::similar(trial),
        Benchmark::ContinuityAsking => baselines::asking(trial),
        Benchmark::Slips => slips::run(trial),
        Benchmark::Flawedfictions => flawed_fictions::run(trial),
        Benchmark::Litbank => litbank::run(trial),
        Benchmark::Pdnc => pdnc::run(trial),
    }?;
    outcome.seconds = began.elapsed().as_secs_f64().round();
    if let Some(path) = predictions {
        let lines: String = outcome.predictions.iter().map(|line| format!("{line}\n")).collect();
        std::fs::write(path, lines)
            .map_err(|cause| Error::Input(format!("{} cannot be written: {cause}.", path.display())))?;
    }
    Ok(outcome)
}

impl Outcome {
    fn of_share(right: usize, n: usize, predictions: Vec<Value>) -> Self {
        Self {
            n,
            score: statistics::share(right, n),
            interval: statistics::wilson(right, n),
            predictions,
            ..Self::default()
        }
    }

    fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.into(), value.into());
        self
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { n, score, interval: [low, high], failed, seconds, .. } = self;
        writeln!(out, "score {score:.3} (95%: {low:.3} to {high:.3}) on {n} items, {failed} failed, in {seconds} s")?;
        for (name, value) in &self.details {
            match value.as_object().filter(|rows| rows.values().all(Value::is_object)) {
                Some(rows) => rows.iter().try_for_each(|(row, value)| writeln!(out, "{name}, {row}: {value}"))?,
                None => writeln!(out, "{name}: {value}")?,
            }
        }
        Ok(())
    }
}

impl Trial<'_> {
    /// `data` itself if it is a file, or else the files under it whose names end so.
    fn files(&self, ending: &str) -> Result<Vec<PathBuf>> {
        if self.data.is_file() {
            return Ok(vec![self.data.to_owned()]);
        }
        let mut files = Vec::new();
        for entry in walkdir::WalkDir::new(self.data).sort_by_file_name() {
            let path = entry.map_err(|cause| Error::unreadable(self.data, &cause.into()))?.into_path();
            files.extend(path.to_string_lossy().ends_with(ending).then_some(path));
        }
        Ok(files)
    }

    /// A seeded sample, in input order.
    fn sample<T>(&self, items: Vec<T>) -> Result<Vec<T>> {
        if items.is_empty() {
            return Err(Error::Input(format!("{} holds no items of this benchmark.", self.data.display())));
        }
        let mut numbered: Vec<(usize, T)> = items.into_iter().enumerate().collect();
        fastrand::Rng::with_seed(self.seed).shuffle(&mut numbered);
        numbered.truncate(self.limit.unwrap_or(usize::MAX));
        numbered.sort_by_key(|(number, _)| *number);
        Ok(numbered.into_iter().map(|(_, item)| item).collect())
    }
}

fn malformed(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::Input(format!("{}: {}.", path.display(), problem.to_string().replace('\n', " ").trim()))
}

/// A data file, which may have been saved with a byte order mark.
fn read(path: &Path) -> Result<String> {
    Ok(manuscript::read_text(path)?.trim_start_matches('\u{feff}').to_owned())
}
