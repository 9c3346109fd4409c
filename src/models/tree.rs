//! The trained reader's model in ONNX Runtime. It reads a few texts at once, each in a lane of its own.

use super::adapter::Adapter;
use super::lane::Lane;
use super::llama::{Step, Token};
use super::product::FORMAT;
use super::smollm::{self, Config, LANES};
use super::{Models, runtime};
use crate::Result;
use crate::error::OrModelError;
use crate::progress::Progress;
use ort::session::Session;
use ort::value::Tensor;
use std::path::PathBuf;
use tokenizers::Tokenizer;

const TASK: &str = "run the reader";

pub(crate) fn folder_name(adapter: &Adapter) -> String {
    format!("reader-{}-{FORMAT}-{LANES}", adapter.hash)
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
    /// A lane must be cleared after a failure.
    pub lanes: [Lane; LANES],
    session: Session,
    tokenizer: Tokenizer,
    config: Config,
    progress: Progress,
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
            lanes: Default::default(),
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

    /// Reads in the first lane.
    pub fn feed(&mut self, steps: &[Step]) -> Result<Vec<Seen>> {
        self.lanes[0].queue(steps)?;
        loop {
            self.run()?;
            if let Some(seen) = self.lanes[0].take() {
                return Ok(seen);
            }
        }
    }

    /// Takes each lane one run further. One that has nothing queued is cleared.
    pub fn run(&mut self) -> Result<()> {
        let next = self.lanes.each_mut().map(|lane| lane.waiting.pop_front());
        next.iter().flatten().for_each(|steps| Step::count(steps, &self.progress));
        // The graph wants a token in every lane.
        let filler = Step { token: self.start(), position: 0, sequence: 0, wants_logits: false };
        let mut steps = Vec::new();
        for (lane, next) in self.lanes.iter_mut().zip(next) {
            steps.push(next.unwrap_or_else(|| {
                lane.clear();
                vec![filler]
            }));
        }
        self.try_run(&steps).or_could_not(TASK)
    }

    fn try_run(&mut self, steps: &[Vec<Step>]) -> ort::Result<()> {
        let mut binding = self.session.create_binding()?;
        let longs = |values: Vec<usize>, shape: &[usize]| {
            Tensor::from_array((shape.to_vec(), values.into_iter().map(|value| value as i64).collect::<Vec<_>>()))
        };
        let all = steps.concat();
        // The last row keeps the list from being empty.
        let rows: Vec<usize> = (0..all.len()).filter(|&at| all[at].wants_logits || at + 1 == all.len()).collect();
        binding.bind_input("tokens", &longs(all.iter().map(|step| step.token).collect(), &[1, all.len()])?)?;
        binding.bind_input("rows", &longs(rows.clone(), &[rows.len()])?)?;
        binding.bind_input("counts", &longs(steps.iter().map(Vec::len).collect(), &[LANES])?)?;
        let device = ort::memory::MemoryInfo::default();
        let names: Vec<String> = self.session.outputs()[..2].iter().map(|output| output.name().into()).collect();
        names.iter().try_for_each(|name| binding.bind_output_to_device(name, &device))?;
        for (at, (lane, steps)) in self.lanes.iter_mut().zip(steps).enumerate() {
            let (mask, count) = (lane.place(steps, &self.config)?, steps.len());
            let [positions, last, total, seeing] = smollm::lane_names(at);
            binding.bind_input(positions, &longs(steps.iter().map(|step| step.position).collect(), &[1, count])?)?;
            binding.bind_input(last, &Tensor::from_array(([1], vec![lane.size as i32 - 1]))?)?;
            binding.bind_input(total, &Tensor::from_array(([1], vec![lane.size as i32]))?)?;
            binding.bind_input(seeing, &Tensor::from_array(([1, 1, count, lane.size], mask))?)?;
            for (index, memory) in (0..).zip(&mut lane.memory) {
                let [past, present] = smollm::memory_names(at, index);
                binding.bind_input(past, &*memory)?;
                binding.bind_output(present, memory)?;
            }
        }

        let outputs = self.session.run_binding(&binding)?;
        let states = outputs[&names[1][..]].try_extract_tensor::<f32>()?.1.chunks(self.config.hidden_size as usize);
        let mut seen: Vec<Seen> = states.map(|state| Seen { state: state.into(), logits: Vec::new() }).collect();
        let logits = outputs[&names[0][..]].try_extract_tensor::<f32>()?.1.chunks(self.pieces.len());
        rows.iter().zip(logits).for_each(|(&row, logits)| seen[row].logits = logits.into());
        let mut seen = seen.into_iter();
        self.lanes.iter_mut().zip(steps).for_each(|(lane, steps)| lane.seen.extend(seen.by_ref().take(steps.len())));
        Ok(())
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
        let branch = tree.lanes[0].branch(0, fork);
        let ours = tree.feed(&Step::run(&tokens[fork..], fork, branch)).unwrap().pop().unwrap().probabilities();
        let mut decoder = theirs.decoder(64, 1).unwrap();
        decoder.feed(&Step::run(&tokens, 0, 0)).unwrap();
        let expected = Seen { state: Vec::new(), logits: decoder.logits(tokens.len() - 1).into() }.probabilities();
        let apart = ours.iter().zip(expected).map(|(ours, expected)| (ours - expected).abs()).sum::<f32>() / 2.0;
        assert!(apart < 0.15, "{apart}");
    }
}
