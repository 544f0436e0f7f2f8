//! Children and references in project files.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rankfile::prelude::*;
use rankfile::{Project, Value};
use serde::{Deserialize, Serialize};

use crate::{armour, paths, project};

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Wiring {
    glyph: char,
    label: String,
    from: Option<Entity>,
    to: Option<Entity>,
    all: Vec<Entity>,
    weights: BTreeMap<Entity, u32>,
    order: Order,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Order {
    #[default]
    Idle,
    Guard {
        whom: Entity,
    },
    Chase {
        prey: Entity,
    },
}

const TANKS: &str = r#"
[component.Aim]
at = "entity"
note = "string"

[descriptor.Turret]
components.Armour = 2
children.barrel.components = { Armour = 3, Wiring = { from = "@" } }

[descriptor.Tank]
components.Aim = { at = "@turret/barrel", note = "@turret" }

[descriptor.Tank.children.turret]
descriptor = "Turret"
components.Aim = { at = "@" }
children.barrel.components.Wiring = { to = "@" }

[descriptor.Tank.children.track]
components.Armour = 4
"#;

fn loaded(more: &str) -> World {
    let mut world = World::new();
    let content = world.compile(&project(&format!("{TANKS}{more}"))).unwrap();
    world.set_content(content).unwrap();
    world
}

fn spawn(world: &mut World, name: &str) -> Entity {
    world.spawn(world.descriptor(name).unwrap())
}

fn aim(world: &World, entity: Entity) -> Option<Entity> {
    world.field(entity, "Aim", "at").unwrap().as_entity()
}

#[test]
fn a_reference_starts_at_the_descriptor_that_it_is_written_in() {
    let mut world = loaded("[descriptor.Ship]\nchildren.cargo.descriptor = 'Tank'");
    let ship = spawn(&mut world, "Ship");
    for tank in [spawn(&mut world, "Tank"), world.child(ship, "cargo").unwrap()] {
        let [turret, barrel] = ["turret", "turret/barrel"].map(|path| world.child(tank, path));
        assert_eq!((aim(&world, tank), aim(&world, turret.unwrap())), (barrel, Some(tank)));
        let wiring = world.get::<Wiring>(barrel.unwrap()).unwrap();
        assert_eq!((wiring.from, wiring.to), (turret, Some(tank)));
        assert_eq!(world.field(tank, "Aim", "note").unwrap(), "@turret".into());
    }
    world.assert_invariants();
}

#[test]
fn a_rust_type_says_where_an_entity_is_due() {
    let mut world = loaded(
        r#"
[descriptor.Wired]
extends = ["Tank"]
[descriptor.Wired.components.Wiring]
glyph = "@"
label = "@nothing"
all = ["@track", "@", "@track"]
weights = { "@turret" = 1, "@" = 2 }
order = { kind = "Guard", whom = "@track" }

[descriptor.Hunter]
extends = ["Wired"]
components.Wiring.order = { kind = "Chase", prey = "@turret" }
"#,
    );
    let root = spawn(&mut world, "Wired");
    let [track, turret] = ["track", "turret"].map(|path| world.child(root, path).unwrap());
    let expected = Wiring {
        glyph: '@',
        label: "@nothing".into(),
        all: vec![track, root, track],
        weights: [(turret, 1), (root, 2)].into(),
        order: Order::Guard { whom: track },
        ..Wiring::default()
    };
    assert_eq!(world.get(root), Some(&expected));
    let hunter = spawn(&mut world, "Hunter");
    let prey = world.child(hunter, "turret").unwrap();
    assert_eq!(world.get::<Wiring>(hunter).unwrap().order, Order::Chase { prey });
}

#[test]
fn text_that_fits_as_text_stays_text() {
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Label {
        Of(Entity),
        Text(String),
    }
    let mut world = loaded("[descriptor.Sign]\ncomponents.Label = '@'");
    let sign = spawn(&mut world, "Sign");
    assert_eq!(world.get(sign), Some(&Label::Text("@".into())));
}

#[test]
fn an_heir_changes_replaces_or_removes_a_child() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Steer;
    impl Script for Steer {
        fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
    }

    let mut world = World::new();
    world.register_script(|_| Steer).unwrap();
    world
        .define("Coded")
        .child("part", crate::Armour(6))
        .script("Steer")
        .build()
        .unwrap();
    let more = r#"
[descriptor.Heavy]
extends = ["Tank"]
children.turret.children.barrel.components.Armour = 9
children.track.descriptor = "Coded"

[descriptor.Wreck]
extends = ["Heavy", "Coded"]
remove = ["Aim"]
remove_children = ["turret"]
remove_scripts = ["Steer"]
"#;
    let content = world.compile(&project(&format!("{TANKS}{more}"))).unwrap();
    world.set_content(content).unwrap();
    let heavy = spawn(&mut world, "Heavy");
    let found = ["turret", "turret/barrel", "track", "track/part"].map(|path| armour(&world, heavy, path));
    assert_eq!(found, [Some(2), Some(9), None, Some(6)]);
    let wreck = spawn(&mut world, "Wreck");
    assert_eq!(paths(&world, wreck), ["part", "track", "track/part"]);
    let scripts = [wreck, world.child(wreck, "track").unwrap()].map(|entity| world.scripts_of(entity).len());
    assert_eq!(scripts, [0, 1]);
}

