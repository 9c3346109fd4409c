//! llama.cpp, ONNX Runtime, and the files that they need. Knows nothing of stories.

pub(crate) mod adapter;
mod bart;
pub(crate) mod clash;
pub(crate) mod endpoint;
pub(crate) mod entailment;
pub(crate) mod gguf;
pub(crate) mod hub;
pub(crate) mod llama;
mod onnx;
mod pair;
pub(crate) mod prompter;
mod runtime;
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
    /// The folder `name`, which `fill` is called to make if it is not there yet. It appears whole
    /// or not at all, so a run that is killed leaves only a draft, which the next one clears.
    fn once(&self, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        if self.are_absent {
            return Err(not_recorded());
        }
        let done = self.folder.join(name);
        if done.is_dir() {
            return Ok(done);
        }
        let task = format!("write to {}", self.folder.display());
        fs::create_dir_all(&self.folder).or_could_not(&task)?;
        let lock = File::create(self.folder.join(format!("{name}.lock"))).or_could_not(&task)?;
        lock.lock().or_could_not(&task)?;
        if !done.is_dir() {
            let draft = self.folder.join(format!("{name}.draft"));
            if draft.exists() {
                fs::remove_dir_all(&draft).or_could_not(&task)?;
            }
            fs::create_dir(&draft).or_could_not(&task)?;
            fill(&draft)?;
            for entry in fs::read_dir(&draft).or_could_not(&task)? {
                entry
                    .and_then(|entry| File::options().append(true).open(entry.path())?.sync_all())
                    .or_could_not(&task)?;
            }
            fs::rename(&draft, &done).or_could_not(&task)?;
        }
        Ok(done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_conversion_is_never_taken_for_a_model() {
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
    }
}
