//! Finding where a file has too many syntax errors to read on. The TOML parser keeps every error,
//! at hundreds of bytes each, so they are counted before it runs.

use std::cell::Cell;

use toml_parser::ParseError;

/// Many more than are listed, since several errors can stand at one place.
const ERRORS: usize = 20 * super::limits::DIAGNOSTICS;

#[derive(Default)]
pub struct ErrorLimit {
    count: Cell<usize>,
    cutoff: Cell<Option<usize>>,
}

impl ErrorLimit {
    pub fn note(&self, error: ParseError) {
        self.count.set(self.count.get() + 1);
        if self.count.get() > ERRORS {
            let end = error.unexpected().map_or(usize::MAX, |span| span.end());
            // Errors come out of order: a string's missing end is told before what it holds.
            self.cutoff.set(Some(end.min(self.cutoff.get().unwrap_or(end))));
        }
    }

    /// The place in `text` of the first error past the limit, if there is one.
    pub fn cutoff(&self, text: &str) -> Option<usize> {
        let end = self.cutoff.get()?;
        Some(text.ceil_char_boundary(end.min(text.len())))
    }
}