#[test]
fn overrides_and_heirs_in_code_keep_references() -> Result<(), Error> {
    let mut world = loaded("");
    let (tank, other) = (world.descriptor("Tank")?, world.spawn(()));
    let with = |world: &World, key: &str, value: Value| {
        world.overridden(tank, [("Aim", Value::Map([(key.into(), value)].into()))])
    };
    let root = world.spawn(with(&world, "note", "hello".into())?);
    assert_eq!(aim(&world, root), world.child(root, "turret/barrel"));
    let root = world.spawn(with(&world, "at", other.into())?);
    assert_eq!(aim(&world, root), Some(other));

    let coded = world.define("Coded").with(tank).build()?;
    let more = "[descriptor.Heir]\nextends = ['Coded']\nchildren.turret.components.Aim.note = 'new'";
    world.set_content(world.compile(&project(&format!("{TANKS}{more}")))?)?;
    let root = spawn(&mut world, "Heir");
    assert_eq!(aim(&world, world.child(root, "turret").unwrap()), Some(root));

    let broken = world.define("Broken").with(coded).without_child("turret").build()?;
    let before = world.checksum();
    let error = world.try_spawn(broken).unwrap_err().to_string();
    assert!(
        error.contains("`@turret/barrel` refers to a child that the tree lacks"),
        "{error}"
    );
    assert_eq!(world.checksum(), before);
    Ok(())
}

#[test]
fn spawns_refer_to_each_other_in_any_order_before_observers_hear() -> Result<(), Error> {
    let first = "[[spawn]]\ndescriptor = 'Tank'\ncount = 2\ncomponents.Aim.at = '@boss/turret'
                 [[spawn]]\ndescriptor = 'Tank'\nname = 'scout'\ncomponents.Aim.at = '@track'";
    let second = "[[spawn]]\ndescriptor = 'Tank'\nname = 'boss'\ncomponents.Wiring.all = ['@scout', '@', '@boss']";
    let mut world = World::new();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    world.on_add::<&crate::Armour>(move |_, _, cx| log.lock().unwrap().push(cx.world.len()));
    let files = Project::from_files([("a.toml", first), ("b.toml", second), ("c.toml", TANKS)]);
    world.set_content(world.compile(&files)?)?;
    world.populate()?;
    assert_eq!(*heard.lock().unwrap(), [16; 12]);

    let roots: Vec<_> = world.read::<Entity>().without::<Parent>().into_iter().collect();
    let [a, b, scout, boss] = roots[..] else {
        panic!("{roots:?}")
    };
    assert_eq!([a, b].map(|tank| aim(&world, tank)), [world.child(boss, "turret"); 2]);
    assert_eq!(aim(&world, scout), world.child(scout, "track"));
    assert_eq!(world.get::<Wiring>(boss).unwrap().all, [scout, boss, boss]);
    world.assert_invariants();
    Ok(())
}

#[test]
fn naming_a_spawn_changes_no_state() {
    let [mut plain, mut named] = ["", "name = 'boss'"].map(|name| {
        let spawns = "[[spawn]]\ndescriptor = 'Turret'\ncount = 70\n[[spawn]]\ndescriptor = 'Tank'";
        let mut world = loaded(&format!("{spawns}\n{name}"));
        world.populate().unwrap();
        world
    });
    assert_eq!((plain.len(), plain.checksum()), (144, named.checksum()));
}

#[test]
fn the_hash_covers_children_and_references() {
    let hash = |text: &str| World::new().compile(&project(text)).unwrap().hash();
    let edits = [
        ("children.track", "children.wheel"),
        ("Armour = 4", "Armour = 5"),
        ("Armour = 3", "Armour = 5"),
        ("at = \"@\"", "at = \"@track\""),
        ("{ to = \"@\" }", "{ from = \"@\" }"),
        ("children.barrel.components.Wiring = { to = \"@\" }", ""),
    ];
    let mut hashes = vec![hash(TANKS)];
    for (old, new) in edits {
        let changed = hash(&TANKS.replace(old, new));
        assert!(!hashes.contains(&changed), "{new}");
        hashes.push(changed);
    }
    let (rest, track) = TANKS.split_at(TANKS.find("[descriptor.Tank.children.track").unwrap());
    assert_eq!(hash(&format!("{track}{rest}")), hashes[0]);
}

#[test]
fn a_description_has_the_children_with_references_as_written() {
    let all = World::new().describe(&project(TANKS)).unwrap();
    let children: Vec<_> = all[0].children().collect();
    assert!(children.iter().map(|child| child.name()).eq(["track", "turret"]));
    assert_eq!(children[1].source(), ("a.toml", 13));
    assert!(children[1].ancestors().map(DescriptorId::name).eq(["Turret"]));
    let origin = &all[0].origins()[0];
    assert_eq!(origin.value, "@turret/barrel".into());
    assert_eq!(children[1].children().next().unwrap().name(), "barrel");
}

#[test]
fn a_reload_changes_later_trees_and_a_rollback_repeats_it() -> Result<(), Error> {
    let mut world = loaded("");
    let tick = |world: &mut World| world.run_tick(|world| spawn(world, "Tank"));
    let start = world.snapshot();
    let old = tick(&mut world);
    let edited =
        TANKS.replace("note = \"string\"", "note = \"string\"\nrange = \"int\"") + "[descriptor.Tank.children.flag]";
    world.set_content(world.compile(&project(&edited))?)?;
    let new = tick(&mut world);
    assert_eq!([old, new].map(|tank| paths(&world, tank).len()), [3, 4]);
    let end = world.checksum();
    world.restore(&start)?;
    assert_eq!([tick(&mut world), tick(&mut world)], [old, new]);
    assert_eq!(world.checksum(), end);
    Ok(())
}
