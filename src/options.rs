//! How to check, and the limits on each setting.

use crate::models::Models;
use crate::progress::{Progress, Watcher};
use crate::{Error, ReaderKind, Result, Style};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

const MOST_THREADS: usize = 256;
const MOST_REQUESTS: usize = 256;

/// How to check. Start from `Options::default()` and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The name of a schema, or a `.toml` file.
    pub schema: String,
    /// Weaker findings are not reported, though they count towards the score.
    pub min_confidence: f64,
    /// Whether `check` simulates the falls, throws and slides that the story gives figures for.
    pub physics: bool,
    /// All cores if `None`.
    pub threads: Option<usize>,
    /// Where the models' answers are kept. If `None`, in the user's cache folder.
    pub cache_dir: Option<PathBuf>,
    /// Where converted models are kept. If `None`, `$STORYWORLD_MODELS` or the user's cache folder.
    pub models_dir: Option<PathBuf>,
    /// A folder whose `world_schemas`, `asp_modules`, `nli_models`, `prompts` and `adapters` win over the built-in files.
    pub definitions_dir: Option<PathBuf>,
    /// The story bible whose corrections apply. It need not exist yet, and is read anew for each call.
    pub bible: Option<PathBuf>,
    /// The same for the file of dismissed findings.
    pub dismissals: Option<PathBuf>,
    /// Whether to show progress on standard error.
    pub progress: bool,
    /// If `None`, the one that suits the schema and the settings below.
    pub reader: Option<ReaderKind>,
    /// Setting this, `model` or `endpoint` selects the prompted reader.
    pub style: Option<Style>,
    /// A GGUF file, `OWNER/REPOSITORY/FILE.gguf` on the hub, or the name of the endpoint's model.
    pub model: Option<String>,
    /// An OpenAI-compatible server. **The story is sent to it**, with `$STORYWORLD_API_KEY` if that is set.
    pub endpoint: Option<String>,
    /// For one request to the endpoint.
    pub timeout: Duration,
    /// How many requests the endpoint gets at once.
    pub requests: usize,
    /// How often a prompted model reads each sentence; the majority decides. Once if `None`.
    pub samples: Option<usize>,
    /// If `None`, 0 for one sample and 0.7 for more.
    pub temperature: Option<f64>,
    /// Tokens are drawn from the likeliest that make up this share.
    pub top_p: f64,
    /// For sampling.
    pub seed: u64,
    /// How many of the schema's example stories the prompt shows; all if `None`.
    pub shots: Option<usize>,
    /// Whether the schema's `[paper]` gives the shots, samples and temperature that are not set here.
    pub paper: bool,
    /// The prompted model of a record that is being replayed. No model is run then.
    pub(crate) replayed_model: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            schema: "fiction".into(),
            min_confidence: 0.55,
            physics: false,
            threads: None,
            cache_dir: None,
            models_dir: None,
            definitions_dir: None,
            bible: None,
            dismissals: None,
            progress: false,
            reader: None,
            style: None,
            model: None,
            endpoint: None,
            timeout: Duration::from_secs(300),
            requests: 4,
            samples: None,
            temperature: None,
            top_p: 0.95,
            seed: 0,
            shots: None,
            paper: false,
            replayed_model: None,
        }
    }
}

impl Options {
    pub(crate) fn check(&self) -> Result<()> {
        let limits = [
            ("minimum confidence", self.min_confidence, 0.0, 1.0),
            ("number of threads", self.threads() as f64, 1.0, MOST_THREADS as f64),
            ("number of requests", self.requests as f64, 1.0, MOST_REQUESTS as f64),
            ("timeout in seconds", self.timeout.as_secs_f64(), 1.0, 86_400.0),
            ("temperature", self.temperature.unwrap_or(0.0), 0.0, 2.0),
            ("top-p", self.top_p, 0.0, 1.0),
        ];
        if let Some((name, _, least, most)) =
            limits.iter().find(|(_, value, least, most)| !(least..=most).contains(&value))
        {
            return Err(Error::Input(format!("The {name} must be between {least} and {most}.")));
        }
        match self.definitions_dir.as_ref().filter(|folder| !folder.is_dir()) {
            Some(folder) => Err(Error::Input(format!("{} is not a folder.", folder.display()))),
            None => Ok(()),
        }
    }

    pub(crate) fn asks_for_prompting(&self) -> bool {
        let is_implied = self.style.is_some() || self.model.is_some() || self.endpoint.is_some() || self.paper;
        self.reader.map_or(is_implied, |reader| reader == ReaderKind::Prompted)
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS))
    }

    pub(crate) fn models(&self, watcher: Option<Arc<dyn Watcher>>) -> Result<Models> {
        let from_environment =
            || std::env::var_os("STORYWORLD_MODELS").filter(|path| !path.is_empty()).map(PathBuf::from);
        Ok(Models {
            folder: self.models_dir.clone().or_else(from_environment).map_or_else(|| in_user_cache("models"), Ok)?,
            threads: self.threads(),
            progress: Progress::new(self.progress, watcher),
            are_absent: self.replayed_model.is_some(),
        })
    }

    pub(crate) fn cache_folder(&self) -> Result<PathBuf> {
        self.cache_dir.clone().map_or_else(|| in_user_cache("readings"), Ok)
    }
}

fn in_user_cache(name: &str) -> Result<PathBuf> {
    let folder =
        dirs::cache_dir().ok_or_else(|| Error::Input("There is no home folder to keep models in; set HOME.".into()))?;
    Ok(folder.join("storyworld").join(name))
}
