//! The commands on schemas.

use super::arguments::{Format, Settings, Story};
use super::output::Output;
use crate::definitions::Definitions;
use crate::project::{self, job::Job};
use crate::reader::asking::templates;
use crate::schema::Schema;
use crate::{Checker, Error, Options, Result, induction};
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print the generated stubs; with --format dot, the diagram
    #[command(after_help = "Examples:\n  storyworld schema show mine.toml --format dot | dot -Tsvg > mine.svg")]
    Show {
        #[arg(value_name = "NAME|FILE")]
        name: Option<String>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Learn what to track from a text, and write it to --output
    #[command(after_help = "Examples:\n  storyworld schema induce draft.docx --output world.toml")]
    Induce {
        #[command(flatten)]
        story: Story,
        /// Track only what is induced, without `fiction`
        #[arg(long)]
        alone: bool,
        #[command(flatten)]
        settings: Settings,
    },
    /// Have the questions written for the calls that lack them, and store them in the schema
    Questions {
        file: PathBuf,
        #[command(flatten)]
        settings: Settings,
    },
}

pub(super) fn run(command: Command, output: Output) -> Result<()> {
    match command {
        Command::Show { name, settings } => {
            let options = Options::from(settings);
            if let Some(file) =
                output.file.as_ref().filter(|file| file.extension().is_some_and(|ending| ending == "toml"))
            {
                return Err(Error::Input(format!(
                    "{} may be a schema, which is never overwritten; give another --output.",
                    file.display()
                )));
            }
            let schema =
                Schema::load(&name.unwrap_or(options.schema), &Definitions { overrides: options.definitions_dir })?;
            match output.format {
                Format::Dot => output.write(schema.diagram().as_bytes()),
                _ => output.print(
                    &schema.stubs(),
                    &json!({ "version": 1, "stubs": schema.stubs(), "diagram": schema.diagram() }),
                ),
            }
        }
        Command::Induce { story, alone, settings } => {
            let file = output.file.ok_or_else(|| Error::Input("Name the new schema with --output FILE.".into()))?;
            induce(&Job::new(story.paths, settings.into())?, &file, !alone, &Output { file: None, ..output })
        }
        Command::Questions { file, settings } => {
            store_questions(&file, &Checker::new(Options { schema: file.to_string_lossy().into(), ..settings.into() })?)
        }
    }
}

fn induce(job: &Job, file: &Path, extends: bool, output: &Output) -> Result<()> {
    if file.symlink_metadata().is_ok() {
        return Err(Error::Input(format!(
            "{} exists, and is never overwritten; give another --output.",
            file.display()
        )));
    }
    let job = Job { options: Options { schema: "fiction".into(), ..job.options.clone() }, ..job.clone() };
    job.allows_output(file, None)?;
    let Some(induced) = induction::induce(&job.checker()?, &job.story()?, extends)? else {
        let text = "There is nothing to induce: no attribute comes up twice that `fiction` does not track. No file was written.\n";
        return output.print(&text, &json!({ "version": 1, "operators": [] }));
    };
    let saved = tempfile::NamedTempFile::new_in(project::parent(file)).and_then(|mut draft| {
        draft.write_all(induced.toml.as_bytes())?;
        draft.persist_noclobber(file).map_err(|failure| failure.error)
    });
    saved.map_err(|cause| Error::unwritable(file, &cause))?;
    let text = format!("Wrote {}, which tracks: {}.\n", file.display(), induced.operators.join(", "));
    output.print(&text, &json!({ "version": 1, "operators": induced.operators }))
}

fn store_questions(file: &Path, checker: &Checker) -> Result<()> {
    let calls: Vec<_> = checker.schema.fields().filter(|call| call.is_own && call.questions.is_empty()).collect();
    let written = templates::write(&calls, &checker.prompter, &checker.definitions, &checker.judge.cache)?;
    project::rewrite(file, |text| {
        let mut document: toml_edit::DocumentMut =
            text.unwrap_or_default().parse().map_err(|cause| Error::unwritable(file, &cause))?;
        for table in project::tables(&mut document, "call").iter_mut() {
            match calls.iter().zip(&written).find(|(call, _)| table["name"].as_str() == Some(&call.name)) {
                Some((call, Some(all))) => {
                    table["questions"] = project::list(&all.iter().map(|one| one.line(call)).collect::<Vec<_>>())
                }
                Some((call, None)) => {
                    eprintln!("No questions could be written for `{}`; write them yourself.", call.name)
                }
                None => {}
            }
        }
        Ok(document.to_string())
    })
}
