//! One run of a benchmark: its data, its sample, and the loop that shows progress and keeps the record.

use super::record::Record;
use super::{Method, malformed, read};
use crate::models::endpoint::Outcome;
use crate::models::prompter::Manner;
use crate::models::writer::Written;
use crate::reader::Chosen;
use crate::story::Story;
use crate::{Checker, Error, Manuscript, Options, Result, World, hash};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub(super) struct Trial<'a> {
    pub checker: &'a Checker,
    pub data: &'a Path,
    pub books: &'a Path,
    pub limit: Option<usize>,
    pub seed: u64,
    pub method: Option<Method>,
    pub audits: bool,
    pub record: RefCell<Option<Record>>,
}

impl Trial<'_> {
    /// `data` itself if it is a file, or else the files under it whose names end so.
    pub fn files(&self, ending: &str) -> Result<Vec<PathBuf>> {
        files(self.data, ending)
    }

    /// A checker like this run's, with another schema. Its answers are cached, but not recorded.
    pub fn with_schema(&self, schema: &Path) -> Result<Checker> {
        Checker::new(Options { schema: schema.to_string_lossy().into(), ..self.checker.options.clone() })
    }

    /// The same with a schema that is induced from `text`; `None` if there is nothing to induce.
    pub fn with_induced(&self, text: &Manuscript, extends: bool) -> Result<Option<Checker>> {
        let Some(induced) = crate::induction::induce(self.checker, text, extends)? else { return Ok(None) };
        let file = tempfile::NamedTempFile::new().and_then(|file| std::fs::write(&file, &induced.toml).map(|()| file));
        self.with_schema(file.map_err(|cause| Error::unwritable(&std::env::temp_dir(), &cause))?.path()).map(Some)
    }

    /// Whether the benchmark is to make its own items.
    pub fn has_no_data(&self) -> bool {
        self.data.as_os_str().is_empty()
    }

    /// What a file's items are counted under: its path within the data.
    pub fn group(&self, file: &Path) -> String {
        let within = file.strip_prefix(self.data).ok().filter(|within| !within.as_os_str().is_empty());
        within.or(file.file_name().map(Path::new)).unwrap_or(file).with_extension("").to_string_lossy().into_owned()
    }

    /// A seeded sample, in input order.
    pub fn sample<T>(&self, items: Vec<T>) -> Result<Vec<T>> {
        if items.is_empty() {
            return Err(Error::Input(format!("{} holds no items of this benchmark.", self.data.display())));
        }
        let mut numbered: Vec<(usize, T)> = items.into_iter().enumerate().collect();
        fastrand::Rng::with_seed(self.seed).shuffle(&mut numbered);
        numbered.truncate(self.limit.unwrap_or(usize::MAX));
        numbered.sort_by_key(|(number, _)| *number);
        Ok(numbered.into_iter().map(|(_, item)| item).collect())
    }

    /// Each line of the JSON Lines files, made an item by `make`.
    pub fn json_lines<T: DeserializeOwned, I>(&self, make: impl Fn(T) -> Result<I>) -> Result<Vec<I>> {
        let mut items = Vec::new();
        for path in self.files(".jsonl")? {
            for (number, line) in (1..).zip(read(&path)?.lines()).filter(|(_, line)| !line.trim().is_empty()) {
                let mistake =
                    |problem: &str| malformed(&path, format!("line {number}: {}", problem.trim_end_matches('.')));
                // The parser's own position is within the line.
                let parsed =
                    serde_json::from_str(line).map_err(|cause| mistake(&cause.to_string().replace(" line 1", "")))?;
                items.push(make(parsed).map_err(|cause| mistake(&cause.to_string()))?);
            }
        }
        Ok(items)
    }

    /// Works through the items, and records what `work` gives for each.
    pub fn each<T>(&self, items: &[T], mut work: impl FnMut(&T) -> Result<Value>) -> Result<Vec<Value>> {
        let judge = &self.checker.judge;
        let mut task = judge.models.progress.task("Scoring", items.len());
        let recorded = |item: &T| {
            judge.cache.take_tape();
            let line = work(item)?;
            if let Some(record) = self.record.borrow_mut().as_mut() {
                record.add(&line, judge.cache.take_tape())?;
            }
            task.step().map(|()| line)
        };
        items.iter().map(recorded).collect()
    }

    /// Reads all the stories now, since many at once are read faster.
    pub fn read_ahead<'m>(&self, stories: impl Iterator<Item = &'m Manuscript>) -> Result<()> {
        self.checker.read(self.checker.reader(), &stories.map(Manuscript::texts).collect::<Vec<_>>()).map(drop)
    }

    /// The prompted model's reply to each message.
    pub fn replies(&self, messages: &[String], opening: &str, most_tokens: usize) -> Result<Vec<Outcome<Written>>> {
        let manner = Manner { opening, most_tokens, ..Manner::default() };
        self.checker.prompter.replies(messages, manner, &self.checker.judge.cache)
    }

    /// What it gives as its answer to each, if need be after it has reasoned.
    pub fn answers(&self, messages: &[String], in_steps: bool, most_tokens: usize) -> Result<Vec<Outcome<String>>> {
        const OPENING: &str = "Answer:";
        const REASONING: usize = 90;
        let after = |text: &str| text.rsplit(OPENING).next().unwrap_or_default().to_owned();
        if !in_steps {
            return Ok(self
                .replies(messages, OPENING, most_tokens)?
                .into_iter()
                .map(|reply| Ok(after(&reply?.text)))
                .collect());
        }
        let ask = |message: &String| format!("{message}\nFirst reason briefly, step by step.");
        let reasonings = self.replies(&messages.iter().map(ask).collect::<Vec<_>>(), "Step 1:", REASONING)?;
        let again = |(message, reasoning): (&String, &Outcome<Written>)| {
            format!(
                "{message}\nReasoning: {}\nNow give only the answer.",
                reasoning.as_ref().map_or("", |one| &one.text)
            )
        };
        self.answers(&messages.iter().zip(&reasonings).map(again).collect::<Vec<_>>(), false, most_tokens)
    }

    pub fn agreements(&self, messages: &[String]) -> Result<Vec<Outcome<f32>>> {
        let Checker { judge, prompter, .. } = self.checker;
        let keys: Vec<String> =
            messages.iter().map(|message| hash::of_parts([&prompter.name, "yes or no", message])).collect();
        let answers =
            judge.cache.remember_all(&keys, &judge.models.progress, "Asking", Outcome::is_ok, |missing, done| {
                prompter.agreement(&missing.iter().map(|&index| messages[index].as_str()).collect::<Vec<_>>(), done)
            })?;
        Ok(answers.into_iter().map(|answer| answer.unwrap_or_else(|| Err("the model gave no reply".into()))).collect())
    }

    /// For the record of an item: the prompt, the program, what each of the first `end` sentences changed, and the state then.
    pub fn workings(&self, story: &Story, end: usize) -> Value {
        let prompt = match &self.checker.chosen {
            Chosen::Prompted(reader) => Some(reader.prompt.opening()),
            _ => None,
        };
        let worlds: Vec<World> = (0..=end).map(|end| World::of(story, end)).collect();
        let changes: Vec<_> = worlds.windows(2).map(|pair| pair[0].differences(&pair[1])).collect();
        let mut state = json!({});
        for ((name, attribute), values) in worlds[end].values() {
            state[name][attribute] = values.join(", ").into();
        }
        json!({ "prompt": prompt, "program": story.program(end), "changes": changes, "state": state })
    }
}

pub(super) fn files(data: &Path, ending: &str) -> Result<Vec<PathBuf>> {
    if data.is_file() {
        return Ok(vec![data.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(data).sort_by_file_name() {
        let path = entry.map_err(|cause| Error::unreadable(data, &cause.into()))?.into_path();
        files.extend((path.to_string_lossy().ends_with(ending) && path.is_file()).then_some(path));
    }
    Ok(files)
}

/// The stage at which one of the first `end` sentences failed.
pub(super) fn failed_stage(story: &Story, end: usize) -> Option<&'static str> {
    let cause = story.replies[..end].iter().find_map(|reply| reply.as_ref().err())?;
    Some(if cause.starts_with("the code") { "sandbox" } else { "reader" })
}
