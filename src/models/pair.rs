//! A model in ONNX Runtime that reads two texts together.

use super::{Models, runtime};
use crate::Result;
use crate::error::OrModelError;
use ort::session::Session;
use ort::value::Tensor;
use std::path::Path;
use tokenizers::{Encoding, Tokenizer, TruncationDirection, TruncationParams};

pub(super) struct PairModel {
    session: Session,
    tokenizer: Tokenizer,
}

impl PairModel {
    /// A pair of more than `most_tokens` loses the start of its longer text.
    pub fn load(folder: &Path, most_tokens: usize, models: &Models) -> Result<Self> {
        let (session, mut tokenizer) = (runtime::session(folder, models.threads, models)?, runtime::tokenizer(folder)?);
        let truncation =
            TruncationParams { max_length: most_tokens, direction: TruncationDirection::Left, ..Default::default() };
        tokenizer.with_truncation(Some(truncation)).or_could_not("limit the length of a pair")?;
        Ok(Self { session, tokenizer })
    }

    pub fn knows(&self, token: &str) -> bool {
        self.tokenizer.token_to_id(token).is_some()
    }

    /// The logits.
    pub fn run(&mut self, first: &str, second: &str) -> Result<Vec<f32>> {
        Ok(self.run_with_tokens(first, second)?.0)
    }

    pub fn run_with_tokens(&mut self, first: &str, second: &str) -> Result<(Vec<f32>, Encoding)> {
        const TASK: &str = "run a model in ONNX Runtime";
        let encoded = self.tokenizer.encode((first, second), true).or_could_not(TASK)?;
        let mut inputs = Vec::new();
        for input in self.session.inputs() {
            let values = match input.name() {
                "attention_mask" => encoded.get_attention_mask(),
                "token_type_ids" => encoded.get_type_ids(),
                _ => encoded.get_ids(),
            };
            let values: Vec<i64> = values.iter().map(|&value| value.into()).collect();
            inputs.push((input.name().to_owned(), Tensor::from_array(([1, values.len()], values)).or_could_not(TASK)?));
        }
        let outputs = self.session.run(inputs).or_could_not(TASK)?;
        Ok((outputs[0].try_extract_tensor::<f32>().or_could_not(TASK)?.1.to_vec(), encoded))
    }
}
