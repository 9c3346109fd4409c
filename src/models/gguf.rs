//! A SmolLM2 model with any adapter merged in, converted to the GGUF file that llama.cpp loads.

use super::Models;
use super::adapter::Adapter;
use super::hub::Source;
use super::smollm::Config;
use super::weights::{self, Tensor, Weights};
use crate::error::OrModelError;
use crate::{Error, Result};
use llama_cpp_sys_2 as sys;
use serde::Deserialize;
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};

#[derive(Deserialize)]
struct Tokenizer {
    added_tokens: Vec<Added>,
    model: Pairs,
}

#[derive(Deserialize)]
struct Added {
    id: usize,
}

#[derive(Deserialize)]
struct Pairs {
    vocab: HashMap<String, usize>,
    merges: Vec<String>,
}

pub(crate) fn folder_name(base: &Source, adapter: Option<&Adapter>) -> String {
    format!("reader-{}-q6", adapter.map_or_else(|| base.hash()[..16].to_owned(), |adapter| adapter.hash.clone()))
}

/// The converted file, fetched and made first if need be.
pub(crate) fn file(base: &Source, adapter: Option<&Adapter>, models: &Models) -> Result<PathBuf> {
    super::llama::check_processor()?;
    let folder = models.once(&folder_name(base, adapter), |draft| {
        convert(&base.fetch(&models.progress)?, adapter, &draft.join("model.gguf"), models)
    })?;
    Ok(folder.join("model.gguf"))
}

fn convert(base: &Path, adapter: Option<&Adapter>, output: &Path, models: &Models) -> Result<()> {
    let config = Config::of(base)?;
    let mut weights = Weights::open(&base.join("model.safetensors"))?;
    let mut changes = adapter.map(Adapter::changes).transpose()?;
    let mut file = Writer::new();
    describe(&mut file, &config, weights::json(&base.join("tokenizer.json"))?)?;
    // The output layer shares these weights.
    file.tensor("token_embd.weight", &config.widened(weights.get("model.embed_tokens.weight")?, false))?;
    file.tensor("output_norm.weight", &config.widened(weights.get("model.norm.weight")?, false))?;
    let bar = models.progress.steps("Preparing the language model", config.num_hidden_layers as usize);
    for layer in bar.wrap_iter(0..config.num_hidden_layers) {
        for (theirs, ours, heads) in [
            ("input_layernorm", "attn_norm", None),
            ("self_attn.q_proj", "attn_q", Some(config.num_attention_heads)),
            ("self_attn.k_proj", "attn_k", Some(config.num_key_value_heads)),
            ("self_attn.v_proj", "attn_v", None),
            ("self_attn.o_proj", "attn_output", None),
            ("post_attention_layernorm", "ffn_norm", None),
            ("mlp.gate_proj", "ffn_gate", None),
            ("mlp.up_proj", "ffn_up", None),
            ("mlp.down_proj", "ffn_down", None),
        ] {
            let name = format!("model.layers.{layer}.{theirs}");
            let mut tensor = weights.get(&format!("{name}.weight"))?;
            if let Some(changes) = &mut changes {
                changes.merge(&name, &mut tensor)?;
            }
            if let Some(heads) = heads {
                interleave(&mut tensor, heads as usize);
            }
            let writes_state = ["attn_output", "ffn_down"].contains(&ours);
            file.tensor(&format!("blk.{layer}.{ours}.weight"), &config.widened(tensor, writes_state))?;
        }
    }
    file.write(output)
}

/// llama.cpp's fastest kernels take rows in whole blocks of this many weights.
const BLOCK: usize = 256;

impl Config {
    /// Of the state between layers, once it is padded to whole blocks.
    fn width(&self) -> usize {
        (self.hidden_size as usize).next_multiple_of(BLOCK)
    }

    /// By how much the padding lowers a state's mean square.
    fn dilution(&self) -> f32 {
        self.hidden_size as f32 / self.width() as f32
    }

    /// A weight for the padded state, which gives the same results.
    fn widened(&self, Tensor { mut shape, mut values }: Tensor, writes_state: bool) -> Tensor {
        let (given, width) = (self.hidden_size as usize, self.width());
        if shape.len() == 1 {
            values.iter_mut().for_each(|value| *value *= self.dilution().sqrt());
        }
        if shape.len() == 1 || writes_state {
            shape[0] = width;
            values.resize(shape.iter().product(), 0.0);
        } else if given < width {
            shape[1] = width;
            let padding = vec![0.0; width - given];
            values = values.chunks(given).flat_map(|row| row.iter().chain(&padding)).copied().collect();
        }
        Tensor { shape, values }
    }
}

/// llama.cpp rotates neighbouring rows of a head, where the published weights pair its two halves.
fn interleave(weight: &mut Tensor, heads: usize) {
    let (width, head) = (weight.shape[1], weight.shape[0] / heads);
    let source = |row: usize| row / head * head + row % head / 2 + row % 2 * head / 2;
    weight.values =
        (0..weight.shape[0]).flat_map(|row| &weight.values[source(row) * width..][..width]).copied().collect();
}

