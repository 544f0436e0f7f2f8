//! What a project may ask for. The manual lists the same figures.

pub const FILE_BYTES: u64 = 8 << 20;
pub const PROJECT_BYTES: u64 = 64 << 20;
pub const FILES: usize = 100_000;
/// Files and folders of any kind that are looked at, which links can multiply.
pub const FOLDER_ENTRIES: usize = 1_000_000;
/// Tables that have keys, in one file. Three lists count as one table.
pub const TABLES_IN_FILE: usize = 600_000;
/// Lists and tables within one component.
pub const NESTING: usize = 32;
/// Descriptors in one chain of `extends`.
pub const DEPTH: usize = 256;
/// All that one descriptor extends, directly or not.
pub const ANCESTORS: usize = 1024;
/// Scripts of one descriptor.
pub const SCRIPTS: usize = 256;
/// Inheritance multiplies what is written, so the result has a limit of its own, by [`weight`].
pub const RESOLVED_BYTES: u64 = 256 << 20;
/// Entities that all `[[spawn]]` entries make together, and the [`weight`] of their values.
pub const SPAWNS: u64 = 10_000_000;
pub const SPAWNED_BYTES: u64 = 4 << 30;
/// Parameters, and reports.
pub const COLUMNS: usize = 1000;
/// Reports, counts and `stop_when` together.
pub const EXPRESSIONS: usize = 2000;
/// The most that `[run]` can allow a script. The sizes fit every target.
pub const SCRIPT_OPERATIONS: u64 = 1_000_000_000_000;
pub const SCRIPT_SIZES: u64 = 1_000_000_000;
/// Mistakes that are listed.
pub const DIAGNOSTICS: usize = 500;
/// Mistakes reported for one value of a Rust component.
pub const MISFITS: usize = 16;

/// What one value, or one reference to a shared one, counts for.
pub const UNIT: u64 = 32;

/// How many tables the values of components may hold, in a project of this many bytes. Unlike a file's other
/// tables, these stay in memory until the whole project is resolved.
pub fn nested_tables(project_bytes: usize) -> usize {
    (project_bytes / 32).max(300_000)
}

/// About how many bytes a value takes. It is the same on every target, so all accept the same projects.
pub fn weight(value: &crate::Value) -> u64 {
    use crate::Value;
    UNIT + match value {
        Value::String(text) => text.len() as u64,
        Value::List(items) => items.iter().map(weight).sum(),
        Value::Map(entries) => entries
            .iter()
            .map(|(key, value)| key.len() as u64 + weight(value))
            .sum(),
        _ => 0,
    }
}

/// Why a project cannot take a file of `bytes`, if that makes `files` files of `total` bytes.
pub fn refuse_file(bytes: u64, files: usize, total: u64) -> Option<String> {
    if bytes > FILE_BYTES {
        Some(format!(
            "the file is larger than {} MiB: split it into several",
            FILE_BYTES >> 20
        ))
    } else if total > PROJECT_BYTES {
        Some(format!(
            "with this file the project is larger than {} MiB: split the project",
            PROJECT_BYTES >> 20
        ))
    } else if files > FILES {
        Some(format!(
            "with this file the project has more than {FILES} files: join some"
        ))
    } else {
        None
    }
}

/// Why the spawns cannot make so many entities, with values of so many bytes.
pub fn refuse_spawns(entities: u64, bytes: u64) -> Option<String> {
    if entities > SPAWNS {
        Some(format!("this makes more than {SPAWNS} spawns in all"))
    } else if bytes > SPAWNED_BYTES {
        Some(format!(
            "with this, the spawns hold more than {} GiB of values",
            SPAWNED_BYTES >> 30
        ))
    } else {
        None
    }
}
