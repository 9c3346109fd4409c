//! Keeps every file that is read under one folder, wherever `..`, a link or a settings file points.

use crate::project::job::{Job, Opener};
use crate::project::{self, SETTINGS, settings::Settings};
use crate::{Error, Result, manuscript};
use std::path::{Path, PathBuf};

pub(super) struct Folder(PathBuf);

impl Folder {
    /// It becomes the working folder, so that paths are given and reported from it.
    pub fn enter(folder: &Path) -> Result<Self> {
        let entered = folder.canonicalize().and_then(|folder| std::env::set_current_dir(&folder).map(|()| folder));
        entered.map(Self).map_err(|cause| Error::unreadable(folder, &cause))
    }

    /// Without a path, the story of the folder's settings, or else the folder itself.
    pub fn job(&self, path: Option<PathBuf>, open: &Opener) -> Result<Job> {
        self.allow(&[SETTINGS.into()])?;
        let listed = || {
            Ok::<_, Error>(
                Settings::of(Path::new(""))?.map(|settings| settings.story).filter(|story| !story.is_empty()),
            )
        };
        let paths = path.map_or_else(listed, |path| Ok(Some(vec![path])))?.unwrap_or_else(|| vec![".".into()]);
        self.allow(&paths)?;
        self.allow(&[project::folder_of(&paths[0]).join(SETTINGS)])?;
        open(paths)
    }

    /// The answer is the same whether or not something outside exists.
    pub fn allow(&self, paths: &[PathBuf]) -> Result<()> {
        let is_inside = |path: &PathBuf| {
            let whole = self.0.join(path);
            let existing = whole.ancestors().find(|above| above.symlink_metadata().is_ok());
            existing.and_then(|existing| existing.canonicalize().ok()).is_some_and(|real| real.starts_with(&self.0))
        };
        let is_wholly_inside = |path: &&PathBuf| {
            is_inside(path) && manuscript::files_under(std::slice::from_ref(path)).iter().all(is_inside)
        };
        match paths.iter().find(|path| !is_wholly_inside(path)) {
            Some(path) => Err(Error::Input(format!(
                "{} is, or links to something, outside the folder that this server may read.",
                path.display()
            ))),
            None => Ok(()),
        }
    }
}
