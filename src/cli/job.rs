//! The story and the options for a command: its flags first, then the project's settings file.

use super::arguments::{Settings, Story};
use crate::project::settings::Settings as File;
use crate::project::{self, BIBLE, DISMISSALS};
use crate::{Checker, Error, Manuscript, Options, Result};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub(crate) struct Job {
    pub paths: Vec<PathBuf>,
    pub premise: Option<PathBuf>,
    pub canon: Vec<PathBuf>,
    pub author: String,
    pub options: Options,
}

impl Job {
    pub(super) fn new(story: Story, mut flags: Settings) -> Result<Self> {
        let here = Path::new("");
        let beside = story.paths.first().map(|path| File::of(&project::folder_of(path))).transpose()?.flatten();
        let file = beside.map_or_else(|| File::of(here), |file| Ok(Some(file)))?.unwrap_or_default();
        let paths = if story.paths.is_empty() { file.story } else { story.paths };
        let Some(first) = paths.first() else {
            return Err(Error::Input(format!("Give the PATH of a story, or name it under `story` in {}.", project::SETTINGS)));
        };
        // A book is not its own canon, though the settings of its series may list it.
        let is_the_story = |book: &PathBuf| paths.iter().any(|path| is_same_file(path, book));
        let listed = file.canon.into_iter().take_while(|book| !is_the_story(book));
        let canon: Vec<PathBuf> = if flags.canon.is_empty() { listed.collect() } else { std::mem::take(&mut flags.canon) };
        let folder = project::folder_of(first);
        let bibles = [first].into_iter().chain(canon.iter().rev()).map(|book| project::folder_of(book).join(BIBLE));
        let bible = flags.bible.take().or(file.bible).or_else(|| bibles.into_iter().find(|bible| bible.exists()));
        flags.schema = flags.schema.or(file.schema);
        flags.min_confidence = flags.min_confidence.or(file.min_confidence);
        flags.threads = flags.threads.or(file.threads);
        let options = Options {
            bible: Some(bible.unwrap_or_else(|| folder.join(BIBLE))),
            dismissals: Some(folder.join(DISMISSALS)),
            ..flags.into()
        };
        Ok(Self { paths, premise: file.premise, canon, author: file.author.unwrap_or_else(|| "storyworld".into()), options })
    }

    pub fn checker(&self) -> Result<Checker> {
        Checker::new(self.options.clone())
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
    pub(super) fn allows_output(&self, output: &Path, more: Option<&PathBuf>) -> Result<()> {
        let place = output.canonicalize().or_else(|_| project::parent(output).canonicalize().map(|folder| folder.join(output.file_name().unwrap_or_default())));
        let place = place.map_err(|cause| Error::unwritable(output, &cause.kind()))?;
        let own = [&self.premise, &self.options.bible, &self.options.dismissals].into_iter().flatten();
        let is_writing = crate::formats::Format::of(&place).is_some() || place.extension().is_none();
        for input in self.paths.iter().chain(&self.canon).chain(own).chain(more).filter_map(|path| path.canonicalize().ok()) {
            if place == input || (place.starts_with(&input) && is_writing) {
                let problem = if place.exists() { "is one of your own files, and is never overwritten" } else { "would be taken for a chapter" };
                return Err(Error::Input(format!("{} {problem}; give another --output.", output.display())));
            }
        }
        Ok(())
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
