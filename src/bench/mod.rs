//! Where the time of a check goes, and how it compares with simpler ways, all in one run.

mod baselines;
pub(crate) mod engine;

use crate::progress::Tally;
use crate::{Checker, Error, Manuscript, Options, Result};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{Display, Formatter};
use std::time::Instant;

const ADDED: &str = "Somewhere a door closed, and then all was quiet again.";
const COPIES: usize = 10;

#[derive(Serialize)]
pub(crate) struct Bench {
    version: u32,
    words: usize,
    threads: usize,
    runs: Vec<Timed>,
    /// In seconds for the whole text, extrapolated from a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    baselines: Option<baselines::Baselines>,
    ratios: BTreeMap<&'static str, f64>,
}

#[derive(Serialize)]
struct Timed {
    name: &'static str,
    total_seconds: f64,
    #[serde(flatten)]
    tally: Tally,
    findings: usize,
    /// Of the process so far.
    peak_megabytes: Option<u64>,
}

/// The cache is a new one unless the options name one.
pub(crate) fn run(story: &Manuscript, options: Options, with_baselines: bool) -> Result<Bench> {
    let folder = tempfile::tempdir().map_err(|cause| Error::unwritable(&std::env::temp_dir(), &cause))?;
    let options = Options { cache_dir: options.cache_dir.clone().or_else(|| Some(folder.path().into())), ..options };
    Checker::new(options.clone())?.prepare()?;
    // Each run has a checker of its own, and so loads its own models, as a new process would.
    let timed = |name, story: &Manuscript, is_dry: bool| {
        let (began, mut checker) = (Instant::now(), Checker::new(options.clone())?);
        checker.judge.is_dry = is_dry;
        let findings = checker.check(story, None)?.findings.len();
        let (total_seconds, tally) = (began.elapsed().as_secs_f64(), checker.judge.models.progress.take_tally());
        Ok(Timed { name, total_seconds, tally, findings, peak_megabytes: peak_megabytes() })
    };
    let edited = story.with_paragraphs(&[(story.sentences.len() / 2, ADDED.into())])?;
    let mut runs =
        vec![timed("first", story, false)?, timed("unchanged", story, false)?, timed("edited", &edited, false)?];
    let longer = (1..COPIES).fold(story.clone(), |longer, _| story.after(&longer));
    runs.push(timed("ten copies", &longer, true)?);

    let own = |run: &Timed| {
        run.tally.seconds.iter().filter(|(stage, _)| !stage.ends_with("model")).map(|(_, time)| time).sum::<f64>()
    };
    let pairs = |run: &Timed| {
        run.tally.counts.iter().filter(|(what, _)| what.contains("asked")).map(|(_, count)| *count as f64).sum::<f64>()
    };
    let first = runs[0].total_seconds;
    let mut ratios = BTreeMap::from([
        ("edited / first", runs[2].total_seconds / first),
        ("ten copies / one, in time outside the models", own(&runs[3]) / own(&runs[1])),
        ("ten copies / one, in pairs to judge", pairs(&runs[3]) / pairs(&runs[1]).max(1.0)),
    ]);
    let baselines = with_baselines.then(|| baselines::of(story, &options)).transpose()?;
    if let Some(baselines) = &baselines {
        ratios.insert("first / merely reading", first / baselines.merely_reading);
        ratios.insert("first / the paper's way", first / baselines.papers_way);
    }
    let words = story.texts().iter().map(|text| text.split(' ').count()).sum();
    Ok(Bench { version: 1, words, threads: options.threads(), runs, baselines, ratios })
}

/// Only Linux is asked.
fn peak_megabytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024 / 1_000_000)
}

impl Display for Bench {
    fn fmt(&self, out: &mut Formatter) -> std::fmt::Result {
        writeln!(out, "{} words, {} threads", self.words, self.threads)?;
        for Timed { name, total_seconds, tally, findings, peak_megabytes } in &self.runs {
            let memory = peak_megabytes.map_or_else(String::new, |peak| format!(", at most {peak} MB so far"));
            writeln!(out, "\n{name}: {total_seconds:.2} s, {findings} findings{memory}")?;
            tally.seconds.iter().try_for_each(|(stage, seconds)| writeln!(out, "   {stage:<24}{seconds:>10.2} s"))?;
            tally.counts.iter().try_for_each(|(what, count)| writeln!(out, "   {what:<24}{count:>10}"))?;
        }
        writeln!(out, "\nIn the ten copies, new pairs of sentences are counted and not run.")?;
        if let Some(baselines::Baselines { model, sampled_sentences, merely_reading, papers_way }) = &self.baselines {
            writeln!(out, "\n{model}, extrapolated from {sampled_sentences} sentences:")?;
            writeln!(out, "   merely reading: {merely_reading:.0} s\n   the paper's way: {papers_way:.0} s")?;
        }
        writeln!(out)?;
        self.ratios.iter().try_for_each(|(name, ratio)| writeln!(out, "{name}: {ratio:.3}"))
    }
}
