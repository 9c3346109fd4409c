//! A language model on embedded llama.cpp, with sequences that share a prefix.

use super::Models;
use crate::error::OrModelError;
use crate::progress::Progress;
use crate::{Error, Result};
use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::model::{LlamaChatMessage, LlamaChatTemplate, LlamaModel};
use llama_cpp_2::token::LlamaToken;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::OnceLock;

pub(crate) type Token = usize;

const SEQUENCES: usize = super::writer::LANES;

pub(crate) struct LanguageModel {
    model: LlamaModel,
    pub models: Models,
}

/// A token at its place in a sequence.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub token: Token,
    pub position: usize,
    pub sequence: usize,
    pub wants_logits: bool,
}

impl Step {
    /// For `bench`. A token that the model wrote is fed back alone in its sequence.
    pub(super) fn count(steps: &[Self], progress: &Progress) {
        let written = steps.chunk_by(|a, b| a.sequence == b.sequence).filter(|run| run.len() == 1).count();
        progress.count("tokens written", written);
        progress.count("tokens read", steps.len() - written);
    }

    /// `tokens` from `position` on, with logits after the last.
    pub fn run(tokens: &[Token], position: usize, sequence: usize) -> Vec<Self> {
        let step =
            |(at, &token)| Self { token, position: position + at, sequence, wants_logits: at + 1 == tokens.len() };
        tokens.iter().enumerate().map(step).collect()
    }
}

pub(crate) struct Decoder<'a> {
    context: LlamaContext<'a>,
    batch: LlamaBatch<'a>,
    progress: &'a Progress,
}

/// Without this, an old processor would die of an illegal instruction.
pub(super) fn check_processor() -> Result<()> {
    #[cfg(target_arch = "x86_64")]
    {
        if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("bmi2")) {
            return Err(Error::Model("This processor lacks AVX2, which the reader needs.".into()));
        }
        // SAFETY: it only reports how ggml was compiled.
        if unsafe { llama_cpp_sys_2::ggml_cpu_has_avx2() } == 0 {
            return Err(Error::Model(
                "This copy was built without vector instructions and would be thirty times slower; rebuild it with the variables of .cargo/config.toml.".into(),
            ));
        }
    }
    Ok(())
}

/// llama.cpp allows one in a process.
fn backend() -> Result<&'static LlamaBackend> {
    static BACKEND: OnceLock<llama_cpp_2::Result<LlamaBackend>> = OnceLock::new();
    let started = BACKEND.get_or_init(|| {
        llama_cpp_2::send_logs_to_tracing(llama_cpp_2::LogOptions::default().with_logs_enabled(false));
        LlamaBackend::init()
    });
    started.as_ref().or_could_not("start llama.cpp")
}

impl LanguageModel {
    pub fn load(path: &Path, models: &Models) -> Result<Self> {
        check_processor()?;
        let model = LlamaModel::load_from_file(backend()?, path, &LlamaModelParams::default()).map_err(|_| {
            Error::Model(format!("{} is damaged; delete its folder and it will be made again.", path.display()))
        })?;
        // Sequences are rewound and branched, which their states do not allow.
        if model.is_recurrent() || model.is_hybrid() {
            return Err(Error::Input(format!(
                "{} is not a plain transformer; serve it, and use --endpoint.",
                path.display()
            )));
        }
        Ok(Self { model, models: models.clone() })
    }

    pub fn start(&self) -> Token {
        self.model.vocab().bos().0 as Token
    }

    pub fn is_end(&self, token: Token) -> bool {
        self.model.vocab().is_eog(LlamaToken(token as i32))
    }

    /// In tokens.
    pub fn longest_text(&self) -> usize {
        self.model.n_ctx_train() as usize
    }

    fn encode(&self, text: &[u8], is_start: bool, has_controls: bool) -> Vec<Token> {
        self.model.vocab().tokenize(text, is_start, has_controls).into_iter().map(|token| token.0 as Token).collect()
    }

    /// Story text never becomes a control token, however it is spelt.
    pub fn tokens(&self, text: &[u8]) -> Vec<Token> {
        self.encode(text, false, false)
    }

