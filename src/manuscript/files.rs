//! Which files make up a story, and their text.

use crate::english::numbers;
use crate::formats::Format;
use crate::{Error, Result};
use std::io::Read;
use std::path::{Path, PathBuf};

/// About five million words.
const MOST_BYTES: usize = 32_000_000;
const MOST_FILES: usize = 10_000;
const DEEPEST_FOLDER: usize = 8;

pub(super) fn list(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let (path, before) = (path.as_ref(), files.len());
        gather(path, 0, &mut files)?;
        if files.len() == before {
            return Err(Error::Input(format!(
                "{} holds no manuscript, such as a .docx, .md or .txt file.",
                path.display()
            )));
        }
    }
    Ok(files)
}

fn gather(path: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    let refuse = |problem: String| Err(Error::Input(format!("{} {problem}.", path.display())));
    let format = Format::of(path);
    // Passing over such a chapter would hide its errors.
    if let Some(Format::Other(advice)) = format.filter(|_| path.exists()) {
        return refuse(advice.into());
    }
    if !path.is_dir() || format == Some(Format::Scrivener) {
        // "4. The End" has no ending to go by.
        let is_bare = path.extension().is_none_or(|ending| ending.to_string_lossy().contains(' '));
        if depth == 0 || is_bare || format.is_some() {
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
    entries.retain(|entry| !is_hidden(entry));
    sort(&mut entries);
    entries.iter().try_for_each(|entry| gather(entry, depth + 1, files))
}

/// Also the lock files of word processors.
pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name().unwrap_or_default().to_string_lossy().starts_with(['.', '~'])
}

fn sort(paths: &mut [PathBuf]) {
    paths.sort_by(|a, b| alphanumeric_sort::compare_str(sort_name(a), sort_name(b)).then_with(|| a.cmp(b)));
}

/// Every file that opening these paths may read, those inside a Scrivener project too.
pub(crate) fn files_under(paths: &[PathBuf]) -> Vec<PathBuf> {
    let whole = |path: &PathBuf| {
        let is_binder = Format::of(path) == Some(Format::Scrivener) && path.is_file();
        let walk =
            walkdir::WalkDir::new(if is_binder { crate::project::parent(path) } else { path }).follow_links(true);
        let shown = walk
            .max_depth(2 * DEEPEST_FOLDER)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
        let files = shown.flatten().filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path);
        files.chain(Some(path.clone()).filter(|path| !path.is_dir()))
    };
    paths.iter().flat_map(whole).collect()
}

/// Text or Markdown, and not a repository's own notes.
pub(crate) fn is_plain_chapter(path: &Path) -> bool {
    let is_notes = crate::english::phrases!("^(readme|licen[cs]e|changelog)$")
        .is_match(&path.file_stem().unwrap_or_default().to_string_lossy());
    matches!(Format::of(path), Some(Format::Plain | Format::Markdown)) && !is_hidden(path) && !is_notes
}

/// Those in the folder itself, with some that may not have been saved yet, in order.
pub(crate) fn plain_chapters(folder: &Path, mut chapters: Vec<PathBuf>) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    chapters.extend(entries.filter(|path| is_plain_chapter(path) && path.is_file()));
    sort(&mut chapters);
    chapters.dedup();
    chapters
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

pub(crate) fn check_size(name: &str, bytes: usize) -> Result<()> {
    if bytes > MOST_BYTES {
        return Err(Error::Input(format!("{name} is past the limit of {} MB for one story.", MOST_BYTES / 1_000_000)));
    }
    Ok(())
}

pub(crate) fn read_bytes(path: &Path, most: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(most as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::unreadable(path, &cause))?;
    if bytes.len() > most {
        return Err(Error::Input(format!("{} is past the limit of {} MB.", path.display(), most / 1_000_000)));
    }
    Ok(bytes)
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = read_bytes(path, MOST_BYTES)?;
    String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
        Error::Input(format!("{} is binary or not in UTF-8; save it as UTF-8 text, or as .docx.", path.display()))
    })
}
