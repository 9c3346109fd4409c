//! The command line.

use crate::Options;
use crate::eval::Benchmark;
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
        #[arg(value_enum)]
        name: Benchmark,
        /// A file or a folder
        #[arg(long, value_name = "PATH")]
        data: PathBuf,
        /// The folder of published texts that the data refers to by span
        #[arg(long, value_name = "DIR", default_value = ".")]
        books: PathBuf,
        /// Score a random sample of this many items
        #[arg(long, value_name = "N")]
        limit: Option<std::num::NonZeroUsize>,
        /// Which sample
        #[arg(long, value_name = "S", default_value_t = 0)]
        seed: u64,
        /// Write a line of JSON for each item
        #[arg(long, value_name = "FILE")]
        predictions: Option<PathBuf>,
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
    /// What to track
    #[arg(long, value_name = "NAME|FILE", default_value_t = Options::default().schema)]
    schema: String,
    /// Cores to use [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Where to keep what the models have read
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// A folder of your own world_schemas, asp_modules, nli_models, prompts and adapters
    #[arg(long, value_name = "DIR")]
    definitions: Option<PathBuf>,
}

impl From<Settings> for Options {
    fn from(settings: Settings) -> Self {
        let Settings { min_confidence, schema, threads, cache_dir, definitions } = settings;
        Self {
            schema,
            min_confidence,
            threads,
            cache_dir,
            definitions_dir: definitions,
            progress: true,
            ..Self::default()
        }
    }
}
