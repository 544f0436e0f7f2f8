//! Rhai scripts, through the public API.

mod api;
mod children;
mod compile;
mod distributions;
mod entity_limit;
mod experiments;
mod grid;
mod imports;
mod limits;
mod links;
mod messages;
mod model;
mod parts;
mod pinned;
mod space;
mod spawning;
mod state;
mod statistics;
mod vectors;
mod warnings;

use std::sync::{Arc, Mutex};

use rankfile::prelude::*;
use rankfile::{Project, ScriptId, Value};
use rankfile_rhai::{Rhai, RhaiScript};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Pos {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[component(index)]
struct Owner(u32);

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Score {
    red: u32,
    blue: u32,
}

#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Hit {
    target: Entity,
    damage: u32,
}

const KINDS: &str = r#"
    [component.Health]
    current = { type = "int", default = 10 }
    max = { type = "int", default = 10 }

    [component.Bag]
    items = "list"

    [descriptor.Creature]
    abstract = true
    components.Health = {}

    [descriptor.Ghost]
    extends = ["Creature"]
    type_name = "Enemy.Ghost"
    group = "enemies"
    components.Health = { max = 30 }
    components.Pos = { x = 1.0 }
"#;

/// A world in which one entity runs `main.rhai`.
struct Stage {
    world: World,
    entity: Entity,
    script: ScriptId,
    log: Arc<Mutex<Vec<String>>>,
}

impl Stage {
    fn new(source: &str) -> Self {
        let log = Arc::<Mutex<Vec<String>>>::default();
        let sink = log.clone();
        let mut world = World::new();
        world
            .register_language(Rhai::new().on_log(move |line| sink.lock().unwrap().push(line.to_string())))
            .unwrap();
        world
            .register::<Pos>()
            .and(world.register::<Owner>())
            .and(world.register_event::<Hit>())
            .unwrap();
        world.insert_resource(Score { red: 1, blue: 2 });
        load(&mut world, source);
        let entity = world.spawn(Pos::default());
        let script = world.attach_named(entity, "main").unwrap();
        Self {
            world,
            entity,
            script,
            log,
        }
    }

    /// A stage whose script has only this `update`.
    fn updating(body: &str) -> Self {
        Self::new(&format!("fn update(dt) {{ {body} }}"))
    }

    /// Runs a tick, and returns its errors.
    fn try_tick(&mut self) -> Vec<String> {
        self.world.run_tick(|world| world.run_scripts(0.5));
        self.world.take_errors().iter().map(ToString::to_string).collect()
    }

    #[track_caller]
    fn tick(&mut self) -> &mut Self {
        assert_eq!(self.try_tick(), [""; 0]);
        self
    }

    /// Runs a tick that must have exactly one error.
    #[track_caller]
    fn failure(&mut self) -> String {
        let [error] = <[String; 1]>::try_from(self.try_tick()).unwrap();
        error
    }

    fn fields(&self) -> Value {
        self.world.script::<RhaiScript>(self.script).unwrap().fields()
    }

    fn field(&self, name: &str) -> String {
        self.fields().get(name).map_or("unset".into(), Value::to_string)
    }

    fn ghost(&mut self) -> Entity {
        self.world.spawn(self.world.descriptor("Ghost").unwrap())
    }
}

#[track_caller]
fn load(world: &mut World, source: &str) {
    let counter =
        "fn start() { this.n = 0; } fn update(dt) { this.n += 1; } fn stop() { log(`stopped at ${this.n}`); }";
    let project = Project::from_files([
        ("kinds.toml", KINDS),
        ("ai/main.rhai", source),
        ("counter.rhai", counter),
    ]);
    let content = world.compile(&project).unwrap_or_else(|error| panic!("{error}"));
    world.set_content(content).unwrap();
}

/// The value of a block, as text.
#[track_caller]
fn eval(block: &str) -> String {
    Stage::updating(&format!("this.it = {{ {block} }};")).tick().field("it")
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in {text:?}");
}
