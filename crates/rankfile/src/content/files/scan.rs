//! A first pass over a TOML file, which builds nothing. It finds what would make parsing take too much memory.

use toml_parser::Source;
use toml_parser::parser::{Event, EventKind, RecursionGuard, ValidateWhitespace, parse_document};

use super::error_limit::ErrorLimit;
use super::table_count::TableCount;

/// As deep as the TOML parser goes.
const NESTING: u32 = 80;

pub struct Scan {
    /// Where the file has had too many syntax errors to read on.
    pub error_cutoff: Option<usize>,
    /// Where it has made more tables and lists than a file may.
    pub table_cutoff: Option<usize>,
    /// Its tables that lie within components' values.
    pub nested_tables: usize,
}

pub fn scan(text: &str) -> Scan {
    let source = Source::new(text);
    let errors = ErrorLimit::default();
    let mut tables = TableCount::new();
    let mut table_cutoff = None;
    let mut visit = |event: Event| {
        let Some(raw) = source.get(event) else { return };
        match event.kind() {
            EventKind::SimpleKey => raw.decode_key(&mut (), &mut |error| errors.note(error)),
            EventKind::Scalar => _ = raw.decode_scalar(&mut (), &mut |error| errors.note(error)),
            _ => {}
        }
        if table_cutoff.is_some() {
            return;
        }
        match event.kind() {
            EventKind::SimpleKey => tables.key(raw.as_str()),
            EventKind::KeySep => tables.dot(),
            EventKind::StdTableOpen | EventKind::ArrayTableOpen => tables.start_header(),
            EventKind::StdTableClose => tables.end_table_header(),
            EventKind::ArrayTableClose => tables.end_list_header(),
            EventKind::InlineTableOpen => tables.open_inline_table(),
            EventKind::ArrayOpen => tables.open_list(),
            EventKind::InlineTableClose | EventKind::ArrayClose => tables.close_bracket(),
            EventKind::Scalar => tables.end_value(),
            _ => {}
        }
        if tables.is_past_limit() {
            table_cutoff = Some(event.span().start());
        }
    };
    let mut receiver = ValidateWhitespace::new(&mut visit, source);
    parse_document(
        &source.lex().into_vec(),
        &mut RecursionGuard::new(&mut receiver, NESTING),
        &mut |error| errors.note(error),
    );
    Scan {
        error_cutoff: errors.cutoff(text),
        table_cutoff,
        nested_tables: tables.nested,
    }
}
