//! The reading cache: what the models answered, keyed by all that went into the question.
//! It is disposable, so a failure here costs time and never a result.

use crate::{Error, Result};
use rusqlite::{Connection, ErrorCode};
use serde::{Serialize, de::DeserializeOwned};
use std::path::Path;

pub(crate) struct Cache(Connection);

impl Cache {
    pub fn open(folder: &Path) -> Result<Self> {
        let refused = |cause: &dyn std::fmt::Display| {
            Error::Input(format!(
                "The cache in {} cannot be used ({cause}); name another folder with --cache-dir.",
                folder.display()
            ))
        };
        std::fs::create_dir_all(folder).map_err(|cause| refused(&cause))?;
        let path = folder.join("answers-1.sqlite");
        let opened = match Self::connect(&path) {
            Err(cause)
                if matches!(cause.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)) =>
            {
                std::fs::remove_file(&path).map_err(|cause| refused(&cause))?;
                Self::connect(&path)
            }
            other => other,
        };
        opened.map_err(|cause| refused(&cause))
    }

    #[cfg(test)]
    pub fn in_memory() -> Self {
        Self::connect(Path::new(":memory:")).unwrap()
    }

    fn connect(path: &Path) -> rusqlite::Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(
            "PRAGMA synchronous = OFF;
             CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
        )?;
        Ok(Self(connection))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let value: String =
            self.0.query_row("SELECT value FROM answers WHERE key = ?", [key], |row| row.get(0)).ok()?;
        serde_json::from_str(&value).ok()
    }

    /// The answer under `key`, which is worked out and kept if it is not there.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work_out: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.get(key).map_or_else(|| work_out().inspect(|answer| self.put(key, answer)), Ok)
    }

    pub fn put(&self, key: &str, value: &impl Serialize) {
        if let Ok(value) = serde_json::to_string(value) {
            let _ = self.0.execute("INSERT OR REPLACE INTO answers VALUES (?, ?)", [key, &value]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_cache_is_rebuilt_and_then_keeps_answers() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("answers-1.sqlite"), "not a database at all").unwrap();
        Cache::open(folder.path()).unwrap().put("key", &[1, 2]);
        assert_eq!(Cache::open(folder.path()).unwrap().get("key"), Some([1, 2]));
    }
}
