//! Saves, migrations, dumps, replays and `Verify`.

mod bad_files;
mod diffs;
mod failures;
mod fixtures;
mod listed;
mod migrations;
mod replays;
mod roster;
mod saves;
mod scene;
mod serde_shapes;
mod structure;
mod systems;
mod verify;
#[cfg(unix)]
mod writing;
