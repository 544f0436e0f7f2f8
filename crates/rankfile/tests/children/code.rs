//! Typed, extending and dynamic descriptors.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Armour, armour, paths};

#[derive(Descriptor, Clone)]
struct Turret {
    armour: Armour,
    #[child]
    barrel: Armour,
}

#[derive(Descriptor, Clone)]
struct Tank {
    #[child]
    turret: Turret,
    armour: Armour,
    #[child(name = "left track")]
    track: Armour,
    #[child]
    flag: Option<()>,
}

#[derive(Descriptor)]
struct Heavy {
    #[child]
    turret: Armour,
    #[extends]
    tank: Tank,
}

#[derive(Descriptor)]
#[remove_children("turret")]
struct Wreck(#[extends] Tank);

#[derive(Descriptor)]
struct Carrier<D>(#[child(name = "load")] D);

fn tank() -> Tank {
    let turret = Turret {
        armour: Armour(2),
        barrel: Armour(3),
    };
    Tank {
        turret,
        armour: Armour(1),
        track: Armour(4),
        flag: None,
    }
}

const TANK: [&str; 3] = ["left track", "turret", "turret/barrel"];

#[test]
fn a_typed_tree_has_its_values_names_and_ancestry() {
    let mut world = World::new();
    for _ in 0..70 {
        let root = world.spawn(tank());
        assert_eq!(paths(&world, root), TANK);
        assert_eq!(TANK.map(|path| armour(&world, root, path)), [4, 2, 3].map(Some));
        let turret = world.entity(root).unwrap().child("turret").unwrap();
        assert!(world.is_a::<Turret>(turret) && !world.is_a::<Tank>(turret) && !world.is_a::<Turret>(root));
        assert_eq!(world.get::<Parent>(turret), Some(&Parent(root)));
        assert_eq!(world.child_name(root), None);
    }
    let flag = Some(());
    let root = world.spawn(Tank { flag, ..tank() });
    assert!(world.child(root, "flag").is_some());
    world.despawn(root).unwrap();
    assert_eq!((world.len(), world.child(root, "flag")), (280, None));
    world.assert_invariants();
}

#[test]
fn an_heir_replaces_or_removes_a_child() {
    let mut world = World::new();
    let heavy = world.spawn(Heavy {
        turret: Armour(9),
        tank: tank(),
    });
    assert_eq!(paths(&world, heavy), ["left track", "turret"]);
    assert_eq!(armour(&world, heavy, "turret"), Some(9));
    let wreck = world.spawn(Wreck(tank()));
    assert_eq!(paths(&world, wreck), ["left track"]);
    assert_eq!(world.len(), 5);
    world.assert_invariants();
}

#[test]
fn a_dynamic_tree_is_the_same_state_as_its_typed_one() {
    let [mut typed, mut dynamic] = [(); 2].map(|()| World::new());
    let id = dynamic.register_descriptor(tank()).unwrap();
    assert_eq!(dynamic.tree_size(id).unwrap(), 4);
    assert_eq!(typed.spawn_batch(vec![tank(); 100]), dynamic.spawn_batch([id; 100]));
    assert_eq!(typed.checksum(), dynamic.checksum());
    let carrier = dynamic.spawn(Carrier(id));
    assert_eq!(armour(&dynamic, carrier, "load/turret/barrel"), Some(3));
}

#[derive(Clone, Serialize, Deserialize)]
struct Drive;

impl Script for Drive {
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {}
}

#[test]
fn the_builder_adds_replaces_and_removes() -> Result<(), Error> {
    let mut world = World::new();
    world.register_script(|_| Drive)?;
    let crew = Group::new("crew");
    let driver = world.define("Driver").script("Drive").group(crew).build()?;
    let base = world.define("Base").with(tank()).script("Drive");
    let base = base.child("driver", (driver, Armour(7))).build()?;
    let heir = world.define("Heir").with(base).without_script("Drive");
    let heir = heir.without_child("left track").child("turret", Armour(8)).build()?;

    let root = world.spawn_in(Group::new("red"), heir);
    assert_eq!(paths(&world, root), ["driver", "turret"]);
    assert_eq!(armour(&world, root, "turret"), Some(8));
    let child = world.child(root, "driver").unwrap();
    assert_eq!([root, child].map(|entity| world.scripts_of(entity).len()), [0, 1]);
    assert!(world.read::<Entity>().in_groups([crew]).into_iter().eq([child]));
    assert_eq!(world.read::<Entity>().in_groups([Group::new("red")]).count(), 1);

    let wreck = world.register_descriptor(Wreck(tank()))?;
    assert_eq!(world.tree_size(wreck)?, 2);
    assert!(world.define("Same").child("a", Armour(1)).build().is_ok());
    assert!(world.define("Same").child("a", Armour(1)).build().is_ok());
    assert!(world.define("Same").child("a", Armour(2)).build().is_err());
    world.assert_invariants();
    Ok(())
}

#[test]
fn observers_hear_of_a_tree_once_it_is_whole_parents_first() {
    let mut world = World::new();
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    world.on_add::<&Armour>(move |entity, armour, cx| {
        let parts = cx.world.children(entity).count();
        log.lock().unwrap().push((armour.0, parts, cx.world.len() % 4));
    });
    world.spawn(tank());
    world.spawn_batch([tank(), tank()]);
    let mut commands = Commands::new();
    commands.spawn(tank());
    world.apply(&mut commands);
    assert_eq!(
        *heard.lock().unwrap(),
        [(1, 2, 0), (4, 0, 0), (2, 1, 0), (3, 0, 0)].repeat(4)
    );
}

#[test]
fn a_spawn_that_fails_changes_nothing() {
    let mut world = World::new();
    let dead = world.spawn(());
    world.despawn(dead).unwrap();
    let before = world.checksum();
    let errors = [
        world.try_spawn((tank(), Parent(dead))),
        world.try_spawn(Carrier((Armour(1), Armour(2)))),
        world.try_spawn(Carrier(Parent(dead))),
        world.try_spawn(Carrier(DescriptorId::of::<Heavy>())),
    ];
    for (error, expected) in errors.into_iter().zip(["0v1", "Armour", "its child `load`", "Heavy"]) {
        let error = error.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(world.checksum(), before);
    world.assert_invariants();
}

#[test]
fn a_queued_tree_follows_its_dead_parent() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let ship = world.spawn(());
    commands.despawn(ship);
    commands.spawn((tank(), Parent(ship)));
    world.apply(&mut commands);
    assert!(world.take_errors().is_empty() && world.is_empty());
}

#[test]
fn a_panic_in_a_childs_clone_leaves_no_entity() {
    #[derive(Component, Serialize, Deserialize)]
    struct Brittle;
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            panic!("it breaks")
        }
    }
    let mut world = World::new();
    let id = world
        .define("Crate")
        .with(tank())
        .child("vase", Brittle)
        .build()
        .unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| world.spawn(id))).is_err());
    assert!(world.is_empty());
    world.assert_invariants();
    assert_eq!(world.spawn(tank()), World::new().spawn(tank()));
}

