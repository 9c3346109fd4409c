//! Measures the program on labelled data, through the same readers, sandbox and checks as any
//! manuscript. Labels are read for scoring only.

mod babi;
mod baselines;
mod blocks;
mod clutrr;
mod continuity;
mod domains;
mod flawed_fictions;
mod gscan;
mod litbank;
mod outcome;
mod pdnc;
mod physics;
mod planted;
mod puzzles;
mod re3;
mod reader;
mod record;
pub(crate) mod settings;
mod slips;
mod statistics;
mod stepgame;
mod trial;

use crate::{Checker, Error, Options, Result, hash, manuscript};
use clap::ValueEnum;
use outcome::Outcome;
use record::{Record, Recorded};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Instant;
use trial::Trial;

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Benchmark {
    /// The 20 tasks of bAbI, or with a prompted reader task 2; the score is the share right, as for the next five
    Babi,
    /// StepGame: where one thing lies from another
    Stepgame,
    /// CLUTRR: family ties
    Clutrr,
    /// gSCAN: orders on a grid
    Gscan,
    /// Pick&Place: shortest plans; without --data, generated problems with bowls
    Pickplace,
    /// Physical questions; without --data, 3,900 generated ones
    Physics,
    /// Questions on passages, in folders with a schema; the score is mean F1
    Answers,
    /// The facts of the same passages; the score is precision, argument by argument
    Facts,
    /// Re3's premises and stories; the score is ROC-AUC
    Re3,
    /// Each call that the reader writes; the score is F1
    Reader,
    /// Stories with planted errors and traps; the score is recall
    Continuity,
    /// Short stories with one slip, and their corrected twins; the score is the share found
    Slips,
    /// FlawedFictions; the score is ROC-AUC
    Flawedfictions,
    /// LitBank; the score is the share of "he" and "she" given to the right character
    Litbank,
    /// The Project Dialogism Novel Corpus; the score is the share of speakers right
    Pdnc,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    /// re3: `check --premise`, as writers run it
    Check,
    /// Ask the model outright
    Asking,
    /// Ask the model to go step by step
    Steps,
    /// answers: without the facts
    NoFacts,
    /// answers: with the facts, but none derived by rules
    NoRules,
    /// answers, continuity: with a schema that is induced from the text
    Induced,
    /// physics: ask it after a few examples
    Examples,
    /// physics: ask it with the simulator's hint
    Hints,
    /// physics: with a true hint about another property
    Mismatched,
    /// physics: with a false hint
    Wrong,
    /// re3: entailment on the whole premise and story
    Entailment,
    /// re3, continuity: entailment on the most similar sentences
    Similar,
}

#[derive(clap::Args)]
pub(crate) struct Request {
    #[arg(value_enum)]
    pub name: Benchmark,
    /// A file or a folder
    #[arg(long, value_name = "PATH")]
    data: Option<PathBuf>,
    /// The folder of published texts that the data refers to by span
    #[arg(long, value_name = "DIR", default_value = ".")]
    books: PathBuf,
    /// Score a random sample of this many items, chosen by --seed
    #[arg(long, value_name = "N")]
    limit: Option<std::num::NonZeroUsize>,
    /// A baseline, or another way than the benchmark's own
    #[arg(long, value_enum)]
    method: Option<Method>,
    /// List the items whose label the solver contradicts, with its proof
    #[arg(long, conflicts_with = "method")]
    audit: bool,
    /// Write a line of JSON for each item
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Keep each item's workings and model answers here; a killed run resumes from it
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Score a record again, with its own settings and no model
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    replay: Option<PathBuf>,
}

