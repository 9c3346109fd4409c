//! Checks a corpus: a line of JSON in for each story, and one out, in the same order.

mod flaws;
mod summary;

use crate::{Checker, Error, Manuscript, Result};
use serde_json::{Map, Value, json};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
pub(crate) use summary::Summary;

/// So many stories are read together, which keeps every core busy.
const TOGETHER: usize = 16;
const LONGEST_LINE: u64 = 32_000_000;

/// A line of the input: its number, the fields that pass through, and its story and premise.
struct Record {
    line: usize,
    fields: Map<String, Value>,
    story: std::result::Result<(Manuscript, Option<Manuscript>), (&'static str, String)>,
}

impl Record {
    fn parse(line: usize, bytes: &[u8]) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let invalid = |problem: &str| ("invalid", problem.to_owned());
        let mut fields: Map<String, Value> = match serde_json::from_slice(bytes) {
            Ok(fields) => fields,
            Err(_) if bytes.len() as u64 >= LONGEST_LINE => {
                return Self { line, fields: Map::new(), story: Err(invalid("The line is past the limit of 32 MB.")) };
            }
            Err(cause) => {
                return Self {
                    line,
                    fields: Map::new(),
                    story: Err(invalid(&format!("The line is not a JSON object: {cause}."))),
                };
            }
        };
        let story = match (fields.remove("text"), fields.remove("premise").unwrap_or_default()) {
            _ if fields.get("id").is_none_or(Value::is_null) => Err(invalid("The record has no id.")),
            (Some(Value::String(text)), premise @ (Value::String(_) | Value::Null)) => {
                let premise = premise.as_str().and_then(|premise| Manuscript::from_text("premise", premise).ok());
                Manuscript::from_text("text", &text)
                    .map(|story| (story, premise))
                    .map_err(|cause| ("empty", cause.to_string()))
            }
            _ => Err(invalid("The text, and any premise, must be a string.")),
        };
        Self { line, fields, story }
    }

    /// A fault of the story's is its own result. One of the models' ends the run, since it would spoil every story.
    fn result(self, checker: &Checker) -> Result<Value> {
        let refused = |status: &str, error: String| json!({ "version": 1, "status": status, "error": error });
        let mut result = match self.story {
            Err((status, error)) => refused(status, error),
            Ok((story, premise)) => match checker.check(&story, premise.as_ref()) {
                Err(cause @ (Error::Input(_) | Error::Engine(_))) => refused("failed", cause.to_string()),
                Err(cause) => return Err(cause),
                Ok(report) => {
                    let mut result = json!(report);
                    result["status"] = flaws::status(&story, &report).into();
                    result["words"] = story.texts().iter().map(|text| text.split(' ').count()).sum::<usize>().into();
                    result
                }
            },
        };
        result["line"] = self.line.into();
        result["id"] = self.fields.get("id").cloned().unwrap_or_default();
        for (name, value) in self.fields.into_iter().filter(|(name, _)| name != "id") {
            let is_ours = "version status error words line score findings dismissed coverage run"
                .split(' ')
                .any(|ours| ours == name);
            result[if is_ours { format!("input_{name}") } else { name }] = value;
        }
        Ok(result)
    }
}

/// Records as they come, so that a program which writes one and waits for its result is answered.
fn records(input: &Path) -> Result<std::sync::mpsc::Receiver<std::io::Result<Record>>> {
    let file: Box<dyn Read + Send> = match input.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(File::open(input).map_err(|cause| Error::unreadable(input, &cause))?),
    };
    let (mut file, (sender, receiver)) = (BufReader::new(file), std::sync::mpsc::sync_channel(TOGETHER));
    std::thread::spawn(move || {
        for line in 1.. {
            let mut bytes = Vec::new();
            let record = match (&mut file).take(LONGEST_LINE).read_until(b'\n', &mut bytes) {
                Ok(0) => break,
                Ok(_) if bytes.trim_ascii().is_empty() => continue,
                Ok(_) if !bytes.ends_with(b"\n") => file.skip_until(b'\n').map(|_| Record::parse(line, &bytes)),
                read => read.map(|_| Record::parse(line, &bytes)),
            };
            if sender.send(record).is_err() {
                break;
            }
        }
    });
    Ok(receiver)
}

/// Opens the results of an earlier run to go on with them. `done` gets each whole one; a kill may have torn the last.
fn resume(path: &Path, mut done: impl FnMut(&Value) -> bool) -> Result<File> {
    let unwritable = |cause: std::io::Error| Error::unwritable(path, &cause);
    let file = File::options().create(true).read(true).append(true).open(path).map_err(unwritable)?;
    file.try_lock().map_err(|_| Error::Input(format!("Another run is writing {}.", path.display())))?;
    let (mut reader, mut line, mut kept) = (BufReader::new(&file), Vec::new(), 0);
    while reader.read_until(b'\n', &mut line).map_err(unwritable)? > 0 {
        let is_torn =
            !line.ends_with(b"\n") && line.starts_with(b"{") && serde_json::from_slice::<Value>(&line).is_err();
        if !is_torn
            && !serde_json::from_slice(&line)
                .is_ok_and(|result: Value| result["status"].is_string() && (!line.ends_with(b"\n") || done(&result)))
        {
            return Err(Error::Input(format!(
                "{} holds something other than this batch's results; give another --output.",
                path.display()
            )));
        }
        kept += if line.ends_with(b"\n") { line.len() as u64 } else { 0 };
        line.clear();
    }
    file.set_len(kept).map_err(unwritable)?;
    Ok(file)
}

/// Results go to `output`, which is gone on with if it is there, or else to standard output.
pub(crate) fn run(checker: &Checker, input: &Path, output: Option<&Path>, group: &str) -> Result<Summary> {
    let (records, mut summary, run) = (records(input)?, Summary::new(group), json!(checker.run()));
    let is_next = |result: &Value| {
        summary.add(result);
        let is_its = |record: Record| {
            result["line"] == record.line && result["id"] == record.fields.get("id").cloned().unwrap_or_default()
        };
        records.recv().is_ok_and(|record| record.is_ok_and(is_its))
            && result.get("run").is_none_or(|earlier| *earlier == run)
    };
    let mut out: Box<dyn Write> = match output {
        Some(path) => Box::new(resume(path, is_next)?),
        None => Box::new(std::io::stdout()),
    };
    while let Ok(first) = records.recv() {
        let waiting = std::iter::from_fn(|| records.recv_timeout(std::time::Duration::from_millis(20)).ok());
        let some: std::io::Result<Vec<Record>> = [first].into_iter().chain(waiting).take(TOGETHER).collect();
        let some = some.map_err(|cause| Error::unreadable(input, &cause))?;
        let texts =
            some.iter().flat_map(|record| &record.story).flat_map(|(story, premise)| premise.iter().chain([story]));
        let readable = texts.filter(|text| text.check_cast().is_ok() && text.foreign().contains(&false));
        checker.read(checker.reader(), &readable.map(Manuscript::texts).collect::<Vec<_>>())?;
        for record in some {
            let result = record.result(checker)?;
            let written = out.write_all(format!("{result}\n").as_bytes()).and_then(|()| out.flush());
            written.map_err(|cause| Error::unwritable(output.unwrap_or(Path::new("Standard output")), &cause))?;
            summary.add(&result);
        }
    }
    Ok(summary)
}
