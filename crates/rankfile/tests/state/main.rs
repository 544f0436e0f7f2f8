//! Saves, migrations, dumps, replays and `Verify`.

mod bad_files;
mod diffs;
mod fixtures;
mod migrations;
mod replays;
mod saves;
mod scene;
mod structure;
mod systems;
mod verify;
