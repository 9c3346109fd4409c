//! The commands that check stories, and those of a writer's loop: dismiss and bible.

use super::arguments::{Format, Settings, Story};
use super::output::Output;
use super::{FINDINGS, PARTLY_READ, unless_partly_read};
use crate::export::{comments, page, sarif, style_sheet};
use crate::project::dismissals::{self, Dismissal};
use crate::project::job::{Job, key};
use crate::project::{self, bible};
use crate::store::Cache;
use crate::{Checker, Error, Manuscript, Options, Result, batch};
use serde_json::json;
use std::path::{Path, PathBuf};

pub(super) fn check(job: &Job, since: Option<PathBuf>, output: &Output) -> Result<u8> {
    let (manuscript, (premise, canon)) = (job.story()?, job.background()?);
    let old = since.map(|path| Manuscript::open(&[path])).transpose()?;
    let checker = job.checker()?;
    let (story, mut report) = checker.examine(&manuscript, premise.as_ref(), &canon)?;
    job.remember(&checker, &report);
    if let Some(old) = old {
        report.since(&story, checker.examine(&old, premise.as_ref(), &canon)?);
    }
    match output.format {
        Format::Text | Format::Json | Format::Dot => output.print(&report, &report),
        Format::Sarif => output.print(&"", &sarif::of(&report)),
        Format::Html => output.write(page::write(&story, &report)?.as_bytes()),
        Format::Docx => output.write(&comments::write(&story, comments::usual(&story, &report.findings), &job.author)?),
    }?;
    if let Some(file) = &output.file {
        eprintln!("{} Wrote {}.", report.summary(), file.display());
    }
    Ok(if report.findings.is_empty() { unless_partly_read(&report.coverage) } else { FINDINGS })
}

pub(super) fn batch(input: &Path, group: &str, csv: Option<&Path>, settings: Settings, output: &Output) -> Result<u8> {
    let files = [Some(input), output.file.as_deref(), csv].into_iter().flatten();
    let files: Vec<PathBuf> = files.map(|file| file.canonicalize().unwrap_or_else(|_| file.into())).collect();
    if (1..files.len()).any(|at| files[..at].contains(&files[at])) {
        return Err(Error::Input("The batch, its --output and its --summary must be different files.".into()));
    }
    let summary = batch::run(&Checker::new(settings.into())?, input, output.file.as_deref(), group)?;
    eprint!("{summary}");
    if let Some(file) = csv {
        project::write(file, &summary.csv().map_err(|cause| Error::unwritable(file, &cause))?)?;
    }
    Ok(match (summary.has(|status| status == "findings"), summary.has(|status| status != "clean")) {
        (true, _) => FINDINGS,
        (_, true) => PARTLY_READ,
        _ => 0,
    })
}

pub(super) fn dismiss(id: &str, undo: bool, story: Story, settings: Settings, output: &Output) -> Result<u8> {
    let (id, is_named) = (id.trim().to_lowercase(), !story.paths.is_empty());
    let seen: Option<(PathBuf, Dismissal)> =
        Cache::open(&Options::from(settings.clone()).cache_folder()?)?.get(&key(&id));
    let unknown = |advice: &str| Error::Input(format!("There is no finding \"{id}\"{advice}."));
    let (file, dismissal) = match seen.filter(|_| !is_named) {
        Some((file, dismissal)) => (file, Some(dismissal)),
        None if !is_named && !Path::new(project::SETTINGS).exists() => {
            return Err(unknown(" in any recent check; add the story's PATH after it"));
        }
        None => {
            let mut job = Job::new(story.paths, settings.into())?;
            let file = job.options.dismissals.take().unwrap_or_default();
            job.options.min_confidence = 0.0;
            let (premise, canon) = job.background()?;
            let findings = if undo {
                Vec::new()
            } else {
                job.checker()?.check_series(&job.story()?, premise.as_ref(), &canon)?.findings
            };
            (file, findings.into_iter().find(|finding| finding.id == id).map(|finding| finding.dismissal))
        }
    };
    let message = match dismissal.filter(|_| !undo) {
        Some(dismissal) => {
            dismissals::set(&file, &id, Some(&dismissal))?;
            format!("Dismissed {id}: {}", dismissal.message.replace(char::is_control, " "))
        }
        None if undo && file.exists() && dismissals::set(&file, &id, None)? => format!("{id} will be reported again."),
        None => return Err(unknown(if undo { " among the dismissed" } else { " in this story" })),
    };
    let text = format!("{message}\nThis is kept in {}.\n", file.display());
    output
        .print(&text, &json!({ "version": 1, "id": id, "dismissed": !undo, "file": file.to_string_lossy() }))
        .map(|()| 0)
}

pub(super) fn bible(job: &Job, output: &Output) -> Result<u8> {
    let (manuscript, (premise, canon), checker) = (job.story()?, job.background()?, job.checker()?);
    let (story, report) = checker.examine(&manuscript, premise.as_ref(), &canon)?;
    if output.format == Format::Docx {
        output.write(&style_sheet::write(&checker, &story)?)?;
    } else {
        let file = job.options.bible.clone().unwrap_or_default();
        bible::write(&file, &story, &report.cited(), None)?;
        let text = format!("Wrote {}. Open it in a text editor to correct it.\n", file.display());
        output.print(&text, &json!({ "version": 1, "file": file.to_string_lossy(), "coverage": report.coverage }))?;
    }
    if report.coverage.failed > 0 {
        eprintln!("Sentences that could not be read: {}.", report.coverage.failed);
    }
    Ok(unless_partly_read(&report.coverage))
}
