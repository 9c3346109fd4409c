//! Tensors of a safetensors file, read one at a time so that converting needs little memory.

use crate::error::OrModelError;
use crate::{Error, Result};
use half::{bf16, f16};
use safetensors::tensor::{Dtype, Metadata};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

const TASK: &str = "read the model's weights";

pub(super) struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

pub(super) struct Weights<R> {
    file: R,
    index: Metadata,
    data_start: u64,
}

impl Weights<File> {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(File::open(path).or_could_not(TASK)?)
    }
}

impl<R: Read + Seek> Weights<R> {
    pub fn new(mut file: R) -> Result<Self> {
        let mut length = [0; 8];
        file.read_exact(&mut length).or_could_not(TASK)?;
        let length = u64::from_le_bytes(length);
        let index = serde_json::from_reader(std::io::BufReader::new((&mut file).take(length))).or_could_not(TASK)?;
        Ok(Self { file, index, data_start: 8 + length })
    }

    pub fn has(&self, name: &str) -> bool {
        self.index.info(name).is_some()
    }

    pub fn get(&mut self, name: &str) -> Result<Tensor> {
        let info = self.index.info(name).ok_or_else(|| Error::Model(format!("The model has no tensor {name}.")))?;
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        self.file.seek(SeekFrom::Start(self.data_start + start as u64)).or_could_not(TASK)?;
        self.file.read_exact(&mut bytes).or_could_not(TASK)?;
        let values = match info.dtype {
            Dtype::I8 => bytes.iter().map(|&value| f32::from(value as i8)).collect(),
            Dtype::F32 => bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect(),
            Dtype::F16 => bytes.as_chunks().0.iter().map(|&value| f16::from_le_bytes(value).to_f32()).collect(),
            Dtype::BF16 => bytes.as_chunks().0.iter().map(|&value| bf16::from_le_bytes(value).to_f32()).collect(),
            other => return Err(Error::Model(format!("The tensor {name} is {other:?}, which is not supported."))),
        };
        Ok(Tensor { shape: info.shape.clone(), values })
    }
}

pub(super) fn json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let task = format!("read {}", path.display());
    serde_json::from_slice(&std::fs::read(path).or_could_not(&task)?).or_could_not(&task)
}
