//! Collecting mistakes. Each is kept once, however many descriptors inherit it, up to a limit.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::ops::Range;

use super::limits;
use crate::base::name::Name;
use crate::error::checked_name;
use crate::text::nearest;
use crate::{Diagnostic, Error, Project};

/// How many pairs of letters may be compared in search of nearest names.
const HINT_EFFORT: u64 = 1 << 28;

/// Some bytes of a file, which is given by its position in the project.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: u32,
    pub start: u32,
    end: u32,
}

impl Place {
    /// The limits on files keep all three within 32 bits.
    pub fn new(file: usize, span: Range<usize>) -> Self {
        Self {
            file: file as u32,
            start: span.start as u32,
            end: span.end as u32,
        }
    }

    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A user's text in backticks, escaped, and cut off if it is long.
pub struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.0[..self.0.floor_char_boundary(100)];
        write!(
            f,
            "`{}{}`",
            shown.escape_debug(),
            if shown.len() < self.0.len() { "..." } else { "" }
        )
    }
}

#[derive(Clone, Copy)]
pub struct File<'p> {
    pub path: &'p str,
    pub text: &'p str,
}

pub struct Report<'p> {
    pub project: &'p Project,
    pub files: Vec<File<'p>>,
    diagnostics: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    seen: BTreeSet<(Place, String)>,
    /// The file and line of each syntax error. Whatever else seems wrong there follows from it.
    broken_lines: BTreeSet<(u32, usize)>,
    /// Pairs of letters compared so far, towards [`HINT_EFFORT`].
    hint_effort: u64,
    /// Mistakes found, with those that a syntax error on their line hides.
    found: usize,
}

impl<'p> Report<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self {
            project,
            files: project.files().map(|(path, text)| File { path, text }).collect(),
            diagnostics: Vec::new(),
            warnings: Vec::new(),
            seen: BTreeSet::new(),
            broken_lines: BTreeSet::new(),
            hint_effort: 0,
            found: 0,
        }
    }

    /// Whether to stop looking. Mistakes that a syntax error hides still take time to locate, so they count too.
    pub fn is_full(&self) -> bool {
        self.diagnostics.len() > limits::DIAGNOSTICS || self.found > 4 * limits::DIAGNOSTICS
    }

    pub fn add(&mut self, place: Place, message: impl Display) {
        self.add_at(place, message);
    }

    /// Notes something that is probably wrong, but lets the project load.
    pub fn warn(&mut self, place: Place, message: impl Display) {
        if self.warnings.len() == limits::DIAGNOSTICS {
            return;
        }
        let File { path, text } = self.files[place.file as usize];
        let span = place.start as usize..place.end as usize;
        self.warnings.push(Diagnostic::new(path, text, span, message));
    }

    pub fn add_syntax(&mut self, place: Place, message: impl Display) {
        if let Some(line) = self.add_at(place, message) {
            self.broken_lines.insert((place.file, line));
        }
    }

    /// Returns the line, unless the mistake is a repeat or the report is full.
    fn add_at(&mut self, place: Place, message: impl Display) -> Option<usize> {
        if self.is_full() || !self.seen.insert((place, message.to_string())) {
            return None;
        }
        self.found += 1;
        let File { path, text } = self.files[place.file as usize];
        let diagnostic = Diagnostic::new(path, text, place.start as usize..place.end as usize, message);
        let line = diagnostic.line;
        if !self.broken_lines.contains(&(place.file, line)) {
            self.diagnostics.push(diagnostic);
        }
        Some(line)
    }

    pub fn extend(&mut self, diagnostics: Vec<Diagnostic>) {
        let room = (limits::DIAGNOSTICS + 1).saturating_sub(self.diagnostics.len());
        for diagnostic in diagnostics.into_iter().take(room) {
            // Each script that uses a shared file reports its mistakes.
            if !self.diagnostics.contains(&diagnostic) {
                self.diagnostics.push(diagnostic);
            }
        }
    }

    /// Reports a name that nothing has, with the nearest known one or else `advice`.
    pub fn unknown<'a>(
        &mut self,
        place: Place,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        advice: impl Display,
    ) {
        if !self.is_full() {
            let hint = self.hint(name, known, advice);
            self.add(place, format_args!("unknown {kind} {}{hint}", Quoted(name)));
        }
    }

    /// The end of a message about an unknown name: the nearest known one, or else `advice`.
    pub fn hint<'a>(&mut self, name: &str, known: impl IntoIterator<Item = &'a str>, advice: impl Display) -> String {
        match self.nearest(name, known) {
            Some(near) => format!("; did you mean {}?", Quoted(near)),
            None => format!(": {advice}"),
        }
    }

    /// The known name that `name` most likely misspells, while there is effort left to look for one.
    pub fn nearest<'a>(&mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
        let mut affordable = Vec::new();
        for candidate in known {
            self.hint_effort += name.len() as u64 * candidate.len() as u64;
            if self.hint_effort >= HINT_EFFORT {
                break;
            }
            affordable.push(candidate);
        }
        nearest(name, affordable)
    }

    /// Reports the second of two things that have one name.
    pub fn duplicate(&mut self, place: Place, kind: &str, name: &str, first: Place) {
        if !self.is_full() {
            let File { path, text } = self.files[first.file as usize];
            let line = Diagnostic::new(path, text, first.start as usize..0, "").line;
            let name = Quoted(name);
            self.add(
                place,
                format_args!("{kind} {name} is already defined at {path}:{line}: rename or remove one"),
            );
        }
    }

    /// A name that a file gives to something.
    pub fn name(&mut self, place: Place, text: &str) -> Option<Name> {
        checked_name(text).map_err(|error| self.add(place, error)).ok()
    }

    /// The warnings, or else the mistakes.
    pub fn finish(self) -> Result<Vec<Diagnostic>, Error> {
        if self.diagnostics.is_empty() {
            Ok(self.warnings)
        } else {
            Err(self.into_error())
        }
    }

    /// The mistakes, in the order of the files.
    pub fn into_error(mut self) -> Error {
        let last = self.diagnostics.last().filter(|_| self.is_full()).cloned();
        self.diagnostics.truncate(limits::DIAGNOSTICS);
        self.diagnostics
            .sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
        let message = "there are too many mistakes to go on: mend those above, then check again";
        if let Some(last) = last {
            self.diagnostics.push(Diagnostic {
                message: message.into(),
                ..last
            });
        }
        Error::Content {
            diagnostics: self.diagnostics,
        }
    }
}
