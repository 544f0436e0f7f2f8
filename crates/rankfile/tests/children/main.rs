//! Descriptors with children, in code and in files, and the references between their entities.

mod code;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
mod links;
#[cfg(feature = "files")]
mod mistakes;

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Armour(u32);

fn armour(world: &World, root: Entity, path: &str) -> Option<u32> {
    Some(world.get::<Armour>(world.child(root, path)?)?.0)
}

/// The paths of all descendants, sorted.
fn paths(world: &World, root: Entity) -> Vec<String> {
    let mut found = Vec::new();
    for child in world.children(root) {
        let name = world.child_name(child).unwrap();
        found.push(name.to_owned());
        found.extend(paths(world, child).iter().map(|path| format!("{name}/{path}")));
    }
    found.sort();
    found
}

#[cfg(feature = "files")]
fn project(text: &str) -> rankfile::Project {
    rankfile::Project::from_files([("a.toml", text)])
}
