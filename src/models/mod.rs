//! llama.cpp, ONNX Runtime, and the files that they need. Knows nothing of stories.

pub(crate) mod adapter;
mod bart;
pub(crate) mod clash;
mod deberta;
pub(crate) mod endpoint;
pub(crate) mod entailment;
pub(crate) mod extraction;
pub(crate) mod gguf;
pub(crate) mod hub;
pub(crate) mod lane;
mod layers;
pub(crate) mod llama;
pub(crate) mod mujoco;
pub(crate) mod native;
mod onnx;
mod pair;
mod product;
pub(crate) mod prompter;
pub(crate) mod runtime;
pub(crate) mod seal;
mod smollm;
pub(crate) mod tree;
mod weights;
pub(crate) mod writer;

use crate::Result;
use crate::error::OrModelError;
use crate::progress::Progress;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

/// Where converted models and native libraries are kept, and how they are run.
#[derive(Clone)]
pub(crate) struct Models {
    pub folder: PathBuf,
    pub threads: usize,
    pub progress: Progress,
    /// A record is being replayed, so no model may be fetched or run.
    pub are_absent: bool,
}

fn not_recorded() -> crate::Error {
    crate::Error::Input("The record lacks an answer that this run needs; is it of a run that finished?".into())
}

impl Models {
    /// The folder `name`, which `fill` is called to make if it is not there yet, or is damaged. It appears whole
    /// or not at all, so a run that is killed leaves only a draft, which the next one clears.
    fn once(&self, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        if self.are_absent {
            return Err(not_recorded());
        }
        let done = self.folder.join(name);
        if seal::is_whole(&done, false) {
            return Ok(done);
        }
        let task = format!("write to {}", self.folder.display());
        let _turn = self.lock(name)?;
        if !seal::is_whole(&done, false) {
            if done.exists() {
                self.progress.say(&format!("{} is damaged, and is being made again.", done.display()));
                fs::remove_dir_all(&done).or_could_not(&task)?;
            }
            let draft = self.folder.join(format!("{name}.draft"));
            if draft.exists() {
                fs::remove_dir_all(&draft).or_could_not(&task)?;
            }
            fs::create_dir(&draft).or_could_not(&task)?;
            // A full disk gets its room back.
            fill(&draft)
                .and_then(|()| seal::write(&draft).or_could_not(&task))
                .inspect_err(|_| _ = fs::remove_dir_all(&draft))?;
            fs::rename(&draft, &done).or_could_not(&task)?;
        }
        Ok(done)
    }

    /// Two runs take turns at one folder.
    fn lock(&self, name: &str) -> Result<File> {
        let file =
            fs::create_dir_all(&self.folder).and_then(|()| File::create(self.folder.join(format!("{name}.lock"))));
        file.and_then(|file| file.lock().map(|()| file)).or_could_not(&format!("write to {}", self.folder.display()))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let (_turn, folder) = (self.lock(name)?, self.folder.join(name));
        if folder.exists() {
            fs::remove_dir_all(&folder).or_could_not(&format!("remove {}", folder.display()))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_or_damaged_conversion_is_never_taken_for_a_model() {
        let folder = tempfile::tempdir().unwrap();
        let models =
            Models { folder: folder.path().into(), threads: 1, progress: Progress::default(), are_absent: false };
        let killed = models.once("model", |draft| {
            fs::write(draft.join("half"), "").unwrap();
            Err(crate::Error::Model("killed".into()))
        });
        assert!(killed.is_err());
        let done = models.once("model", |draft| fs::write(draft.join("whole"), "").or_could_not("write")).unwrap();
        assert!(done.join("whole").exists() && !done.join("half").exists());
        assert_eq!(models.once("model", |_| panic!("converted twice")).unwrap(), done);
        fs::write(done.join("whole"), "spoilt").unwrap();
        models.once("model", |draft| fs::write(draft.join("again"), "").or_could_not("write")).unwrap();
        assert!(done.join("again").exists());
    }
}
