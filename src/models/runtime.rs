//! ONNX Runtime, loaded at run time.

use super::Models;
use super::native::Native;
use crate::Result;
use crate::error::OrModelError;
use ort::environment::Environment;
use ort::session::Session;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use tokenizers::Tokenizer;

pub(crate) const ONNX_RUNTIME: Native = Native {
    name: "ONNX Runtime",
    package: "onnxruntime",
    // Later versions send telemetry by default.
    version: "1.28.0",
    variable: "ORT_DYLIB_PATH",
    folder: "onnxruntime/capi",
    builds: [
        ("libonnxruntime.so.1.28.0", "aa4079d18f4ea7a5f3a94d80cd4bbe0f2740436626622d64d793803a20381083"),
        ("libonnxruntime.so.1.28.0", "23a37c2994bc273e1d59a4f49af6cba5bf1cfbc29f04907ec27df375aba50a7d"),
        ("libonnxruntime.1.28.0.dylib", "99909e99214e31fe2296c9f7fae5abc2eaf0145342efe8b0a6ed82e9ddb0a0a0"),
        ("onnxruntime.dll", "14e186627f109a15f28f0b36f6e8ea07c79eac666818e63c39a9792f415bf649"),
    ],
};

pub(super) fn library(models: &Models) -> Result<PathBuf> {
    ONNX_RUNTIME.library(models)
}

fn environment(library: &Path) -> Result<&'static Environment> {
    static ENVIRONMENT: OnceLock<std::result::Result<Environment, String>> = OnceLock::new();
    let started = ENVIRONMENT.get_or_init(|| {
        let builder = ort::init_from(library).map_err(|cause| cause.to_string())?;
        builder.with_telemetry(false).build().map_err(|cause| cause.to_string())
    });
    started.as_ref().or_could_not("load ONNX Runtime")
}

fn loading(folder: &Path) -> String {
    format!("load the model in {} (delete that folder and it will be made again)", folder.display())
}

pub(super) fn session(folder: &Path, threads: usize, models: &Models) -> Result<Session> {
    let task = loading(folder);
    Session::builder(environment(&library(models)?)?)
        .or_could_not(&task)?
        .with_intra_threads(threads)
        .or_could_not(&task)?
        // Spinning threads collapse when another process takes a core.
        .with_intra_op_spinning(false)
        .or_could_not(&task)?
        // It would keep a plan for each length of text.
        .with_memory_pattern(false)
        .or_could_not(&task)?
        // Each is passed over if the runtime was built without it, as the one that we fetch is.
        .with_execution_providers([
            #[cfg(feature = "cuda")]
            ort::ep::CUDA::default().build(),
            #[cfg(feature = "metal")]
            ort::ep::CoreML::default().build(),
        ])
        .or_could_not(&task)?
        .commit_from_file(folder.join("model.onnx"))
        .or_could_not(&task)
}

pub(super) fn tokenizer(folder: &Path) -> Result<Tokenizer> {
    let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json")).or_could_not(&loading(folder))?;
    // Story text that spells a control token stays text.
    tokenizer.with_padding(None).set_encode_special_tokens(true);
    Ok(tokenizer)
}
