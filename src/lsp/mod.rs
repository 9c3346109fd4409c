//! The language server: findings as diagnostics, a character's state on hover, and a quick fix to dismiss.

mod places;
mod publishing;
mod queries;

use crate::desk::Desk;
use crate::project::job::Opener;
use crate::rpc::{Failure, Framing, Reply};
use crate::{manuscript, project};
use places::{Position, file_of};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DISMISS: &str = "storyworld.dismiss";

struct Server {
    desk: Arc<Desk>,
    open: Opener,
    /// Each open file, and the key of its story.
    files: HashMap<PathBuf, PathBuf>,
}

/// The exit status: 0 only if the client asked it to shut down.
pub(crate) fn serve(open: Opener) -> u8 {
    let (mut server, mut status): (Option<Server>, u8) = (None, 1);
    Framing::Headers.serve(|method, parameters| {
        Some(match (method, &mut server) {
            ("exit", _) => return None,
            ("initialize", None) => {
                let publisher =
                    publishing::Publisher::new(parameters["capabilities"]["window"]["workDoneProgress"] == true);
                let desk = Desk::start(open.clone(), move |event| publisher.tell(event));
                server = Some(Server { desk, open: open.clone(), files: HashMap::new() });
                Ok(capabilities())
            }
            (_, None) => Err(Failure::NotReady),
            ("shutdown", _) => {
                status = 0;
                Ok(Value::Null)
            }
            (_, Some(server)) => server.handle(method, parameters),
        })
    });
    status
}

fn capabilities() -> Value {
    json!({
        "serverInfo": { "name": "storyworld", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": 1 },
            "hoverProvider": true,
            "definitionProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "executeCommandProvider": { "commands": [DISMISS] },
        },
    })
}

impl Server {
    fn handle(&mut self, method: &str, parameters: &Value) -> Reply {
        let document = &parameters["textDocument"];
        let file = || String::deserialize(&document["uri"]).map(|uri| file_of(&uri));
        let position = |at: &Value| Position::deserialize(at);
        Ok(match method {
            "textDocument/didOpen" => self.edit(file()?, Some(String::deserialize(&document["text"])?)),
            "textDocument/didChange" => {
                let last = parameters["contentChanges"].as_array().and_then(|changes| changes.last());
                self.edit(file()?, Some(String::deserialize(&last.unwrap_or(&Value::Null)["text"])?))
            }
            "textDocument/didClose" => self.edit(file()?, None),
            "textDocument/hover" => {
                json!(self.at(file()?, position(&parameters["position"])?).and_then(|at| at.hover()))
            }
            "textDocument/definition" => {
                json!(self.at(file()?, position(&parameters["position"])?).and_then(|at| at.definition()))
            }
            "textDocument/codeAction" => {
                let (start, end) = (position(&parameters["range"]["start"])?, position(&parameters["range"]["end"])?);
                let ends = self.at(file()?, start).zip(self.at(file()?, end));
                ends.map_or_else(|| json!([]), |(start, end)| start.dismissals(&end))
            }
            "workspace/executeCommand" if parameters["command"] == DISMISS => {
                let id = String::deserialize(&parameters["arguments"][0])?;
                let outcome = self.desk.checked().iter().find_map(|checked| checked.dismiss(&id));
                let outcome =
                    outcome.ok_or_else(|| Failure::BadParameters(format!("There is no finding \"{id}\".")))?;
                outcome.map(|_| Value::Null).map_err(|cause| Failure::BadParameters(cause.to_string()))?
            }
            _ => return Err(Failure::NoSuchMethod),
        })
    }

    fn edit(&mut self, file: Option<PathBuf>, text: Option<String>) -> Value {
        let Some(file) = file.filter(|file| manuscript::is_plain_chapter(file)) else { return Value::Null };
        let key = self.story_of(&file).0;
        if text.is_some() {
            self.files.insert(file.clone(), key.clone())
        } else {
            self.files.remove(&file)
        };
        self.desk.set_unsaved(file.clone(), text);
        self.desk.ask(key, self.story_of(&file).1);
        Value::Null
    }

    /// The story that the nearest settings file names, if the file is in it; or else the chapters beside the file.
    fn story_of(&self, file: &Path) -> (PathBuf, Vec<PathBuf>) {
        let named = |folder: &Path| {
            let story = project::settings::Settings::of(folder).ok()??.story;
            story.iter().any(|path| file.starts_with(path)).then(|| (folder.to_owned(), story))
        };
        file.ancestors().skip(1).find_map(named).unwrap_or_else(|| {
            let folder = project::parent(file);
            let open = self.files.keys().filter(|other| other.parent() == Some(folder));
            let mut chapters = manuscript::plain_chapters(folder, open.cloned().collect());
            // A premise or an earlier book may lie among the chapters.
            if let Ok(job) = (self.open)(vec![file.to_owned()]) {
                chapters.retain(|chapter| !job.premise.iter().chain(&job.canon).any(|other| other == chapter));
            }
            (folder.to_owned(), chapters)
        })
    }

    fn at(&self, file: Option<PathBuf>, position: Position) -> Option<queries::Cursor> {
        let file = file?;
        let text = self.desk.unsaved(&file)?;
        self.desk.checked().into_iter().find_map(|checked| queries::Cursor::new(checked, &file, &text, position))
    }
}
