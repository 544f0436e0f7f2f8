//! Telling a project's TOML files from those of other tools, such as `Cargo.toml`.

/// The keys that a project's file may have at its top level.
pub const SECTIONS: [&str; 3] = ["component", "descriptor", "spawn"];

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

/// Whether a key is one of [`SECTIONS`], perhaps misspelt. A file that has such a key is the project's, mistakes
/// and all. This decides which projects load, so it must never take in more keys.
pub fn resembles_section(key: &str) -> bool {
    SECTIONS.iter().any(|section| {
        let allowed = if section.len() > 5 { 2 } else { 1 };
        key.len().abs_diff(section.len()) <= allowed && strsim::osa_distance(&key.to_lowercase(), section) <= allowed
    })
}
