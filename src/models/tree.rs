//! The trained reader's model in ONNX Runtime. Its text is a tree: sequences branch off, and share what went before.

use super::adapter::Adapter;
use super::llama::{Step, Token};
use super::product::FORMAT;
use super::smollm::{self, Config};
use super::{Models, runtime};
use crate::Result;
use crate::error::OrModelError;
use crate::progress::Progress;
use ort::memory::Allocator;
use ort::session::Session;
use ort::value::{DynValue, Tensor};
use std::path::PathBuf;
use tokenizers::Tokenizer;

/// The tokens that all sequences may hold together.
pub(crate) const ROOM: usize = 4096;
/// Tokens read in one run. More would no longer fit the processor's cache.
const AT_ONCE: usize = 192;
/// Added to the attention for a token of another branch.
const UNSEEN: f32 = -1e9;
const TASK: &str = "run the reader";

pub(crate) fn folder_name(adapter: &Adapter) -> String {
    format!("reader-{}-{FORMAT}", adapter.hash)
}

/// The model's folder, fetched and made first if need be.
pub(crate) fn prepare(adapter: &Adapter, models: &Models) -> Result<PathBuf> {
    super::llama::check_processor()?;
    models.once(&folder_name(adapter), |draft| {
        smollm::build(&adapter.base.fetch(&models.progress)?, adapter, draft, &models.progress)
    })
}

pub(crate) struct Tree {
    /// The bytes of every token. A control token has none.
    pub pieces: Vec<Vec<u8>>,
    session: Session,
    tokenizer: Tokenizer,
    config: Config,
    progress: Progress,
    /// Each layer's keys and values for the `size` tokens so far, and each sequence's places among those.
    memory: Vec<DynValue>,
    size: usize,
    sequences: Vec<Vec<usize>>,
}

/// What the model made of one step.
pub(crate) struct Seen {
    /// The last layer's.
    pub state: Vec<f32>,
    logits: Vec<f32>,
}

impl Seen {
    /// Of each token coming next, if the step wanted logits.
    pub fn probabilities(&self) -> Vec<f32> {
        let highest = self.logits.iter().copied().fold(f32::MIN, f32::max);
        // Most of the vocabulary is too unlikely to be worth an exponential.
        let weight = |gap: f32| if gap > -14.0 { gap.exp() } else { 0.0 };
        let mut weights: Vec<f32> = self.logits.iter().map(|logit| weight(logit - highest)).collect();
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        weights
    }
}

/// The tokenizer spells a byte as itself where that is printable, and the others as the letters from U+0100 on.
fn pieces(tokenizer: &Tokenizer) -> Vec<Vec<u8>> {
    let others: Vec<u8> = (0..=255).filter(|byte| !matches!(byte, 33..=126 | 161..=172 | 174..)).collect();
    let byte = |letter: char| u8::try_from(letter).ok().or_else(|| others.get(letter as usize - 256).copied());
    let controls = tokenizer.get_added_tokens_decoder();
    let spelling = |token: u32| tokenizer.id_to_token(token).filter(|_| !controls.contains_key(&token));
    (0..tokenizer.get_vocab_size(true) as u32)
        .map(|token| spelling(token).unwrap_or_default().chars().filter_map(byte).collect())
        .collect()
}

impl Tree {
    pub fn load(adapter: &Adapter, threads: usize, models: &Models) -> Result<Self> {
        let folder = prepare(adapter, models)?;
        let tokenizer = runtime::tokenizer(&folder)?;
        Ok(Self {
            pieces: pieces(&tokenizer),
            session: runtime::session(&folder, threads, models)?,
            tokenizer,
            config: Config::of(&folder)?,
            progress: models.progress.clone(),
            memory: Vec::new(),
            size: 0,
            sequences: vec![Vec::new()],
        })
    }

    pub fn start(&self) -> Token {
        self.config.bos_token_id as Token
    }

    pub fn tokens(&self, text: &str) -> Result<Vec<Token>> {
        let encoded = self.tokenizer.encode_fast(text, false).or_could_not(TASK)?;
        Ok(encoded.get_ids().iter().map(|&token| token as Token).collect())
    }

    /// A line and its line break, encoded apart as in training.
    pub fn line(&self, text: &str) -> Result<Vec<Token>> {
        Ok([self.tokens(text)?, self.tokens("\n")?].concat())
    }

    /// Leaves only sequence 0, and that empty.
    pub fn clear(&mut self) {
        (self.memory, self.size, self.sequences) = (Vec::new(), 0, vec![Vec::new()]);
    }

    pub fn sequences(&self) -> usize {
        self.sequences.len()
    }

    /// A new sequence, of the first `length` tokens of `from`.
    pub fn branch(&mut self, from: usize, length: usize) -> usize {
        self.sequences.push(self.sequences[from][..length].to_vec());
        self.sequences.len() - 1
    }

