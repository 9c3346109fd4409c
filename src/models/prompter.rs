//! The model that prompts are put to: one that is known by name, any GGUF file, or a server's.

use super::endpoint::{Endpoint, Outcome};
use super::hub::{self, Source};
use super::llama::LanguageModel;
use super::writer::{Next, Sampling, Writer, Written};
use super::{Models, gguf};
use crate::definitions::Definitions;
use crate::store::Cache;
use crate::workers::Done;
use crate::{Error, Options, Result, hash};
use serde::Deserialize;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// A file is known by its size and this many of its last bytes, since hashing it all takes a minute.
const SAMPLED_BYTES: u64 = 1 << 20;
const SERVED_TOKENS: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    source: Vec<Source>,
}

enum Place {
    Known(Source),
    File(PathBuf),
    Served(Endpoint, String),
    /// Only its recorded answers are at hand.
    Absent,
}

/// How a reply is written. An embedded model's begins with `opening`, and ends after a line that starts as `last_line`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Manner<'a> {
    pub opening: &'a str,
    pub most_tokens: usize,
    pub temperature: f64,
    pub last_line: Option<&'a str>,
}

pub(crate) struct Prompter {
    /// All that its answers depend on.
    pub name: String,
    place: Place,
    models: Models,
}

/// The models that are known by name, the default first.
pub(crate) fn known(definitions: &Definitions) -> Result<Vec<Source>> {
    definitions.toml("prompts/model.toml").map(|manifest: Manifest| manifest.source)
}

impl Prompter {
    pub fn new(options: &Options, definitions: &Definitions, models: &Models) -> Result<Self> {
        let known = known(definitions)?;
        let spec = options.model.as_deref();
        let is_named = |source: &Source| spec.is_none_or(|spec| spec.eq_ignore_ascii_case(&source.repository));
        let (name, place) = match (&options.replayed_model, &options.endpoint, known.into_iter().find(is_named)) {
            (Some(name), ..) => (name.clone(), Place::Absent),
            (_, Some(url), _) => {
                let endpoint = Endpoint::new(url, options.timeout, options.requests)?;
                let model = spec.map_or_else(|| endpoint.only_model(), |name| Ok(name.to_owned()))?;
                (format!("{model} at {}", endpoint.address()), Place::Served(endpoint, model))
            }
            (.., Some(source)) => (format!("{}@{}", source.repository, source.revision), Place::Known(source)),
            _ => {
                let path = gguf_file(spec.unwrap_or_default(), models)?;
                (name_of(&path)?, Place::File(path))
            }
        };
        Ok(Self { name, place, models: models.clone() })
    }

    /// The server and the name of its model, if the model is not embedded.
    pub fn server(&self) -> Option<(&Endpoint, &str)> {
        if let Place::Served(endpoint, model) = &self.place { Some((endpoint, model)) } else { None }
    }

    pub fn load(&self) -> Result<LanguageModel> {
        match &self.place {
            Place::Known(source) => LanguageModel::load(&gguf::file(source, None, &self.models)?, &self.models),
            Place::File(path) => LanguageModel::load(path, &self.models).map_err(|cause| match cause {
                Error::Input(_) => cause,
                _ => Error::Model(format!("{} is damaged, or of a kind that llama.cpp cannot load.", path.display())),
            }),
            Place::Served(..) | Place::Absent => Err(super::not_recorded()),
        }
    }

    /// The likeliest reply to each message. An embedded model's is made to begin with `opening`.
    pub fn reply(
        &self,
        messages: &[&str],
        opening: &str,
        most_tokens: usize,
        done: Done<Outcome<Written>>,
    ) -> Result<()> {
        self.write(messages, Manner { opening, most_tokens, ..Manner::default() }, done)
    }

    /// Replies that are kept in the cache.
    pub fn replies(&self, messages: &[String], manner: Manner, cache: &Cache) -> Result<Vec<Outcome<Written>>> {
        let key = |message: &String| hash::of_parts([&self.name, &format!("{manner:?}"), message]);
        let keys: Vec<String> = messages.iter().map(key).collect();
        let replies = cache.remember_all(&keys, &self.models.progress, "Asking", Outcome::is_ok, |missing, done| {
            self.write(&missing.iter().map(|&index| messages[index].as_str()).collect::<Vec<_>>(), manner, done)
        })?;
        Ok(replies.into_iter().map(|reply| reply.unwrap_or_else(|| Err("the model gave no reply".into()))).collect())
    }