    /// The start of a document, with the start token if the model wants one.
    pub fn opening(&self, text: &str) -> Vec<Token> {
        self.encode(text.as_bytes(), true, false)
    }

    /// A message and the start of its reply, in the model's own chat format or else in ChatML.
    pub fn turn(&self, message: &str, opening: &str) -> Vec<Token> {
        const MARK: &str = "\u{1}";
        let frame = |template: LlamaChatTemplate| {
            let turn = LlamaChatMessage::new("user".into(), MARK.into()).ok()?;
            self.model.apply_chat_template(&template, &[turn], true).ok()
        };
        let own = self.model.chat_template(None).ok().map(frame);
        if own == Some(None) {
            static SAID: std::sync::Once = std::sync::Once::new();
            SAID.call_once(|| {
                self.models.progress.say("llama.cpp does not know this model's chat format, so it gets ChatML.")
            });
        }
        let frame = own.flatten().or_else(|| frame(LlamaChatTemplate::new("chatml").ok()?)).unwrap_or_default();
        let (before, after) = frame.split_once(MARK).unwrap_or_default();
        let [before, after] =
            [(before, true), (after, false)].map(|(text, is_start)| self.encode(text.as_bytes(), is_start, true));
        [before, self.tokens(message.as_bytes()), after, self.tokens(opening.as_bytes())].concat()
    }

    /// A line and its line break, encoded apart as in training.
    pub fn line(&self, text: &str) -> Vec<Token> {
        [self.tokens(text.as_bytes()), self.tokens(b"\n")].concat()
    }

    /// The bytes of every token. A control token has none.
    pub fn pieces(&self) -> Vec<Vec<u8>> {
        let vocabulary = self.model.vocab();
        vocabulary.tokens().map(|token| vocabulary.token_to_piece(token, false, None)).collect()
    }

    /// All its sequences together may hold `room` tokens.
    pub fn decoder(&self, room: usize, threads: usize) -> Result<Decoder<'_>> {
        let settings = LlamaContextParams::default()
            .with_n_ctx(NonZeroU32::new(room as u32))
            .with_n_batch(room as u32)
            .with_n_seq_max(SEQUENCES as u32)
            .with_kv_unified(true)
            .with_n_threads(threads as i32)
            .with_n_threads_batch(threads as i32);
        let context = self.model.new_context(backend()?, settings).or_could_not("make room for the reader")?;
        Ok(Decoder { context, batch: LlamaBatch::new(room, 1), progress: &self.models.progress })
    }
}

impl Decoder<'_> {
    pub fn clear(&mut self) {
        self.context.clear_kv_cache();
    }

    pub fn feed(&mut self, steps: &[Step]) -> Result<()> {
        self.batch.clear();
        for step in steps {
            let token = LlamaToken(step.token as i32);
            self.batch
                .add(token, step.position as i32, &[step.sequence as i32], step.wants_logits)
                .or_could_not("fit the passage")?;
        }
        Step::count(steps, self.progress);
        self.context.decode(&mut self.batch).or_could_not("run the reader")
    }

    /// After step `index` of the last `feed`.
    pub fn logits(&self, index: usize) -> &[f32] {
        self.context.get_logits_ith(index as i32)
    }

    /// Cuts a sequence to its first `length` tokens.
    pub fn forget(&mut self, sequence: usize, length: usize) -> Result<()> {
        let is_cut = self.context.clear_kv_cache_seq(Some(sequence as u32), Some(length as u32), None);
        // A recurrent model cannot go back.
        is_cut
            .is_ok_and(|is_cut| is_cut)
            .then_some(())
            .ok_or("it is not a plain transformer")
            .or_could_not("rewind the model")
    }

    /// Makes `to` a sequence of the first `length` tokens of `from`. No data is copied.
    pub fn branch(&mut self, from: usize, to: usize, length: usize) -> Result<()> {
        assert!(to < SEQUENCES, "llama.cpp would abort the process");
        self.context
            .copy_kv_cache_seq(from as i32, to as i32, None, Some(length as u32))
            .or_could_not("branch the reader")
    }
}
