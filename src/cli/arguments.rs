//! The command line.

use crate::{Options, Style, eval};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::path::PathBuf;

/// Finds continuity errors in fiction, offline, and quotes both passages.
#[derive(Parser)]
#[command(
    name = "storyworld",
    version,
    after_help = "Exit status: 0 nothing found; 1 findings; 2 could not run; 3 nothing found, but part of the text was not read."
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Text for people, or JSON for programs
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Find the continuity errors in a story
    Check {
        #[command(flatten)]
        story: Story,
        /// A premise or outline that the story must agree with
        #[arg(long, value_name = "FILE")]
        premise: Option<PathBuf>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Show the cast, and what is known of each person and thing
    World {
        #[command(flatten)]
        story: Story,
        /// As of the end of this chapter, by heading or number
        #[arg(long, value_name = "CHAPTER")]
        at: Option<String>,
        /// As of this sentence, counted from 1, with what it changed
        #[arg(long, value_name = "N", conflicts_with = "at")]
        after: Option<usize>,
        /// Print the Python that ran
        #[arg(long)]
        code: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Ask where someone is, who has or knows a thing, how two people are related, or what someone is like
    Ask {
        #[command(flatten)]
        story: Story,
        /// Such as "Who has the key?"
        #[arg(long, value_name = "TEXT")]
        question: String,
        /// As of the end of this chapter, by heading or number
        #[arg(long, value_name = "CHAPTER")]
        at: Option<String>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print the prose as it was understood; loads no model
    Text {
        #[command(flatten)]
        story: Story,
    },
    /// Say what a check looks for, or list the checks
    Explain {
        /// Such as acts-after-death, or life
        check: Option<String>,
    },
    /// Measure the program on labelled data
    Eval {
        #[command(flatten)]
        request: eval::Request,
        #[command(flatten)]
        settings: Settings,
    },
    /// Time a first check, a repeat and a revision, stage by stage
    Bench {
        #[command(flatten)]
        story: Story,
        /// Leave out the 1.7B model's times, and its download
        #[arg(long)]
        no_baselines: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Pairs of sentences as the second look sees them, for training/pairs.py
    #[command(hide = true)]
    Settings { requests: PathBuf },
    /// Tokens a second of the embedded engine, for scripts/bench-engine
    #[command(hide = true)]
    EngineSpeed {
        #[command(flatten)]
        settings: Settings,
    },
}

#[derive(Args)]
pub(super) struct Story {
    /// Plain-text or Markdown files, or folders of chapters; several are one story, in order
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub(super) struct Settings {
    /// Report findings at least this sure, from 0 to 1
    #[arg(long, value_name = "P", default_value_t = Options::default().min_confidence)]
    min_confidence: f64,
    /// What to track [default: fiction, or a benchmark's own]
    #[arg(long, value_name = "NAME|FILE")]
    pub schema: Option<String>,
    /// Cores to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Where to keep what the models have read
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// A folder of your own world_schemas, asp_modules, nli_models, prompts and adapters
    #[arg(long, value_name = "DIR")]
    definitions: Option<PathBuf>,
    /// Use the prompted reader, in this style
    #[arg(long, value_enum, help_heading = PROMPTED)]
    style: Option<Style>,
    /// A GGUF file, OWNER/REPOSITORY/FILE.gguf on the hub, or the endpoint's model [default: SmolLM2-1.7B]
    #[arg(long, value_name = "SPEC", help_heading = PROMPTED)]
    model: Option<String>,
    /// Send the story to this OpenAI-compatible server, with the key in STORYWORLD_API_KEY
    #[arg(long, value_name = "URL", help_heading = PROMPTED)]
    endpoint: Option<String>,
    /// For one request to the endpoint
    #[arg(long, value_name = "SECONDS", default_value_t = Options::default().timeout.as_secs(), help_heading = PROMPTED)]
    timeout: u64,
    /// How many requests the endpoint gets at once
    #[arg(long, value_name = "N", default_value_t = Options::default().requests, help_heading = PROMPTED)]
    requests: usize,
    /// Read each sentence this often, and let the majority decide [default: 1]
    #[arg(long, value_name = "N", help_heading = PROMPTED)]
    samples: Option<usize>,
    /// [default: 0 for one sample, 0.7 for more]
    #[arg(long, value_name = "T", help_heading = PROMPTED)]
    temperature: Option<f64>,
    /// Draw from the likeliest tokens that make up this share
    #[arg(long, value_name = "P", default_value_t = Options::default().top_p, help_heading = PROMPTED)]
    top_p: f64,
    /// For sampling, and for eval's --limit
    #[arg(long, value_name = "S", default_value_t = 0, help_heading = PROMPTED)]
    seed: u64,
    /// Show this many example stories [default: all]
    #[arg(long, value_name = "N", help_heading = PROMPTED)]
    shots: Option<usize>,
    /// Use the paper's shots, samples and temperature
    #[arg(long, help_heading = PROMPTED)]
    paper: bool,
}

const PROMPTED: &str = "The prompted reader";

impl From<Settings> for Options {
    fn from(settings: Settings) -> Self {
        let Settings { min_confidence, threads, cache_dir, style, model, endpoint, requests, .. } = settings;
        let Settings { samples, temperature, top_p, seed, shots, paper, .. } = settings;
        let usual = Self::default();
        Self {
            schema: settings.schema.unwrap_or(usual.schema),
            definitions_dir: settings.definitions,
            timeout: std::time::Duration::from_secs(settings.timeout),
            progress: true,
            min_confidence, threads, cache_dir, style, model, endpoint, requests, samples, temperature, top_p, seed, shots, paper,
            ..usual
        }
    }
}
