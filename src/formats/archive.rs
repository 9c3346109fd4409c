//! The zip archive that a DOCX, ODT or EPUB file is. Its limits are checked before anything is unpacked.

use super::{Parsed, refused};
use crate::{Error, Result};
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use zip::ZipArchive;

/// Pictures are never unpacked, but make a file large.
const MOST_BYTES: u64 = 500_000_000;
const MOST_PARTS: usize = 20_000;
/// Of all the parts that are read. Word needs about 10 MB for a novel.
const MOST_UNPACKED: u64 = 100_000_000;

pub(crate) trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

pub(crate) struct Archive {
    pub zip: ZipArchive<Box<dyn Source>>,
    unpacked: u64,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let file = std::fs::File::open(path).map_err(|cause| Error::unreadable(path, &cause))?;
        Self::new(Box::new(BufReader::new(file))).map_err(|problem| refused(path, &problem))
    }

    pub fn new(mut source: Box<dyn Source>) -> Parsed<Self> {
        let mut start = [0; 4];
        match source.read_exact(&mut start).map(|()| &start) {
            Ok([b'P', b'K', ..]) => {}
            Ok([0xd0, 0xcf, 0x11, 0xe0]) => {
                return Err("has a password, or is in Word's old format; save it as .docx without a password".into());
            }
            _ => return Err("is damaged, or not what its ending says: it is not a zip archive".into()),
        }
        if source.seek(SeekFrom::End(0)).is_ok_and(|size| size > MOST_BYTES) {
            return Err(format!("is past the limit of {} MB for an archive", MOST_BYTES / 1_000_000));
        }
        let zip = ZipArchive::new(source).map_err(|cause| format!("is damaged or cut short ({cause})"))?;
        if zip.len() > MOST_PARTS {
            return Err(format!("is past the limit of {MOST_PARTS} parts in an archive"));
        }
        Ok(Self { zip, unpacked: 0 })
    }

    pub fn has(&self, part: &str) -> bool {
        self.zip.index_for_name(part).is_some()
    }

    /// Counts parts towards the limit without unpacking them.
    pub fn make_room<'a>(&mut self, parts: impl IntoIterator<Item = &'a str>) -> Parsed<()> {
        let sizes = parts.into_iter().filter_map(|part| self.zip.by_name(part).ok().map(|file| file.size()));
        if sizes.fold(self.unpacked, u64::saturating_add) > MOST_UNPACKED {
            return Err(format!("unpacks to more than the limit of {} MB of text", MOST_UNPACKED / 1_000_000));
        }
        Ok(())
    }

    pub fn text(&mut self, part: &str) -> Parsed<String> {
        self.make_room([part])?;
        let damaged = |cause: &dyn std::fmt::Display| format!("is damaged or locked: {part} cannot be read ({cause})");
        let file = self.zip.by_name(part).map_err(|cause| damaged(&cause))?;
        let (size, mut text) = (file.size(), String::new());
        // The stated size may be a lie.
        file.take(size + 1).read_to_string(&mut text).map_err(|cause| damaged(&cause))?;
        self.unpacked += size;
        if text.len() as u64 > size {
            return Err(damaged(&"it is larger than it says"));
        }
        Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
    }
}

/// The part that `target` names, as seen from the part `from`.
pub(crate) fn resolve(from: &str, target: &str) -> String {
    let target = percent_encoding::percent_decode_str(target.split('#').next().unwrap_or_default()).decode_utf8_lossy();
    let mut steps: Vec<&str> = if target.starts_with('/') { Vec::new() } else { from.split('/').collect() };
    steps.pop();
    for step in target.split('/').filter(|step| !["", "."].contains(step)) {
        if step == ".." {
            steps.pop();
        } else {
            steps.push(step);
        }
    }
    steps.join("/")
}
