//! A CSV file that is written row by row, and the JSON file beside it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::Serialize;

use crate::failure::Failure;

pub struct Table<W: Write> {
    path: PathBuf,
    writer: csv::Writer<W>,
}

pub fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-")
}

impl Table<Box<dyn Write>> {
    /// A table that can be read while it grows. It may be a pipe, or `-`.
    pub fn streamed(path: &Path) -> Result<Self, Failure> {
        if is_standard_output(path) {
            return Ok(Self::new(path, Box::new(io::stdout())));
        }
        let file = File::create(path).map_err(Failure::cannot("write", path))?;
        Ok(Self::new(path, Box::new(file)))
    }
}

impl Table<AtomicWriteFile> {
    /// A table that does not exist until it is committed.
    pub fn atomic(path: &Path) -> Result<Self, Failure> {
        let file = AtomicWriteFile::open(path).map_err(Failure::cannot("write", path))?;
        Ok(Self::new(path, file))
    }

    pub fn commit(self) -> Result<(), Failure> {
        let file = self.writer.into_inner().map_err(csv::IntoInnerError::into_error);
        file.and_then(AtomicWriteFile::commit)
            .map_err(Failure::cannot("write", &self.path))
    }
}

impl<W: Write> Table<W> {
    fn new(path: &Path, sink: W) -> Self {
        Self {
            path: path.into(),
            writer: csv::Writer::from_writer(sink),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<(), Failure> {
        match self.writer.write_record(cells) {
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
