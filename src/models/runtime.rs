//! ONNX Runtime, from its makers' Python wheel. The user's own pip fetches it, which honours
//! their mirror; no Python code from it is run.

use super::Models;
use crate::error::OrModelError;
use crate::{Error, Result, hash};
use ort::environment::Environment;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// Later versions send telemetry by default.
const VERSION: &str = "1.28.0";

struct Build {
    platform: &'static str,
    library: &'static str,
    sha256: &'static str,
}

fn build() -> Option<Build> {
    let (platform, library, sha256) = match (std::env::consts::OS, std::env::consts::ARCH) {
        ("linux", "x86_64") => (
            "manylinux_2_28_x86_64",
            "libonnxruntime.so.1.28.0",
            "aa4079d18f4ea7a5f3a94d80cd4bbe0f2740436626622d64d793803a20381083",
        ),
        ("linux", "aarch64") => (
            "manylinux_2_28_aarch64",
            "libonnxruntime.so.1.28.0",
            "23a37c2994bc273e1d59a4f49af6cba5bf1cfbc29f04907ec27df375aba50a7d",
        ),
        ("macos", "aarch64") => (
            "macosx_14_0_arm64",
            "libonnxruntime.1.28.0.dylib",
            "99909e99214e31fe2296c9f7fae5abc2eaf0145342efe8b0a6ed82e9ddb0a0a0",
        ),
        ("windows", "x86_64") => {
            ("win_amd64", "onnxruntime.dll", "14e186627f109a15f28f0b36f6e8ea07c79eac666818e63c39a9792f415bf649")
        }
        _ => return None,
    };
    Some(Build { platform, library, sha256 })
}

/// The library that the user names, or else ours, fetched first if need be.
pub(super) fn library(models: &Models) -> Result<PathBuf> {
    if let Some(own) = std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()) {
        return Ok(own.into());
    }
    let build = build().ok_or_else(|| {
        Error::Model("There is no ONNX Runtime to fetch for this system; set ORT_DYLIB_PATH to your own.".into())
    })?;
    let folder = models.once(&format!("onnxruntime-{VERSION}"), |draft| {
        let library = download(&build, draft)?;
        if hash::sha256(&library) != build.sha256 {
            return Err(Error::Model("The ONNX Runtime that pip fetched is not its makers' build.".into()));
        }
        std::fs::write(draft.join(build.library), library).or_could_not("save ONNX Runtime")
    })?;
    Ok(folder.join(build.library))
}

fn download(build: &Build, draft: &Path) -> Result<Vec<u8>> {
    const TASK: &str = "unpack ONNX Runtime";
    let fetched = Command::new(if cfg!(windows) { "python" } else { "python3" })
        .args([
            "-m",
            "pip",
            "download",
            "--retries=2",
            "--no-deps",
            "--only-binary=:all:",
            "--python-version=3.11",
            "--dest=.",
        ])
        .args(["--platform", build.platform, &format!("onnxruntime=={VERSION}")])
        // `-m` imports from the current folder, which must not be the user's.
        .current_dir(draft)
        .output();
    if !fetched.is_ok_and(|output| output.status.success()) {
        return Err(Error::Model(
            "Could not download ONNX Runtime; the first run needs a network connection and Python's pip, or ORT_DYLIB_PATH set to the library.".into(),
        ));
    }
    let wheel = std::fs::read_dir(draft)
        .or_could_not(TASK)?
        .flatten()
        .next()
        .ok_or("pip saved nothing")
        .or_could_not(TASK)?
        .path();
    let mut library = Vec::new();
    let mut archive = zip::ZipArchive::new(std::fs::File::open(&wheel).or_could_not(TASK)?).or_could_not(TASK)?;
    archive
        .by_name(&format!("onnxruntime/capi/{}", build.library))
        .or_could_not(TASK)?
        .read_to_end(&mut library)
        .or_could_not(TASK)?;
    drop(archive);
    std::fs::remove_file(wheel).or_could_not(TASK)?;
    Ok(library)
}

pub(super) fn environment(library: &Path) -> Result<&'static Environment> {
    static ENVIRONMENT: OnceLock<std::result::Result<Environment, String>> = OnceLock::new();
    let started = ENVIRONMENT.get_or_init(|| {
        let builder = ort::init_from(library).map_err(|cause| cause.to_string())?;
        builder.with_telemetry(false).build().map_err(|cause| cause.to_string())
    });
    started.as_ref().or_could_not("load ONNX Runtime")
}
