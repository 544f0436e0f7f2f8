//! What the fuzz targets share: a program that reads their files, and what must hold afterwards.

pub mod check;
pub mod file;
pub mod program;
pub mod relay;
#[path = "../../crates/rankfile/tests/state/scene.rs"]
pub mod scene;
pub mod script;
