//! Telling a project's TOML files from those of other tools, such as `Cargo.toml`.

use super::experiment::{RUN_KEYS, SPACE_KEYS};
use super::syntax::KeyValue;

/// The keys that a project's file may have at its top level.
pub const SECTIONS: [&str; 10] = [
    "component",
    "descriptor",
    "spawn",
    "resource",
    "event",
    "params",
    "run",
    "space",
    "report",
    "view",
];

/// Those that make a file the project's, mistakes and all. This decides which projects load, so it must never grow.
const OWN_SECTIONS: [&str; 3] = ["component", "descriptor", "spawn"];

/// Files that are so plainly another tool's that skipping them needs no warning.
const WELL_KNOWN: [&str; 14] = [
    "book.toml",
    "Cargo.toml",
    "clippy.toml",
    "Cross.toml",
    "deny.toml",
    "mise.toml",
    "netlify.toml",
    "pixi.toml",
    "pyproject.toml",
    "ruff.toml",
    "rust-toolchain.toml",
    "rustfmt.toml",
    "taplo.toml",
    "Trunk.toml",
];

pub fn has_well_known_name(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    WELL_KNOWN.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether a file with these entries at its top level is the project's. Other tools have a `[run]` or `[params]`
/// too, so such a table counts only in a file that has nothing else, and only if it has our form.
pub fn is_own(path: &str, entries: &[KeyValue<'_>]) -> bool {
    entries.iter().any(|entry| resembles(entry.key, &OWN_SECTIONS))
        || !has_well_known_name(path)
            && entries.iter().all(|entry| resembles(entry.key, &SECTIONS))
            && entries.iter().any(has_our_form)
}

fn has_our_form(section: &KeyValue<'_>) -> bool {
    let Some(table) = section.item.get_ref().as_table() else {
        return false;
    };
    let has_key_among = |known| table.keys().any(|key| resembles(key.get_ref(), known));
    match section.key {
        "run" => table.is_empty() || has_key_among(&RUN_KEYS[..]),
        "space" => has_key_among(&SPACE_KEYS[..]),
        "report" => table.values().all(|value| value.get_ref().is_str()),
        "resource" | "event" => table.values().all(|value| value.get_ref().is_table()),
        "params" | "view" => true,
        _ => false,
    }
}

/// Whether a key is one of those `known`, perhaps misspelt.
fn resembles(key: &str, known: &[&str]) -> bool {
    known.iter().any(|known| {
        let allowed = if known.len() > 5 { 2 } else { 1 };
        key.len().abs_diff(known.len()) <= allowed && strsim::osa_distance(&key.to_lowercase(), known) <= allowed
    })
}
