//! Lists, fetches, verifies and removes the models and native libraries.

use super::output::Output;
use crate::definitions::Definitions;
use crate::models::adapter::Adapter;
use crate::models::{Models, clash, entailment, extraction, gguf, mujoco, prompter, runtime, seal, tree};
use crate::{Error, Options, Result};
use serde_json::json;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Action {
    List,
    /// Download and convert, so that no later run needs a network
    Fetch,
    /// Hash every file again
    Verify,
    Remove,
}

type Fetch = Box<dyn Fn(&Models) -> Result<PathBuf>>;

/// Each one's name, what needs it, its folder, and how it is fetched.
fn all(definitions: &Definitions) -> Result<Vec<(&'static str, &'static str, String, Fetch)>> {
    let (entailment, extraction) = (entailment::Manifest::load(definitions)?, extraction::Manifest::load(definitions)?);
    let judge = entailment::Manifest::of_the_question_reader(definitions)?;
    let [reader, look, translator] =
        ["fiction", "second-look", "translator"].map(|name| Adapter::load(name, definitions));
    let (reader, look, translator) = (reader?, look?, translator?);
    let mut all: Vec<(_, _, _, Fetch)> = vec![
        ("reader", "check", tree::folder_name(&reader), Box::new(move |models| tree::prepare(&reader, models))),
        ("entailment", "check", entailment.folder_name(), Box::new(move |models| entailment.prepare(models))),
        ("second-look", "check", clash::folder_name(&look), Box::new(move |models| clash::prepare(&look, models))),
        (
            "onnxruntime",
            "check",
            runtime::ONNX_RUNTIME.folder_name(),
            Box::new(|models| runtime::ONNX_RUNTIME.library(models)),
        ),
        (
            "translator",
            "check; ask",
            gguf::folder_name(&translator.base, Some(&translator)),
            Box::new(move |models| gguf::file(&translator.base, Some(&translator), models)),
        ),
        ("mujoco", "physics", mujoco::MUJOCO.folder_name(), Box::new(|models| mujoco::MUJOCO.library(models))),
        (
            "questions",
            "a schema's own calls; ask's last resort",
            extraction.folder_name(),
            Box::new(move |models| extraction.prepare(models)),
        ),
        ("fact-judge", "a schema's own calls", judge.folder_name(), Box::new(move |models| judge.prepare(models))),
    ];
    for source in prompter::known(definitions)?.into_iter().take(1) {
        let folder = gguf::folder_name(&source, None);
        all.push((
            "prompted",
            "--style; induce; ask's last resort",
            folder,
            Box::new(move |models| gguf::file(&source, None, models)),
        ));
    }
    Ok(all)
}

/// Says whether all is well.
pub(super) fn run(action: Action, names: &[String], options: &Options, output: &Output) -> Result<bool> {
    let (models, mut chosen) =
        (options.models(None)?, all(&Definitions { overrides: options.definitions_dir.clone() })?);
    let known = chosen.iter().map(|model| model.0).collect::<Vec<_>>().join(", ");
    let is_named = |name: &str| names.iter().any(|one| one == name);
    if names.iter().any(|name| name != "all" && chosen.iter().all(|model| model.0 != name))
        || (action == Action::Remove && names.is_empty())
    {
        return Err(Error::Input(format!("Name some of {known}; or all.")));
    }
    chosen.retain(|model| names.is_empty() || is_named("all") || is_named(model.0));
    let (mut text, mut listed) = (format!("In {}:\n", models.folder.display()), Vec::new());
    for (name, needed_by, folder, fetch) in chosen {
        match action {
            Action::Fetch => {
                if !seal::is_whole(&models.folder.join(&folder), true) {
                    models.remove(&folder)?;
                }
                fetch(&models)?;
            }
            Action::Remove => models.remove(&folder)?,
            Action::List | Action::Verify => {}
        }
        let folder = models.folder.join(folder);
        let bytes: u64 = std::fs::read_dir(&folder)
            .into_iter()
            .flatten()
            .flatten()
            .flat_map(|file| file.metadata())
            .map(|file| file.len())
            .sum();
        let state = match folder.exists() {
            false => "absent",
            true if seal::is_whole(&folder, action == Action::Verify) => "ready",
            true => "damaged",
        };
        text += &format!("{name:<13}{state:<9}{:>5} MB   {needed_by}\n", bytes.div_ceil(1_000_000));
        listed.push(json!({ "name": name, "state": state, "bytes": bytes, "needed_by": needed_by, "folder": folder }));
    }
    output.print(&text, &json!({ "version": 1, "models": listed }))?;
    Ok(listed.iter().all(|model| model["state"] != "damaged"))
}
