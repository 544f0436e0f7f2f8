//! Files that name Rust components, typed descriptors and Rust scripts.

use rankfile::Project;
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{assert_one, compiled, listed, load, project, spawn};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
}

impl Default for Position {
    fn default() -> Self {
        Self { x: 1.0, y: 2.0 }
    }
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Range {
    low: u8,
    high: u8,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Armour(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Flying;

#[derive(Component, Clone, Debug, PartialEq)]
#[component(local)]
struct Sprite(u8);

#[derive(Descriptor)]
struct Unit {
    position: Position,
    armour: Armour,
    sprite: Sprite,
}

#[derive(Clone, Serialize, Deserialize)]
struct Idle;

impl Script for Idle {
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
}

fn unit() -> Unit {
    Unit {
        position: Position { x: 5.0, y: 6.0 },
        armour: Armour(3),
        sprite: Sprite(9),
    }
}

fn game() -> World {
    let mut world = crate::world();
    world.register::<Range>().unwrap();
    world.register::<Flying>().unwrap();
    world.register_descriptor(unit()).unwrap();
    world.register_script(|_| Idle).unwrap();
    world
}

fn mistakes(text: &str) -> Vec<String> {
    listed(game().compile(&project(text)))
}

#[test]
fn fields_left_out_take_the_types_defaults() {
    let mut world = game();
    load(
        &mut world,
        "descriptor.Bat = { scripts = ['Idle'], components = { Position.y = 7, Flying = {}, Armour = 4 } }",
    );
    let bat = spawn(&mut world, "Bat");
    assert_eq!(world.get::<Position>(bat), Some(&Position { x: 1.0, y: 7.0 }));
    assert_eq!(world.get::<Armour>(bat), Some(&Armour(4)));
    assert!(world.get::<Flying>(bat).is_some());
    assert!(world.script::<Idle>(world.scripts_of(bat)[0]).is_some());
}

#[test]
fn a_typed_base_gives_its_values_its_local_components_and_its_ancestry() {
    let mut world = game();
    let text = "descriptor.Knight = { extends = ['Unit'], components = { Position.y = 7, Armour = {} } }
        descriptor.Spy = { extends = ['Knight'], remove = ['Sprite'] }";
    load(&mut world, text);
    let (knight, spy) = (spawn(&mut world, "Knight"), spawn(&mut world, "Spy"));
    assert_eq!(world.get::<Position>(knight), Some(&Position { x: 5.0, y: 7.0 }));
    assert_eq!(world.get::<Armour>(knight), Some(&Armour(3)));
    assert_eq!(
        (world.get::<Sprite>(knight), world.get::<Sprite>(spy)),
        (Some(&Sprite(9)), None)
    );
    assert!(world.is_a::<Unit>(spy));

    let origins = world.describe(&project(text)).unwrap()[0].origins();
    let x = origins.iter().find(|origin| origin.field == ["x"]).unwrap();
    assert_eq!((x.descriptor, &x.source), (Some(DescriptorId::of::<Unit>()), &None));
}

#[test]
fn only_an_abstract_descriptor_may_lack_a_field_that_has_no_default() {
    let base = "descriptor.Base = { abstract = true, components.Range.low = 1 }\n";
    let mut world = game();
    load(
        &mut world,
        &format!("{base}descriptor.Bow = {{ extends = ['Base'], components.Range.high = 9 }}"),
    );
    let bow = spawn(&mut world, "Bow");
    assert_eq!(world.get::<Range>(bow), Some(&Range { low: 1, high: 9 }));
    assert_one(
        mistakes(&format!("{base}descriptor.Bow.extends = ['Base']")),
        "missing field `high`",
    );
}

#[test]
fn each_misfit_in_a_rust_component_is_reported_once_at_its_line() {
    let text = "[descriptor.A.components.Range]\nlow = 300\nhihg = 1\nhigh = 'far'
        [descriptor.B]\nextends = ['A']\ncomponents.Range.high = 2";
    let found = mistakes(text);
    assert_eq!(found.len(), 3, "{found:#?}");
    assert!(
        found[0].starts_with("game.toml:2: component `Range`: field `low`"),
        "{found:#?}"
    );
    assert_eq!(
        found[1],
        "game.toml:3: component `Range`: unknown field `hihg`; did you mean `high`?"
    );
    assert!(
        found[2].starts_with("game.toml:4: component `Range`: field `high`"),
        "{found:#?}"
    );
}

#[test]
fn parents_and_local_components_cannot_be_written() {
    assert_one(
        mistakes("descriptor.A.components.Parent = '0v1'"),
        "`Parent` names an entity",
    );
    assert_one(
        mistakes("[[spawn]]\ndescriptor = 'Unit'\ncomponents.Parent = '0v1'"),
        "`Parent` names an entity",
    );
    assert_one(mistakes("descriptor.A.components.Sprite = 1"), "`Sprite` is local");
}

#[test]
fn a_file_cannot_take_a_name_that_code_has() {
    assert_one(mistakes("[descriptor.Unit]"), "the name `Unit` belongs to");
    assert_one(mistakes("[component.Range]"), "the name `Range` belongs to");
    assert_one(
        listed(game().compile(&Project::from_files([("Idle.add", "1")]))),
        "belongs to a Rust script",
    );

    let mut world = World::new();
    let content = compiled(&world, &project("[descriptor.Bat]"));
    world.define("Bat").with(Flying).build().unwrap();
    assert_one(listed(world.compile(content.project())), "the name `Bat` belongs to");
    assert!(world.set_content(content).is_err() && world.content().is_none());
}

#[test]
fn a_typed_descriptor_that_is_first_used_after_the_load_clashes_too() {
    let mut world = crate::loaded("[descriptor.Unit]");
    assert!(
        world
            .try_spawn(unit())
            .unwrap_err()
            .to_string()
            .contains("a descriptor in a file")
    );
}

#[test]
fn a_populate_that_fails_spawns_nothing() {
    let text = "descriptor = { Plain = {}, Lazy.scripts = ['Idle'] }
        spawn = [{ descriptor = 'Plain' }, { descriptor = 'Lazy' }]";
    let mut bare = World::new();
    bare.set_content(compiled(&game(), &project(text))).unwrap();
    let checksum = bare.checksum();
    assert!(
        bare.populate()
            .unwrap_err()
            .to_string()
            .contains("unknown script `Idle`")
    );
    assert_eq!((bare.len(), bare.checksum()), (0, checksum));
}
