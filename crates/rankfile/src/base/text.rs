//! Users' text in messages, for languages and tools that report mistakes as the library does.

use std::fmt::Display;

/// The text with its control characters escaped, but for tabs, so that it cannot send commands to a terminal.
///
/// ```
/// assert_eq!(rankfile::text::printable("it's\n\x1b[2J"), r"it's\n\u{1b}[2J");
/// ```
pub fn printable(text: impl Display) -> String {
    let mut escaped = String::new();
    for c in text.to_string().chars() {
        if c.is_control() && c != '\t' {
            escaped.extend(c.escape_debug())
        } else {
            escaped.push(c)
        }
    }
    escaped
}

/// The ending of a message that suggests the nearest of `known`; empty if none is close.
/// What counts as close may change between releases, so decide nothing by it.
///
/// ```
/// use rankfile::text::suggestion;
///
/// assert_eq!(suggestion("Helth", ["Health", "Mana"]), "; did you mean `Health`?");
/// assert_eq!(suggestion("Speed", ["Health", "Mana"]), "");
/// ```
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known)
        .map(|nearest| format!("; did you mean `{}`?", printable(nearest)))
        .unwrap_or_default()
}

/// The known name that `name` most likely misspells. Ties go to the smallest, whatever the order of `known`.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let len = name.chars().count();
    known
        .into_iter()
        .filter_map(|candidate| {
            let lower = candidate.to_lowercase();
            let other_len = lower.chars().count();
            let allowed = (len.max(other_len) + 1) / 3;
            // The lengths rule out a huge name before the quadratic comparison sees it.
            if len.abs_diff(other_len) > allowed {
                return None;
            }
            let distance = strsim::osa_distance(&name, &lower);
            (distance <= allowed).then_some((distance, candidate))
        })
        .min()
        .map(|(_, candidate)| candidate)
}
