//! The writer's own files: settings, the story bible and dismissals. They are precious, so each is
//! written whole or not at all, and one that cannot be understood is never overwritten.

pub(crate) mod bible;
pub(crate) mod dismissals;
pub(crate) mod job;
pub(crate) mod settings;

use crate::formats::Format;
use crate::{Error, Result, manuscript};
use std::io::Write;
use std::path::{Path, PathBuf};
use toml_edit::{ArrayOfTables, Item, Table};

pub(crate) const SETTINGS: &str = "storyworld.toml";
pub(crate) const BIBLE: &str = "storyworld-bible.toml";
pub(crate) const DISMISSALS: &str = "storyworld-dismissed.toml";

/// Where a story's own files are kept: in it if it is a folder of chapters, or else beside it.
pub(crate) fn folder_of(story: &Path) -> PathBuf {
    let mut ancestors = story.ancestors().skip(usize::from(!story.is_dir()));
    ancestors.find(|folder| Format::of(folder) != Some(Format::Scrivener)).unwrap_or(Path::new("")).to_owned()
}

/// `None` if the file is not there.
fn read(path: &Path) -> Result<Option<String>> {
    let bare = |text: String| text.trim_start_matches('\u{feff}').to_owned();
    path.exists().then(|| manuscript::read_text(path).map(bare)).transpose()
}

pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Through a draft beside it, which takes its place only once it is whole.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || {
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = target.metadata().ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return std::fs::write(target, bytes);
        }
        let create = |draft: &Path| std::fs::File::create_new(draft);
        let mut draft = tempfile::Builder::new().prefix(".storyworld-").make_in(parent(&target), create)?;
        if let Some(file) = existing {
            draft.as_file().set_permissions(file.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(target).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|cause| Error::unwritable(path, &cause.kind()))
}

/// Rewrites a file from its present text. Two runs take turns, on systems that can lock a folder.
pub(crate) fn rewrite(path: &Path, edit: impl FnOnce(Option<String>) -> Result<String>) -> Result<()> {
    let _turn = std::fs::File::open(parent(path)).and_then(|folder| folder.lock().map(|()| folder));
    let before = read(path)?;
    let has_returns = before.as_ref().is_some_and(|text| text.contains("\r\n"));
    let text = edit(before)?.replace("\r\n", "\n");
    write(path, if has_returns { text.replace('\n', "\r\n") } else { text }.as_bytes())
}

/// The list of tables under `key`, which a file that has been validated may also lack or write inline.
pub(crate) fn tables<'a>(table: &'a mut Table, key: &str) -> &'a mut ArrayOfTables {
    let item = table.entry(key).or_insert(toml_edit::array());
    *item = Item::ArrayOfTables(std::mem::take(item).into_array_of_tables().unwrap_or_default());
    item.as_array_of_tables_mut().expect("it has just been made one")
}

/// Keeps any comment on the old value.
fn set(table: &mut Table, key: &str, mut item: Item) {
    if let Some((old, new)) = table.get(key).and_then(Item::as_value).zip(item.as_value_mut()) {
        *new.decor_mut() = old.decor().clone();
    }
    table[key] = item;
}

pub(crate) fn list(texts: &[impl AsRef<str>]) -> Item {
    toml_edit::value(texts.iter().map(AsRef::as_ref).collect::<toml_edit::Array>())
}