impl Request {
    /// The schema, unless the user names another.
    pub fn schema(&self, is_prompted: bool) -> &'static str {
        use Benchmark::{Babi, Clutrr, Gscan, Pickplace, Stepgame};
        match (self.name, self.method) {
            (Babi, _) if is_prompted => "babi",
            (Babi | Stepgame | Clutrr | Gscan | Pickplace, _) => "logic",
            (Benchmark::Physics, _) => "physics",
            (Benchmark::Re3, None) => "re3",
            _ => "fiction",
        }
    }

    /// All that the result depends on. An endpoint is known by `prompted_model`, which holds no key.
    fn settings(&self, options: &Options, checker: &Checker) -> Result<Value> {
        let mut data = Vec::new();
        let files = self.data.as_ref().map(|data| trial::files(data, "")).transpose()?;
        for path in files.into_iter().flatten().filter(|path| !self.writes(path)) {
            data.push(hash::sha256(&std::fs::read(&path).map_err(|cause| Error::unreadable(&path, &cause))?));
        }
        let prompting = checker.run().prompting;
        Ok(json!({
            "benchmark": self.name, "data": hash::of_parts(data)[..16], "limit": self.limit, "seed": options.seed,
            "method": self.method, "schema": options.schema, "min_confidence": options.min_confidence,
            "style": prompting.map(|one| one.style), "shots": prompting.map(|one| one.shots),
            "samples": prompting.map(|one| one.samples), "temperature": prompting.map(|one| one.sampling.temperature),
            "top_p": options.top_p, "prompted_model": checker.prompter.name, "with_reader": checker.reader().identity(),
        }))
    }

    fn record_path(&self) -> Option<PathBuf> {
        self.record.clone().or_else(|| Some(self.predictions.as_ref()?.with_added_extension("unfinished")))
    }

    /// Results may be kept in the data's own folder.
    fn writes(&self, path: &Path) -> bool {
        let is_it =
            |own: PathBuf| own.canonicalize().is_ok_and(|own| path.canonicalize().is_ok_and(|path| path == own));
        [self.predictions.clone(), self.record_path(), self.replay.clone()].into_iter().flatten().any(is_it)
    }

    fn take_settings(&mut self, options: &mut Options, settings: &Value) -> serde_json::Result<()> {
        let of = |name: &str| &settings[name];
        (self.limit, self.method) = (Deserialize::deserialize(of("limit"))?, Deserialize::deserialize(of("method"))?);
        *options = Options {
            schema: Deserialize::deserialize(of("schema"))?,
            min_confidence: Deserialize::deserialize(of("min_confidence"))?,
            style: Deserialize::deserialize(of("style"))?,
            shots: Deserialize::deserialize(of("shots"))?,
            samples: Deserialize::deserialize(of("samples"))?,
            temperature: Deserialize::deserialize(of("temperature"))?,
            top_p: Deserialize::deserialize(of("top_p"))?,
            seed: Deserialize::deserialize(of("seed"))?,
            replayed_model: Deserialize::deserialize(of("prompted_model"))?,
            definitions_dir: options.definitions_dir.take(),
            ..Options::default()
        };
        Ok(())
    }
}

