//! The Model Context Protocol, for writing assistants. It reads only under the folder that it was
//! given, and writes nothing there.

mod confinement;

use crate::progress::Watcher;
use crate::project::dismissals::Dismissals;
use crate::project::job::Opener;
use crate::rpc::{Failure, Framing, Message};
use crate::{Checker, Error, Manuscript, Result};
use confinement::Folder;
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Weak};

/// The newest first. They differ in nothing that is used here; 2025-03-26 would demand batches.
const VERSIONS: [&str; 3] = ["2025-11-25", "2025-06-18", "2024-11-05"];
const TOOLS: &str = include_str!("tools.json");
/// Past so many waiting requests, no more are read until one is done.
const MOST_WAITING: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    path: Option<PathBuf>,
    premise: Option<PathBuf>,
    at: Option<String>,
    question: Option<String>,
    paragraph: Option<String>,
}

/// Progress must only rise, so it counts the steps of all tasks.
struct Reporter {
    token: Value,
    steps: AtomicU64,
    is_cancelled: Arc<AtomicBool>,
}

impl Watcher for Reporter {
    fn goes_on(&self, task: &str, done: u64, all: u64) -> bool {
        if !self.token.is_null() {
            let (progress, message) =
                (self.steps.fetch_add(1, Ordering::Relaxed) + 1, format!("{task}: {done} of {all}"));
            Framing::Lines.notify(
                "notifications/progress",
                json!({ "progressToken": self.token, "progress": progress, "message": message }),
            );
        }
        !self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// Each request, with whether it has been cancelled. They are read on another thread, since a check takes minutes
/// and a ping must be answered at once.
fn requests() -> Receiver<(Message, Arc<AtomicBool>)> {
    let (queue, requests) = sync_channel(MOST_WAITING);
    std::thread::spawn(move || {
        let mut unanswered: Vec<(Value, Weak<AtomicBool>)> = Vec::new();
        for message in Framing::Lines.messages() {
            unanswered.retain(|(_, flag)| flag.strong_count() > 0);
            match (&message.method[..], &message.id) {
                ("ping", _) if !unanswered.is_empty() => Framing::Lines.reply(message.id, Ok(json!({}))),
                ("notifications/cancelled", _) => {
                    let meant = unanswered.iter().filter(|(id, _)| *id == message.parameters["requestId"]);
                    meant.filter_map(|(_, flag)| flag.upgrade()).for_each(|flag| flag.store(true, Ordering::Relaxed));
                }
                (method, id) => {
                    let flag = Arc::default();
                    unanswered
                        .extend(id.clone().filter(|_| method == "tools/call").map(|id| (id, Arc::downgrade(&flag))));
                    _ = queue.send((message, flag));
                }
            }
        }
    });
    requests
}

pub(crate) fn serve(folder: &Path, open: &Opener) -> Result<()> {
    let (folder, mut checker) = (Folder::enter(folder)?, None);
    let tools: Vec<Value> = serde_json::from_str(TOOLS).expect("the list of tools is JSON");
    for (Message { id, method, parameters }, is_cancelled) in requests() {
        let reply = match (
            &method[..],
            parameters["name"].as_str().filter(|name| tools.iter().any(|tool| tool["name"] == *name)),
        ) {
            ("initialize", _) => Ok(json!({
                "protocolVersion": VERSIONS.iter().find(|known| parameters["protocolVersion"] == **known).unwrap_or(&VERSIONS[0]),
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "storyworld", "version": env!("CARGO_PKG_VERSION") },
            })),
            ("ping", _) => Ok(json!({})),
            ("tools/list", _) => Ok(json!({ "tools": tools })),
            ("tools/call", None) => Err(Failure::BadParameters("There is no such tool.".into())),
            ("tools/call", Some(tool)) => {
                let reporter = Reporter {
                    token: parameters["_meta"]["progressToken"].clone(),
                    steps: 0.into(),
                    is_cancelled: is_cancelled.clone(),
                };
                let given = Arguments::deserialize(parameters.get("arguments").unwrap_or(&json!({})));
                let given = given.map_err(|cause| Error::Input(format!("The arguments are wrong: {cause}.")));
                // A tool's failure is a result, so that the assistant can read it.
                Ok(match given.and_then(|given| call(tool, given, &folder, open, &mut checker, reporter)) {
                    Ok(result) => {
                        json!({ "content": [{ "type": "text", "text": result.to_string() }], "structuredContent": result })
                    }
                    Err(cause) => {
                        json!({ "content": [{ "type": "text", "text": cause.to_string() }], "isError": true })
                    }
                })
            }
            _ => Err(Failure::NoSuchMethod),
        };
        // A cancelled request gets no reply.
        Framing::Lines.reply(id.filter(|_| !is_cancelled.load(Ordering::Relaxed)), reply);
    }
    Ok(())
}

fn call(
    tool: &str,
    given: Arguments,
    folder: &Folder,
    open: &Opener,
    kept: &mut Option<Checker>,
    reporter: Reporter,
) -> Result<Value> {
    let needed =
        |value: Option<String>, name: &str| value.ok_or_else(|| Error::Input(format!("This tool needs a {name}.")));
    if given.at.is_some() && !["world", "ask"].contains(&tool) {
        return Err(Error::Input("This tool takes no `at`.".into()));
    }
    let mut job = folder.job(given.path, open)?;
    job.premise = given.premise.or(job.premise);
    folder.allow(&job.inputs())?;
    let (story, (premise, canon)) = (job.story()?, job.background()?);
    let checker = job.checker_after(kept.take(), Arc::new(reporter))?;
    let checker = &*kept.insert(checker);
    let at = given.at.as_deref();
    Ok(match tool {
        "check" => {
            let report = checker.check_series(&story, premise.as_ref(), &canon)?;
            job.remember(checker, &report);
            json!(report)
        }
        "world" => json!(checker.world_at(&story, &canon, story.end_of(at)?, false, false)?),
        "ask" => json!(crate::ask::of(checker, &story, &canon, &needed(given.question, "question")?, at)?),
        _ => {
            let paragraph = needed(given.paragraph, "paragraph")?;
            let count = Manuscript::from_text("The paragraph", &paragraph)?.sentences.len();
            let longer = story.with_paragraphs(&[(story.sentences.len() - 1, paragraph)])?;
            let mut story = checker.understand_series(&longer, premise.as_ref(), &canon)?;
            story.first = story.len() - count;
            let [standing, _] = checker.weighed(&story, &Dismissals::load(job.options.dismissals.as_deref())?)?;
            json!(checker.report(&story, &standing))
        }
    })
}
