//! The command line.

use crate::project::job::Flags;
use crate::{Options, Style, eval};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::path::PathBuf;

/// Finds continuity errors in fiction, offline, and quotes both passages.
#[derive(Parser)]
#[command(
    name = "storyworld",
    version,
    after_help = "Examples:
  storyworld open draft.docx
  storyworld check draft.docx
  storyworld check draft.docx --format html --output report.html
  storyworld dismiss 3fa9c1d2
  storyworld bible draft.docx

Exit status: 0 nothing found; 1 findings; 2 could not run; 3 nothing found, but part of the text was not read."
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The form of the result
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Write the result to this file
    #[arg(long, short, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    /// For people
    Text,
    /// For programs
    Json,
    /// check, ask: a page to open in a browser
    Html,
    /// check: a copy with Word comments; bible: the style sheet
    Docx,
    /// check: for a manuscript kept in git
    Sarif,
    /// schema show: the concept/operator diagram, for Graphviz
    Dot,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Find the continuity errors in a story
    #[command(after_help = "Examples:
  storyworld check chapters/ --premise outline.txt
  storyworld check draft.docx --format docx --output commented.docx --author \"Copy editor\"
  storyworld check book3.docx --canon book1.docx --canon book2.docx
  storyworld check draft-2.docx --since draft-1.docx
  storyworld check --batch stories.jsonl --output results.jsonl --summary summary.csv")]
    Check {
        #[command(flatten)]
        story: Story,
        /// A premise or outline that the story must agree with
        #[arg(long, value_name = "FILE")]
        premise: Option<PathBuf>,
        /// Report only what has changed since this older version
        #[arg(long, value_name = "OLD")]
        since: Option<PathBuf>,
        /// Whose name the Word comments bear [default: storyworld]
        #[arg(long, value_name = "NAME")]
        author: Option<String>,
        /// Check each story of this JSON Lines file (- for standard input); a killed run goes on with its --output
        #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "premise", "since", "canon"], help_heading = "A corpus")]
        batch: Option<PathBuf>,
        /// The field whose values the summary compares
        #[arg(long, value_name = "FIELD", default_value = "model", requires = "batch", help_heading = "A corpus")]
        group: String,
        /// Also write the summary as CSV
        #[arg(long, value_name = "FILE", requires = "batch", help_heading = "A corpus")]
        summary: Option<PathBuf>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Stop reporting a finding
    #[command(after_help = "Examples:
  storyworld dismiss 3fa9c1d2
  storyworld dismiss 3fa9c1d2 draft.docx --undo")]
    Dismiss {
        /// As the report gives it
        id: String,
        #[command(flatten)]
        story: Story,
        /// Report it again
        #[arg(long)]
        undo: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Write the story bible, a file of characters and scenes that you can correct
    #[command(after_help = "Examples:
  storyworld bible draft.docx
  storyworld bible draft.docx --format docx --output style-sheet.docx")]
    Bible {
        #[command(flatten)]
        story: Story,
        #[command(flatten)]
        settings: Settings,
    },
    /// Plant errors in a copy of your story, and count how many are caught
    #[command(after_help = "Examples:
  storyworld selftest draft.docx")]
    Selftest {
        #[command(flatten)]
        story: Story,
        #[command(flatten)]
        settings: Settings,
    },
    /// Show the cast, and what is known of each person and thing
    #[command(after_help = "Examples:
  storyworld world draft.docx --at 3
  storyworld world story.txt --after 12")]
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
    /// Ask about a story, or ask a physical question
    #[command(after_help = "Examples:
  storyworld ask draft.docx --question \"Who has the key?\" --at 3
  storyworld ask --question \"A stone falls 20 m. How long does it take?\" --scene fall.xml")]
    Ask {
        #[command(flatten)]
        story: Story,
        /// Such as "Who has the key?"
        #[arg(long, value_name = "TEXT")]
        question: String,
        /// As of the end of this chapter, by heading or number
        #[arg(long, value_name = "CHAPTER")]
        at: Option<String>,
        /// Save the scene of a physical question as MJCF
        #[arg(long, value_name = "FILE")]
        scene: Option<PathBuf>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Open the report as a live page in your browser
    #[command(after_help = "Examples:\n  storyworld open\n  storyworld open draft.docx")]
    Open {
        #[command(flatten)]
        story: Story,
        /// On this computer only [default: any that is free]
        #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
        port: u16,
        /// Only print the address
        #[arg(long)]
        no_browser: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Serve an editor, over the Language Server Protocol
    Lsp {
        /// What it does anyway; some editors pass this
        #[arg(long, hide = true)]
        stdio: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Serve a writing assistant, over the Model Context Protocol
    Mcp {
        /// Nothing outside it is read
        #[arg(default_value = ".")]
        folder: PathBuf,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print the prose as it was understood; loads no model
    Text {
        #[command(flatten)]
        story: Story,
    },
    /// Show a schema, or learn one from a text
    Schema {
        #[command(subcommand)]
        command: super::schemas::Command,
    },
    /// List, fetch, verify or remove the models and native libraries
    #[command(after_help = "Examples:\n  storyworld models fetch\n  storyworld models remove prompted")]
    Models {
        #[arg(value_enum, default_value = "list")]
        action: super::models::Action,
        /// As the list gives them [default: all]
        names: Vec<String>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Say what a check looks for, or list the checks
    Explain {
        /// Such as acts-after-death, or life
        check: Option<String>,
    },
    /// Print a script that completes these commands in your shell
    #[command(after_help = "Examples:
  storyworld completions bash > ~/.local/share/bash-completion/completions/storyworld")]
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
    /// Measure the program on labelled data
    #[command(after_help = "Examples:
  storyworld eval babi --data qa2_valid.txt --style comment --paper
  storyworld eval re3 --data re3.jsonl --method check --record run.jsonl")]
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
    /// Files (.docx, .odt, .rtf, .epub, .html, .fountain, .scriv, .md, .txt) or folders of chapters; several are one story, in order
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args, Clone)]
pub(super) struct Settings {
    /// An earlier book of the series; repeat it for each, in order
    #[arg(long, value_name = "BOOK")]
    pub canon: Vec<PathBuf>,
    /// The story bible [default: storyworld-bible.toml beside the story]
    #[arg(long, value_name = "FILE")]
    pub bible: Option<PathBuf>,
    /// Report findings at least this sure, from 0 to 1 [default: 0.55]
    #[arg(long, value_name = "P")]
    pub min_confidence: Option<f64>,
    /// What to track [default: fiction, or a benchmark's own]
    #[arg(long, value_name = "NAME|FILE")]
    pub schema: Option<String>,
    /// Also simulate the falls, throws and slides that the story gives figures for
    #[arg(long)]
    physics: bool,
    /// Cores to use [default: all]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Where to keep what the models have read
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// A folder of your own world_schemas, asp_modules, nli_models, prompts and adapters
    #[arg(long, value_name = "DIR")]
    definitions: Option<PathBuf>,
    /// Which reader turns sentences into calls [default: the one that suits the schema]
    #[arg(long, value_enum)]
    reader: Option<crate::ReaderKind>,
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

impl Settings {
    pub fn asks_for_prompting(&self) -> bool {
        Options::from(self.clone()).asks_for_prompting()
    }
}

impl From<Settings> for Flags {
    fn from(settings: Settings) -> Self {
        let Settings { canon, schema, min_confidence, .. } = settings.clone();
        Self { canon, schema, min_confidence, options: settings.into() }
    }
}

impl From<Settings> for Options {
    fn from(settings: Settings) -> Self {
        let Settings { threads, cache_dir, style, model, endpoint, requests, .. } = settings;
        let Settings { samples, temperature, top_p, seed, shots, paper, .. } = settings;
        let usual = Self::default();
        Self {
            schema: settings.schema.unwrap_or(usual.schema),
            definitions_dir: settings.definitions,
            bible: settings.bible,
            timeout: std::time::Duration::from_secs(settings.timeout),
            physics: settings.physics,
            reader: settings.reader,
            progress: true,
            min_confidence: settings.min_confidence.unwrap_or(usual.min_confidence),
            threads,
            cache_dir,
            style,
            model,
            endpoint,
            requests,
            samples,
            temperature,
            top_p,
            seed,
            shots,
            paper,
            ..usual
        }
    }
}
