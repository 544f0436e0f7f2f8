//! The target for Rhai: any text as a script, in a world with data of every shape for it to read and write.

use std::collections::BTreeMap;

use rankfile::Project;
use rankfile::prelude::*;
use rankfile_rhai::{EntityLimit, Rhai};
use serde::{Deserialize, Serialize};

use crate::check::{print, shown};

const TICKS: usize = 2;
/// More entities would only spend the fuzzer's time.
const ENTITIES: usize = 12;

const KINDS: &str = r#"
[component.Sack]
n = "int"
x = "float"
text = "string"
who = "entity"
items = { type = "list", default = [1, "two", [3.0], { four = true }] }
table = "map"
extra = "any"

[descriptor.Thing]
type_name = "Thing.Plain"
group = "things"
components = { Sack = {}, Mind = {}, Side = 1 }

[descriptor.Actor]
extends = ["Thing"]
scripts = ["main"]

[[spawn]]
descriptor = "Actor"

[[spawn]]
descriptor = "Thing"
"#;

/// A script that starts with this runs in a strict world, which has [`EXPERIMENT`] too.
const STRICT: &str = "// strict";

const EXPERIMENT: &str = r#"
params = { side = 4, rule = { default = "a", values = ["a", "b"] } }
run.order = "shuffled"
report.calls = 'events("Call").len() * side + resource("Board").at[0]'
resource.Board = { at = "vec2", marks = { type = "list", of = "int", max = 9 } }
event.Call.who = "entity"
"#;

#[derive(Clone, Default, Serialize, Deserialize)]
enum Plan {
    #[default]
    Idle,
    Go(f32, i8),
    Chase {
        who: Option<Entity>,
    },
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Mind {
    plan: Plan,
    big: u64,
    letter: Option<Option<char>>,
    seen: BTreeMap<i16, Plan>,
    heir: Option<DescriptorId>,
}

#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[component(index)]
struct Side(u8);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Tally {
    points: Vec<u32>,
}

#[derive(Event, Clone, Serialize, Deserialize)]
struct Shout {
    who: Entity,
}

fn empty_world() -> World {
    let mut world = World::new();
    let rhai = Rhai::new().on_log(|line| print(line));
    world
        .register_language(rhai.limit_entities(&EntityLimit::new(ENTITIES)))
        .unwrap();
    world.register::<(Mind, Side)>().unwrap();
    world.register_event::<Shout>().unwrap();
    world.insert_resource(Tally::default());
    world
}

/// Runs a tick, and returns its errors.
fn tick(world: &mut World) -> Vec<String> {
    world.run_tick(|world| world.run_scripts(0.5));
    let errors: Vec<_> = world.take_errors().iter().map(ToString::to_string).collect();
    errors.iter().for_each(print);
    let before = world.checksum();
    shown(world.report());
    assert_eq!(world.checksum(), before, "a report changed the state");
    errors
}

/// Whatever a script does, its world saves, loads as the same state, has one future, and rolls back.
/// Returns whether the script compiled and ran without an error.
pub fn run(data: &[u8]) -> bool {
    let source = String::from_utf8_lossy(data);
    let mut world = empty_world();
    let experiment = if source.starts_with(STRICT) { EXPERIMENT } else { "" };
    let project = Project::from_files([("kinds.toml", KINDS), ("run.toml", experiment), ("main.rhai", &source)]);
    let Some(content) = shown(world.compile(&project)) else {
        return false;
    };
    world.set_content(content.clone()).unwrap();
    world.populate().unwrap();
    let (start, checksum) = (world.snapshot(), world.checksum());

    let mut is_sound = true;
    for _ in 0..TICKS {
        is_sound &= tick(&mut world).is_empty();
        world.assert_invariants();
    }
    world.warnings().iter().for_each(print);

    let mut twin = empty_world();
    twin.set_content(content).unwrap();
    twin.load(&world.save().unwrap()).unwrap();
    assert_eq!(twin.checksum(), world.checksum(), "a save of it loads as another state");
    assert_eq!(tick(&mut twin), tick(&mut world), "equal states had different errors");
    assert_eq!(twin.checksum(), world.checksum(), "equal states had different futures");

    world.restore(&start).unwrap();
    assert_eq!(world.checksum(), checksum, "a restore gave another state");
    twin.clear();
    twin.assert_invariants();
    is_sound
}
