//! The record of a run: a line for its settings, then one for each item, with every model answer
//! that the item used. So a killed run resumes, and a finished one replays without a model.

use super::malformed;
use crate::{Error, Result};
use serde_json::{Map, Value, json};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(crate) struct Recorded {
    pub settings: Value,
    pub answers: Map<String, Value>,
    items: usize,
    /// Of the whole lines. A kill may have torn the last.
    bytes: usize,
}

pub(super) struct Record {
    path: PathBuf,
    file: File,
    /// Items that an earlier run wrote, and that this one has yet to pass.
    ahead: usize,
}

impl Recorded {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path, &cause))?;
        let mut recorded = Self::default();
        for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
            if number > 1 && !line.ends_with(b"\n") {
                break;
            }
            let mut value: Value = serde_json::from_slice(line).unwrap_or_default();
            let mut take = |key: &str| value.get_mut(key).map(Value::take);
            match (number, take("record"), take("settings"), take("answers")) {
                (1, Some(version), Some(settings), _) if version == 1 => recorded.settings = settings,
                (2.., _, _, Some(Value::Object(answers))) => recorded.answers.extend(answers),
                _ => return Err(malformed(path, format!("line {number} is not of a record that this release reads"))),
            }
            (recorded.items, recorded.bytes) = (number - 1, recorded.bytes + line.len());
        }
        Ok(recorded)
    }

    /// The first setting that is not as recorded.
    pub fn difference(&self, settings: &Value) -> Option<String> {
        let mut all = settings.as_object()?.iter();
        let (name, now) = all.find(|(name, now)| self.settings[name] != **now)?;
        Some(format!("{name} was {}, and is now {now}", self.settings[name]))
    }
}

impl Record {
    /// Goes on with the file if it is there, and gives the answers in it.
    pub fn open(path: &Path, settings: &Value) -> Result<(Self, Map<String, Value>)> {
        let earlier = if path.exists() { Recorded::read(path)? } else { Recorded::default() };
        if let Some(difference) = earlier.difference(settings).filter(|_| earlier.bytes > 0) {
            let name = path.display();
            return Err(Error::Input(format!(
                "{name} is of a run with other settings ({difference}); delete it to start again."
            )));
        }
        let file =
            File::options().create(true).append(true).open(path).map_err(|cause| Error::unwritable(path, &cause))?;
        file.set_len(earlier.bytes as u64).map_err(|cause| Error::unwritable(path, &cause))?;
        let mut record = Self { path: path.to_owned(), file, ahead: 0 };
        if earlier.bytes == 0 {
            record.write(&json!({ "record": 1, "settings": settings }))?;
        }
        Ok((Self { ahead: earlier.items, ..record }, earlier.answers))
    }

    pub fn add(&mut self, item: &Value, answers: Map<String, Value>) -> Result<()> {
        if self.ahead > 0 {
            self.ahead -= 1;
            return Ok(());
        }
        self.write(&json!({ "item": item, "answers": answers }))
    }

    fn write(&mut self, line: &Value) -> Result<()> {
        self.file.write_all(format!("{line}\n").as_bytes()).map_err(|cause| Error::unwritable(&self.path, &cause))
    }
}