    fn write(&self, messages: &[&str], manner: Manner, done: Done<Outcome<Written>>) -> Result<()> {
        let Manner { opening, most_tokens, temperature, last_line } = manner;
        let sampling = Sampling { temperature, seed: (temperature * 100.0) as u64, ..Sampling::GREEDY };
        if let Some((endpoint, model)) = self.server() {
            // A served model may think first, and is not stopped at the last line. One that never gets there has failed.
            let room = if last_line.is_some() { most_tokens.max(SERVED_TOKENS) } else { most_tokens };
            let is_whole =
                |written: &Written| !written.is_cut || last_line.is_none_or(|start| written.text.contains(start));
            let whole =
                |written: Written| Some(written).filter(is_whole).ok_or_else(|| "the reply was cut off".to_owned());
            let ask = |message: &&str| Ok(endpoint.chat(model, &[("user", message)], room, sampling)?.and_then(whole));
            return endpoint.each(messages, ask, done);
        }
        let model = self.load()?;
        // A small model keeps to a pattern of lines far better as a document than in a chat.
        let prompt = |message: &&str| {
            if last_line.is_some() {
                model.opening(&format!("{message}{opening}"))
            } else {
                model.turn(message, opening)
            }
        };
        let prompts: Vec<_> = messages.iter().map(prompt).collect();
        let rule = |written: &[u8]| {
            let text = format!("{opening}{}", String::from_utf8_lossy(written));
            let is_last = |line: &str| last_line.is_some_and(|start| line.starts_with(start)) && line.ends_with('\n');
            if text.split_inclusive('\n').any(is_last) { Next::Stop } else { Next::Go }
        };
        Writer::new(&model)?.write_all(&prompts, (most_tokens, sampling), &rule, &mut |index, written| {
            let opened = |written: Written| Written { text: format!("{opening}{}", written.text), ..written };
            done(index, written.map(opened).map_err(|cause| cause.to_string()))
        })
    }

    /// How likely the model is to answer "Yes" and not "No". A server gives only its answer.
    pub fn agreement(&self, messages: &[&str], done: Done<Outcome<f32>>) -> Result<()> {
        if self.server().is_some() {
            let word = |written: Written| match crate::english::words::split(&written.text).first() {
                Some(word) if ["yes", "no"].contains(&word.lower.as_str()) => Ok(f32::from(word.lower == "yes")),
                _ => Err("the model said neither yes nor no".to_owned()),
            };
            return self.reply(messages, "", 8, &mut |index, reply| done(index, reply.and_then(word)));
        }
        let model = self.load()?;
        let (mut writer, [yes, no]) =
            (Writer::new(&model)?, ["Yes", "No"].map(|word| model.tokens(word.as_bytes())[0]));
        for (index, message) in messages.iter().enumerate() {
            let chance =
                writer.logits(&model.turn(message, "")).map(|logits| 1.0 / (1.0 + (logits[no] - logits[yes]).exp()));
            done(index, chance.map_err(|cause| cause.to_string()))?;
        }
        Ok(())
    }
}

/// A path, or `OWNER/REPOSITORY/FILE.gguf` on the hub.
fn gguf_file(spec: &str, models: &Models) -> Result<PathBuf> {
    match spec.splitn(3, '/').collect::<Vec<_>>()[..] {
        _ if Path::new(spec).exists() => Ok(spec.into()),
        _ if crate::english::phrases!(r"\d{5}-of-\d{5}\.gguf").is_match(spec) => Err(Error::Input(format!(
            "\"{spec}\" is one part of a split model; download them all, and give the path of the first."
        ))),
        [owner, name, file] if file.ends_with(".gguf") && !owner.is_empty() && !Path::new(owner).exists() => {
            hub::unpinned(owner, name, file, &models.progress)
        }
        _ => Err(Error::Input(format!(
            "There is no model \"{spec}\"; give a GGUF file, or OWNER/REPOSITORY/FILE.gguf on the hub."
        ))),
    }
}

fn name_of(path: &Path) -> Result<String> {
    let sample = || {
        let (mut file, mut magic, mut tail) = (std::fs::File::open(path)?, [0; 4], Vec::new());
        let size = file.metadata()?.len();
        (&mut file).take(4).read_exact(&mut magic[..size.min(4) as usize])?;
        file.seek(SeekFrom::Start(size.saturating_sub(SAMPLED_BYTES)))?;
        file.read_to_end(&mut tail)?;
        Ok((magic, hash::of_parts([&size.to_le_bytes()[..], &tail])))
    };
    match sample().map_err(|cause| Error::unreadable(path, &cause))? {
        ([b'G', b'G', b'U', b'F'], hash) => {
            Ok(format!("{}@{}", path.file_name().unwrap_or_default().display(), &hash[..16]))
        }
        _ => Err(Error::Input(format!("{} is not a GGUF file.", path.display()))),
    }
}
