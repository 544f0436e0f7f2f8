//! The world's behaviour, through the public API.

mod common;
mod fuse;

mod api;
#[path = "../shared/apply.rs"]
mod apply;
mod busy_pool;
mod commands;
mod descriptors;
mod entities;
mod fast_paths;
mod groups;
mod hand_written;
mod hierarchy;
mod history;
mod indexes;
mod layout;
mod model;
mod observers;
mod panics;
mod parallel;
mod pinned;
mod queries;
mod readers;
mod repeated_passes;
mod resources;
mod scripts;
mod snapshots;
mod systems;