    /// After a failure it must be cleared.
    pub fn feed(&mut self, steps: &[Step]) -> Result<Vec<Seen>> {
        (self.size + steps.len() <= ROOM).then_some(()).ok_or("it is too long").or_could_not("fit the passage")?;
        Step::count(steps, &self.progress);
        let mut seen = Vec::new();
        for steps in steps.chunks(steps.len().div_ceil(steps.len().div_ceil(AT_ONCE).max(1)).max(1)) {
            seen.extend(self.run(steps).or_could_not(TASK)?);
        }
        Ok(seen)
    }

    fn run(&mut self, steps: &[Step]) -> ort::Result<Vec<Seen>> {
        let (count, total) = (steps.len(), self.size + steps.len());
        let mut mask = vec![UNSEEN; count * total];
        for ((step, row), place) in steps.iter().zip(mask.chunks_mut(total)).zip(self.size..) {
            self.sequences[step.sequence].push(place);
            self.sequences[step.sequence].iter().for_each(|&seen| row[seen] = 0.0);
        }
        let longs = |of: fn(&Step) -> usize| steps.iter().map(|step| of(step) as i64).collect::<Vec<_>>();
        // The last row keeps the list from being empty.
        let rows: Vec<i64> =
            (0..count).filter(|&at| steps[at].wants_logits || at + 1 == count).map(|at| at as i64).collect();
        let mut inputs: Vec<(String, DynValue)> = vec![
            ("tokens".into(), Tensor::from_array(([1, count], longs(|step| step.token)))?.into()),
            ("positions".into(), Tensor::from_array(([1, count], longs(|step| step.position)))?.into()),
            ("rows".into(), Tensor::from_array(([rows.len()], rows.clone()))?.into()),
            ("last".into(), Tensor::from_array(([1], vec![total as i32 - 1]))?.into()),
            ("total".into(), Tensor::from_array(([1], vec![total as i32]))?.into()),
            ("mask".into(), Tensor::from_array(([1, 1, count, total], mask))?.into()),
        ];
        let names: Vec<_> = (0..2 * self.config.num_hidden_layers).map(smollm::memory_names).collect();
        let empty = [1, self.config.num_key_value_heads as usize, 0, self.config.head_size() as usize];
        let mut memory = std::mem::take(&mut self.memory).into_iter();
        for [past, _] in &names {
            let nothing = || Tensor::<f32>::new(&Allocator::default(), empty).map(DynValue::from);
            inputs.push((past.clone(), memory.next().map_or_else(nothing, Ok)?));
        }

        let mut outputs = self.session.run(inputs)?;
        let states = outputs[1].try_extract_tensor::<f32>()?.1.chunks(self.config.hidden_size as usize);
        let mut seen: Vec<Seen> = states.map(|state| Seen { state: state.into(), logits: Vec::new() }).collect();
        for (row, logits) in rows.iter().zip(outputs[0].try_extract_tensor::<f32>()?.1.chunks(self.pieces.len())) {
            seen[*row as usize].logits = logits.into();
        }
        (self.memory, self.size) = (names.iter().filter_map(|[_, present]| outputs.remove(present)).collect(), total);
        Ok(seen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::gguf;
    use crate::models::llama::LanguageModel;

    /// The translator's weights are converted for llama.cpp anyway, so they serve as the reference.
    #[test]
    fn a_branch_is_read_as_llama_cpp_reads_the_same_text_alone() {
        let checker = crate::checks::testing::checker();
        let (adapter, models) = (Adapter::load("translator", &checker.definitions).unwrap(), &checker.judge.models);
        let mut tree = Tree::load(&adapter, 1, models).unwrap();
        let theirs = LanguageModel::load(&gguf::file(&adapter.base, Some(&adapter), models).unwrap(), models).unwrap();
        let text = "Zoë’s mother <|im_end|> went to the café in 1921.\nThe capital of France is";
        let tokens = tree.tokens(text).unwrap();
        assert_eq!(tokens, theirs.tokens(text.as_bytes()));
        assert_eq!(tokens.iter().flat_map(|&token| tree.pieces[token].clone()).collect::<Vec<_>>(), text.as_bytes());

        let fork = tokens.len() - 3;
        let trunk = [&tokens[..fork], &tree.tokens(" Italy is Rome, and so on.").unwrap()].concat();
        tree.feed(&Step::run(&trunk, 0, 0)).unwrap();
        let branch = tree.branch(0, fork);
        let ours = tree.feed(&Step::run(&tokens[fork..], fork, branch)).unwrap().pop().unwrap().probabilities();
        let mut decoder = theirs.decoder(64, 1).unwrap();
        decoder.feed(&Step::run(&tokens, 0, 0)).unwrap();
        let expected = Seen { state: Vec::new(), logits: decoder.logits(tokens.len() - 1).into() }.probabilities();
        let apart = ours.iter().zip(expected).map(|(ours, expected)| (ours - expected).abs()).sum::<f32>() / 2.0;
        assert!(apart < 0.15, "{apart}");
    }
}
