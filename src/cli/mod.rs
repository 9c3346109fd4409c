//! The `storyworld` command. Results go to standard output, and all else to standard error.

mod arguments;

use crate::{Checker, Coverage, Error, Manuscript, Result, bench, checks, eval};
use arguments::{Arguments, Command, Format};
use clap::Parser;
use clap::error::ErrorKind;
use serde::Serialize;
use serde_json::json;
use std::fmt::Display;
use std::io::Write;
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

fn run(Arguments { command, format }: Arguments) -> Result<u8> {
    let unless_partly_read = |coverage: &Coverage| if coverage.failed > 0 { PARTLY_READ } else { 0 };
    match command {
        Command::Check { story, premise, settings } => {
            let story = Manuscript::open(&story.paths)?;
            let premise = premise.map(|path| Manuscript::open(&[path])).transpose()?;
            let report = Checker::new(settings.into())?.check(&story, premise.as_ref())?;
            print(format, &report, &report)?;
            Ok(if report.findings.is_empty() { unless_partly_read(&report.coverage) } else { FINDINGS })
        }
        Command::World { story, at, after, code, settings } => {
            let story = Manuscript::open(&story.paths)?;
            let end = after.map_or_else(|| story.end_of(at.as_deref()), Ok)?;
            let world = Checker::new(settings.into())?.world_at(&story, end, after.is_some(), code)?;
            print(format, &world.code.clone().unwrap_or_else(|| world.to_string()), &world)?;
            Ok(unless_partly_read(&world.coverage))
        }
        Command::Ask { story, question, at, settings } => {
            let story = Manuscript::open(&story.paths)?;
            let answer = Checker::new(settings.into())?.ask(&story, &question, at.as_deref())?;
            print(format, &answer, &answer)?;
            Ok(unless_partly_read(&answer.coverage))
        }
        Command::Text { story } => {
            let story = Manuscript::open(&story.paths)?;
            print(
                format,
                &story,
                &json!({ "version": 1, "chapters": story.chapters, "sentences": story.passages().collect::<Vec<_>>() }),
            )
        }
        Command::Explain { check } => explain(check.as_deref(), format),
        Command::Eval { request, mut settings } => {
            settings.schema.get_or_insert_with(|| request.schema().into());
            let outcome = eval::run(request, settings.into())?;
            print(format, &outcome, &outcome)
        }
        Command::Bench { story, no_baselines, settings } => {
            let bench = bench::run(&Manuscript::open(&story.paths)?, settings.into(), !no_baselines)?;
            print(format, &bench, &bench)
        }
        Command::Settings { requests } => print(Format::Json, &"", &eval::settings::of(&requests)?),
        Command::EngineSpeed { settings } => {
            let speed = bench::engine::speed(&Checker::new(settings.into())?)?;
            print(format, &format!("{speed}\n"), &speed)
        }
    }
}

fn explain(wanted: Option<&str>, format: Format) -> Result<u8> {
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
    print(format, &chosen.iter().map(page).collect::<String>(), &json!({ "version": 1, "checks": listed }))
}

fn print(format: Format, text: &impl Display, json: &impl Serialize) -> Result<u8> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    let written = match format {
        Format::Text => write!(out, "{text}"),
        Format::Json => {
            serde_json::to_writer_pretty(&mut out, json).map_err(std::io::Error::from).and_then(|()| writeln!(out))
        }
    };
    match written.and_then(|()| out.flush()) {
        // A pager that is closed early is no failure.
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::Input(format!("The result could not be written: {cause}.")))
        }
        _ => Ok(0),
    }
}
