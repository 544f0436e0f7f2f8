//! A file as a strict world runs it: reading a field that does not exist is an error, except to the left of `??`.
//!
//! Rhai can only refuse all such reads. So each operand to the left of `??` is put in a `try` that catches them.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use rhai::{AST, Engine, Position, Token};

use crate::engine::{Constants, engine, unreserve};
use crate::limits::{Limits, SYNTAX_DEPTH};
use crate::source::Source;

const BEFORE: &str = "({try{";
const AFTER: &str =
    r#"}catch(_error){if type_of(_error)!="map"||_error.get("error")!="ErrorPropertyNotFound"{throw;}}})"#;

pub(crate) fn strict_engine(constants: Constants, limits: Limits) -> Engine {
    let mut engine = engine(constants);
    engine
        .set_fail_on_invalid_map_property(true)
        // There is room for the blocks that are added.
        .set_max_expr_depths(SYNTAX_DEPTH * 3 / 2, SYNTAX_DEPTH * 3 / 2)
        .set_max_array_size(limits.items)
        .set_max_map_size(limits.items)
        .set_max_string_size(limits.text_bytes);
    engine
}

/// `text` has compiled before. Every line keeps its number.
pub(crate) fn compile(engine: &Engine, text: &str) -> Result<AST, &'static str> {
    let compiled = engine.compile(catching_left_operands(text));
    compiled.map_err(|_| "a `??` is nested too deep, or on too long a line, for a strict run: split it up")
}

fn catching_left_operands(text: &str) -> String {
    if !text.contains("??") {
        return text.into();
    }
    let (source, tokens) = (Source::new("", text), tokens(text));
    let mut insertions = Vec::new();
    for (end, (token, at)) in tokens.iter().enumerate() {
        if *token == Token::DoubleQuestion
            && let Some(start) = chain_start(&tokens[..end])
            && reads_a_field(&tokens, start..end)
        {
            insertions.push((source.offset(tokens[start].1), BEFORE));
            insertions.push((source.offset(*at), AFTER));
        }
    }
    insertions.sort_unstable();
    let (mut rewritten, mut copied) = (String::new(), 0);
    for (offset, insertion) in insertions {
        rewritten += &text[copied..offset];
        rewritten += insertion;
        copied = offset;
    }
    rewritten + &text[copied..]
}

/// Only the parser can tell the lexer where an interpolated string goes on, so this listens to a parse.
#[allow(
    deprecated,
    reason = "Rhai marks its hooks as deprecated to say that they may change"
)]
fn tokens(text: &str) -> Vec<(Token, Position)> {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let (mut parser, listener) = (engine(Constants::new()), heard.clone());
    parser.on_parse_token(move |token, at, _| {
        let token = unreserve(token);
        let mut tokens = listener.lock().unwrap_or_else(PoisonError::into_inner);
        if !matches!(token, Token::Comment(_)) {
            tokens.push((token.clone(), at));
        }
        token
    });
    _ = parser.compile(text);
    std::mem::take(&mut *heard.lock().unwrap_or_else(PoisonError::into_inner))
}

fn reads_a_field(tokens: &[(Token, Position)], operand: Range<usize>) -> bool {
    let is_access = |token: &Token| {
        matches!(
            token,
            Token::Period | Token::Elvis | Token::LeftBracket | Token::QuestionBracket
        )
    };
    tokens[operand].iter().any(|(token, _)| is_access(token))
}

/// Where the chain of names, fields, calls and indexes starts with which `tokens` end.
fn chain_start(tokens: &[(Token, Position)]) -> Option<usize> {
    let is_name = |token: &Token| matches!(token, Token::Identifier(_) | Token::Reserved(_));
    let mut end = tokens.len();
    loop {
        let last = &tokens[..end].last()?.0;
        let start = if is_name(last) {
            end - 1
        } else {
            opener(&tokens[..end])?
        };
        let before = &tokens[..start].last()?.0;
        end = match (&tokens[start].0, before) {
            (_, Token::Period | Token::Elvis) => start - 1,
            (Token::LeftParen | Token::Unit | Token::LeftBracket, _) if is_name(before) => start,
            (Token::LeftBracket, before) if ends_a_value(before) => start,
            (Token::QuestionBracket, _) => start,
            // This ends an `if` or a `switch`, and not a chain.
            (Token::LeftBrace, _) => return None,
            _ => return Some(start),
        };
    }
}

/// Whether a `[` after this token is an index, and not an array.
fn ends_a_value(token: &Token) -> bool {
    matches!(
        token,
        Token::RightParen
            | Token::Unit
            | Token::RightBracket
            | Token::RightBrace
            | Token::StringConstant(_)
            | Token::IntegerConstant(_)
    )
}

/// The bracket that the last token closes.
fn opener(tokens: &[(Token, Position)]) -> Option<usize> {
    let mut depth = 0;
    for (index, (token, _)) in tokens.iter().enumerate().rev() {
        match token {
            Token::RightParen | Token::RightBracket | Token::RightBrace => depth += 1,
            Token::LeftParen | Token::LeftBracket | Token::QuestionBracket | Token::LeftBrace | Token::MapStart => {
                depth -= 1;
            }
            Token::Unit => {}
            _ if depth == 0 => return None,
            _ => {}
        }
        if depth <= 0 {
            return (depth == 0).then_some(index);
        }
    }
    None
}
