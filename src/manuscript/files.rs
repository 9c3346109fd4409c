//! Which files make up a story, and their text.

use crate::english::numbers;
use crate::{Error, Result};
use std::io::Read;
use std::path::{Path, PathBuf};

/// About five million words.
const MOST_BYTES: usize = 32_000_000;
const MOST_FILES: usize = 10_000;
const DEEPEST_FOLDER: usize = 8;

const MARKDOWN: &[&str] = &["md", "markdown", "mdown", "mkd"];
const PLAIN: &[&str] = &["txt", "text"];
/// Writing that cannot be read. Passing over such a chapter would hide its errors.
const UNREADABLE: &[&str] = &["docx", "doc", "odt", "rtf", "epub", "pdf", "pages", "html", "htm", "scriv", "scrivx"];

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

pub(super) fn is_markdown(path: &Path) -> bool {
    ends_in(path, MARKDOWN)
}

pub(super) fn list(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let (path, before) = (path.as_ref(), files.len());
        gather(path, 0, &mut files)?;
        if files.len() == before {
            return Err(Error::Input(format!("{} holds no .txt or .md files.", path.display())));
        }
    }
    Ok(files)
}

fn gather(path: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    let refuse = |problem: String| Err(Error::Input(format!("{} {problem}.", path.display())));
    if ends_in(path, UNREADABLE) && path.exists() {
        return refuse("is not plain text or Markdown; save it as .txt or .md".into());
    }
    if !path.is_dir() {
        // "4. The End" has no ending to go by.
        let is_bare = path.extension().is_none_or(|ending| ending.to_string_lossy().contains(' '));
        if depth == 0 || is_bare || ends_in(path, MARKDOWN) || ends_in(path, PLAIN) {
            files.push(path.to_owned());
        }
        return if files.len() > MOST_FILES {
            refuse(format!("is past the limit of {MOST_FILES} files"))
        } else {
            Ok(())
        };
    }
    if depth > DEEPEST_FOLDER {
        return refuse(format!("is more than {DEEPEST_FOLDER} folders deep"));
    }
    let mut entries = std::fs::read_dir(path)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>())
        .map_err(|cause| Error::unreadable(path, &cause))?;
    // Hidden files, and the lock files of word processors.
    entries.retain(|entry| !entry.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '~']));
    entries.sort_by(|a, b| alphanumeric_sort::compare_str(sort_name(a), sort_name(b)).then_with(|| a.cmp(b)));
    entries.iter().try_for_each(|entry| gather(entry, depth + 1, files))
}

/// "Chapter Two" sorts as "chapter 2", a prologue first and an epilogue last.
fn sort_name(path: &Path) -> String {
    let name = if path.is_dir() { path.file_name() } else { path.file_stem() };
    let mut name = name.unwrap_or_default().to_string_lossy().to_lowercase().replace(['_', '-'], " ");
    for number in numbers::all(&name).into_iter().rev() {
        name.replace_range(number.range, &number.value.to_string());
    }
    let place = if name.starts_with("prologue") {
        'a'
    } else if name.starts_with("epilogue") {
        'c'
    } else {
        'b'
    };
    format!("{place}{name}")
}

pub(super) fn check_size(name: &str, bytes: usize) -> Result<()> {
    if bytes > MOST_BYTES {
        return Err(Error::Input(format!("{name} is past the limit of {} MB for one story.", MOST_BYTES / 1_000_000)));
    }
    Ok(())
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::unreadable(path, &cause))?;
    check_size(&path.to_string_lossy(), bytes.len())?;
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
        Error::Input(format!("{} is binary or not in UTF-8; save it as UTF-8 plain text or Markdown.", path.display()))
    })
}
