//! The `storyworld` command. Results go to standard output, and all else to standard error.

mod arguments;
mod models;
mod output;
mod schemas;
mod writing;

use crate::project::job::{Flags, Job, Opener};
use crate::{Checker, Coverage, Error, Result, ask, bench, checks, eval, export, lsp, mcp, project, selftest, web};
use arguments::{Arguments, Command, Format, Settings, Story};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use output::Output;
use serde_json::json;
use std::path::Path;
use std::process::ExitCode;

const FINDINGS: u8 = 1;
const COULD_NOT_RUN: u8 = 2;
const PARTLY_READ: u8 = 3;

/// Runs the command. Not part of the library's interface.
pub fn main() -> ExitCode {
    let outcome = match Arguments::try_parse() {
        Ok(arguments) => run(arguments),
        Err(help) if !help.use_stderr() || help.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            help.exit()
        }
        Err(mistake) => Err(in_one_sentence(&mistake)),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        eprintln!("storyworld: {error}");
        COULD_NOT_RUN
    }))
}

fn in_one_sentence(mistake: &clap::Error) -> Error {
    let rendered = mistake.to_string();
    let problem: Vec<&str> =
        rendered.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
    Error::Input(format!("{}; see storyworld --help.", crate::english::words::capitalised(&problem.join(" "))))
}

fn unless_partly_read(coverage: &Coverage) -> u8 {
    if coverage.failed > 0 { PARTLY_READ } else { 0 }
}

fn run(Arguments { command, format, output: file }: Arguments) -> Result<u8> {
    let output = Output { format, file };
    output.allow(match command {
        Command::Check { .. } => &[Format::Html, Format::Docx, Format::Sarif],
        Command::Bible { .. } => &[Format::Docx],
        Command::Schema { .. } => &[Format::Dot],
        Command::Ask { .. } => &[Format::Html],
        _ => &[],
    })?;
    let job = |story: Story, flags: Flags| {
        let is_named = flags.options.bible.clone().filter(|file| !file.exists());
        let job = Job::new(story.paths, flags)?;
        output.file.iter().try_for_each(|file| job.allows_output(file, None))?;
        is_named.map_or(Ok(job), |file| Err(Error::unreadable(&file, &std::io::ErrorKind::NotFound.into())))
    };
    match command {
        Command::Check { batch: Some(input), group, summary, settings, .. } => {
            output.allow(&[])?;
            writing::batch(&input, &group, summary.as_deref(), settings, &output)
        }
        Command::Models { action, names, settings } => {
            models::run(action, &names, &settings.into(), &output).map(|is_well| if is_well { 0 } else { FINDINGS })
        }
        Command::Check { story, premise, since, author, settings, .. } => {
            let job = job(story, settings.into())?;
            let job = Job { premise: premise.or(job.premise), author: author.unwrap_or(job.author), ..job };
            output.file.iter().try_for_each(|file| job.allows_output(file, since.as_ref()))?;
            writing::check(&job, since, &output)
        }
        Command::Dismiss { .. } if output.file.is_some() => Err(Error::Input("This command has no --output.".into())),
        Command::Dismiss { id, story, undo, settings } => writing::dismiss(&id, undo, story, settings, &output),
        Command::Bible { story, settings } if format == Format::Docx => {
            writing::bible(&job(story, settings.into())?, &output)
        }
        Command::Bible { story, mut settings } => {
            settings.bible = output.file.or(settings.bible);
            writing::bible(&Job::new(story.paths, settings.into())?, &Output { format, file: None })
        }
        Command::Selftest { story, settings } => {
            let job = job(story, settings.into())?;
            let (story, checker) = (job.story()?, job.checker()?);
            let test = selftest::run(&checker, &story, job.options.seed)?;
            output.print(&test, &test).map(|()| unless_partly_read(&test.coverage))
        }
        Command::World { story, at, after, code, settings } => {
            let job = job(story, settings.into())?;
            let story = job.story()?;
            let end = after.map_or_else(|| story.end_of(at.as_deref()), Ok)?;
            let world = job.checker()?.world_at(&story, &job.background()?.1, end, after.is_some(), code)?;
            output.print(&world.code.clone().unwrap_or_else(|| world.to_string()), &world)?;
            Ok(unless_partly_read(&world.coverage))
        }
        Command::Ask { story, question, at, scene, settings } => {
            let has_story = !story.paths.is_empty() || Path::new(project::SETTINGS).exists();
            let answer = if has_story {
                let job = job(story, settings.into())?;
                scene.iter().try_for_each(|file| job.allows_output(file, None))?;
                let story = job.story()?;
                ask::of(&job.checker()?, &story, &job.background()?.1, &question, at.as_deref())?
            } else {
                let options = crate::Options::from(settings);
                let job = Job { paths: Vec::new(), premise: None, canon: Vec::new(), author: String::new(), options };
                output.file.iter().chain(&scene).try_for_each(|file| job.allows_output(file, None))?;
                job.checker()?.simulate(&question)?
            };
            match (scene, &answer.scene) {
                (Some(file), Some(scene)) => project::write(&file, scene.mjcf.as_bytes())?,
                (Some(file), None) => eprintln!("No scene was run, so {} was not written.", file.display()),
                (None, _) => {}
            }
            match format {
                Format::Html => output.write(export::page::of_answer(&question, &answer)?.as_bytes()),
                _ => output.print(&answer, &answer),
            }?;
            if !has_story && answer.answer.is_none() {
                eprintln!("To ask about a story, give its PATH.");
            }
            Ok(unless_partly_read(&answer.coverage))
        }
        Command::Open { story, port, no_browser, settings } => {
            let open = opener(settings)?;
            // Without a PATH the page asks for a file, unless the settings here name one.
            let paths = if story.paths.is_empty() {
                open(Vec::new()).map(|job| job.paths).unwrap_or_default()
            } else {
                story.paths
            };
            if !paths.is_empty() {
                open(paths.clone())?.story()?;
            }
            web::serve(paths, open, port, !no_browser).map(|()| 0)
        }
        Command::Lsp { settings, .. } => Ok(lsp::serve(opener(settings)?)),
        Command::Mcp { folder, settings } => mcp::serve(&folder, &opener(settings)?).map(|()| 0),
        Command::Text { story } => {
            let story = job(story, Flags::default())?.story()?;
            let json =
                json!({ "version": 1, "chapters": story.chapters, "sentences": story.passages().collect::<Vec<_>>() });
            output.print(&story, &json).map(|()| 0)
        }
        Command::Schema { command } => schemas::run(command, output).map(|()| 0),
        Command::Explain { check } => explain(check.as_deref(), &output).map(|()| 0),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "storyworld", &mut script);
            output.write(&script).map(|()| 0)
        }
        Command::Eval { request, mut settings } => {
            let schema = request.schema(settings.asks_for_prompting());
            settings.schema.get_or_insert_with(|| schema.into());
            let outcome = eval::run(request, settings.into())?;
            output.print(&outcome, &outcome).map(|()| 0)
        }
        Command::Bench { story, no_baselines, settings } => {
            let job = job(story, settings.into())?;
            let bench = bench::run(&job.story()?, job.options, !no_baselines)?;
            output.print(&bench, &bench).map(|()| 0)
        }
        Command::Settings { requests } => {
            output.write(json!(eval::settings::of(&requests)?).to_string().as_bytes()).map(|()| 0)
        }
        Command::EngineSpeed { settings } => {
            let speed = bench::engine::speed(&Checker::new(settings.into())?)?;
            output.print(&format!("{speed}\n"), &speed).map(|()| 0)
        }
    }
}

