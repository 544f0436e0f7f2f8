//! One file, compiled: checked, given its guards, and with its constants worked out.

use std::fmt;
use std::sync::OnceLock;

use rankfile::{Diagnostic, Project};
use rhai::{AST, Engine, Scope};

use crate::Rhai;
use crate::check::{Guard, check};
use crate::data::Size;
use crate::engine::{Constant, Constants, engine, parser};
use crate::failure::Failure;
use crate::hook::Hook;
use crate::imports::{Joined, Shared, is_imported};
use crate::interpreter::Interpreter;
use crate::limits::{self, Limits, SOURCE_BYTES, SOURCE_EXTENT};
use crate::log::one_line;
use crate::meter;
use crate::rivals;
use crate::source::Source;
use crate::strict::{self, strict_engine};

/// A compiled `.rhai` file.
pub struct RhaiCode {
    pub(crate) path: String,
    pub(crate) interpreter: Interpreter,
    shared: Shared,
    /// The line of each of [`Hook::ALL`] that the file defines.
    hook_lines: [Option<usize>; 3],
    pub(crate) settings: Rhai,
    /// What the strict form is made from, when a world first asks for it.
    guarded: String,
    strict: OnceLock<Result<Interpreter, String>>,
}

impl fmt::Debug for RhaiCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RhaiCode").field(&self.path).finish()
    }
}

impl RhaiCode {
    /// Compiles a file together with those that it imports.
    pub(crate) fn compile_in(
        project: &Project,
        path: &str,
        text: &str,
        settings: &Rhai,
    ) -> Result<Self, Vec<Diagnostic>> {
        let joined = Joined::new(project, path, text).map_err(|mistake| vec![mistake])?;
        let compile = |shared| Self::compile(path, &joined.text, shared, settings.clone());
        let mut code = compile(joined.shared());
        // A file with no hook is refused, unless it is there to be imported. Asking that reads all the others.
        if code.is_err() && is_imported(project, path) {
            code = compile(joined.shared().whole());
        }
        code.map_err(|mistakes| mistakes.into_iter().map(|it| joined.locate(it)).collect())
    }

    pub(crate) fn compile(path: &str, text: &str, shared: Shared, settings: Rhai) -> Result<Self, Vec<Diagnostic>> {
        if text.len() > SOURCE_BYTES {
            let message = format_args!("a script holds at most {SOURCE_BYTES} bytes: split it");
            return Err(vec![Diagnostic::new(path, text, 0..0, message)]);
        }
        let source = Source::new(path, text);
        for (index, line) in text.lines().enumerate() {
            if index >= SOURCE_EXTENT || line.len() >= SOURCE_EXTENT {
                let message =
                    format_args!("a script holds under {SOURCE_EXTENT} lines, of under {SOURCE_EXTENT} bytes each");
                return Err(vec![source.at_line(index + 1, message)]);
            }
        }

        let mut parser = parser();
        let as_written = parser
            .compile(text)
            .map_err(|error| vec![source.syntax_error(&error)])?;
        let findings = check(&as_written, &shared);
        if !findings.mistakes.is_empty() {
            let mistakes = findings.mistakes.iter();
            return Err(mistakes.map(|(at, message)| source.at(*at, message)).collect());
        }
        let guarded = insert_guards(&source, findings.guards).map_err(|mistake| vec![mistake])?;
        let ast = parser
            .compile(&guarded)
            .map_err(|error| vec![source.at_line(error.position().line().unwrap_or(1), error.err_type())])?;
        rivals::hide(&mut parser, &ast);
        let constants =
            evaluate_constants(&parser, &ast).map_err(|(line, reason)| vec![source.at_line(line, reason)])?;
        let hook_lines = Hook::ALL.map(|hook| {
            let function = ast.iter_fn_def().find(|function| function.name == hook.name())?;
            function.body.start_position().line()
        });
        Ok(Self {
            path: one_line(path),
            interpreter: Interpreter::new(engine(constants), ast),
            shared,
            hook_lines,
            settings,
            guarded,
            strict: OnceLock::new(),
        })
    }

    /// The code as a strict world runs it. The limits are those of the content that it belongs to, and so never change.
    #[inline]
    pub(crate) fn strict(&self, limits: Limits) -> Result<&Interpreter, &str> {
        let strict = self.strict.get_or_init(|| self.compile_strict(limits));
        strict.as_ref().map_err(String::as_str)
    }

    fn compile_strict(&self, limits: Limits) -> Result<Interpreter, String> {
        let mut parser = strict_engine(Constants::new(), limits);
        let ast = strict::compile(&parser, &self.guarded)?;
        rivals::hide(&mut parser, &ast);
        let constants = evaluate_constants(&parser, &ast)
            .map_err(|(line, reason)| format!("the constant at {} fails: {reason}", self.place(line)))?;
        Ok(Interpreter::new(strict_engine(constants, limits), ast))
    }

    /// The file and the line that a line of the compiled text comes from, as in `haunt.rhai:9`.
    pub(crate) fn place(&self, line: usize) -> String {
        let (path, line) = self.shared.locate(line);
        format!("{}:{line}", path.map_or_else(|| self.path.clone(), one_line))
    }

    /// The line on which the file defines a hook, if it does.
    pub(crate) fn line_of(&self, hook: Hook) -> Option<usize> {
        self.hook_lines[hook as usize]
    }
}

/// The text with a statement for the [`meter`] after each guard's brace. Every line keeps its number.
fn insert_guards(source: &Source<'_>, mut guards: Vec<Guard>) -> Result<String, Diagnostic> {
    guards.sort();
    guards.dedup();
    let mut guarded = String::new();
    let mut copied = 0;
    for guard in guards {
        let brace = source.offset(guard.brace);
        if !source.text[brace..].starts_with('{') {
            let message = "the body of this loop or function cannot be located: give it a line of its own";
            return Err(source.at_offset(brace, message));
        }
        guarded += &source.text[copied..=brace];
        guarded += &meter::guard_statement(guard.brace.line().unwrap_or(1), guard.deepest_call);
        copied = brace + 1;
    }
    Ok(guarded + &source.text[copied..])
}

/// Runs the top level, which holds only constants. It fails with a line and a reason.
fn evaluate_constants(engine: &Engine, ast: &AST) -> Result<Constants, (usize, String)> {
    let first = ast.statements().first();
    let first_line = first.and_then(|statement| statement.position().line()).unwrap_or(1);
    let mut scope = Scope::new();
    limits::apply(Limits::DEFAULT);
    meter::begin(first_line);
    let result = engine.run_ast_with_scope(&mut scope, ast);
    if let Some(failure) = Failure::of_last_call(result.err().as_deref()) {
        return Err((failure.line, failure.reason));
    }
    let mut constants = Constants::new();
    for (name, _, value) in scope.iter() {
        let mut size = Size::default();
        if let Err(unfit) = size.add_plain(&value) {
            return Err((first_line, unfit.message(&format!("`{name}`"))));
        }
        let cost = size.cost();
        constants.insert(name.into(), Constant { value, cost });
    }
    Ok(constants)
}
