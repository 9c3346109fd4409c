//! Native libraries, from their makers' Python wheels. The user's own pip fetches them, which honours
//! their mirror; no Python code from a wheel is run.

use super::Models;
use crate::error::OrModelError;
use crate::{Error, Result, hash};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each system, and what pip calls it.
const PLATFORMS: [(&str, &str, &str); 4] = [
    ("linux", "x86_64", "manylinux_2_28_x86_64"),
    ("linux", "aarch64", "manylinux_2_28_aarch64"),
    ("macos", "aarch64", "macosx_14_0_arm64"),
    ("windows", "x86_64", "win_amd64"),
];

pub(crate) struct Native {
    pub name: &'static str,
    pub package: &'static str,
    pub version: &'static str,
    /// Names the user's own copy, which wins.
    pub variable: &'static str,
    /// Where the library is in the wheel.
    pub folder: &'static str,
    /// Its file and SHA-256 on each of `PLATFORMS`.
    pub builds: [(&'static str, &'static str); 4],
}

impl Native {
    pub fn folder_name(&self) -> String {
        format!("{}-{}", self.package, self.version)
    }

    /// The library that the user names, the one beside the program, or else ours, fetched first if need be.
    pub fn library(&self, models: &Models) -> Result<PathBuf> {
        let Self { name, variable, .. } = self;
        if let Some(own) = std::env::var_os(variable).filter(|path| !path.is_empty()) {
            return Ok(own.into());
        }
        let is_this =
            |(os, arch, _): &(&str, &str, &str)| (*os, *arch) == (std::env::consts::OS, std::env::consts::ARCH);
        let index = PLATFORMS.iter().position(is_this).ok_or_else(|| {
            Error::Model(format!("There is no {name} to fetch for this system; set {variable} to your own."))
        })?;
        let (file, sha256) = self.builds[index];
        let beside = std::env::current_exe().and_then(|program| program.canonicalize());
        if let Some(shipped) = beside.ok().map(|program| program.with_file_name(file)).filter(|path| path.is_file()) {
            return Ok(shipped);
        }
        let folder = models.once(&self.folder_name(), |draft| {
            let library = self.download(PLATFORMS[index].2, file, draft)?;
            if hash::sha256(&library) != sha256 {
                return Err(Error::Model(format!("The {name} that pip fetched is not its makers' build.")));
            }
            std::fs::write(draft.join(file), library).or_could_not(&format!("save {name}"))
        })?;
        Ok(folder.join(file))
    }

    fn download(&self, platform: &str, file: &str, draft: &Path) -> Result<Vec<u8>> {
        let Self { name, package, version, variable, folder, .. } = self;
        let task = format!("unpack {name}");
        let fetched = Command::new(if cfg!(windows) { "python" } else { "python3" })
            .args("-m pip download --retries=2 --no-deps --only-binary=:all: --python-version=3.11 --dest=.".split(' '))
            .args(["--platform", platform, &format!("{package}=={version}")])
            // `-m` imports from the current folder, which must not be the user's.
            .current_dir(draft)
            .output();
        if !fetched.is_ok_and(|output| output.status.success()) {
            return Err(Error::Model(format!(
                "Could not download {name}; its first use needs a network connection and Python's pip, or {variable} set to the library."
            )));
        }
        let saved = std::fs::read_dir(draft).or_could_not(&task)?.flatten().next();
        let wheel = saved.ok_or("pip saved nothing").or_could_not(&task)?.path();
        let mut library = Vec::new();
        let mut archive = zip::ZipArchive::new(std::fs::File::open(&wheel).or_could_not(&task)?).or_could_not(&task)?;
        archive
            .by_name(&format!("{folder}/{file}"))
            .or_could_not(&task)?
            .read_to_end(&mut library)
            .or_could_not(&task)?;
        drop(archive);
        std::fs::remove_file(wheel).or_could_not(&task)?;
        Ok(library)
    }
}
