//! A CSV file that is written row by row, and the JSON file beside it.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use rankfile::text::printable;
use serde::Serialize;

use crate::failure::Failure;

pub struct Table<W: Write> {
    path: PathBuf,
    writer: csv::Writer<W>,
    /// A terminal would obey control characters. A file or a pipe gets the exact text.
    is_terminal: bool,
}

/// `-`, or another name of where standard output goes, like `/dev/stdout`.
pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || leads_to_standard_output(path).unwrap_or(false)
}

#[cfg(unix)]
fn leads_to_standard_output(path: &Path) -> io::Result<bool> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let file = fs::metadata(path)?;
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?).metadata()?;
    Ok((file.dev(), file.ino()) == (output.dev(), output.ino()))
}

#[cfg(not(unix))]
fn leads_to_standard_output(_: &Path) -> io::Result<bool> {
    Ok(false)
}

impl Table<Box<dyn Write>> {
    /// A table that can be read while it grows. It may be a pipe, or `-`.
    pub fn streamed(path: &Path) -> Result<Self, Failure> {
        if is_standard_output(path) {
            return Ok(Self::new(path, Box::new(io::stdout()), io::stdout().is_terminal()));
        }
        let file = File::create(path).map_err(Failure::cannot("write", path))?;
        let is_terminal = file.is_terminal();
        Ok(Self::new(path, Box::new(file), is_terminal))
    }
}

impl Table<AtomicWriteFile> {
    /// A table that does not exist until it is committed.
    pub fn atomic(path: &Path) -> Result<Self, Failure> {
        let file = AtomicWriteFile::open(path).map_err(Failure::cannot("write", path))?;
        Ok(Self::new(path, file, false))
    }

    pub fn commit(self) -> Result<(), Failure> {
        let file = self.writer.into_inner().map_err(csv::IntoInnerError::into_error);
        file.and_then(AtomicWriteFile::commit)
            .map_err(Failure::cannot("write", &self.path))
    }
}

impl<W: Write> Table<W> {
    fn new(path: &Path, sink: W, is_terminal: bool) -> Self {
        Self {
            path: path.into(),
            writer: csv::Writer::from_writer(sink),
            is_terminal,
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<(), Failure> {
        let written = if self.is_terminal {
            let escaped = cells
                .into_iter()
                .map(|cell| printable(String::from_utf8_lossy(cell.as_ref())));
            self.writer.write_record(escaped)
        } else {
            self.writer.write_record(cells)
        };
        match written {
            Ok(()) => Ok(()),
            Err(error) => Err(match error.kind() {
                csv::ErrorKind::Io(cause) => self.failure(io::Error::new(cause.kind(), error.to_string())),
                _ => Failure::cannot("write", &self.path)(error),
            }),
        }
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        self.writer.flush().map_err(|error| self.failure(error))
    }

    fn failure(&self, error: io::Error) -> Failure {
        if is_standard_output(&self.path) {
            return Failure::Output(error);
        }
        Failure::cannot("write", &self.path)(error)
    }
}

/// Where the note of a table goes: `out.csv.json` for `out.csv`. A pipe has none.
pub fn note_path(table: &Path) -> Option<PathBuf> {
    if is_standard_output(table) || (table.exists() && !table.is_file()) {
        return None;
    }
    let file = fs::canonicalize(table).unwrap_or_else(|_| table.into());
    Some(file.with_added_extension("json"))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Failure> {
    let write = || {
        let mut file = AtomicWriteFile::open(path)?;
        writeln!(file, "{}", serde_json::to_string_pretty(value)?)?;
        file.commit()
    };
    write().map_err(Failure::cannot("write", path))
}
