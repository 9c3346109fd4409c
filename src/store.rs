//! The reading cache: what the models answered, keyed by all that went into the question.
//! It is disposable, so a failure here costs time and never a result.

use crate::progress::Progress;
use crate::workers::Done;
use crate::{Error, Result};
use rusqlite::{Connection, ErrorCode, OptionalExtension};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Another run holds the file only for the moment of one answer.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Cache {
    path: PathBuf,
    connection: RefCell<Connection>,
    tape: RefCell<Option<Tape>>,
}

/// While a benchmark is recorded: every answer so far, failures too, and those used since the last item.
#[derive(Default)]
struct Tape {
    known: HashMap<String, Value>,
    used: Map<String, Value>,
}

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
        let opened = connect(&path).or_else(|cause| if is_damage(&cause) { rebuild(&path) } else { Err(cause) });
        Ok(Self { connection: opened.map_err(|cause| refused(&cause))?.into(), path, tape: None.into() })
    }

    pub fn in_memory() -> Self {
        let path = PathBuf::from(":memory:");
        Self { connection: connect(&path).expect("an empty database fits in memory").into(), path, tape: None.into() }
    }

    /// Damage may lie in any page, and so show only now.
    fn with<T>(&self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        let mut connection = self.connection.borrow_mut();
        match query(&connection) {
            Err(cause) if is_damage(&cause) => {
                // An open file cannot be removed on every system.
                *connection = connect(Path::new(":memory:")).ok()?;
                *connection = rebuild(&self.path).ok()?;
                query(&connection).ok()
            }
            other => other.ok(),
        }
    }

    pub fn get<T: DeserializeOwned + Serialize>(&self, key: &str) -> Option<T> {
        let taped = self.tape.borrow().as_ref().and_then(|tape| T::deserialize(tape.known.get(key)?).ok());
        let stored = || {
            let select = |connection: &Connection| {
                connection
                    .prepare_cached("SELECT value FROM answers WHERE key = ?")?
                    .query_row([key], |row| row.get(0))
                    .optional()
            };
            let text: String = self.with(select)??;
            // A changed digit would still be JSON, so each answer carries a check.
            let (check, json) = text.split_once(' ')?;
            serde_json::from_str(json).ok().filter(|_| check == checksum(key, json))
        };
        taped.or_else(stored).inspect(|answer| self.note(key, answer))
    }

    pub fn put(&self, key: &str, answer: &impl Serialize) {
        self.note(key, answer);
        if let Ok(json) = serde_json::to_string(answer) {
            let text = format!("{} {json}", checksum(key, &json));
            self.with(|connection| connection.execute("INSERT OR REPLACE INTO answers VALUES (?, ?)", [key, &text]));
        }
    }

    /// The answer under `key`, which is worked out and kept if it is not there.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work_out: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.get(key).map_or_else(|| work_out().inspect(|answer| self.put(key, answer)), Ok)
    }

    /// The same for many keys. `work_out` gets the indices of those that are missing, each key once,
    /// and hands over each answer with its place in that list. Only sound answers are kept.
    pub fn remember_all<T: Clone + Serialize + DeserializeOwned>(
        &self,
        keys: &[String],
        progress: &Progress,
        task: &str,
        is_sound: impl Fn(&T) -> bool,
        work_out: impl FnOnce(&[usize], Done<T>) -> Result<()>,
    ) -> Result<Vec<Option<T>>> {
        let mut first: HashMap<&str, usize> = HashMap::new();
        let (mut answers, mut missing) = (vec![None; keys.len()], Vec::new());
        for (index, key) in keys.iter().enumerate().filter(|&(index, key)| *first.entry(key).or_insert(index) == index)
        {
            answers[index] = self.get(key);
            missing.extend(answers[index].is_none().then_some(index));
        }
        if !missing.is_empty() {
            let mut task = progress.task(task, missing.len());
            work_out(&missing, &mut |place, answer| {
                let key = &keys[missing[place]];
                if is_sound(&answer) {
                    self.put(key, &answer)
                } else {
                    self.note(key, &answer)
                }
                answers[missing[place]] = Some(answer);
                task.step()
            })?;
        }
        for (index, key) in keys.iter().enumerate().filter(|&(index, key)| first[key.as_str()] != index) {
            answers[index] = answers[first[key.as_str()]].clone();
        }
        Ok(answers)
    }

    /// From now on, answers are noted as they are used. Those of an earlier record come first.
    pub fn start_tape(&self, earlier: impl IntoIterator<Item = (String, Value)>) {
        self.tape.replace(Some(Tape { known: earlier.into_iter().collect(), ..Tape::default() }));
    }

    /// The answers used since this was last called.
    pub fn take_tape(&self) -> Map<String, Value> {
        self.tape.borrow_mut().as_mut().map(|tape| std::mem::take(&mut tape.used)).unwrap_or_default()
    }

    fn note(&self, key: &str, answer: &impl Serialize) {
        if let Some(tape) = self.tape.borrow_mut().as_mut() {
            let value = serde_json::to_value(answer).unwrap_or_default();
            tape.used.insert(key.to_owned(), value.clone());
            tape.known.insert(key.to_owned(), value);
        }
    }
}

fn checksum(key: &str, json: &str) -> String {
    crate::hash::of_parts([key, json])[..8].to_owned()
}

fn is_damage(cause: &rusqlite::Error) -> bool {
    matches!(cause.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}

fn rebuild(path: &Path) -> rusqlite::Result<Connection> {
    for ending in ["sqlite", "sqlite-journal"] {
        let _ = std::fs::remove_file(path.with_extension(ending));
    }
    connect(path)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(PATIENCE)?;
    connection.execute_batch(
        "PRAGMA synchronous = OFF;
         CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    )?;
    Ok(connection)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_cache_is_rebuilt_wherever_the_damage_lies() {
        for spoilt in [0..64, 4096..40_000, 20_000..20_001] {
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().join("answers-1.sqlite");
            let answer = |number: usize| vec![number; 40];
            let cache = Cache::open(folder.path()).unwrap();
            (0..300).for_each(|number| cache.put(&number.to_string(), &answer(number)));
            drop(cache);
            let mut bytes = std::fs::read(&file).unwrap();
            bytes[spoilt].fill(b'7');
            std::fs::write(&file, bytes).unwrap();
            for _ in 0..2 {
                let cache = Cache::open(folder.path()).unwrap();
                let recalled = |number: usize| cache.remember(&number.to_string(), || Ok(answer(number))).unwrap();
                assert!((0..300).all(|number| recalled(number) == answer(number)));
            }
            assert_eq!(Cache::open(folder.path()).unwrap().get("299"), Some(answer(299)));
        }
    }

    #[test]
    fn two_runs_share_a_cache() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for start in [0, 200] {
                let folder = folder.path();
                scope.spawn(move || {
                    let cache = Cache::open(folder).unwrap();
                    (start..start + 200).for_each(|number| cache.put(&number.to_string(), &number));
                });
            }
        });
        let cache = Cache::open(folder.path()).unwrap();
        assert!((0..400).all(|number| cache.get(&number.to_string()) == Some(number)));
    }
}
