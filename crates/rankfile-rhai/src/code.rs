//! One file, compiled: checked, given its guards, and with its constants worked out.

use std::fmt;

use rankfile::Diagnostic;
use rhai::{AST, Engine, EvalAltResult, ParseError, Position, Scope};

use crate::check::{HOOKS, check};
use crate::data::Size;
use crate::engine::{Constants, DISABLED, engine};
use crate::limits::{CALL_DEPTH, ITEMS, SOURCE_BYTES, SOURCE_EXTENT, TEXT_BYTES, VARIABLES};
use crate::log::{Sink, plain};
use crate::meter;

/// A compiled `.rhai` file.
pub struct RhaiCode {
    pub(crate) path: String,
    pub(crate) engine: Engine,
    pub(crate) ast: AST,
    /// The line of each of [`HOOKS`] that the file defines.
    pub(crate) hooks: [Option<usize>; 3],
    pub(crate) sink: Sink,
}

impl fmt::Debug for RhaiCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RhaiCode").field(&self.path).finish()
    }
}

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    /// The offset at which each line starts.
    lines: Vec<usize>,
}

impl Source<'_> {
    fn offset(&self, position: Position) -> usize {
        let start = position
            .line()
            .map_or(0, |line| self.lines.get(line - 1).copied().unwrap_or(self.text.len()));
        let before = self.text[start..]
            .chars()
            .take(position.position().map_or(0, |column| column - 1));
        start + before.map(char::len_utf8).sum::<usize>()
    }

    /// A mistake in the word or the symbol at `start`.
    fn mistake(&self, start: usize, message: impl fmt::Display) -> Diagnostic {
        let word = self.text[start..]
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
            .count();
        Diagnostic::new(
            self.path,
            self.text,
            start..start + word.max(1),
            plain(&message.to_string()),
        )
    }

    fn syntax_error(&self, error: &ParseError) -> Diagnostic {
        // An error at the end of the file is shown on its last line of text.
        let start = self
            .offset(error.position())
            .min(self.text.floor_char_boundary(self.text.trim_end().len().max(1) - 1));
        let message = error.err_type().to_string();
        let word = self.text[start..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        match DISABLED
            .iter()
            .find(|(symbol, _)| self.text[start..].starts_with(symbol) && symbol.len() >= word)
        {
            Some((symbol, advice)) => self.mistake(start, format_args!("`{symbol}` is not available: {advice}")),
            None => self.mistake(start, message),
        }
    }

    /// The text with a guard after each of these braces. Every line keeps its number.
    fn guarded(&self, mut braces: Vec<(Position, Option<usize>)>) -> Result<String, Diagnostic> {
        braces.sort();
        braces.dedup();
        let (mut guarded, mut copied) = (String::new(), 0);
        for (brace, depth) in braces {
            let at = self.offset(brace);
            if !self.text[at..].starts_with('{') {
                return Err(self.mistake(
                    at,
                    "the body of this loop or function cannot be located: give it a line of its own",
                ));
            }
            guarded += &self.text[copied..=at];
            guarded += &meter::guard(brace.line().unwrap_or(1), depth);
            copied = at + 1;
        }
        Ok(guarded + &self.text[copied..])
    }

    fn at_line(&self, line: usize, message: impl fmt::Display) -> Diagnostic {
        let start = self.lines[line.clamp(1, self.lines.len()) - 1];
        self.mistake(self.text.len() - self.text[start..].trim_start().len(), message)
    }

    /// Runs the top level, which holds only constants.
    fn constants(&self, engine: &Engine, ast: &AST) -> Result<Constants, Diagnostic> {
        let mut scope = Scope::new();
        let first = ast
            .statements()
            .first()
            .and_then(|statement| statement.position().line())
            .unwrap_or(1);
        meter::begin(first);
        let result = engine.run_ast_with_scope(&mut scope, ast);
        if let Some((line, message)) = failure(result.err().as_deref()) {
            return Err(self.at_line(line, message));
        }
        let constant = |(name, _, value): (&str, bool, rhai::Dynamic)| {
            let mut size = Size::default();
            size.measure_plain(&value)
                .map_err(|unfit| self.at_line(first, unfit.of(&format!("`{name}`"))))?;
            Ok((name.into(), (value, size.cost())))
        };
        scope.iter().map(constant).collect()
    }
}

