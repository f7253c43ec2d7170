//! Reads and writes single files: atomically, and never through a link in someone else's folder.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The format of output folders, findings and baselines that this release writes.
pub const FORMAT_VERSION: u64 = 1;

/// A stored file cannot be read or written. Names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}: {message}", path.display())]
pub struct FileError {
    path: PathBuf,
    message: String,
}

impl FileError {
    pub fn new(path: &Path, message: impl Display) -> Self {
        FileError { path: path.to_owned(), message: message.to_string() }
    }
}

/// Turns an error into one that names `path`, for `map_err`.
pub(super) fn at<E: Display>(path: &Path) -> impl Fn(E) -> FileError {
    move |error| FileError::new(path, error)
}

/// Replaces the file in one step, so that a reader sees the old content or the new. A link is replaced, not
/// followed.
pub fn write_atomically(path: &Path, content: &str) -> Result<(), FileError> {
    replace_file(path, content, 0o666, |_| Ok(()))
}

/// Like [`write_atomically`], for a file that may be run.
pub fn write_script(path: &Path, content: &str) -> Result<(), FileError> {
    replace_file(path, content, 0o777, |_| Ok(()))
}

/// Like [`write_atomically`], for a person's file: it follows a link, and keeps the mode.
pub(super) fn rewrite(path: &Path, content: &str) -> Result<(), FileError> {
    let file = path.canonicalize().map_err(at(path))?;
    let kept = file.metadata().map_err(at(path))?.permissions();
    replace_file(&file, content, 0o600, |new| new.set_permissions(kept).and_then(|()| new.sync_all()))?;
    sync(folder_of(&file))
}

/// Waits until a file's content, or a folder's list of names, would outlast a power cut.
pub(super) fn sync(path: &Path) -> Result<(), FileError> {
    match File::open(path).and_then(|file| file.sync_all()) {
        // Some file systems cannot sync a folder.
        Err(error) if !matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {
            Err(FileError::new(path, format!("cannot write: {error}")))
        }
        _ => Ok(()),
    }
}

/// [`sync`] for a folder and all that is in it.
pub(super) fn sync_tree(path: &Path) -> Result<(), FileError> {
    if path.is_dir() {
        for entry in fs::read_dir(path).map_err(at(path))? {
            sync_tree(&entry.map_err(at(path))?.path())?;
        }
    }
    sync(path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(super) const TEMPORARY_PREFIX: &str = ".rd2-tmp";

/// The umask applies to `mode`. `finish` gets the new file before it takes the place of the old.
fn replace_file(
    path: &Path,
    content: &str,
    mode: u32,
    finish: impl FnOnce(&File) -> io::Result<()>,
) -> Result<(), FileError> {
    let write = || -> io::Result<()> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        let mut file = builder.prefix(TEMPORARY_PREFIX).tempfile_in(folder_of(path))?;
        file.as_file_mut().write_all(content.as_bytes())?;
        finish(file.as_file())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| FileError::new(path, format!("cannot write: {error}")))
}

/// `folder/name`, if no part of `name` is a symbolic link.
pub(super) fn inside(folder: &Path, name: &str) -> Result<PathBuf, FileError> {
    let mut path = folder.to_owned();
    for part in name.split('/') {
        path.push(part);
        if path.is_symlink() {
            return Err(FileError::new(&path, "is a symbolic link, which rd2 does not follow in results"));
        }
    }
    Ok(path)
}

/// `folder/name`, if that is a regular file or is not there. Opening a pipe would wait for ever.
pub(super) fn file_inside(folder: &Path, name: &str) -> Result<PathBuf, FileError> {
    let path = inside(folder, name)?;
    if path.exists() && !path.is_file() {
        return Err(FileError::new(&path, "is not a regular file"));
    }
    Ok(path)
}

/// Writes `folder/name` atomically, making the folders on the way.
pub fn write_inside(folder: &Path, name: &str, content: &str) -> Result<(), FileError> {
    if let Some((parent, _)) = name.rsplit_once('/') {
        let parent = inside(folder, parent)?;
        fs::create_dir_all(&parent).map_err(at(&parent))?;
    }
    write_atomically(&folder.join(name), content)
}

pub(super) fn read_inside(folder: &Path, name: &str) -> Result<String, FileError> {
    let path = file_inside(folder, name)?;
    fs::read_to_string(&path).map_err(at(&path))
}

/// Synced, since nothing can be rendered again from a folder that has lost such a file.
pub(super) fn write_json(folder: &Path, name: &str, value: &impl Serialize) -> Result<(), FileError> {
    let path = folder.join(name);
    let text = serde_json::to_string_pretty(value).map_err(at(&path))? + "\n";
    replace_file(&path, &text, 0o666, File::sync_all)?;
    sync(folder_of(&path))
}

/// The fields that every format has, read first so that a later format or another language is named as such.
#[derive(Deserialize)]
pub(super) struct Versioned {
    format_version: u64,
    language: Option<String>,
}

impl Versioned {
    pub(super) fn check(&self, path: &Path, language: Option<&str>) -> Result<(), FileError> {
        let found = self.format_version;
        if (1..=FORMAT_VERSION).contains(&found) {
            let is_other = || FileError::new(path, "is of another query language than this run");
            return (self.language.as_deref() == language).then_some(()).ok_or_else(is_other);
        }
        let message =
            format!("has format {found}, and this rd2 reads up to format {FORMAT_VERSION}; upgrade rd2");
        Err(FileError::new(path, message))
    }
}

pub(super) fn read_json<T: DeserializeOwned>(
    folder: &Path,
    name: &str,
    language: Option<&str>,
) -> Result<T, FileError> {
    let (text, path) = (read_inside(folder, name)?, folder.join(name));
    let damaged = |error| FileError::new(&path, format!("is damaged, or was not written by rd2: {error}"));
    serde_json::from_str::<Versioned>(&text).map_err(damaged)?.check(&path, language)?;
    serde_json::from_str(&text).map_err(damaged)
}

/// The `language` of a summary or a finding. `None` if the file cannot be read, which whoever opens it will say.
pub fn stored_language(folder: &Path, name: &str) -> Option<Option<String>> {
    Some(serde_json::from_str::<Versioned>(&read_inside(folder, name).ok()?).ok()?.language)
}

/// A name that is safe as one part of a path on any system, and needs no quoting.
pub fn safe_name(name: &str) -> String {
    let keeps = |c: char| c.is_ascii_alphanumeric() || "-_.+".contains(c);
    let safe: String = name.chars().take(160).map(|c| if keeps(c) { c } else { '_' }).collect();
    if safe.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_') { safe } else { format!("_{safe}") }
}
