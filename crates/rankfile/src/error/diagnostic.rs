//! One mistake in a project's files.

use std::fmt;
use std::ops::Range;

use crate::text::printable;

/// A mistake at a place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file's path within the project.
    pub path: String,
    /// The bytes at fault, in the text that [`Project::file`](crate::Project::file) gives.
    pub span: Range<usize>,
    /// The line on which `span` starts, from 1.
    pub line: usize,
    /// That line's text, cut off after 200 characters.
    pub source_line: String,
    /// What is wrong, and how to mend it.
    pub message: String,
}

impl Diagnostic {
    /// A mistake at the bytes `span` of the file at `path`, whose contents are `text`.
    pub fn new(path: &str, text: &str, span: Range<usize>, message: impl fmt::Display) -> Self {
        let span =
            text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end.max(span.start).min(text.len()));
        let before = &text[..span.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            path: path.into(),
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            source_line: text[line_start..]
                .chars()
                .take_while(|&c| c != '\n')
                .take(200)
                .collect(),
            span,
            message: message.to_string(),
        }
    }
}

impl fmt::Display for Diagnostic {
    /// Control characters are escaped, so a file cannot send commands to a terminal.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}: {}\n    {}",
            printable(&self.path),
            self.line,
            printable(&self.message),
            printable(self.source_line.trim())
        )
    }
}
