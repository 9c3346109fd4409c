//! The schemas, manifests, adapters, prompts and logic modules that are compiled in, and the user's own.

use crate::{Error, Result};
use serde::de::DeserializeOwned;
use std::borrow::Cow;
use std::path::PathBuf;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => { &[$(($name, include_bytes!(concat!("../", $name)))),*] };
}

const BUILT_IN: &[(&str, &[u8])] = built_in![
    "adapters/fiction.safetensors",
    "adapters/fiction.toml",
    "adapters/second-look.safetensors",
    "adapters/second-look.toml",
    "adapters/translator.safetensors",
    "adapters/translator.toml",
    "asp_modules/actions.lp",
    "asp_modules/age.lp",
    "asp_modules/attributes.lp",
    "asp_modules/calendar.lp",
    "asp_modules/chains.lp",
    "asp_modules/counting.lp",
    "asp_modules/deduction.lp",
    "asp_modules/event_calculus.lp",
    "asp_modules/family.lp",
    "asp_modules/grid.lp",
    "asp_modules/indefinite.lp",
    "asp_modules/induction.lp",
    "asp_modules/inference.lp",
    "asp_modules/life.lp",
    "asp_modules/location.lp",
    "asp_modules/motives.lp",
    "asp_modules/orders.lp",
    "asp_modules/paths.lp",
    "asp_modules/planning.lp",
    "asp_modules/position.lp",
    "asp_modules/possession.lp",
    "asp_modules/relatives.lp",
    "asp_modules/size.lp",
    "asp_modules/time.lp",
    "nli_models/bart-large-mnli.toml",
    "nli_models/deberta-v3-nli.toml",
    "nli_models/roberta-squad2.toml",
    "prompts/abstract.txt",
    "prompts/answer.txt",
    "prompts/babi-plain.txt",
    "prompts/babi-steps.txt",
    "prompts/comment.txt",
    "prompts/examples/babi.txt",
    "prompts/examples/fiction.txt",
    "prompts/examples/re3.txt",
    "prompts/grounded.txt",
    "prompts/induce.txt",
    "prompts/list-errors.txt",
    "prompts/model.toml",
    "prompts/physics-examples.txt",
    "prompts/questions.txt",
    "prompts/re3-asking.txt",
    "prompts/served.txt",
    "prompts/specific.txt",
    "world_schemas/babi.toml",
    "world_schemas/fiction.toml",
    "world_schemas/logic.toml",
    "world_schemas/physics.toml",
    "world_schemas/re3.toml",
];

/// A file under `overrides` wins over the built-in file of the same name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Definitions {
    pub overrides: Option<PathBuf>,
}

impl Definitions {
    pub fn bytes(&self, name: &str) -> Result<Cow<'static, [u8]>> {
        let own = self.overrides.as_ref().map(|folder| folder.join(name));
        if let Some(path) = own.filter(|path| path.exists()) {
            return std::fs::read(&path).map(Cow::Owned).map_err(|cause| Error::unreadable(&path, &cause));
        }
        let found = BUILT_IN.iter().find(|(path, _)| *path == name);
        found.map(|(_, bytes)| Cow::Borrowed(*bytes)).ok_or_else(|| Error::Definition(format!("There is no {name}.")))
    }

    pub fn text(&self, name: &str) -> Result<String> {
        String::from_utf8(self.bytes(name)?.into_owned())
            .map_err(|_| Error::Definition(format!("{name} is not UTF-8 text.")))
    }

    /// The names of the built-in files of a folder, without their endings.
    pub fn built_in(folder: &str) -> Vec<&'static str> {
        BUILT_IN.iter().filter_map(|(path, _)| path.strip_prefix(folder)?.split('.').next()).collect()
    }

    /// Of the logic modules in use.
    pub fn rules_hash(&self) -> String {
        let modules = BUILT_IN.iter().filter(|(name, _)| name.ends_with(".lp"));
        crate::hash::of_parts(modules.filter_map(|(name, _)| self.bytes(name).ok()))[..16].to_owned()
    }

    pub fn toml<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        parse_toml(name, &self.text(name)?)
    }
}

/// Parses a file of format version 1, the only one so far.
pub(crate) fn parse_toml<T: DeserializeOwned>(name: &str, text: &str) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: toml::Spanned<u32>,
    }
    let located =
        |cause: toml::de::Error| mistake(name, text, cause.span().map_or(0, |span| span.start), cause.message());
    let Versioned { version } = toml::from_str(text).map_err(located)?;
    if *version.get_ref() != 1 {
        let problem = format!("this release reads version 1, not {}", version.get_ref());
        return Err(mistake(name, text, version.span().start, &problem));
    }
    toml::from_str(text).map_err(located)
}

pub(crate) fn mistake(name: &str, text: &str, offset: usize, problem: &str) -> Error {
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    Error::Definition(format!("{name}, line {line}: {}.", problem.trim().replace('\n', "; ")))
}
