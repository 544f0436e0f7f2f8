//! How descriptors resolve, and what spawning them gives.

use rankfile::prelude::*;
use rankfile::{Error, Project};

use crate::{Adding, compiled, load, loaded, project, shown, spawn, world};

const GHOSTS: &str = r#"
[component.Health]
current = "int"
max = { type = "int", default = 100 }
[component.Bag]
items = "list"
tags = "map"
weight = "float"
[component.Wings]

[descriptor.Creature]
abstract = true
group = "alive"
type_name = "Creature"
components.Health = { current = 7, max = 8 }
components.Bag = { items = [1, 2], tags = { a = 1, deep = { x = 1 } } }

[descriptor.Flying]
components.Health = { current = 9 }
components.Wings = {}

[descriptor.Ghost]
extends = ["Creature", "Flying"]
remove = ["Wings"]
type_name = "Enemy.Ghost"
components.Bag = { items = [3], weight = 2, tags = { b = 2, deep = { y = 2 } } }

[descriptor.Reborn]
extends = ["Ghost"]
remove = ["Health"]
group = "again"
components.Health = { current = 1 }
"#;

#[test]
fn a_later_base_wins_by_field_and_its_defaults_override_nothing() {
    let mut world = loaded(GHOSTS);
    let (ghost, flying) = (spawn(&mut world, "Ghost"), spawn(&mut world, "Flying"));
    assert_eq!(shown(&world, ghost, "Health"), "{ current = 9, max = 8 }");
    assert_eq!(shown(&world, flying, "Health"), "{ current = 9, max = 100 }");
}

#[test]
fn tables_merge_at_any_depth_lists_replace_and_integers_become_floats() {
    let mut world = loaded(GHOSTS);
    let ghost = spawn(&mut world, "Ghost");
    let expected = "{ items = [3], tags = { a = 1, b = 2, deep = { x = 1, y = 2 } }, weight = 2.0 }";
    assert_eq!(shown(&world, ghost, "Bag"), expected);
}

#[test]
fn remove_applies_after_the_bases_and_before_own_values() {
    let mut world = loaded(GHOSTS);
    let reborn = spawn(&mut world, "Reborn");
    assert_eq!(world.components_of(reborn), ["Bag", "Health", "TypeName"]);
    assert_eq!(shown(&world, reborn, "Health"), "{ current = 1, max = 100 }");
}

#[test]
fn groups_type_names_and_ancestry_are_inherited_and_abstract_is_not() {
    let mut world = loaded(GHOSTS);
    let (ghost, reborn) = (spawn(&mut world, "Ghost"), spawn(&mut world, "Reborn"));
    assert_eq!(world.group_of(ghost), Some(Group::named("alive")));
    assert_eq!(world.group_of(reborn), Some(Group::named("again")));
    assert_eq!(world.get::<TypeName>(reborn).unwrap().as_str(), "Enemy.Ghost");
    let creature = world.descriptor("Creature").unwrap();
    assert!(world.is_built_from(reborn, creature));
    assert!(!world.is_built_from(ghost, world.descriptor("Reborn").unwrap()));
    assert!(world.try_spawn(creature).unwrap_err().to_string().contains("abstract"));
}

#[test]
fn scripts_add_up_each_name_once() {
    let text = "descriptor.A.scripts = ['two', 'one']
        descriptor.B.scripts = ['one']
        descriptor.C = { extends = ['A', 'B'], scripts = ['three', 'two'] }";
    let files = [
        ("game.toml", text),
        ("one.add", "1"),
        ("ai/two.add", "2"),
        ("three.add", "3"),
    ];
    let mut world = world();
    world
        .set_content(compiled(&world, &Project::from_files(files)))
        .unwrap();
    let entity = spawn(&mut world, "C");
    world.run_scripts(1.0);
    let totals: Vec<_> = world
        .scripts_of(entity)
        .iter()
        .map(|&id| world.script::<Adding>(id).unwrap().total)
        .collect();
    assert_eq!(totals, [2, 1, 3]);
}

#[test]
fn spawns_apply_by_path_then_downwards_and_merge_over_their_descriptor() {
    let entry = |current, count| {
        format!("[[spawn]]\ndescriptor = 'Ghost'\ncount = {count}\ncomponents.Health.current = {current}\n")
    };
    let files = [
        ("z.toml", entry(4, 1)),
        ("m.toml", GHOSTS.into()),
        ("a/b.toml", entry(2, 2) + &entry(0, 0) + &entry(1, 1)),
    ];
    let mut world = world();
    world
        .set_content(compiled(&world, &Project::from_files(files)))
        .unwrap();
    world.populate().unwrap();
    let all: Vec<_> = world
        .read::<Entity>()
        .into_iter()
        .map(|entity| shown(&world, entity, "Health"))
        .collect();
    assert_eq!(
        all,
        [2, 2, 1, 4].map(|current| format!("{{ current = {current}, max = 8 }}"))
    );
}

#[test]
fn populating_needs_content() {
    assert!(matches!(World::new().populate(), Err(Error::NoContent { .. })));
}

#[test]
fn declared_components_are_saved_and_restored() {
    let mut world = loaded(GHOSTS);
    let ghost = spawn(&mut world, "Ghost");
    let (snapshot, save, checksum) = (world.snapshot(), world.save().unwrap(), world.checksum());
    world.set_field(ghost, "Bag", "tags.deep.x", 5.into()).unwrap();
    assert_ne!(world.checksum(), checksum);
    world.restore(&snapshot).unwrap();
    assert_eq!(world.checksum(), checksum);

    let mut other = crate::world();
    load(&mut other, GHOSTS);
    other.load(&save).unwrap();
    assert_eq!(other.checksum(), checksum);
}

#[test]
fn a_description_names_the_line_and_the_base_of_each_value() {
    let described = world().describe(&project(GHOSTS)).unwrap();
    assert_eq!(
        described.iter().map(|it| it.name()).collect::<Vec<_>>(),
        ["Creature", "Flying", "Ghost", "Reborn"]
    );
    let sources = |index: usize| -> Vec<_> {
        let health = described[index]
            .origins()
            .into_iter()
            .filter(|origin| origin.component == "Health");
        health
            .map(|origin| (origin.descriptor.map(DescriptorId::name), origin.source.map(|at| at.1)))
            .collect()
    };
    assert_eq!(sources(2), [(Some("Flying"), Some(19)), (Some("Creature"), Some(15))]);
    assert_eq!(sources(3), [(Some("Reborn"), Some(32)), (None, None)]);
    assert_eq!(described[2].source(), ("game.toml", 22));
}
