//! Finding where a file has too many syntax errors to read on. The TOML parser keeps every error,
//! at hundreds of bytes each, so they are counted first.

use std::cell::Cell;

use toml_parser::parser::{Event, EventKind, RecursionGuard, ValidateWhitespace, parse_document};
use toml_parser::{ParseError, Source};

/// Many more than are listed, since several errors can stand at one place.
const ERRORS: usize = 20 * super::limits::DIAGNOSTICS;
/// As deep as the TOML parser goes.
const NESTING: u32 = 80;

/// The place of the first syntax error past the limit, if there is one.
pub fn cutoff(text: &str) -> Option<usize> {
    let source = Source::new(text);
    let (count, first) = (Cell::new(0), Cell::new(text.len()));
    let mut note = |error: ParseError| {
        count.set(count.get() + 1);
        // Errors come out of order: a string's missing end is told before what it holds.
        if let Some(span) = error.unexpected().filter(|_| count.get() > ERRORS) {
            first.set(span.end().min(first.get()));
        }
    };
    let mut note_in_token = note;
    let mut decode = |event: Event| match (event.kind(), source.get(event)) {
        (EventKind::SimpleKey, Some(raw)) => raw.decode_key(&mut (), &mut note_in_token),
        (EventKind::Scalar, Some(raw)) => _ = raw.decode_scalar(&mut (), &mut note_in_token),
        _ => {}
    };
    let mut receiver = ValidateWhitespace::new(&mut decode, source);
    parse_document(
        &source.lex().into_vec(),
        &mut RecursionGuard::new(&mut receiver, NESTING),
        &mut note,
    );
    (count.get() > ERRORS).then(|| text.ceil_char_boundary(first.get()))
}
