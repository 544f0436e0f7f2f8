//! Why a call failed, in the terms of a script's author.
//!
//! Errors are reworded only here, as they are reported. A script can catch an error and keep its text, so the
//! text that is thrown is state.

use rhai::EvalAltResult;

use crate::data::{Size, to_value};
use crate::limits::{self, CALL_DEPTH, VARIABLES};
use crate::{meter, signatures};

pub(crate) struct Failure {
    pub line: usize,
    pub reason: String,
}

impl Failure {
    /// What went wrong in the call that has just ended with `error`, if anything did.
    #[inline]
    pub fn of_last_call(error: Option<&EvalAltResult>) -> Option<Self> {
        match meter::take_overrun() {
            Some(overrun) => Some(Self {
                line: overrun.position.line().unwrap_or_else(meter::line),
                reason: overrun.reason,
            }),
            None => error.map(Self::of_error),
        }
    }

    #[cold]
    fn of_error(error: &EvalAltResult) -> Self {
        let cause = error.unwrap_inner();
        let line = cause.position().line().or(error.position().line());
        Self {
            line: line.unwrap_or_else(meter::line),
            reason: explain(cause),
        }
    }
}

fn explain(error: &EvalAltResult) -> String {
    match error {
        EvalAltResult::ErrorRuntime(thrown, _) if thrown.is_string() => advise_author(&thrown.to_string()),
        EvalAltResult::ErrorRuntime(thrown, _) => match Size::default().add_plain(thrown) {
            Ok(_) => format!("it threw {}", to_value(thrown)),
            Err(_) => "it threw a value that cannot be shown".into(),
        },
        EvalAltResult::ErrorStackOverflow(_) => format!("its calls nest more than {CALL_DEPTH} deep"),
        EvalAltResult::ErrorTooManyVariables(_) => format!("a function has more than {VARIABLES} variables"),
        EvalAltResult::ErrorDataTooLarge(..) => {
            let (items, bytes) = (limits::items(), limits::text_bytes());
            let advice = limits::advice("max_items` or `max_text");
            format!("a value holds more than {items} items or {bytes} bytes of text{advice}")
        }
        EvalAltResult::ErrorFunctionNotFound(call, _) => explain_call(call),
        EvalAltResult::ErrorMismatchDataType(expected, found, _)
        | EvalAltResult::ErrorMismatchOutputType(expected, found, _) => {
            format!("expected {}, found {}", plain_type(expected), plain_type(found))
        }
        EvalAltResult::ErrorIndexingType(types, _) => {
            let indexed = types.split(" [").next().unwrap_or(types);
            format!("`[..]` cannot be used on {}", with_unset_hint(plain_type(indexed)))
        }
        EvalAltResult::ErrorDotExpr(text, _) => explain_property(text).unwrap_or_else(|| text.clone()),
        EvalAltResult::ErrorPropertyNotFound(field, _) => {
            format!("there is no field `{field}`: check its spelling, or give a value to fall back on with `??`")
        }
        EvalAltResult::ErrorFor(_) => "`for` needs an array or a range; for a map, use `keys()` or `values()`".into(),
        EvalAltResult::ErrorUnboundThis(_) => {
            "this function has no `this`: call it as a method, as in `this.helper()`".into()
        }
        other => {
            let text = other.to_string();
            let position = format!(" ({})", other.position());
            text.strip_suffix(&position).unwrap_or(&text).into()
        }
    }
}

const UNSET: &str = "`()` is what a field holds before it is set";

fn with_unset_hint(type_word: &str) -> String {
    if type_word == "()" {
        format!("`()`; {UNSET}")
    } else {
        type_word.into()
    }
}

/// `call` is Rhai's own text, like `random (i64, i64)`.
fn explain_call(call: &str) -> String {
    let Some((name, arguments)) = call.strip_suffix(')').and_then(|call| call.split_once(" (")) else {
        return format!("nothing fits `{call}`: check the arguments");
    };
    let types: Vec<_> = arguments.split(", ").map(plain_type).collect();
    let is_operator = !name.starts_with(|c: char| c.is_alphabetic() || c == '_');
    let shown = match types[..] {
        [left, right] if is_operator => format!("{left} {name} {right}"),
        _ => format!("{name}({})", types.join(", ")),
    };
    if types.contains(&"()") {
        format!("nothing fits `{shown}`; {UNSET}")
    } else if is_operator {
        format!("nothing fits `{shown}`: check the values on each side")
    } else {
        format!("nothing fits `{shown}`: {}", signatures::advice(name))
    }
}

/// `text` is Rhai's own, and quotes the property and then the type.
fn explain_property(text: &str) -> Option<String> {
    if !text.contains("is not registered") {
        return None;
    }
    let mut quoted = text.split('\'').skip(1).step_by(2);
    let property = quoted.next()?;
    Some(match plain_type(quoted.next()?) {
        "entity" => format!("an entity has no property `{property}`: use `get` and `set` for its components"),
        other => format!("there is no property `{property}` on {}", with_unset_hint(other)),
    })
}

/// The manual's word for a type that Rhai names.
fn plain_type(name: &str) -> &str {
    let has = |part: &str| name.contains(part);
    match name {
        "i64" => "int",
        "f64" => "float",
        "Fn" => "closure",
        _ if has("Stream") || has("Turns") => "iterator",
        _ if has("Range") || has("range") => "range",
        _ if has("BTreeMap") => "map",
        _ if has("Vec<") => "array",
        _ if has("String") || has("&str") => "string",
        _ if has("FnPtr") => "closure",
        _ if has("Vector") => "vector",
        _ if has("Entity") => "entity",
        _ if has("Pending") => "queued spawn",
        _ => name,
    }
}

/// The library's advice is for a Rust programmer. This gives what the author of a file can do instead.
pub(crate) fn advise_author(message: &str) -> String {
    if let Some(start) = message.strip_suffix("; register or define it first") {
        let advice = match start.split(' ').nth(1) {
            Some("component") => "declare it in a `[component]` table",
            Some("descriptor") => "define it in a `[descriptor]` table",
            Some("script") => "add a `.rhai` file of that name",
            Some("field") => "add it to the `[component]` table",
            Some("resource") => "declare it in a `[resource]` table",
            Some("event") => "declare it in an `[event]` table",
            _ => "only the game's Rust code can provide one",
        };
        return format!("{start}: {advice}");
    }
    match message.strip_suffix("add `#[component(index)]` to its type") {
        Some(start) => format!("{start}find its holders by `with`, and compare their values"),
        None => message.into(),
    }
}