/// A server may change its working folder, so the flags' paths are made absolute.
fn opener(settings: Settings) -> Result<Opener> {
    let mut flags = Flags::from(settings);
    let options = &mut flags.options;
    options.check()?;
    let named = [&mut options.cache_dir, &mut options.definitions_dir, &mut options.bible].into_iter().flatten();
    for path in named.chain(&mut flags.canon) {
        *path = std::path::absolute(&path).map_err(|cause| Error::unreadable(path, &cause))?;
    }
    for name in options.model.iter_mut().chain(&mut flags.schema) {
        if let Some(file) = Path::new(name).canonicalize().ok().filter(|file| file.is_file()) {
            *name = file.to_string_lossy().into();
        }
    }
    Ok(std::sync::Arc::new(move |paths| Job::new(paths, flags.clone())))
}

fn explain(wanted: Option<&str>, output: &Output) -> Result<()> {
    let is_wanted = |check: &&checks::Check| {
        wanted.is_none_or(|wanted| [check.name, check.kind].iter().any(|name| name.eq_ignore_ascii_case(wanted)))
    };
    let chosen: Vec<&checks::Check> = checks::ALL.into_iter().filter(is_wanted).collect();
    if chosen.is_empty() {
        return Err(Error::Input(format!(
            "There is no check called \"{}\"; storyworld explain lists them.",
            wanted.unwrap_or_default()
        )));
    }
    let page = |check: &&checks::Check| {
        let text =
            if wanted.is_some() { check.explanation } else { check.explanation.lines().next().unwrap_or_default() };
        format!("{} ({})\n{}\n", check.name, check.kind, textwrap::indent(&textwrap::fill(text, 85), "   "))
    };
    let listed: Vec<_> = chosen
        .iter()
        .map(|check| json!({ "check": check.name, "kind": check.kind, "explanation": check.explanation }))
        .collect();
    output.print(&chosen.iter().map(page).collect::<String>(), &json!({ "version": 1, "checks": listed }))
}
