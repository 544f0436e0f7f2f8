//! Functions and constants that scripts share. A script and the files that it imports are compiled as one text, so that
//! a shared function is checked, guarded and metered like the script's own.

use std::collections::BTreeMap;
use std::ops::Range;

use rankfile::text::suggestion;
use rankfile::{Diagnostic, Project};
use rhai::{Engine, Position, Stmt, Token};

use crate::engine::parser;
use crate::limits::{IMPORTS, SOURCE_BYTES};
use crate::source::Source;
use crate::walk::functions_in_order;

/// The statement `import "name";`.
struct Import {
    name: String,
    span: Range<usize>,
}

/// The imports with which a file starts. The parser refuses any other.
fn imports(parser: &Engine, text: &str) -> Vec<Import> {
    let mut imports = Vec::new();
    if text.len() > SOURCE_BYTES || !text.contains("import") {
        return imports;
    }
    let source = Source::new("", text);
    let texts = [text];
    let (tokens, _) = parser.lex(&texts);
    let mut tokens = tokens.filter(|(token, _)| !matches!(token, Token::Comment(_)));
    while let Some((keyword, start)) = tokens.next()
        && keyword.to_string() == "import"
        && let Some((Token::StringConstant(name), _)) = tokens.next()
        && let Some((Token::SemiColon, end)) = tokens.next()
        && imports.len() <= IMPORTS
    {
        let start = source.offset(start);
        let span = start..text.ceil_char_boundary(source.offset(end).max(start) + 1);
        let name = name.to_string();
        imports.push(Import { name, span });
    }
    imports
}

/// The name of the script in a file, if it holds one.
pub(crate) fn stem(path: &str) -> Option<&str> {
    let (stem, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
    extension.eq_ignore_ascii_case("rhai").then_some(stem)
}

/// Whether any script imports this file.
pub(crate) fn is_imported(project: &Project, path: &str) -> bool {
    let parser = parser();
    let mut scripts = project.files().filter(|&(path, _)| stem(path).is_some());
    scripts.any(|(_, text)| imports(&parser, text).iter().any(|it| Some(&*it.name) == stem(path)))
}

/// The lines of a compiled text that come from imported files. They stand first.
#[derive(Clone, Default)]
pub(crate) struct Shared {
    /// The path and the first line of each.
    files: Vec<(String, usize)>,
    lines: usize,
    /// Whether the script's own file is imported by another.
    is_whole: bool,
}

impl Shared {
    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }

    pub fn holds(&self, position: Position) -> bool {
        self.is_whole || position.line().is_some_and(|line| line <= self.lines)
    }

    /// The imported file that a line is in, if any, and its number in its own file.
    pub fn locate(&self, line: usize) -> (Option<&str>, usize) {
        match self
            .files
            .iter()
            .rfind(|(_, first)| (*first..=self.lines).contains(&line))
        {
            Some((path, first)) => (Some(path), line - first + 1),
            None => (None, line.saturating_sub(self.lines)),
        }
    }
}

/// One file of a [`Joined`] text.
struct Part<'p> {
    path: &'p str,
    text: &'p str,
    /// Its first byte and line in the whole.
    start: usize,
    first_line: usize,
}

/// A script after the files that it imports, directly or not, and each of those after its own imports.
pub(crate) struct Joined<'p> {
    /// Spaces stand where the imports did.
    pub text: String,
    parts: Vec<Part<'p>>,
}

impl<'p> Joined<'p> {
    pub fn new(project: &'p Project, path: &'p str, text: &'p str) -> Result<Self, Diagnostic> {
        let mut joined = Self {
            text: String::new(),
            parts: Vec::new(),
        };
        let parser = parser();
        joined.add(&parser, project, (path, text), &mut vec![path])?;
        if joined.parts.len() > 1 {
            joined.check_parts(&parser)?;
        }
        Ok(joined)
    }

    fn add(
        &mut self,
        parser: &Engine,
        project: &'p Project,
        (path, text): (&'p str, &'p str),
        seen: &mut Vec<&'p str>,
    ) -> Result<(), Diagnostic> {
        let mut code = text.to_owned();
        for Import { name, span } in imports(parser, text) {
            let refuse = |message: String| Diagnostic::new(path, text, span.clone(), message);
            let Some(file) = project.files().find(|&(path, _)| stem(path) == Some(&name)) else {
                let hint = suggestion(&name, project.files().filter_map(|(path, _)| stem(path)));
                let name = name.escape_debug();
                return Err(refuse(format!("the project has no `{name}.rhai` to import{hint}")));
            };
            if !seen.contains(&file.0) {
                if seen.len() > IMPORTS || self.text.len() + file.1.len() > SOURCE_BYTES {
                    return Err(refuse(format!(
                        "a script imports at most {IMPORTS} files, directly or not, of {SOURCE_BYTES} bytes in all"
                    )));
                }
                seen.push(file.0);
                self.add(parser, project, file, seen)?;
            }
            let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
            code.replace_range(span.clone(), &text[span].bytes().map(blank).collect::<String>());
        }
        if !self.parts.is_empty() {
            self.text.push('\n');
        }
        self.parts.push(Part {
            path,
            text,
            start: self.text.len(),
            first_line: self.text.matches('\n').count() + 1,
        });
        self.text += &code;
        Ok(())
    }

    /// Each file must be whole by itself, and define nothing that another does.
    fn check_parts(&self, parser: &Engine) -> Result<(), Diagnostic> {
        let mut owners = BTreeMap::new();
        for part in &self.parts {
            let source = Source::new(part.path, part.text);
            let code = &self.text[part.start..][..part.text.len()];
            let ast = parser.compile(code).map_err(|error| source.syntax_error(&error))?;
            let mut names = Vec::new();
            for function in functions_in_order(&ast) {
                if !function.name.starts_with("anon$") {
                    names.push((format!("fn {}", function.name), function.body.start_position()));
                }
            }
            for statement in ast.statements() {
                if let Stmt::Var(definition, _, at) = statement {
                    names.push((format!("const {}", definition.0.name), *at));
                }
            }
            for (name, at) in names {
                let owner = *owners.entry(name.clone()).or_insert(part.path);
                if owner != part.path {
                    return Err(source.at(at, format_args!("`{name}` is also in {owner}: rename one of them")));
                }
            }
        }
        Ok(())
    }

    pub fn shared(&self) -> Shared {
        let (own, imported) = self.parts.split_last().expect("a script is a part of itself");
        Shared {
            files: imported
                .iter()
                .map(|part| (part.path.into(), part.first_line))
                .collect(),
            lines: own.first_line - 1,
            is_whole: false,
        }
    }

    /// Moves a message about the whole text to the file that it concerns.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Diagnostic { span, message, .. } = diagnostic;
        // A message about no place in particular is about the script itself.
        let found = self
            .parts
            .iter()
            .rfind(|part| span.is_empty() || part.start <= span.start);
        let part = found.expect("the first part starts at the first byte");
        let span = span.start.saturating_sub(part.start)..span.end.saturating_sub(part.start);
        Diagnostic::new(part.path, part.text, span, message)
    }
}
