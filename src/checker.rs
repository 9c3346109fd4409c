//! The library's way in: the path from a manuscript to a report.

use crate::checks::{self, Candidate, Case};
use crate::definitions::Definitions;
use crate::judge::Judge;
use crate::models::adapter::Adapter;
use crate::models::gguf;
use crate::models::prompter::Prompter;
use crate::progress::Watcher;
use crate::project::bible::Bible;
use crate::project::dismissals::Dismissals;
use crate::reader::{self, Chosen, Reader, Reply};
use crate::report::rounded;
use crate::schema::Schema;
use crate::store::Cache;
use crate::story::Story;
use crate::story::corrections::Corrections;
use crate::{Answer, Error, Manuscript, Options, Report, Result, Run, World, ask};
use std::sync::Arc;

/// Reads stories. Models are fetched when first needed; after that it uses no network, unless it is given an endpoint.
pub struct Checker {
    pub(crate) schema: Schema,
    pub(crate) chosen: Chosen,
    pub(crate) prompter: Arc<Prompter>,
    pub(crate) judge: Judge,
    pub(crate) definitions: Definitions,
    pub(crate) options: Options,
}

impl Checker {
    /// Checks the options and the schema. Loads no model, though it fetches a GGUF file that the options name on the hub.
    pub fn new(options: Options) -> Result<Self> {
        Self::watched(options, None)
    }

    pub(crate) fn watched(options: Options, watcher: Option<Arc<dyn Watcher>>) -> Result<Self> {
        options.check()?;
        let models = options.models(watcher)?;
        let definitions = Definitions { overrides: options.definitions_dir.clone() };
        let schema = Schema::load(&options.schema, &definitions)?;
        let prompter = Arc::new(Prompter::new(&options, &definitions, &models)?);
        let chosen = Chosen::new(&schema, &options, &definitions, &prompter, &models)?;
        if !matches!(chosen, Chosen::Prompted(_)) && (options.samples.unwrap_or(1) > 1 || options.temperature.is_some())
        {
            models.progress.say("The trained reader does not sample; add --style for the prompted one, which does.");
        }
        let cache = if models.are_absent { Cache::in_memory() } else { Cache::open(&options.cache_folder()?)? };
        let judge = Judge::new(&definitions, models, cache)?;
        Ok(Self { schema, chosen, prompter, judge, definitions, options })
    }

    /// The continuity errors in a story, and where it contradicts its premise.
    pub fn check(&self, story: &Manuscript, premise: Option<&Manuscript>) -> Result<Report> {
        self.check_series(story, premise, &[])
    }

    /// The same after the earlier books of a series. Only findings that touch `story` are reported.
    pub fn check_series(
        &self,
        story: &Manuscript,
        premise: Option<&Manuscript>,
        canon: &[Manuscript],
    ) -> Result<Report> {
        Ok(self.examine(story, premise, canon)?.1)
    }

    pub(crate) fn examine(
        &self,
        story: &Manuscript,
        premise: Option<&Manuscript>,
        canon: &[Manuscript],
    ) -> Result<(Story, Report)> {
        let dismissals = Dismissals::load(self.options.dismissals.as_deref())?;
        let story = self.understand_series(story, premise, canon)?;
        let [standing, dismissed] = self.weighed(&story, &dismissals)?;
        let dismissed =
            dismissed.iter().filter(|candidate| rounded(candidate.confidence) >= self.options.min_confidence).count();
        let report = Report { dismissed, ..self.report(&story, &standing) };
        Ok((story, report))
    }

    /// What a revision brought in or fixed: only the new findings, with the rest under `since`.
    pub fn check_since(&self, story: &Manuscript, old: &Manuscript) -> Result<Report> {
        let (story, mut report) = self.examine(story, None, &[])?;
        report.since(&story, self.examine(old, None, &[])?);
        Ok(report)
    }

    /// The cast and the state of things at the end of a chapter, given by heading or number, or of the story.
    pub fn world(&self, story: &Manuscript, at: Option<&str>) -> Result<World> {
        self.world_at(story, &[], story.end_of(at)?, false, false)
    }

    /// The same after any sentence, counted from 1, with what that sentence changed.
    pub fn world_after(&self, story: &Manuscript, sentence: usize) -> Result<World> {
        self.world_at(story, &[], sentence, true, false)
    }

    /// Answers a question as of the end of a chapter, or of the story.
    pub fn ask(&self, story: &Manuscript, question: &str, at: Option<&str>) -> Result<Answer> {
        ask::of(self, story, &[], question, at)
    }

    /// Answers a physical question that holds all its own facts, by simulating it.
    pub fn simulate(&self, question: &str) -> Result<Answer> {
        ask::simulated(self, question)
    }

    pub(crate) fn world_at(
        &self,
        story: &Manuscript,
        canon: &[Manuscript],
        end: usize,
        with_step: bool,
        with_code: bool,
    ) -> Result<World> {
        let count = story.sentences.len();
        if !(1..=count).contains(&end) {
            return Err(Error::Input(format!("There is no sentence {end}; give a number from 1 to {count}.")));
        }
        let story = self.understand_series(story, None, canon)?;
        let end = story.first + end;
        let code = with_code.then(|| format!("{}\n{}", self.schema.stubs(), story.program(end)));
        Ok(World { code, ..if with_step { World::after(&story, end) } else { World::of(&story, end) } })
    }