pub(crate) fn run(mut request: Request, mut options: Options) -> Result<Outcome> {
    let began = Instant::now();
    if let Some(data) = request.data.as_ref().filter(|data| data.is_file() && request.writes(data)) {
        return Err(Error::Input(format!("{} is the data, and is never written to.", data.display())));
    }
    if request.data.is_none() && ![Benchmark::Physics, Benchmark::Pickplace].contains(&request.name) {
        return Err(Error::Input("This benchmark needs --data PATH.".into()));
    }
    let replayed = request.replay.clone().map(|path| Ok((Recorded::read(&path)?, path))).transpose()?;
    if let Some((recorded, path)) = &replayed {
        request.take_settings(&mut options, &recorded.settings).map_err(|cause| malformed(path, cause))?;
    }
    let checker = Checker::new(options.clone())?;
    let measure = measure(request.name, request.method)?;
    let settings = request.settings(&options, &checker)?;
    let (record, answers) = match (replayed, request.record_path()) {
        (Some((recorded, path)), _) => match recorded.difference(&settings) {
            Some(difference) => return Err(malformed(&path, format!("it cannot be replayed, since {difference}"))),
            None => (None, recorded.answers),
        },
        (None, Some(path)) => Record::open(&path, &settings).map(|(record, answers)| (Some(record), answers))?,
        (None, None) => Default::default(),
    };
    checker.judge.cache.start_tape(answers);
    let Request { data, books, limit, method, audit, .. } = &request;
    let data = data.as_deref().unwrap_or(Path::new(""));
    let (limit, record) = (limit.map(usize::from), record.into());
    let measured = measure(&Trial {
        checker: &checker,
        data,
        books,
        limit,
        seed: options.seed,
        method: *method,
        audits: *audit,
        record,
    });
    // A mistake in the data leaves nothing to resume.
    if let (Some(path), None, Ok(_) | Err(Error::Input(_))) = (request.record_path(), &request.record, &measured) {
        let _ = std::fs::remove_file(path);
    }
    let mut outcome = measured?;
    if let Some(path) = &request.predictions {
        let lines: String = outcome.predictions.iter().map(|line| format!("{}\n", without_workings(line))).collect();
        std::fs::write(path, lines).map_err(|cause| Error::unwritable(path, &cause))?;
    }
    let run = checker.run();
    (outcome.reader, outcome.model) = match method {
        _ if !outcome.reader.is_empty() => (outcome.reader, outcome.model),
        Some(Method::Entailment | Method::Similar) => ("none".into(), run.entailment.clone()),
        Some(Method::Check | Method::Induced) | None => (run.reader.clone(), run.model.clone()),
        Some(_) => ("none".into(), checker.prompter.name.clone()),
    };
    let named = method.and_then(|method| method.to_possible_value()).map(|value| value.get_name().to_owned());
    outcome.method = named.unwrap_or_else(|| run.prompting.map_or("check", |one| one.style.name()).into());
    Ok(Outcome { seconds: began.elapsed().as_secs_f64().round(), run: json!(run), ..outcome })
}

fn measure(benchmark: Benchmark, method: Option<Method>) -> Result<fn(&Trial) -> Result<Outcome>> {
    Ok(match (benchmark, method) {
        (Benchmark::Babi, None | Some(Method::Asking | Method::Steps)) => babi::run,
        (Benchmark::Stepgame, None | Some(Method::Asking | Method::Steps)) => stepgame::run,
        (Benchmark::Clutrr, None | Some(Method::Asking | Method::Steps)) => clutrr::run,
        (Benchmark::Gscan, None | Some(Method::Asking | Method::Steps)) => gscan::run,
        (Benchmark::Pickplace, None | Some(Method::Asking | Method::Steps)) => blocks::run,
        (Benchmark::Re3, None | Some(Method::Check | Method::Asking | Method::Entailment | Method::Similar)) => {
            re3::run
        }
        (Benchmark::Physics, None | Some(Method::Asking | Method::Steps | Method::Examples)) => physics::run,
        (Benchmark::Physics, Some(Method::Hints | Method::Mismatched | Method::Wrong)) => physics::run,
        (Benchmark::Answers, None | Some(Method::NoFacts | Method::NoRules | Method::Induced)) => domains::answers,
        (Benchmark::Facts, None) => domains::facts,
        (Benchmark::Continuity, Some(Method::Induced)) => baselines::induced,
        (Benchmark::Continuity, Some(Method::Similar)) => baselines::similar,
        (Benchmark::Continuity, Some(Method::Asking)) => baselines::asking,
        (Benchmark::Continuity, None) => continuity::run,
        (Benchmark::Reader, None) => reader::run,
        (Benchmark::Slips, None) => slips::run,
        (Benchmark::Flawedfictions, None) => flawed_fictions::run,
        (Benchmark::Litbank, None) => litbank::run,
        (Benchmark::Pdnc, None) => pdnc::run,
        _ => return Err(Error::Input("This benchmark has no such method; see storyworld eval --help.".into())),
    })
}

fn without_workings(line: &Value) -> Value {
    let mut line = line.clone();
    line.as_object_mut().map(|fields| fields.remove("workings"));
    line
}

fn malformed(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::Input(format!("{}: {}.", path.display(), problem.to_string().replace('\n', " ").trim()))
}

/// A data file, which may have been saved with a byte order mark.
fn read(path: &Path) -> Result<String> {
    Ok(manuscript::read_text(path)?.trim_start_matches('\u{feff}').to_owned())
}
