//! Pinned files from the Hugging Face hub, kept in the cache that the user's other tools share.

use crate::error::OrModelError;
use crate::progress::Progress;
use crate::{Error, Result};
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError};
use indicatif::ProgressBar;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// A download that gets no byte for so long has stalled.
const SILENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Source {
    pub repository: String,
    pub revision: String,
    pub files: BTreeMap<String, Pin>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Pin {
    bytes: u64,
    sha256: String,
}

impl Source {
    /// Changes whenever any of the files would.
    pub fn hash(&self) -> String {
        crate::hash::of_parts(self.files.values().map(|pin| &pin.sha256))
    }

    /// The folder that holds every file, each checked against its pin.
    pub fn fetch(&self, progress: &Progress) -> Result<PathBuf> {
        let (owner, name) = hf_hub::split_id(&self.repository);
        let repository = client()?.model(owner, name);
        let bytes = self.files.values().map(|pin| pin.bytes).sum();
        let meter =
            Arc::new(Meter { progress: progress.clone(), name: self.repository.clone(), bytes, bar: OnceLock::new() });
        let mut folder = PathBuf::new();
        for (file, pin) in &self.files {
            let download = |afresh: bool| {
                let request = repository.download_file().filename(file).revision(&self.revision).force_download(afresh);
                request.progress(meter.clone()).send().map_err(|cause| failure(&self.repository, &cause))
            };
            let mut path = download(false)?;
            // hf-hub keeps whatever a server sent, an error page included.
            if !pin.matches(&path) {
                path = download(true)?;
            }
            if !pin.matches(&path) {
                return Err(Error::Model(format!(
                    "{file} of {} arrived damaged twice; try again later.",
                    self.repository
                )));
            }
            folder = path.ancestors().nth(Path::new(file).components().count()).unwrap_or(&path).to_owned();
        }
        Ok(folder)
    }
}

/// A file that the user names, which has no pin. A copy that is already here is used.
pub(super) fn unpinned(owner: &str, name: &str, file: &str, progress: &Progress) -> Result<PathBuf> {
    let (repository, name) = (client()?.model(owner, name), format!("{owner}/{name}"));
    let meter = Arc::new(Meter { progress: progress.clone(), name: name.clone(), bytes: 0, bar: OnceLock::new() });
    let download = |is_here: bool| {
        repository.download_file().filename(file).local_files_only(is_here).progress(meter.clone()).send()
    };
    download(true).or_else(|_| download(false)).map_err(|cause| failure(&name, &cause))
}

fn client() -> Result<hf_hub::HFClientSync> {
    let patient = reqwest::Client::builder().user_agent("storyworld").connect_timeout(SILENCE).read_timeout(SILENCE);
    let mut builder =
        HFClient::builder().client(patient.build().or_could_not("set up a download")?).retry_max_attempts(2);
    // hf-hub knows no home but HOME, which Windows lacks.
    let is_placed =
        ["HOME", "HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"].iter().any(|name| std::env::var_os(name).is_some());
    if let Some(home) = dirs::home_dir().filter(|_| !is_placed) {
        builder = builder.cache_dir(home.join(".cache/huggingface/hub"));
    }
    builder.build_sync().or_could_not("set up a download")
}

fn failure(name: &str, cause: &HFError) -> Error {
    Error::Model(if matches!(cause, HFError::Request { .. }) {
        format!(
            "Could not reach the model hub to download {name}; the first run needs a network connection, and later ones do not."
        )
    } else {
        format!("Could not download {name}: {cause}.")
    })
}

impl Pin {
    fn matches(&self, path: &Path) -> bool {
        crate::hash::of_file(path).is_ok_and(|hash| hash == self.sha256)
    }
}

/// Says nothing until the hub answers, so that having no network is one sentence.
struct Meter {
    progress: Progress,
    name: String,
    bytes: u64,
    bar: OnceLock<ProgressBar>,
}

impl ProgressHandler for Meter {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        // A file that is already in the cache only completes.
        if matches!(event, DownloadEvent::Complete) {
            return;
        }
        let bar = self.bar.get_or_init(|| {
            let size = if self.bytes > 0 { format!(" ({} MB)", self.bytes.div_ceil(1_000_000)) } else { String::new() };
            self.progress.say(&format!("Downloading {}{size}, once only.", self.name));
            self.progress.bytes("Downloading", self.bytes)
        });
        match event {
            DownloadEvent::Start { total_bytes, .. } => bar.set_length(*total_bytes),
            DownloadEvent::Progress { files } => bar.set_position(files.iter().map(|file| file.bytes_completed).sum()),
            DownloadEvent::AggregateProgress { bytes_completed, .. } => bar.set_position(*bytes_completed),
            DownloadEvent::Complete => {}
        }
    }
}
