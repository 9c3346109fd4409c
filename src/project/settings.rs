//! `storyworld.toml`, which spares the flags. It may have come with someone else's manuscript, so it
//! cannot name an endpoint or a model.

use crate::Result;
use crate::definitions::parse_toml;
use serde::Deserialize;
use std::path::{Path, PathBuf};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    pub story: Vec<PathBuf>,
    pub premise: Option<PathBuf>,
    #[serde(default)]
    pub canon: Vec<PathBuf>,
    pub bible: Option<PathBuf>,
    pub schema: Option<String>,
    #[serde(alias = "min-confidence")]
    pub min_confidence: Option<f64>,
    #[serde(default)]
    pub physics: bool,
    pub threads: Option<usize>,
    pub author: Option<String>,
}

impl Settings {
    /// Those of `folder`, with its paths made usable from anywhere.
    pub fn of(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(super::SETTINGS);
        let Some(text) = super::read(&path)? else { return Ok(None) };
        let mut settings: Self = parse_toml(&path.to_string_lossy(), &text)?;
        let Self { story, premise, canon, bible, schema, .. } = &mut settings;
        for path in story.iter_mut().chain(premise).chain(canon).chain(bible) {
            *path = folder.join(&path);
        }
        if let Some(file) = schema.as_mut().filter(|schema| schema.ends_with(".toml")) {
            *file = folder.join(&file).to_string_lossy().into_owned();
        }
        Ok(Some(settings))
    }
}
