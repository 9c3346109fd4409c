//! The story and the options for a command: its flags first, then the project's settings file.

use super::settings::Settings as File;
use crate::progress::Watcher;
use crate::project::{self, BIBLE, DISMISSALS};
use crate::{Checker, Error, Manuscript, Options, Report, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Makes the job for some paths, under the flags that a server was started with.
pub(crate) type Opener = Arc<dyn Fn(Vec<PathBuf>) -> Result<Job> + Send + Sync>;

/// The flags that a settings file may also give, and all the other options.
#[derive(Clone, Default)]
pub(crate) struct Flags {
    pub canon: Vec<PathBuf>,
    pub schema: Option<String>,
    pub min_confidence: Option<f64>,
    pub options: Options,
}

#[derive(Clone)]
pub(crate) struct Job {
    pub paths: Vec<PathBuf>,
    pub premise: Option<PathBuf>,
    pub canon: Vec<PathBuf>,
    pub author: String,
    pub options: Options,
}

impl Job {
    pub fn new(paths: Vec<PathBuf>, flags: Flags) -> Result<Self> {
        let here = Path::new("");
        let beside = paths.first().map(|path| File::of(&project::folder_of(path))).transpose()?.flatten();
        // The working folder's settings are not those of a story elsewhere.
        let is_here = |path: &PathBuf| {
            std::env::current_dir().is_ok_and(|here| path.canonicalize().is_ok_and(|path| path.starts_with(here)))
        };
        let file =
            if beside.is_none() && paths.iter().all(is_here) { File::of(here)? } else { beside }.unwrap_or_default();
        let paths = if paths.is_empty() { file.story } else { paths };
        let Some(first) = paths.first() else {
            return Err(Error::Input(format!(
                "Give the PATH of a story, or name it under `story` in {}.",
                project::SETTINGS
            )));
        };
        // A book is not its own canon, though the settings of its series may list it.
        let is_the_story = |book: &PathBuf| paths.iter().any(|path| is_same_file(path, book));
        let listed = file.canon.into_iter().take_while(|book| !is_the_story(book));
        let canon: Vec<PathBuf> = if flags.canon.is_empty() { listed.collect() } else { flags.canon };
        let folder = project::folder_of(first);
        let bibles = [first].into_iter().chain(canon.iter().rev()).map(|book| project::folder_of(book).join(BIBLE));
        let bible = flags.options.bible.or(file.bible).or_else(|| bibles.into_iter().find(|bible| bible.exists()));
        let options = Options {
            bible: Some(bible.unwrap_or_else(|| folder.join(BIBLE))),
            dismissals: Some(folder.join(DISMISSALS)),
            schema: flags.schema.or(file.schema).unwrap_or(flags.options.schema),
            min_confidence: flags.min_confidence.or(file.min_confidence).unwrap_or(flags.options.min_confidence),
            physics: flags.options.physics || file.physics,
            threads: flags.options.threads.or(file.threads),
            ..flags.options
        };
        Ok(Self {
            paths,
            premise: file.premise,
            canon,
            author: file.author.unwrap_or_else(|| "storyworld".into()),
            options,
        })
    }

    pub fn checker(&self) -> Result<Checker> {
        Checker::new(self.options.clone())
    }

    /// For a server: it takes over the ONNX models that the `last` checker loaded.
    pub fn checker_after(&self, last: Option<Checker>, watcher: Arc<dyn Watcher>) -> Result<Checker> {
        let checker = Checker::watched(Options { progress: false, ..self.options.clone() }, Some(watcher))?;
        last.into_iter().for_each(|last| checker.judge.take_models(last.judge));
        Ok(checker)
    }

    /// So that `dismiss` needs only an id, each finding is kept in the cache with the file that it would go to.
    pub fn remember(&self, checker: &Checker, report: &Report) {
        if let Some(file) = self.options.dismissals.as_ref().and_then(|file| std::path::absolute(file).ok()) {
            report
                .findings
                .iter()
                .for_each(|finding| checker.judge.cache.put(&key(&finding.id), &(&file, &finding.dismissal)));
        }
    }

    /// Every file or folder that a check reads of the writer's, but the settings.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let schema =
            Some(PathBuf::from(&self.options.schema)).filter(|file| file.exists() || file.extension().is_some());
        let own = [&self.premise, &self.options.bible, &self.options.dismissals, &schema].into_iter().flatten();
        self.paths.iter().chain(&self.canon).chain(own).cloned().collect()
    }

    pub fn story(&self) -> Result<Manuscript> {
        Manuscript::open(&self.paths)
    }

    /// The premise and the canon.
    pub fn background(&self) -> Result<(Option<Manuscript>, Vec<Manuscript>)> {
        let open = |path: &PathBuf| Manuscript::open(&[path]);
        Ok((self.premise.as_ref().map(open).transpose()?, self.canon.iter().map(open).collect::<Result<_>>()?))
    }

    /// An output must not replace anything that is read, nor be taken for a chapter next time.
    pub fn allows_output(&self, output: &Path, more: Option<&PathBuf>) -> Result<()> {
        let place = output.canonicalize().or_else(|_| {
            project::parent(output).canonicalize().map(|folder| folder.join(output.file_name().unwrap_or_default()))
        });
        let place = place.map_err(|cause| Error::unwritable(output, &cause.kind()))?;
        let is_writing = crate::formats::Format::of(&place).is_some() || place.extension().is_none();
        let settings = self.paths.iter().map(|path| project::folder_of(path).join(project::SETTINGS));
        let mut inputs: Vec<PathBuf> = self.inputs().into_iter().chain(more.cloned()).chain(settings).collect();
        inputs.extend(crate::manuscript::files_under(&inputs).into_iter().filter(|_| is_writing));
        for input in inputs.iter().filter_map(|path| path.canonicalize().ok()) {
            if place == input || (place.starts_with(&input) && is_writing) {
                let problem = if place.exists() {
                    "is one of your own files, and is never overwritten"
                } else {
                    "would be taken for a chapter"
                };
                return Err(Error::Input(format!("{} {problem}; give another --output.", output.display())));
            }
        }
        Ok(())
    }
}

pub(crate) fn key(id: &str) -> String {
    format!("finding {id}")
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
