//! The library's way in: options, and the path from a manuscript to a report.

use crate::checks::{self, Candidate, Case};
use crate::definitions::Definitions;
use crate::judge::Judge;
use crate::models::Models;
use crate::progress::Progress;
use crate::reader::{self, Reader, Reply, Trained};
use crate::schema::Schema;
use crate::store::Cache;
use crate::story::Story;
use crate::{Answer, Error, Manuscript, Report, Result, Run, World, ask};
use std::path::PathBuf;

const MOST_THREADS: usize = 256;

/// How to check. Start from `Options::default()` and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The name of a schema, or a `.toml` file.
    pub schema: String,
    /// Weaker findings are not reported, though they count towards the score.
    pub min_confidence: f64,
    /// All cores if `None`.
    pub threads: Option<usize>,
    /// Where the models' answers are kept. If `None`, in the user's cache folder.
    pub cache_dir: Option<PathBuf>,
    /// Where converted models are kept. If `None`, `$STORYWORLD_MODELS` or the user's cache folder.
    pub models_dir: Option<PathBuf>,
    /// A folder whose `world_schemas`, `asp_modules`, `nli_models`, `prompts` and `adapters` win over the built-in files.
    pub definitions_dir: Option<PathBuf>,
    /// Whether to show progress on standard error.
    pub progress: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            schema: "fiction".into(),
            min_confidence: 0.55,
            threads: None,
            cache_dir: None,
            models_dir: None,
            definitions_dir: None,
            progress: false,
        }
    }
}

/// Reads stories. Models are fetched when first needed; after that it uses no network.
pub struct Checker {
    pub(crate) schema: Schema,
    pub(crate) reader: Trained,
    pub(crate) judge: Judge,
    pub(crate) definitions: Definitions,
    pub(crate) min_confidence: f64,
}

impl Checker {
    /// Checks the options and the schema. Loads no model.
    pub fn new(options: Options) -> Result<Self> {
        if !(0.0..=1.0).contains(&options.min_confidence) {
            return Err(Error::Input("The minimum confidence must be between 0 and 1.".into()));
        }
        let threads = options
            .threads
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS));
        if !(1..=MOST_THREADS).contains(&threads) {
            return Err(Error::Input(format!("The number of threads must be between 1 and {MOST_THREADS}.")));
        }
        if let Some(folder) = options.definitions_dir.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Error::Input(format!("{} is not a folder.", folder.display())));
        }
        let in_user_cache = |name: &str| {
            let folder = dirs::cache_dir()
                .ok_or_else(|| Error::Input("There is no home folder to keep models in; set HOME.".into()))?;
            Ok(folder.join("storyworld").join(name))
        };
        let named = options
            .models_dir
            .or_else(|| std::env::var_os("STORYWORLD_MODELS").filter(|path| !path.is_empty()).map(PathBuf::from));
        let models = Models {
            folder: named.map_or_else(|| in_user_cache("models"), Ok)?,
            threads,
            progress: Progress { shown: options.progress },
        };
        let definitions = Definitions { overrides: options.definitions_dir };
        let schema = Schema::load(&options.schema, &definitions)?;
        let reader = Trained::new(&schema, &definitions, &models)?;
        let cache = Cache::open(&options.cache_dir.map_or_else(|| in_user_cache("readings"), Ok)?)?;
        let judge = Judge::new(&definitions, models, cache)?;
        Ok(Self { schema, reader, judge, definitions, min_confidence: options.min_confidence })
    }

    /// The continuity errors in a story, and where it contradicts its premise.
    pub fn check(&self, story: &Manuscript, premise: Option<&Manuscript>) -> Result<Report> {
        let story = self.understand(story, premise)?;
        Ok(self.report(&story, &self.candidates(&story)?))
    }

    /// The cast and the state of things at the end of a chapter, given by heading or number, or of the story.
    pub fn world(&self, story: &Manuscript, at: Option<&str>) -> Result<World> {
        let end = story.end_of(at)?;
        Ok(World::of(&self.understand(story, None)?, end))
    }

    /// Answers a question as of the end of a chapter, or of the story.
    pub fn ask(&self, story: &Manuscript, question: &str, at: Option<&str>) -> Result<Answer> {
        let end = story.end_of(at)?;
        // A question of an unknown sort is refused before any reading.
        ask::Question::parse(question)?;
        ask::answer(self, &self.reader, &self.understand(story, None)?, end, question)
    }

    pub(crate) fn understand(&self, story: &Manuscript, premise: Option<&Manuscript>) -> Result<Story> {
        // Everything is fetched on the first run, needed or not, so that no later one needs a network.
        self.reader.prepare()?;
        self.judge.prepare()?;
        self.understand_with(&self.reader, story, premise)
    }

    pub(crate) fn understand_with(
        &self,
        reader: &dyn Reader,
        story: &Manuscript,
        premise: Option<&Manuscript>,
    ) -> Result<Story> {
        let passages: Vec<Vec<&str>> = premise
            .into_iter()
            .chain([story])
            .map(|text| text.sentences.iter().map(|sentence| sentence.text.as_str()).collect())
            .collect();
        let replies = self.read(reader, &passages)?;
        let whole = premise.map_or_else(|| story.clone(), |premise| story.after(premise));
        Story::understand(whole, premise.map_or(0, |premise| premise.sentences.len()), replies, &self.schema)
    }

    pub(crate) fn read(&self, reader: &dyn Reader, passages: &[Vec<&str>]) -> Result<Vec<Reply>> {
        reader::read(reader, passages, &self.judge.cache, self.judge.models.progress)
    }

    pub(crate) fn candidates(&self, story: &Story) -> Result<Vec<Candidate>> {
        checks::run(&Case { story, definitions: &self.definitions, judge: &self.judge })
    }

    pub(crate) fn report(&self, story: &Story, candidates: &[Candidate]) -> Report {
        let run = Run {
            storyworld: env!("CARGO_PKG_VERSION").into(),
            reader: "trained".into(),
            model: self.reader.adapter.name(),
            second_look: self.judge.adapter.name(),
            entailment: format!("{}@{}", self.judge.manifest.source.repository, self.judge.manifest.source.revision),
            schema: format!("{}@{}", self.schema.name, self.schema.hash),
            rules: self.definitions.rules_hash(),
            min_confidence: self.min_confidence,
        };
        Report::new(story, candidates, run)
    }
}
