//! Checks stories in the background for a live front end. A story is checked again when it is asked
//! for or when one of its files is saved, and a newer version cancels the check of an older one.

use crate::progress::Watcher;
use crate::project::job::{Job, Opener};
use crate::story::Story;
use crate::{Checker, Finding, Manuscript, Report, Result, manuscript};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

/// So long without a keystroke, and the writer has paused.
const PAUSE: Duration = Duration::from_millis(500);
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

pub(crate) struct Checked {
    pub job: Job,
    pub story: Story,
    pub report: Report,
}

pub(crate) enum Event<'a> {
    Began,
    Step(&'a str, u64, u64),
    Found(&'a Finding),
    /// With the story's key; no result if it was cancelled.
    Ended(&'a PathBuf, Option<&'a Result<Arc<Checked>>>),
}

struct Watched {
    paths: Vec<PathBuf>,
    /// When it was last asked for, if that check is still to begin.
    asked: Option<Instant>,
    /// Its files as they were when the last check began.
    stamps: Vec<(PathBuf, Option<SystemTime>)>,
    checked: Option<Arc<Checked>>,
}

#[derive(Default)]
struct State {
    stories: BTreeMap<PathBuf, Watched>,
    unsaved: HashMap<PathBuf, String>,
    running: Option<PathBuf>,
}

pub(crate) struct Desk {
    open: Opener,
    tell: Box<dyn Fn(Event) + Send + Sync>,
    state: Mutex<State>,
}

impl Desk {
    pub fn start(open: Opener, tell: impl Fn(Event) + Send + Sync + 'static) -> Arc<Self> {
        let desk = Arc::new(Self { open, tell: Box::new(tell), state: Mutex::default() });
        let worker = desk.clone();
        std::thread::spawn(move || worker.work());
        desk
    }

    /// Has the story of these paths checked, and known by `key`.
    pub fn ask(&self, key: PathBuf, paths: Vec<PathBuf>) {
        let mut state = self.state();
        let checked = state.stories.remove(&key).and_then(|old| old.checked);
        state.stories.insert(key, Watched { paths, asked: Some(Instant::now()), stamps: Vec::new(), checked });
    }

    pub fn forget(&self, key: &PathBuf) {
        self.state().stories.remove(key);
    }

    /// An editor's text of a file wins over the disk's, until it is `None` again.
    pub fn set_unsaved(&self, file: PathBuf, text: Option<String>) {
        match text {
            Some(text) => self.state().unsaved.insert(file, text),
            None => self.state().unsaved.remove(&file),
        };
    }

    pub fn unsaved(&self, file: &PathBuf) -> Option<String> {
        self.state().unsaved.get(file).cloned()
    }

    /// The last check of each story that finished.
    pub fn checked(&self) -> Vec<Arc<Checked>> {
        self.state().stories.values().filter_map(|story| story.checked.clone()).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(self: Arc<Self>) {
        let mut checker = None;
        loop {
            std::thread::sleep(BETWEEN_LOOKS);
            let Some((key, paths)) = self.next() else { continue };
            (self.tell)(Event::Began);
            let outcome = self.check(&paths, &mut checker);
            let mut state = self.state();
            state.running = None;
            let current = state.stories.get_mut(&key).filter(|story| story.asked.is_none());
            let outcome = current.map(|story| outcome.inspect(|checked| story.checked = Some(checked.clone())));
            drop(state);
            (self.tell)(Event::Ended(&key, outcome.as_ref()));
        }
    }

    fn next(&self) -> Option<(PathBuf, Vec<PathBuf>)> {
        let all: Vec<_> = self.state().stories.iter().map(|(key, story)| (key.clone(), story.paths.clone())).collect();
        all.into_iter().find(|(key, paths)| {
            let (stamps, mut state) = (self.stamps(paths), self.state());
            let Some(story) = state.stories.get_mut(key).filter(|story| story.paths == *paths) else { return false };
            // A file that is being saved is left until it has settled.
            if std::mem::replace(&mut story.stamps, stamps) != story.stamps {
                story.asked = story.asked.or(Some(Instant::now()));
            }
            let is_due = story.asked.take_if(|asked| asked.elapsed() >= PAUSE).is_some();
            state.running = is_due.then(|| key.clone());
            is_due
        })
    }

    fn stamps(&self, paths: &[PathBuf]) -> Vec<(PathBuf, Option<SystemTime>)> {
        let inputs = (self.open)(paths.to_vec()).map_or_else(|_| paths.to_vec(), |job| job.inputs());
        let mut files = manuscript::files_under(&inputs);
        files.extend(paths.first().map(|first| crate::project::folder_of(first).join(crate::project::SETTINGS)));
        files
            .into_iter()
            .map(|file| (file.metadata().and_then(|about| about.modified()).ok(), file))
            .map(|(time, file)| (file, time))
            .collect()
    }

    fn check(self: &Arc<Self>, paths: &[PathBuf], kept: &mut Option<Checker>) -> Result<Arc<Checked>> {
        let job = (self.open)(paths.to_vec())?;
        let manuscript = Manuscript::open_with(&job.paths, |file| self.unsaved(&file.to_owned()))?;
        let (premise, canon) = job.background()?;
        let checker = job.checker_after(kept.take(), self.clone())?;
        let checker = kept.insert(checker);
        let (story, report) = checker.examine(&manuscript, premise.as_ref(), &canon)?;
        job.remember(checker, &report);
        Ok(Arc::new(Checked { job, story, report }))
    }
}

impl Watcher for Desk {
    fn goes_on(&self, task: &str, done: u64, all: u64) -> bool {
        (self.tell)(Event::Step(task, done, all));
        let state = self.state();
        state.running.as_ref().and_then(|key| state.stories.get(key)).is_some_and(|story| story.asked.is_none())
    }

    fn found(&self, finding: &Finding) {
        (self.tell)(Event::Found(finding));
    }
}

impl Checked {
    /// The desk sees the file change, and checks again.
    pub fn dismiss(&self, id: &str) -> Option<Result<bool>> {
        let finding = self.report.findings.iter().find(|finding| finding.id == id)?;
        Some(crate::project::dismissals::set(self.job.options.dismissals.as_ref()?, id, Some(&finding.dismissal)))
    }
}