impl RhaiCode {
    pub(crate) fn compile(path: &str, text: &str, sink: Sink) -> Result<Self, Vec<Diagnostic>> {
        if text.len() > SOURCE_BYTES {
            let message = format_args!("a script holds at most {SOURCE_BYTES} bytes: split it");
            return Err(vec![Diagnostic::new(path, text, 0..0, message)]);
        }
        let lines = std::iter::once(0)
            .chain(text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        let source = Source { path, text, lines };
        if let Some(line) = text
            .lines()
            .enumerate()
            .position(|(n, line)| n.max(line.len()) >= SOURCE_EXTENT)
        {
            let message =
                format_args!("a script holds under {SOURCE_EXTENT} lines, of under {SOURCE_EXTENT} bytes each");
            return Err(vec![source.at_line(line + 1, message)]);
        }

        let parser = engine(Constants::new());
        let found = check(
            &parser
                .compile(text)
                .map_err(|error| vec![source.syntax_error(&error)])?,
        );
        if !found.mistakes.is_empty() {
            return Err(found
                .mistakes
                .iter()
                .map(|(at, message)| source.mistake(source.offset(*at), message))
                .collect());
        }
        let guarded = source.guarded(found.guards).map_err(|mistake| vec![mistake])?;
        let ast = parser
            .compile(guarded)
            .map_err(|error| vec![source.at_line(error.position().line().unwrap_or(1), error.err_type())])?;
        let constants = source.constants(&parser, &ast).map_err(|mistake| vec![mistake])?;
        let line_of = |name: &str| {
            ast.iter_fn_def()
                .find(|function| function.name == name)?
                .body
                .start_position()
                .line()
        };
        let hooks = HOOKS.map(|(name, _)| line_of(name));
        Ok(Self {
            path: plain(path),
            engine: engine(constants),
            ast,
            hooks,
            sink,
        })
    }
}

/// The line and the reason, if the call that has just ended failed or overran.
#[inline]
pub(crate) fn failure(error: Option<&EvalAltResult>) -> Option<(usize, String)> {
    match meter::verdict() {
        Some((reason, position)) => Some((position.line().unwrap_or_else(meter::line), reason)),
        None => error.map(explain),
    }
}

#[cold]
fn explain(error: &EvalAltResult) -> (usize, String) {
    let cause = error.unwrap_inner();
    let message = match cause {
        EvalAltResult::ErrorRuntime(thrown, _) if thrown.is_string() => thrown.to_string(),
        EvalAltResult::ErrorRuntime(thrown, _) => {
            let mut size = Size::default();
            match size.measure_plain(thrown) {
                Ok(_) => format!("it threw {}", crate::data::to_value(thrown)),
                Err(_) => "it threw a value that cannot be shown".into(),
            }
        }
        EvalAltResult::ErrorStackOverflow(_) => format!("its calls nest more than {CALL_DEPTH} deep"),
        EvalAltResult::ErrorTooManyVariables(_) => format!("a function has more than {VARIABLES} variables"),
        EvalAltResult::ErrorDataTooLarge(..) => {
            format!("a value holds more than {ITEMS} items or {TEXT_BYTES} bytes of text")
        }
        EvalAltResult::ErrorFunctionNotFound(call, _)
            if call.contains("(),") || call.contains(" ())") || call.contains("(())") =>
        {
            format!("nothing fits `{call}`; `()` is what a field holds before it is set")
        }
        EvalAltResult::ErrorFunctionNotFound(call, _) => format!("nothing fits `{call}`: check the arguments"),
        other => {
            let text = other.to_string();
            text.strip_suffix(&format!(" ({})", other.position()))
                .unwrap_or(&text)
                .into()
        }
    };
    (
        cause
            .position()
            .line()
            .or(error.position().line())
            .unwrap_or_else(meter::line),
        message,
    )
}
