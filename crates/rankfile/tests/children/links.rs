//! Links within and between trees, and trees in whole runs.

use rankfile::prelude::*;
use rankfile::{Links, Playback, Recorder, Spawner, Verify};
use serde::{Deserialize, Serialize};

use crate::mistakes::assert_mistake;
use crate::{paths, project};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(link(on_dead = despawn, acyclic, ordered))]
struct Towed(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
struct Covers(Links);

const CONVOY: &str = r#"
[descriptor.Truck]
components.Covers = ["@b", "@a"]
children.a.components.Towed = "@"
children.b.components = { Towed = "@a", Covers = ["@"] }

[[spawn]]
descriptor = "Truck"
components = { Towed = "@lead/b", Parent = "@lead" }

[[spawn]]
descriptor = "Truck"
name = "lead"
"#;

fn convoy() -> Result<World, Error> {
    let mut world = World::new();
    world.set_content(world.compile(&project(CONVOY))?)?;
    world.populate()?;
    Ok(world)
}

#[test]
fn links_from_references_are_indexed_and_follow_their_policy() -> Result<(), Error> {
    let mut world = convoy()?;
    world.assert_invariants();
    let lead = world.read::<Entity>().without::<Parent>().into_iter().next().unwrap();
    let [a, b] = ["a", "b"].map(|name| world.child(lead, name).unwrap());
    assert!(world.linked::<Towed>(a).into_iter().eq([b]));
    assert!(world.linked::<Covers>(b).into_iter().eq([lead]));
    assert_eq!(world.linked::<Towed>(b).count(), 1);

    world.despawn(a)?;
    assert_eq!(world.len(), 1);
    world.assert_invariants();
    Ok(())
}

#[test]
fn a_childs_link_to_a_dead_entity_is_refused_or_if_queued_follows_its_policy() -> Result<(), Error> {
    #[derive(Descriptor)]
    struct Rig(#[child(name = "trailer")] Towed);

    let (mut world, mut commands) = (World::new(), Commands::new());
    let dead = world.spawn(());
    world.despawn(dead)?;
    assert!(world.try_spawn(Rig(Towed(dead))).is_err() && world.is_empty());
    commands.spawn(Rig(Towed(dead)));
    world.apply(&mut commands);
    assert_eq!((world.len(), world.take_errors().len()), (1, 0));
    Ok(())
}

#[test]
fn references_cannot_make_a_cycle_of_an_acyclic_link() {
    let message = "closes a cycle of the acyclic link `Towed` in descriptor `A`";
    assert_mistake("descriptor.A.components.Towed = '@'", 1, message);
    let ring = "[descriptor.A]\ncomponents.Towed = '@a/b'\nchildren.a.children.b.components.Towed = '@'";
    assert_mistake(ring, 3, message);

    let spawns = |link: &str, first: &str, second: &str| {
        let spawn = |name, to| format!("[[spawn]]\ndescriptor = 'A'\nname = '{name}'\ncomponents.{link} = '{to}'\n");
        format!(
            "descriptor.A.children.a.components.Towed = '@'\n{}{}",
            spawn("x", first),
            spawn("y", second)
        )
    };
    assert_mistake(&spawns("Towed", "@y/a", "@x"), 9, "`Towed` among the spawns");
    assert_mistake(&spawns("Parent", "@y/a", "@x"), 9, "`Parent` among the spawns");
}

#[test]
fn code_cannot_combine_descriptors_into_a_cycle() -> Result<(), Error> {
    let text = "descriptor.A = { components.Towed = '@a', children.a = {} }
                descriptor.B.children.a.components.Towed = '@'";
    let mut world = World::new();
    world.set_content(world.compile(&project(text))?)?;
    let (a, b) = (world.descriptor("A")?, world.descriptor("B")?);
    let kept = world.overridden(a, [])?;
    for spawned in [world.try_spawn((a, b)), world.try_spawn((kept, b))] {
        assert!(spawned.unwrap_err().to_string().contains("its references make a cycle"));
    }
    assert!(world.is_empty() && world.try_spawn((b, a)).is_ok());
    Ok(())
}

#[test]
fn a_descriptor_cannot_keep_an_entity_that_replaced_a_reference() -> Result<(), Error> {
    let mut world = convoy()?;
    let (truck, other) = (world.descriptor("Truck")?, world.spawn(()));
    let covering = world.overridden(truck, [("Covers", vec![rankfile::Value::from(other)].into())])?;
    assert!(world.define("Escort").with(covering.clone()).build().is_err());
    assert!(world.define("Escort").with(truck).build().is_ok());
    let escort = world.spawn(covering);
    assert!(world.linked::<Covers>(other).into_iter().eq([escort]));
    Ok(())
}

#[test]
fn a_copy_of_a_tree_has_its_names_and_its_own_references() -> Result<(), Error> {
    let mut world = convoy()?;
    let truck = world.spawn(world.descriptor("Truck")?);
    let copy = world.entity(truck)?.clone_tree::<Parent>()?;
    assert_eq!(paths(&world, copy), ["a", "b"]);
    assert_eq!(world.get(world.child(copy, "a").unwrap()), Some(&Towed(copy)));
    Ok(())
}

fn traffic() -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = (convoy()?, Schedule::new());
    let truck = world.descriptor("Truck")?;
    schedule.add(&mut world, move |mut spawner: Spawner, commands: &mut Commands| {
        let lead = spawner.spawn(truck);
        commands.spawn((truck, Towed(lead)));
    })?;
    let crash = |towed: Query<(Entity, &Towed)>, mut rng: ResMut<Rng>, commands: &mut Commands| {
        for (entity, _) in towed {
            if rng.chance(0.1) {
                commands.despawn(entity);
            }
        }
    };
    schedule.add(&mut world, crash)?;
    Ok((world, schedule))
}

#[test]
fn trees_come_and_go_alike_in_every_run_and_in_a_replay() -> Result<(), Error> {
    Verify::new(traffic).ticks(24).run()?;

    let (mut world, mut schedule) = traffic()?;
    let mut recorder = Recorder::new(&mut world)?;
    for _ in 0..24 {
        recorder.run(&mut world, &mut schedule)?;
    }
    let (mut again, mut schedule) = traffic()?;
    let mut playback = Playback::new(&mut again, recorder.replay())?;
    while playback.step(&mut again, &mut schedule)? {}
    assert_eq!((again.tick(), again.checksum()), (24, world.checksum()));
    Ok(())
}

#[test]
fn references_fill_links_that_are_declared_in_files() -> Result<(), Error> {
    let text = r#"
        component.Aim.at = { type = "entity", link = "remove" }
        component.Bolted.to = { type = "entity", link = "despawn_first" }

        [descriptor.Tank]
        components.Aim = { at = "@gun" }
        children.gun.components.Bolted = { to = "@mount" }
        children.mount.components.Aim = { at = "@" }

        [[spawn]]
        descriptor = "Tank"
        components.Aim = { at = "@boss/gun" }

        [[spawn]]
        descriptor = "Tank"
        name = "boss"
    "#;
    let mut world = World::new();
    world.set_content(world.compile(&project(text))?)?;
    world.populate()?;
    let roots = Vec::from_iter(world.read::<Entity>().without::<Parent>());
    let (rival, boss) = (roots[0], roots[1]);
    let [gun, mount] = ["gun", "mount"].map(|name| world.child(boss, name).unwrap());
    assert!(world.linked_named("Aim", gun)?.into_iter().eq([rival, boss]));
    assert_eq!(world.links_of(gun), [("Parent", boss), ("Bolted", mount)]);
    assert_eq!(world.links_of(mount), [("Parent", boss), ("Aim", boss)]);

    let late = world.spawn(world.descriptor("Tank")?);
    assert_eq!(world.links_of(late), [("Aim", world.child(late, "gun").unwrap())]);
    world.assert_invariants();

    world.despawn(mount)?;
    assert!(!world.contains(gun) && !world.has_named(rival, "Aim")? && !world.has_named(boss, "Aim")?);
    assert!(world.has_named(late, "Aim")?);
    world.assert_invariants();
    Ok(())
}
