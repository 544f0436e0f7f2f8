//! The hash of content. It enters the world's checksum, so its encoding is part of the replay format.
//!
//! It is taken over the resolved result, by sorted name, so nothing of how the files are laid out gets in.

use super::Resolution;
use super::assemble::Experiment;
use super::experiment::Formula;
use super::resolve::{Components, Resolved};
use crate::content::space::Length;
use crate::descriptor::tree::SpawnEntry;
use crate::plan::{Reference, RunOrder, Start};
use crate::registry::{Constraints, Schema};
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

fn schema(kind: &str, schema: &Schema) -> u128 {
    let mut hasher = HashEncoder::default();
    let fields: Vec<_> = schema
        .fields
        .iter()
        .map(|field| (field.name, field.kind.name(), &field.default))
        .collect();
    hasher.value(&(kind, schema.info.name.as_str(), fields));
    if let Some((field, on_dead)) = schema.link() {
        hasher.value(&("link", field, on_dead.name()));
    }
    for field in schema
        .fields
        .iter()
        .filter(|it| it.constraints != Constraints::default())
    {
        let Constraints { min, max, values, .. } = &field.constraints;
        hasher.value(&("constraints", field.name, field.type_name(), min, max, values));
    }
    hasher.finish()
}

/// The hashes of those tables of an experiment that are present, and that steer the simulation.
fn rules(experiment: &Experiment) -> Vec<u128> {
    let mut hasher = HashEncoder::default();
    let mut hashes = Vec::from_iter(experiment.params.iter().map(|params| schema("params", params)));
    if let Some(limits) = experiment.run.limits {
        let is_shuffled = experiment.order == Some(RunOrder::Shuffled);
        let limits = [limits.operations, limits.changes, limits.items, limits.text];
        hasher.value(&("run", is_shuffled, experiment.run.setup, limits));
        hashes.push(hasher.finish());
    }
    if let Some(space) = &experiment.space {
        hasher.value(&("space", space.component, space.wraps));
        for length in &space.size {
            match length {
                Length::Fixed(length) => hasher.value(&("fixed", length)),
                Length::Param(name) => hasher.value(&("param", name)),
            }
        }
        hashes.push(hasher.finish());
    }
    hashes
}

pub fn outputs(reports: &[(&str, Formula)], stop_when: Option<&Formula>) -> u128 {
    let mut hasher = HashEncoder::default();
    let reports: Vec<_> = reports.iter().map(|(name, formula)| (name, &formula.text)).collect();
    hasher.value(&(reports, stop_when.map(|formula| &formula.text)));
    hasher.finish()
}

pub fn spawn(entry: &SpawnEntry, formula: Option<&Formula>, own: &Components) -> u128 {
    let built = own
        .iter()
        .filter_map(|(name, merged)| Some((name, merged.built.get()?.hash)));
    let count = (entry.count, formula.map(|formula| &formula.text));
    let mut hasher = HashEncoder::default();
    hasher.value(&(
        entry.descriptor.base.name(),
        entry.name,
        count,
        built.collect::<Vec<_>>(),
    ));
    hasher.finish()
}

pub(super) fn experiment(content: Checksum, project: &Resolution<'_>) -> Checksum {
    let spawns: Vec<_> = project.spawns.iter().map(|spawn| spawn.hash).collect();
    let mut hasher = HashEncoder::default();
    hasher.value(&(u128::from(content), spawns, project.experiment.outputs_hash));
    hasher.finish().into()
}

pub(super) fn content(project: &Resolution<'_>) -> Checksum {
    let mut hasher = HashEncoder::default();
    let mut hashes = Vec::from_iter(project.schemas.values().map(|it| schema("component", it)));
    for (name, resolved) in &project.descriptors {
        hashes.push(descriptor(name, resolved));
    }
    for (name, text) in &project.scripts.texts {
        hasher.value(&("script", name, text));
        hashes.push(hasher.finish());
    }
    hashes.extend(project.resources.values().map(|it| schema("resource", it)));
    hashes.extend(project.events.values().map(|it| schema("event", it)));
    hashes.extend(rules(&project.experiment));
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
