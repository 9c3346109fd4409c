//! Tells the editor how a check is going, and what it found.

use super::places::location;
use crate::desk::{Checked, Event};
use crate::rpc::Framing;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

const LSP: Framing = Framing::Headers;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;

pub(super) struct Publisher {
    shows_progress: bool,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    checks: usize,
    /// By story, the files that were last published, so that one which has left it is cleared.
    files: HashMap<PathBuf, Vec<String>>,
    last_error: String,
}

impl Publisher {
    pub fn new(shows_progress: bool) -> Self {
        Self { shows_progress, memory: Mutex::default() }
    }

    pub fn tell(&self, event: Event) {
        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        memory.checks += usize::from(matches!(event, Event::Began));
        let token = format!("storyworld-{}", memory.checks);
        let progress = |value: Value| {
            if self.shows_progress {
                LSP.notify("$/progress", json!({ "token": token, "value": value }));
            }
        };
        match event {
            Event::Began if self.shows_progress => {
                LSP.send(
                    json!({ "id": token, "method": "window/workDoneProgress/create", "params": { "token": token } }),
                );
                progress(json!({ "kind": "begin", "title": "Checking continuity" }));
            }
            Event::Began | Event::Found(_) => {}
            Event::Step(task, done, all) => {
                progress(json!({ "kind": "report", "message": format!("{task}: {done} of {all}") }))
            }
            Event::Ended(key, outcome) => {
                progress(json!({ "kind": "end" }));
                let Some(outcome) = outcome else { return };
                let mut by_file = outcome.as_ref().map(|checked| diagnostics(checked)).unwrap_or_default();
                let error = outcome.as_ref().err().map(ToString::to_string).unwrap_or_default();
                if std::mem::replace(&mut memory.last_error, error.clone()) != error && !error.is_empty() {
                    LSP.notify(
                        "window/showMessage",
                        json!({ "type": WARNING, "message": format!("storyworld could not check this: {error}") }),
                    );
                }
                for uri in memory.files.insert(key.clone(), by_file.keys().cloned().collect()).unwrap_or_default() {
                    by_file.entry(uri).or_default();
                }
                for (uri, diagnostics) in by_file {
                    LSP.notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": diagnostics }));
                }
            }
        }
    }
}

/// For every file of the story, those without any too.
fn diagnostics(Checked { story, report, .. }: &Checked) -> BTreeMap<String, Vec<Value>> {
    let place = |sentence: usize| location(&story.manuscript, sentence).unwrap_or_default();
    let uri = |place: &Value| place["uri"].as_str().unwrap_or_default().to_owned();
    let is_first_of_file = |&sentence: &usize| {
        sentence == story.first || story.manuscript.source(sentence - 1).0 != story.manuscript.source(sentence).0
    };
    let mut by_file: BTreeMap<String, Vec<Value>> =
        (story.first..story.len()).filter(is_first_of_file).map(|first| (uri(&place(first)), Vec::new())).collect();
    let mut add = |sentence: usize, mut diagnostic: Value| {
        let place = place(sentence);
        (diagnostic["range"], diagnostic["source"]) = (place["range"].clone(), "storyworld".into());
        by_file.entry(uri(&place)).or_default().push(diagnostic);
    };
    for finding in &report.findings {
        for &sentence in finding.sentences.iter().filter(|&&sentence| sentence >= story.first) {
            let others = finding.sentences.iter().zip(&finding.evidence).filter(|(other, _)| **other != sentence);
            let related = others.map(|(&other, passage)| json!({ "location": place(other), "message": format!("{}: {}", passage.chapter, story.text(other)) }));
            let related: Value = related.collect();
            add(
                sentence,
                json!({ "severity": WARNING, "code": finding.check, "message": finding.message, "relatedInformation": related, "data": { "id": finding.id } }),
            );
        }
    }
    for (sentence, cause) in
        story.replies.iter().enumerate().filter_map(|(sentence, reply)| Some((sentence, reply.as_ref().err()?)))
    {
        add(
            sentence,
            json!({ "severity": INFORMATION, "message": format!("This sentence was not checked: {cause}.") }),
        );
    }
    by_file
}
