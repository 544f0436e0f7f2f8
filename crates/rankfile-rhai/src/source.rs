//! A script's text, and how Rhai's positions map onto it.

use std::fmt::Display;

use rankfile::Diagnostic;
use rhai::{ParseError, Position};

use crate::engine::DISABLED;
use crate::log::one_line;

pub(crate) struct Source<'a> {
    path: &'a str,
    pub text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        let mut line_starts = vec![0];
        line_starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        Self {
            path,
            text,
            line_starts,
        }
    }

    /// The byte at a position, whose column counts characters.
    pub fn offset(&self, position: Position) -> usize {
        let line = position.line().unwrap_or(1);
        let start = self.line_starts.get(line - 1).copied().unwrap_or(self.text.len());
        let column = position.position().unwrap_or(1);
        let before = self.text[start..].chars().take(column - 1);
        start + before.map(char::len_utf8).sum::<usize>()
    }

    /// A message about the word or the symbol that starts at a byte.
    pub fn at_offset(&self, start: usize, message: impl Display) -> Diagnostic {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let word = self.text[start..].bytes().take_while(is_in_word).count();
        let span = start..start + word.max(1);
        Diagnostic::new(self.path, self.text, span, one_line(&message.to_string()))
    }

    pub fn at(&self, position: Position, message: impl Display) -> Diagnostic {
        self.at_offset(self.offset(position), message)
    }

    /// A message about the first word of a line.
    pub fn at_line(&self, line: usize, message: impl Display) -> Diagnostic {
        let start = self.line_starts[line.clamp(1, self.line_starts.len()) - 1];
        self.at_offset(self.text.len() - self.text[start..].trim_start().len(), message)
    }

    pub fn syntax_error(&self, error: &ParseError) -> Diagnostic {
        // An error at the end of the file is shown on its last line of text.
        let last = self
            .text
            .floor_char_boundary(self.text.trim_end().len().saturating_sub(1));
        let start = self.offset(error.position()).min(last);
        let rest = &self.text[start..];
        let word = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
        for (symbol, advice) in DISABLED {
            if rest.starts_with(symbol) && symbol.len() >= word {
                return self.at_offset(start, format_args!("`{symbol}` is not available: {advice}"));
            }
        }
        match rest.chars().next().and_then(look_alike) {
            Some(advice) => self.at_offset(start, advice),
            None => self.at_offset(start, error.err_type()),
        }
    }
}

/// Text that is pasted from a web page or a word processor brings characters that look like plain ones.
fn look_alike(found: char) -> Option<String> {
    let plain = match found {
        '\u{201c}' | '\u{201d}' | '\u{201e}' | '\u{2018}' | '\u{2019}' => "a straight `\"`",
        '\u{2013}' | '\u{2014}' | '\u{2212}' => "a plain `-`",
        '\u{200b}' | '\u{feff}' => "nothing",
        _ if found.is_whitespace() && !found.is_ascii() => "a plain space",
        _ => return None,
    };
    Some(format!("replace U+{:04X} here with {plain}", u32::from(found)))
}
