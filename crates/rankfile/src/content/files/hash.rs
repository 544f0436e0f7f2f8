//! The hash of content. It enters the world's checksum, so its encoding is part of the replay format.
//!
//! It is taken over the resolved result, by sorted name, so nothing of how the files are laid out gets in.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::resolve::Resolved;
use crate::plan::{Reference, Start};
use crate::registry::Schema;
use crate::value::HashEncoder;
use crate::{Checksum, Value};

pub fn component(value: &Value, references: &[Reference]) -> u128 {
    let mut hasher = HashEncoder::default();
    hasher.value(value);
    for Reference { start, path } in references {
        match start {
            Start::Above(levels) => hasher.value(&("above", levels, path)),
            Start::Spawn(name) => hasher.value(&("spawn", name, path)),
        }
    }
    hasher.finish()
}

/// `scripts` gives each script's text by its name.
pub fn content(
    schemas: &BTreeMap<&'static str, Schema>,
    descriptors: &BTreeMap<&'static str, Arc<Resolved>>,
    scripts: &BTreeMap<&'static str, &str>,
) -> Checksum {
    let mut hasher = HashEncoder::default();
    let mut hashes = Vec::new();
    for (name, schema) in schemas {
        let fields: Vec<_> = schema
            .fields
            .iter()
            .map(|field| (field.name, field.kind.name(), &field.default))
            .collect();
        hasher.value(&("component", name, fields));
        if let Some((field, on_dead)) = schema.link() {
            hasher.value(&("link", field, on_dead.name()));
        }
        hashes.push(hasher.finish());
    }
    for (name, resolved) in descriptors {
        hashes.push(descriptor(name, resolved));
    }
    for (name, text) in scripts {
        hasher.value(&("script", name, text));
        hashes.push(hasher.finish());
    }
    hasher.value(&hashes);
    hasher.finish().into()
}

/// What is absent leaves no trace, so that a project with no children has the hash that format 1 gives it.
fn descriptor(name: &str, resolved: &Resolved) -> u128 {
    // Local components are not state: a server without textures agrees with its clients.
    let state = resolved.components.iter().filter(|(_, merged)| merged.info.is_state());
    let components: Vec<_> = state
        .filter_map(|(name, merged)| Some((name, merged.built.get()?.hash)))
        .collect();
    let Resolved {
        is_abstract,
        ancestors,
        group,
        scripts,
        ..
    } = resolved;
    let mut hasher = HashEncoder::default();
    hasher.value(&("descriptor", name, is_abstract, ancestors, group, scripts, components));
    for (name, child) in &resolved.children {
        let hash = child
            .resolved
            .hash_as_child
            .get_or_init(|| descriptor("", &child.resolved));
        hasher.value(&("child", name, hash));
    }
    hasher.finish()
}
