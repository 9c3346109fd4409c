//! The hashes of a model's files, kept beside them. A damaged model would not fail: it would read wrongly.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

const SEAL: &str = "seal-1.json";

#[derive(Deserialize, Serialize)]
struct Mark {
    sha256: String,
    /// While its size and time stay so, a file is not hashed again.
    stamp: (u64, SystemTime),
}

fn stamp(path: &Path) -> io::Result<(u64, SystemTime)> {
    path.metadata().and_then(|file| Ok((file.len(), file.modified()?)))
}

/// Also makes sure that all is on the disk.
pub(super) fn write(folder: &Path) -> io::Result<()> {
    let mut marks = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
        File::options().append(true).open(&path)?.sync_all()?;
        marks.insert(name, Mark { sha256: crate::hash::of_file(&path)?, stamp: stamp(&path)? });
    }
    fs::write(folder.join(SEAL), serde_json::to_vec(&marks)?)
}

/// With `rehashes`, even files that seem untouched are read through.
pub(crate) fn is_whole(folder: &Path, rehashes: bool) -> bool {
    let check = || {
        let mut marks: BTreeMap<String, Mark> = serde_json::from_slice(&fs::read(folder.join(SEAL))?)?;
        let mut was_copied = false;
        for (name, mark) in &mut marks {
            let (path, now) = (folder.join(name), stamp(&folder.join(name))?);
            if (rehashes || now != mark.stamp) && crate::hash::of_file(&path)? != mark.sha256 {
                return Ok(false);
            }
            was_copied |= std::mem::replace(&mut mark.stamp, now) != now;
        }
        // A folder that cannot be written is only hashed each time.
        if was_copied {
            let _ = crate::project::write(&folder.join(SEAL), &serde_json::to_vec(&marks)?);
        }
        io::Result::Ok(true)
    };
    check().unwrap_or(false)
}