    pub(crate) fn reader(&self) -> &dyn Reader {
        self.chosen.reader()
    }

    /// The default models are all fetched on the first run, needed or not, so that no later one needs a network.
    pub(crate) fn prepare(&self) -> Result<()> {
        if let (Chosen::Trained(reader, _), false) = (&self.chosen, self.judge.models.are_absent) {
            reader.prepare()?;
            self.judge.prepare()?;
            let translator = Adapter::load("translator", &self.definitions)?;
            gguf::file(&translator.base, Some(&translator), &self.judge.models)?;
        }
        Ok(())
    }

    pub(crate) fn understand(&self, story: &Manuscript, premise: Option<&Manuscript>) -> Result<Story> {
        self.understand_series(story, premise, &[])
    }

    pub(crate) fn understand_series(
        &self,
        story: &Manuscript,
        premise: Option<&Manuscript>,
        canon: &[Manuscript],
    ) -> Result<Story> {
        story.check_cast()?;
        let bible = Bible::load(self.options.bible.as_deref())?;
        self.prepare()?;
        self.understand_with(self.reader(), story, premise, canon, &bible)
    }

    pub(crate) fn understand_with(
        &self,
        reader: &dyn Reader,
        story: &Manuscript,
        premise: Option<&Manuscript>,
        canon: &[Manuscript],
        bible: &Bible,
    ) -> Result<Story> {
        let passages: Vec<Vec<&str>> = premise.into_iter().chain(canon).chain([story]).map(Manuscript::texts).collect();
        let progress = &self.judge.models.progress;
        let foreign: Vec<bool> =
            premise.into_iter().chain(canon).chain([story]).flat_map(Manuscript::foreign).collect();
        let unchecked: Reply = Err("it does not seem to be English, and was not checked".into());
        let mut replies = vec![unchecked.clone(); foreign.len()];
        if foreign.contains(&false) {
            replies = progress.timed("windows and cache", || self.read(reader, &passages))?;
            replies
                .iter_mut()
                .zip(foreign)
                .filter(|(_, is_foreign)| *is_foreign)
                .for_each(|(reply, _)| *reply = unchecked.clone());
        }

        let books =
            canon.iter().chain([story]).map(|book| if canon.is_empty() { book.clone() } else { book.in_series() });
        let mut whole =
            premise.cloned().into_iter().chain(books).reduce(|earlier, book| book.after(&earlier)).unwrap_or_default();
        let corrections = Corrections::new(bible, &whole);
        if let Some(pins) = corrections.pins(&self.schema) {
            whole = whole.after(&pins);
        }
        whole.title.clone_from(&story.title);
        let (all, pins) = (whole.sentences.len(), whole.sentences.len() - replies.len());
        replies.splice(..0, vec![Ok(Default::default()); pins]);
        let ends = [pins, pins + premise.map_or(0, |premise| premise.sentences.len()), all - story.sentences.len()];
        progress
            .timed("sandbox, cast and facts", || Story::understand(whole, ends, replies, &self.schema, &corrections))
    }

    pub(crate) fn read(&self, reader: &dyn Reader, passages: &[Vec<&str>]) -> Result<Vec<Reply>> {
        let read = |reader: &dyn Reader| reader::read(reader, passages, &self.judge.cache, &self.judge.models.progress);
        let Chosen::Trained(_, Some(asking)) = &self.chosen else { return read(reader) };
        let merged = |(reply, more): (Reply, Reply)| {
            let (mut reply, more) = (reply?, more?);
            reply.lines.extend(more.lines);
            Ok(reply)
        };
        Ok(read(reader)?.into_iter().zip(read(asking.as_ref())?).map(merged).collect())
    }

    pub(crate) fn candidates(&self, story: &Story) -> Result<Vec<Candidate>> {
        let [standing, _] = self.weighed(story, &Dismissals::default())?;
        Ok(standing)
    }

    pub(crate) fn weighed(&self, story: &Story, dismissals: &Dismissals) -> Result<[Vec<Candidate>; 2]> {
        checks::run(&Case { story, checker: self, dismissals })
    }

    pub(crate) fn report(&self, story: &Story, candidates: &[Candidate]) -> Report {
        Report::new(story, candidates, self.run())
    }

    pub(crate) fn run(&self) -> Run {
        let (reader, model, prompting) = match &self.chosen {
            Chosen::Trained(reader, None) => ("trained", reader.adapter.name(), None),
            Chosen::Trained(reader, Some(_)) => ("trained and questions", reader.adapter.name(), None),
            Chosen::Asking(reader) => ("questions", reader.extraction.source.repository.clone(), None),
            Chosen::Translator(reader) => ("trained", reader.adapter.name(), None),
            Chosen::Prompted(reader) => ("prompted", self.prompter.name.clone(), Some(reader.settings)),
        };
        Run {
            storyworld: env!("CARGO_PKG_VERSION").into(),
            reader: reader.into(),
            model,
            prompting,
            second_look: self.judge.adapter.name(),
            entailment: format!("{}@{}", self.judge.manifest.source.repository, self.judge.manifest.source.revision),
            schema: format!("{}@{}", self.schema.name, self.schema.hash),
            rules: self.definitions.rules_hash(),
            min_confidence: self.options.min_confidence,
        }
    }
}
