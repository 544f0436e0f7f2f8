//! Reading a project folder. No file is read past the limit on its size.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use walkdir::WalkDir;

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
        let (mut files, mut diagnostics, mut total) = (Vec::new(), Vec::new(), 0);
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        for (seen, entry) in walk
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()))
            .enumerate()
        {
            if seen > limits::FOLDER_ENTRIES {
                let reason = format!("it holds more than {} entries", limits::FOLDER_ENTRIES);
                return Err(Error::io("read the folder", folder)(io::Error::other(reason)));
            }
            let entry = match entry {
                Ok(entry) if entry.file_type().is_file() && is_source(entry.path()) => entry,
                Ok(_) => continue,
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    // Editors leave links that point nowhere, and the walk follows those before it filters.
                    let missing = error
                        .io_error()
                        .is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound);
                    if error.depth() > 0 && (is_hidden(&path) || missing && !is_source(&path)) {
                        continue;
                    }
                    return Err(Error::io("read", &path)(error.into()));
                }
            };
            let path = entry.path();
            let steps = path.strip_prefix(folder).expect("the walk starts at the folder").iter();
            let name = steps.map(|step| step.to_string_lossy()).collect::<Vec<_>>().join("/");
            let mut bytes = Vec::new();
            let read = File::open(path).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
            let size = read.map_err(Error::io("read", path))? as u64;
            total += size;
            if let Some(reason) = limits::refuse_file(size, files.len() + 1, total) {
                diagnostics.push(Diagnostic::new(&name, "", 0..0, reason));
                break;
            }
            match String::from_utf8(bytes) {
                _ if path
                    .strip_prefix(folder)
                    .is_ok_and(|relative| relative.to_str().is_none()) =>
                {
                    diagnostics.push(Diagnostic::new(
                        &name,
                        "",
                        0..0,
                        "the file's name is not Unicode: rename it",
                    ));
                }
                Ok(text) => files.push((name, text)),
                Err(error) => {
                    let (text, at) = (
                        String::from_utf8_lossy(error.as_bytes()),
                        error.utf8_error().valid_up_to(),
                    );
                    diagnostics.push(Diagnostic::new(
                        &name,
                        &text,
                        at..at,
                        "this is not UTF-8: save the file as UTF-8",
                    ));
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
