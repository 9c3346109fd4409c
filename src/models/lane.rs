//! One text that the reader's model holds. It is a tree: sequences branch off, and share what went before.

use super::llama::Step;
use super::smollm::Config;
use super::tree::Seen;
use crate::Result;
use crate::error::OrModelError;
use ort::memory::Allocator;
use ort::value::Tensor;
use std::collections::VecDeque;

/// The tokens that all sequences may hold together.
pub(crate) const ROOM: usize = 4096;
/// Tokens read in one run. More would no longer fit the processor's cache.
const AT_ONCE: usize = 192;
/// Added to the attention for a token of another branch.
const UNSEEN: f32 = -1e9;

pub(crate) struct Lane {
    /// Each layer's keys and values, with space for `capacity` tokens. The model adds to them in place.
    pub(super) memory: Vec<Tensor<f32>>,
    capacity: usize,
    pub(super) size: usize,
    /// Each sequence's places in the memory.
    sequences: Vec<Vec<usize>>,
    /// The steps of the runs to come.
    pub(super) waiting: VecDeque<Vec<Step>>,
    pub(super) seen: Vec<Seen>,
}

impl Default for Lane {
    fn default() -> Self {
        let (memory, waiting, seen) = Default::default();
        Self { memory, capacity: 0, size: 0, sequences: vec![Vec::new()], waiting, seen }
    }
}

impl Lane {
    /// Leaves only sequence 0, and that empty.
    pub fn clear(&mut self) {
        let memory = std::mem::take(&mut self.memory);
        *self = Self { memory, capacity: self.capacity, ..Self::default() };
    }

    pub fn sequences(&self) -> usize {
        self.sequences.len()
    }

    /// A new sequence, of the first `length` tokens of `from`.
    pub fn branch(&mut self, from: usize, length: usize) -> usize {
        self.sequences.push(self.sequences[from][..length].to_vec());
        self.sequences.len() - 1
    }

    pub fn queue(&mut self, steps: &[Step]) -> Result<()> {
        (self.size + steps.len() <= ROOM).then_some(()).ok_or("it is too long").or_could_not("fit the passage")?;
        let runs = steps.len().div_ceil(AT_ONCE).max(1);
        self.waiting = steps.chunks(steps.len().div_ceil(runs).max(1)).map(Vec::from).collect();
        Ok(())
    }

    /// What the model made of the queued steps, once all have been run.
    pub fn take(&mut self) -> Option<Vec<Seen>> {
        self.waiting.is_empty().then(|| std::mem::take(&mut self.seen))
    }

    /// Gives the steps their places, and returns the mask of what each may see.
    pub(super) fn place(&mut self, steps: &[Step], config: &Config) -> ort::Result<Vec<f32>> {
        let total = self.size + steps.len();
        if total > self.capacity {
            // Rows whose length is a power of two would all fall on the same lines of the processor's cache.
            self.grow((total * 5 / 4).next_multiple_of(128) + 16, config)?;
        }
        let mut mask = vec![UNSEEN; steps.len() * total];
        for ((step, row), place) in steps.iter().zip(mask.chunks_mut(total)).zip(self.size..) {
            self.sequences[step.sequence].push(place);
            self.sequences[step.sequence].iter().for_each(|&seen| row[seen] = 0.0);
        }
        self.size = total;
        Ok(mask)
    }

    fn grow(&mut self, capacity: usize, config: &Config) -> ort::Result<()> {
        let (heads, width) = (config.num_key_value_heads as usize, config.head_size() as usize);
        let mut old = std::mem::take(&mut self.memory).into_iter();
        let was = std::mem::take(&mut self.capacity);
        for _ in 0..2 * config.num_hidden_layers {
            let mut larger = Tensor::<f32>::new(&Allocator::default(), [1, heads, capacity, width])?;
            if let Some(old) = old.next().filter(|_| was > 0) {
                let heads = larger.extract_tensor_mut().1.chunks_mut(capacity * width);
                heads.zip(old.extract_tensor().1.chunks(was * width)).for_each(|(new, old)| {
                    new[..old.len()].copy_from_slice(old);
                });
            }
            self.memory.push(larger);
        }
        self.capacity = capacity;
        Ok(())
    }
}
