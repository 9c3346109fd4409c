//! Running the command as a user does.
#![allow(dead_code, reason = "each test file uses some of it")]

pub mod server;

use serde_json::Value;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::{Mutex, PoisonError};

pub const SAMPLE: &str = "samples/the-lock-keeper.md";

pub fn command(cache: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_storyworld"));
    command.args(arguments).arg("--cache-dir").arg(cache);
    command
}

/// A model takes every core, so two at once would crawl.
pub fn run(command: &mut Command) -> Output {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    command.output().unwrap()
}

pub fn json_of(command: &mut Command) -> (i32, Value) {
    let output = run(command.args(["--format", "json"]));
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}")))
}

pub fn json(cache: &Path, arguments: &[&str]) -> (i32, Value) {
    json_of(&mut command(cache, arguments))
}

/// A port of this machine on which nothing listens.
pub fn dead_address() -> String {
    format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}

#[track_caller]
pub fn assert_refused(command: &mut Command, cause: &str) -> String {
    let output = run(command);
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count(), output.stdout.len()), (Some(2), 1, 0), "{message}");
    assert!(message.contains(cause), "{message}");
    message
}

pub fn write(folder: &Path, name: &str, text: impl AsRef<[u8]>) -> String {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    path.to_str().unwrap().to_owned()
}

pub fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Has LibreOffice save `file` in another format, beside it.
pub fn converted(file: &Path, ending: &str) -> std::path::PathBuf {
    let (folder, profile) = (file.parent().unwrap(), tempfile::tempdir().unwrap());
    let mut office = Command::new("soffice");
    office.arg(format!("-env:UserInstallation=file://{}", profile.path().display()));
    // Otherwise a web page stays one, and cannot be saved as a document.
    office.args(file.extension().is_some_and(|ending| ending == "html").then_some("--infilter=HTML (StarWriter)"));
    let output = run(office.args(["--headless", "--convert-to", ending, "--outdir"]).args([folder, file]));
    let result = file.with_extension(ending.split(':').next().unwrap());
    assert!(result.exists(), "{output:?}");
    result
}
