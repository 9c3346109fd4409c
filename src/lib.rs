//! Finds continuity errors in fiction, offline, and quotes both passages.
//!
//! A [`Manuscript`] is cut into sentences. A small language model writes Python for what each one
//! states, and an embedded VM runs it. The cast works out who is who, and the timeline when. Then
//! clingo and an entailment model look for what cannot both be true, and a [`Report`] quotes it.
//!
//! ```no_run
//! use storyworld::{Checker, Manuscript, Options};
//!
//! let story = Manuscript::open(&["draft.md"])?;
//! let report = Checker::new(Options::default())?.check(&story, None)?;
//! for finding in &report.findings {
//!     println!("{}", finding.message);
//!     for passage in &finding.evidence {
//!         println!("  line {}: {}", passage.line, passage.quote);
//!     }
//! }
//! assert_eq!(report.coverage.failed, 0, "part of the story was not read");
//! # Ok::<(), storyworld::Error>(())
//! ```
#![warn(missing_docs)]

mod ask;
mod batch;
mod bench;
mod cast;
mod checker;
mod checks;
mod cli;
mod definitions;
mod desk;
mod english;
mod error;
mod eval;
mod export;
mod formats;
mod hash;
mod induction;
mod judge;
mod logic;
mod lsp;
mod manuscript;
mod mcp;
mod models;
mod options;
mod physics;
mod progress;
mod project;
mod reader;
mod reason;
mod report;
mod rpc;
mod sandbox;
mod schema;
mod selftest;
mod store;
mod story;
mod timeline;
mod web;
mod workers;
mod world;

pub use ask::Answer;
pub use checker::Checker;
#[doc(hidden)]
pub use cli::main as run_command;
pub use error::{Error, Result};
pub use manuscript::{Manuscript, Passage};
pub use options::Options;
pub use reader::ReaderKind;
pub use report::since::Since;
pub use report::{Coverage, Finding, Report, Run, Unread};
pub use schema::forms::Style;
pub use world::state::{Character, Detail, Thing, World};
pub use world::step::{Difference, Step};