fn describe(file: &mut Writer, config: &Config, tokenizer: Tokenizer) -> Result<()> {
    let mut tokens: Vec<(String, usize)> = tokenizer.model.vocab.into_iter().collect();
    tokens.sort_by_key(|(_, id)| *id);
    let is_control = |id: usize| tokenizer.added_tokens.iter().any(|added| added.id == id);
    let kinds: Vec<i32> = (0..tokens.len())
        .map(|id| if is_control(id) { sys::LLAMA_TOKEN_TYPE_CONTROL } else { sys::LLAMA_TOKEN_TYPE_NORMAL } as i32)
        .collect();
    file.strings(c"tokenizer.ggml.tokens", tokens.into_iter().map(|(token, _)| token))?;
    file.strings(c"tokenizer.ggml.merges", tokenizer.model.merges.into_iter())?;
    // SAFETY: the context is live, and each setter copies its key and value.
    unsafe {
        for (key, value) in [
            (c"general.architecture", c"llama"),
            (c"tokenizer.ggml.model", c"gpt2"),
            (c"tokenizer.ggml.pre", c"smollm"),
        ] {
            sys::gguf_set_val_str(file.gguf, key.as_ptr(), value.as_ptr());
        }
        for (key, value) in [
            (c"general.file_type", sys::LLAMA_FTYPE_MOSTLY_Q8_0),
            (c"llama.block_count", config.num_hidden_layers),
            (c"llama.context_length", config.max_position_embeddings),
            (c"llama.embedding_length", config.width() as u32),
            (c"llama.attention.key_length", config.head_size()),
            (c"llama.attention.value_length", config.head_size()),
            (c"llama.feed_forward_length", config.intermediate_size),
            (c"llama.attention.head_count", config.num_attention_heads),
            (c"llama.attention.head_count_kv", config.num_key_value_heads),
            (c"llama.rope.dimension_count", config.head_size()),
            (c"tokenizer.ggml.bos_token_id", config.bos_token_id),
            (c"tokenizer.ggml.eos_token_id", config.eos_token_id),
        ] {
            sys::gguf_set_val_u32(file.gguf, key.as_ptr(), value);
        }
        sys::gguf_set_val_f32(
            file.gguf,
            c"llama.attention.layer_norm_rms_epsilon".as_ptr(),
            config.rms_norm_eps * config.dilution(),
        );
        sys::gguf_set_val_f32(file.gguf, c"llama.rope.freq_base".as_ptr(), config.rope_theta);
        sys::gguf_set_val_bool(file.gguf, c"tokenizer.ggml.add_bos_token".as_ptr(), false);
        sys::gguf_set_arr_data(
            file.gguf,
            c"tokenizer.ggml.token_type".as_ptr(),
            sys::GGUF_TYPE_INT32,
            kinds.as_ptr().cast(),
            kinds.len(),
        );
    }
    Ok(())
}

/// ggml's own GGUF writer, which borrows each tensor's bytes until the file is written.
struct Writer {
    gguf: *mut sys::gguf_context,
    ggml: *mut sys::ggml_context,
    data: Vec<Vec<u8>>,
}

const TASK: &str = "write the converted model";

impl Writer {
    fn new() -> Self {
        const MOST_TENSORS: usize = 4096;
        // SAFETY: ggml allocates room for the tensors' descriptions itself; `drop` frees both contexts.
        unsafe {
            let room = sys::ggml_init_params {
                mem_size: MOST_TENSORS * sys::ggml_tensor_overhead(),
                mem_buffer: std::ptr::null_mut(),
                no_alloc: true,
            };
            Self { gguf: sys::gguf_init_empty(), ggml: sys::ggml_init(room), data: Vec::new() }
        }
    }

    fn strings(&mut self, key: &CStr, values: impl Iterator<Item = String>) -> Result<()> {
        let values = values.map(CString::new).collect::<std::result::Result<Vec<_>, _>>().or_could_not(TASK)?;
        let mut pointers: Vec<_> = values.iter().map(|value| value.as_ptr()).collect();
        // SAFETY: the strings outlive the call, which copies them.
        unsafe { sys::gguf_set_arr_str(self.gguf, key.as_ptr(), pointers.as_mut_ptr(), pointers.len()) };
        Ok(())
    }

    /// Six bits keep the scores, and run twice as fast as 8. At 4, the reader finds half as many right calls.
    fn tensor(&mut self, name: &str, tensor: &Tensor) -> Result<()> {
        let name = CString::new(name).or_could_not(TASK)?;
        let (kind, rows, width) = match tensor.shape[..] {
            [rows, width] if width % BLOCK == 0 => (sys::GGML_TYPE_Q6_K, rows as i64, width as i64),
            [rows, width] if width % 32 == 0 => (sys::GGML_TYPE_Q8_0, rows as i64, width as i64),
            _ => (sys::GGML_TYPE_F32, 1, tensor.values.len() as i64),
        };
        // SAFETY: `bytes` has the size that ggml gives for this shape, and lives in `self.data`.
        unsafe {
            let mut bytes = vec![0_u8; sys::ggml_row_size(kind, width) * rows as usize];
            sys::ggml_quantize_chunk(
                kind,
                tensor.values.as_ptr(),
                bytes.as_mut_ptr().cast(),
                0,
                rows,
                width,
                std::ptr::null(),
            );
            let described = sys::ggml_new_tensor_2d(self.ggml, kind, width, rows);
            sys::ggml_set_name(described, name.as_ptr());
            sys::gguf_add_tensor(self.gguf, described);
            sys::gguf_set_tensor_data(self.gguf, name.as_ptr(), bytes.as_ptr().cast());
            self.data.push(bytes);
        }
        Ok(())
    }

    fn write(&self, path: &Path) -> Result<()> {
        let name = CString::new(path.as_os_str().as_encoded_bytes()).or_could_not(TASK)?;
        // SAFETY: every tensor's bytes are still in `self.data`.
        let written = unsafe { sys::gguf_write_to_file(self.gguf, name.as_ptr(), false) };
        written
            .then_some(())
            .ok_or_else(|| Error::Model(format!("Could not write {}; the disk may be full.", path.display())))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // SAFETY: both were made in `new` and are not used again.
        unsafe {
            sys::gguf_free(self.gguf);
            sys::ggml_free(self.ggml);
        }
    }
}
