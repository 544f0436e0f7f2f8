//! Reading a project folder. No file is read past the limit on its size.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::limits;
use crate::{Diagnostic, Error, Project};

pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub(super) fn is_source(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| ["toml", "rhai"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

impl Project {
    /// Reads the `.toml` and `.rhai` files of a folder, at any depth. Files and folders whose names
    /// start with a dot are skipped, and links are followed.
    ///
    /// # Errors
    /// If the folder or a file cannot be read, or files are too large or not UTF-8.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        fs::read_dir(folder).map_err(Error::io("read the folder", folder))?;
        let mut files = Vec::new();
        let mut diagnostics = Vec::new();
        let mut total = 0;
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        let visible = walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
        for (seen, entry) in visible.enumerate() {
            if seen > limits::FOLDER_ENTRIES {
                let reason = format!("it holds more than {} entries", limits::FOLDER_ENTRIES);
                return Err(Error::io("read the folder", folder)(io::Error::other(reason)));
            }
            let Some(path) = source_path(folder, entry)? else {
                continue;
            };
            let relative = path.strip_prefix(folder).expect("the walk starts at the folder");
            let name = relative
                .iter()
                .map(|step| step.to_string_lossy())
                .collect::<Vec<_>>()
                .join("/");
            let bytes = read_up_to_limit(&path).map_err(Error::io("read", &path))?;
            total += bytes.len() as u64;
            if let Some(reason) = limits::refuse_file(bytes.len() as u64, files.len() + 1, total) {
                diagnostics.push(Diagnostic::new(&name, "", 0..0, reason));
                break;
            }
            if relative.to_str().is_none() {
                diagnostics.push(Diagnostic::new(
                    &name,
                    "",
                    0..0,
                    "the file's name is not Unicode: rename it",
                ));
            } else {
                match decode(&name, bytes) {
                    Ok(text) => files.push((name, text)),
                    Err(mistake) => diagnostics.push(mistake),
                }
            }
            if diagnostics.len() == limits::DIAGNOSTICS {
                break;
            }
        }
        if diagnostics.is_empty() {
            Ok(Self::from_files(files))
        } else {
            Err(Error::Content { diagnostics })
        }
    }
}

/// The path of an entry of the walk, if it is a file to read.
fn source_path(folder: &Path, entry: Result<DirEntry, walkdir::Error>) -> Result<Option<PathBuf>, Error> {
    let error = match entry {
        Ok(entry) if entry.file_type().is_file() && is_source(entry.path()) => return Ok(Some(entry.into_path())),
        Ok(_) => return Ok(None),
        Err(error) => error,
    };
    let path = error.path().unwrap_or(folder).to_owned();
    // Editors leave links that point nowhere, and the walk follows those before it filters.
    let is_missing = error
        .io_error()
        .is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound);
    if error.depth() > 0 && (is_hidden(&path) || (is_missing && !is_source(&path))) {
        return Ok(None);
    }
    Err(Error::io("read", &path)(error.into()))
}

/// Reads one byte more than a file may have, which is enough to refuse it.
fn read_up_to_limit(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn decode(name: &str, bytes: Vec<u8>) -> Result<String, Diagnostic> {
    String::from_utf8(bytes).map_err(|error| {
        let text = String::from_utf8_lossy(error.as_bytes());
        let at = error.utf8_error().valid_up_to();
        Diagnostic::new(name, &text, at..at, "this is not UTF-8: save the file as UTF-8")
    })
}
