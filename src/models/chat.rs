//! One question to an instruction-tuned model, and its likeliest reply.

use super::hub::Source;
use super::llama::{LanguageModel, Step};
use super::{Models, gguf};
use crate::Result;
use crate::definitions::Definitions;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    #[serde(rename = "version")]
    _version: u32,
    source: Source,
}

pub(crate) struct Chat(LanguageModel);

impl Chat {
    pub fn load(definitions: &Definitions, models: &Models) -> Result<Self> {
        let Manifest { source, .. } = definitions.toml("prompts/model.toml")?;
        LanguageModel::load(&gguf::file(&source, None, models)?, models.threads).map(Self)
    }

    /// The reply is made to begin with `opening`. In ChatML, where the start token opens a turn and the end token closes it.
    pub fn reply(&self, message: &str, opening: &str, most_tokens: usize) -> Result<String> {
        let Self(model) = self;
        let (start, end) = (vec![model.start()], vec![model.end()]);
        let asked = model.tokens(format!("user\n{message}").as_bytes());
        let mut pending = [
            start.clone(),
            asked,
            end,
            model.tokens(b"\n"),
            start,
            model.tokens(format!("assistant\n{opening}").as_bytes()),
        ]
        .concat();
        let (mut decoder, pieces, mut written, mut length) =
            (model.decoder()?, model.pieces(), opening.as_bytes().to_vec(), 0);
        for _ in 0..most_tokens {
            decoder.feed(&Step::run(&pending, length, 0))?;
            let chances = decoder.probabilities(pending.len() - 1);
            let best = (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b]));
            let Some(best) = best.filter(|&best| best != model.end()) else { break };
            written.extend(&pieces[best]);
            (length, pending) = (length + pending.len(), vec![best]);
        }
        Ok(String::from_utf8_lossy(&written).into_owned())
    }
}