#[test]
fn a_tree_past_a_limit_is_refused_when_it_is_defined() {
    let grow = |names: &[&str]| {
        let mut world = World::new();
        let mut last = world.define("T0").build().unwrap();
        for level in 1.. {
            let builder = world.define(&format!("T{level}"));
            match names.iter().fold(builder, |it, name| it.child(name, last)).build() {
                Ok(id) => last = id,
                Err(error) => {
                    world.spawn(last);
                    assert!(world.try_spawn((Carrier(last), Pair(last, last))).is_err());
                    return (world.len(), error.to_string());
                }
            }
        }
        unreachable!()
    };
    #[derive(Descriptor)]
    struct Pair(#[child(name = "a")] DescriptorId, #[child(name = "b")] DescriptorId);

    let (size, error) = grow(&["a", "b"]);
    assert!(
        size == 65_535 && error.contains("`T16`: its tree has more than 100000"),
        "{error}"
    );
    let (size, error) = grow(&["a"]);
    assert!(
        size == 65 && error.contains("`T65`: its children nest more than 64"),
        "{error}"
    );
    assert!(World::new().define("A").child("a/b", ()).build().is_err());
}

#[test]
fn names_are_state() -> Result<(), Error> {
    let mut world = World::new();
    assert!(!world.dump()?.to_string().contains("child_name"));
    let root = world.spawn(tank());
    let (snapshot, checksum, dump) = (world.snapshot(), world.checksum(), world.dump()?);
    assert!(dump.to_string().contains("child_name = \"barrel\""));

    let mut loaded = World::new();
    loaded.load(&world.save()?)?;
    assert_eq!(
        (paths(&loaded, root), loaded.checksum()),
        (paths(&world, root), checksum)
    );

    world.despawn(root)?;
    let next = world.spawn(Carrier(tank()));
    world.restore(&snapshot)?;
    assert_eq!(
        (armour(&world, root, "turret/barrel"), world.checksum()),
        (Some(3), checksum)
    );
    world.despawn(root)?;
    assert_eq!(world.spawn(Carrier(tank())), next);

    let [mut left, mut right] = ["left", "right"].map(|name| {
        let mut world = World::new();
        let id = world.define("Arm").child(name, ()).build().unwrap();
        world.spawn(id);
        world
    });
    assert_ne!(left.checksum(), right.checksum());
    let differences = left.dump()?.diff(&right.dump()?);
    assert!(
        differences[0]
            .to_string()
            .ends_with("child_name: \"left\" != \"right\""),
        "{differences:?}"
    );
    Ok(())
}

#[test]
fn a_child_keeps_its_name_when_disabled_or_moved() -> Result<(), Error> {
    let mut world = World::new();
    let (root, other) = (world.spawn(tank()), world.spawn(()));
    let turret = world.child(root, "turret").unwrap();
    world.entity(turret)?.set_enabled(false)?.insert(Parent(other))?;
    assert_eq!(
        (world.child(root, "turret"), armour(&world, other, "turret/barrel")),
        (None, Some(3))
    );
    for path in ["", "/", "turret/", "/turret", "@turret"] {
        assert_eq!(world.child(other, path), None);
    }
    Ok(())
}

#[test]
fn a_spawner_gives_trees_the_handles_of_immediate_spawns() -> Result<(), Error> {
    let [mut direct, mut queued] = [(); 2].map(|()| World::new());
    let [id, _] = [&mut direct, &mut queued].map(|world| {
        world.on_add::<IsA<Turret>>(|turret, _, cx| assert!(cx.world.child(turret, "barrel").is_some()));
        let red = world
            .define("Red")
            .group(Group::new("red").clustered())
            .build()
            .unwrap();
        world.define("Base").with(tank()).child("crew", red).build().unwrap()
    });
    let mut schedule = Schedule::new();
    schedule.add(&mut queued, move |mut spawner: rankfile::Spawner| {
        for _ in 0..40 {
            let root = spawner.spawn(Wreck(tank()));
            spawner.spawn((Armour(0), Parent(root)));
            spawner.spawn((Carrier(id), Parent(root)));
        }
    })?;
    // The first tick has no plans to go by.
    for _ in 0..2 {
        schedule.run(&mut queued)?;
        direct.run_tick(|world| {
            for _ in 0..40 {
                let root = world.spawn(Wreck(tank()));
                world.spawn((Armour(0), Parent(root)));
                world.spawn((Carrier(id), Parent(root)));
            }
        });
        assert_eq!(queued.checksum(), direct.checksum());
    }
    queued.assert_invariants();
    Ok(())
}
