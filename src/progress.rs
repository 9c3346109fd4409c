//! How a run is getting on: shown on standard error, told to a front end, and counted for `bench`.

use crate::{Error, Finding, Result};
use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// One task may run inside another, and there is one terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
/// A log has no bars, and gets a line this often.
const BETWEEN_LINES: Duration = Duration::from_secs(30);

/// A front end that follows a run.
pub(crate) trait Watcher: Send + Sync {
    /// False cancels the run. What was read so far stays in the cache.
    fn goes_on(&self, task: &str, done: u64, all: u64) -> bool;

    /// A finding that has passed its second look. The report may still drop it for a surer one of the same slip.
    fn found(&self, _: &Finding) {}
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Tally {
    /// By stage, each without the stages inside it.
    pub seconds: BTreeMap<&'static str, f64>,
    pub counts: BTreeMap<&'static str, usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Progress {
    pub shown: bool,
    pub watcher: Option<Arc<dyn Watcher>>,
    tally: Arc<Mutex<Tally>>,
}

pub(crate) struct Task<'a> {
    progress: &'a Progress,
    bar: ProgressBar,
    last_line: Instant,
}

impl Progress {
    pub fn new(shown: bool, watcher: Option<Arc<dyn Watcher>>) -> Self {
        Self { shown, watcher, ..Self::default() }
    }

    pub fn say(&self, message: &str) {
        if self.shown {
            BARS.suspend(|| eprintln!("{message}"));
        }
    }

    pub fn task(&self, name: &str, count: usize) -> Task<'_> {
        Task { progress: self, bar: self.steps(name, count), last_line: Instant::now() }
    }

    pub fn steps(&self, task: &str, count: usize) -> ProgressBar {
        self.bar(task, count as u64, "{msg} {wide_bar} {pos}/{len}, {eta} left")
    }

    pub fn bytes(&self, task: &str, count: u64) -> ProgressBar {
        self.bar(task, count, "{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left")
    }

    pub fn count(&self, what: &'static str, more: usize) {
        *self.tally().counts.entry(what).or_default() += more;
    }

    pub fn timed<T>(&self, stage: &'static str, work: impl FnOnce() -> T) -> T {
        let all = || self.tally().seconds.values().sum::<f64>();
        let (began, before) = (Instant::now(), all());
        let result = work();
        let own = began.elapsed().as_secs_f64() - (all() - before);
        *self.tally().seconds.entry(stage).or_default() += own;
        result
    }

    /// All that was timed and counted since the last call.
    pub fn take_tally(&self) -> Tally {
        std::mem::take(&mut self.tally())
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn bar(&self, task: &str, length: u64, template: &str) -> ProgressBar {
        let style = ProgressStyle::with_template(template).expect("the templates above are valid");
        let bar = ProgressBar::hidden().with_style(style).with_message(task.to_owned());
        bar.set_length(length);
        if self.shown { BARS.add(bar.with_finish(ProgressFinish::AndClear)) } else { bar }
    }
}

impl Task<'_> {
    /// Counts one step as done. Fails if the run has been cancelled.
    pub fn step(&mut self) -> Result<()> {
        self.bar.inc(1);
        let (name, done, all) = (self.bar.message(), self.bar.position(), self.bar.length().unwrap_or_default());
        if self.bar.is_hidden() && self.last_line.elapsed() > BETWEEN_LINES {
            self.last_line = Instant::now();
            let left = self.bar.elapsed().mul_f64(all.saturating_sub(done) as f64 / done as f64);
            self.progress.say(&format!("{name}: {done} of {all}, {} left", HumanDuration(left)));
        }
        match &self.progress.watcher {
            Some(watcher) if !watcher.goes_on(&name, done, all) => Err(Error::Engine("The run was cancelled.".into())),
            _ => Ok(()),
        }
    }

    /// Whether the user has been kept waiting.
    pub fn is_slow(&self) -> bool {
        self.bar.duration() > BETWEEN_LINES
    }
}
