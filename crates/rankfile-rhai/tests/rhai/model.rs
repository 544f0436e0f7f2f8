//! A small model for the tests of the modelling calls.

use crate::*;

const PLAIN: &str = r#"
    [component.Position]
    at = "vec2"

    [component.Animal]
    energy = "float"
    age = "int"
    tame = "bool"
    heading = "vec2"
    route = { type = "list", of = "vec2" }
    pair = "list"
    kind = { type = "enum", values = ["sheep", "wolf"] }

    [component.Rock]

    [resource.Weather]
    wind = "vec2"

    [descriptor.Beast]
    components = { Position = {}, Animal = {} }

    [descriptor.Stone]
    components = { Position = {}, Rock = {} }

    [descriptor.Main]
    scripts = ["main"]

    [[spawn]]
    descriptor = "Main"
"#;

pub const TORUS: &str = "[space]\ncomponent = 'Position'\nsize = [5, 4]\nwrap = true";
pub const PLANE: &str = "[space]\ncomponent = 'Position'\nsize = [5, 4]";

pub fn project(tables: &str, main: &str, others: &[(&str, &str)]) -> Project {
    let own = [("plain.toml", PLAIN), ("tables.toml", tables), ("main.rhai", main)];
    Project::from_files(own.into_iter().chain(others.iter().copied()))
}

pub fn empty_world() -> World {
    let mut world = World::new();
    world.register_language(Rhai::new()).unwrap();
    world
}

/// A stage whose entity runs `main.rhai`, and has no components.
#[track_caller]
pub fn stage_of(project: &Project) -> Stage {
    let mut world = empty_world();
    let content = world.compile(project).unwrap_or_else(|error| panic!("{error}"));
    world.set_content(content).and_then(|()| world.populate()).unwrap();
    let entity = world.read::<Entity>().into_iter().next().unwrap();
    Stage {
        script: world.scripts_of(entity)[0],
        world,
        entity,
        log: Arc::default(),
    }
}

/// `prepare` runs in the first tick, and the value of `block` is kept as `it` in the second, which is yet to run.
#[track_caller]
pub fn prepared(tables: &str, prepare: &str, block: &str) -> Stage {
    let main = format!(
        "fn put(kind, x, y) {{ spawn(kind, #{{ Position: #{{ at: vec2(x, y) }} }}); }}
         fn spots(found) {{ found.map(|it| it.position().to_array()) }}
         fn update(dt) {{ if tick() == 0 {{ {prepare} }} else {{ this.it = {{ {block} }}; }} }}"
    );
    let mut stage = stage_of(&project(tables, &main, &[]));
    stage.tick();
    stage
}

#[track_caller]
pub fn value(tables: &str, prepare: &str, block: &str) -> String {
    prepared(tables, prepare, block).tick().field("it")
}

#[track_caller]
pub fn failure(tables: &str, prepare: &str, block: &str) -> String {
    prepared(tables, prepare, block).failure()
}
