//! Words for commands that the user is to paste into a POSIX shell.

use std::path::Path;

use rankfile::Value;

pub fn word(text: &str) -> String {
    let quoted = shlex::Quoter::new().allow_nul(true).quote(text);
    quoted.expect("only NUL is refused").into_owned()
}

/// A path that cannot be taken for an option.
pub fn path(path: &Path) -> String {
    let text = path.to_string_lossy();
    let here = if text.starts_with('-') { "./" } else { "" };
    word(&format!("{here}{text}"))
}

/// `NAME=VALUE`, as `--set` takes it.
pub fn assignment(name: &str, value: &Value) -> String {
    let value = value.as_str().map_or_else(|| value.to_string(), String::from);
    format!("{}={}", word(name), word(&value))
}
