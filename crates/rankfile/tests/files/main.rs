//! Project folders: the merge rule, mistakes, limits, the content hash, reloads and watching.
#![cfg(feature = "files")]

mod folder;
mod hash;
mod limits;
mod mentions;
mod merge;
mod mistakes;
mod reload;
mod rust_types;
mod variants;
#[cfg(feature = "watch")]
mod watch;

use rankfile::{Content, Diagnostic, Entity, Error, Language, Project, Script, ScriptContext, Value, World};
use serde::{Deserialize, Serialize};

/// A language in which a script is a number. Each update adds it to the script's total.
struct Adder;

#[derive(Clone, Serialize, Deserialize)]
struct Adding {
    name: String,
    total: i64,
}

impl Language for Adder {
    const EXTENSION: &'static str = "add";
    type Code = i64;
    type Script = Adding;

    fn compile(&self, path: &str, text: &str) -> Result<i64, Vec<Diagnostic>> {
        text.trim()
            .parse()
            .map_err(|error| vec![Diagnostic::new(path, text, 0..text.len(), error)])
    }

    fn create(&self, name: &'static str, _: Entity) -> Adding {
        Adding {
            name: name.into(),
            total: 0,
        }
    }
}

impl Script for Adding {
    fn update(&mut self, cx: &mut ScriptContext<'_>, _: f32) {
        self.total += *cx.world.script_code::<Adder>(&self.name).unwrap();
    }
}

fn world() -> World {
    let mut world = World::new();
    world.register_language(Adder).unwrap();
    world
}

fn project(text: &str) -> Project {
    Project::from_files([("game.toml", text)])
}

#[track_caller]
fn compiled(world: &World, project: &Project) -> Content {
    world.compile(project).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn load(world: &mut World, text: &str) {
    world.set_content(compiled(world, &project(text))).unwrap();
}

#[track_caller]
fn loaded(text: &str) -> World {
    let mut world = world();
    load(&mut world, text);
    world
}

fn spawn(world: &mut World, descriptor: &str) -> Entity {
    world.spawn(world.descriptor(descriptor).unwrap())
}

/// A component of an entity, as text.
fn shown(world: &World, entity: Entity, component: &str) -> String {
    world
        .field(entity, component, "")
        .as_ref()
        .map(Value::to_string)
        .unwrap()
}

/// Each mistake as `path:line: message`.
#[track_caller]
fn listed<T: std::fmt::Debug>(result: Result<T, Error>) -> Vec<String> {
    let Err(Error::Content { diagnostics, .. }) = result else {
        panic!("expected mistakes, got {result:?}")
    };
    diagnostics
        .iter()
        .map(|found| format!("{}:{}: {}", found.path, found.line, found.message))
        .collect()
}

#[track_caller]
fn mistakes(text: &str) -> Vec<String> {
    listed(world().compile(&project(text)))
}

#[track_caller]
fn assert_one(mistakes: Vec<String>, part: &str) {
    assert!(
        mistakes.len() == 1 && mistakes[0].contains(part),
        "expected one mistake with {part:?}: {mistakes:#?}"
    );
}
