//! Where a result goes, and in what form.

use super::arguments::Format;
use crate::{Error, Result, project};
use serde::Serialize;
use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

pub(super) struct Output {
    pub format: Format,
    pub file: Option<PathBuf>,
}

impl Output {
    /// Refuses, before any work, a format that the command does not have.
    pub fn allow(&self, more: &[Format]) -> Result<()> {
        match self.format {
            Format::Text | Format::Json => Ok(()),
            format if !more.contains(&format) => Err(Error::Input("This command does not have that --format.".into())),
            Format::Docx if self.file.is_none() => Err(Error::Input("--format docx needs --output FILE.".into())),
            _ => Ok(()),
        }
    }

    pub fn print(&self, text: &impl Display, json: &impl Serialize) -> Result<()> {
        if self.format == Format::Text {
            return self.write(text.to_string().as_bytes());
        }
        let json = serde_json::to_string_pretty(json)
            .map_err(|cause| Error::Engine(format!("The result is not JSON: {cause}.")))?;
        self.write((json + "\n").as_bytes())
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        if let Some(file) = &self.file {
            return project::write(file, bytes);
        }
        let mut out = std::io::stdout().lock();
        match out.write_all(bytes).and_then(|()| out.flush()) {
            // A pager that is closed early is no failure.
            Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(Error::Input(format!("The result could not be written: {cause}.")))
            }
            _ => Ok(()),
        }
    }
}
