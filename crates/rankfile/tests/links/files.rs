//! Links that are declared in files.

use rankfile::{Content, Project};

use crate::*;

fn project(field: &str) -> Project {
    let text = format!("[component.Aim]\nrange = 'int'\nat = {field}\n[descriptor.Turret]\ncomponents.Aim = {{}}");
    Project::from_files([("aim.toml", text)])
}

fn content(world: &World, policy: Option<&str>) -> Content {
    let link = policy.map(|policy| format!(", link = '{policy}'")).unwrap_or_default();
    world
        .compile(&project(&format!("{{ type = 'entity'{link} }}")))
        .unwrap()
}

fn reload(world: &mut World, policy: Option<&str>) -> Result<(), Error> {
    world.set_content(content(world, policy))?;
    world.assert_invariants();
    Ok(())
}

/// A world with a turret that aims at a tank.
fn aiming(policy: Option<&str>) -> Result<(World, Entity, Entity), Error> {
    let mut world = World::new();
    reload(&mut world, policy)?;
    let (tank, turret) = (world.spawn(()), world.spawn(world.descriptor("Turret")?));
    world.set_field(turret, "Aim", "at", tank.into())?;
    Ok((world, tank, turret))
}

#[test]
fn each_policy_applies_also_after_a_load_or_a_restore_elsewhere() -> Result<(), Error> {
    for policy in ["remove", "despawn", "despawn_first"] {
        let (mut world, tank, turret) = aiming(Some(policy))?;
        let (mut loaded, mut restored) = (World::new(), World::new());
        reload(&mut loaded, Some(policy))?;
        loaded.load(&world.save()?)?;
        reload(&mut restored, None)?;
        restored.restore(&world.snapshot())?;
        for mut world in [world, loaded, restored] {
            assert_eq!(world.links_of(turret), [("Aim", tank)]);
            let despawned = log_despawns(&mut world);
            world.despawn(tank)?;
            let expected = match policy {
                "remove" => vec![tank],
                "despawn" => vec![tank, turret],
                _ => vec![turret, tank],
            };
            assert_eq!(despawned(), expected);
            assert!(!world.has_named(turret, "Aim")?);
            world.assert_invariants();
        }
    }
    Ok(())
}

#[test]
fn every_write_by_name_is_checked_and_keeps_the_look_up_right() -> Result<(), Error> {
    let (mut world, tank, turret) = aiming(Some("remove"))?;
    let [other, dead] = spawn(&mut world);
    world.despawn(dead)?;
    let at = |target: Entity| Value::Map([("at".into(), target.into())].into());
    let kind = world.descriptor("Turret")?;
    refusal(&mut world, |world| world.set_field(turret, "Aim", "at", dead.into()));
    refusal(&mut world, |world| world.set_field(turret, "Aim", "", at(dead)));
    refusal(&mut world, |world| world.insert_named(turret, "Aim", at(dead)));
    refusal(&mut world, |world| {
        world.try_spawn(world.overridden(kind, [("Aim", at(dead))])?)
    });
    refusal(&mut world, |world| {
        let values = world.overridden(kind, [("Aim", at(tank))])?;
        world.define("Fixed").with(values).build()
    });

    world.set_field(turret, "Aim", "range", 5.into())?;
    world.entity(turret)?.link_named("Aim", other)?;
    assert_eq!(world.field(turret, "Aim", "range")?, 5.into());
    let second = world.spawn(world.overridden(kind, [("Aim", at(other))])?);
    assert_eq!(list(world.linked_named("Aim", other)?), [turret, second]);
    assert!(world.linked_named("Aim", tank)?.is_empty());

    world.set_field(turret, "Aim", "at", Value::Null)?;
    world.despawn(other)?;
    assert!(world.has_named(turret, "Aim")? && !world.has_named(second, "Aim")?);
    world.assert_invariants();
    Ok(())
}

#[test]
fn a_reload_adds_and_drops_a_link_and_a_restore_undoes_that() -> Result<(), Error> {
    let (mut world, tank, turret) = aiming(None)?;
    let plain = world.snapshot();
    reload(&mut world, Some("despawn"))?;
    let linked = world.snapshot();
    reload(&mut world, None)?;
    world.despawn(tank)?;
    assert_eq!(world.field(turret, "Aim", "at")?, tank.into());
    let message = refusal(&mut world, |world| reload(world, Some("remove")));
    assert!(message.contains("it holds the dead 0v1"), "{message}");

    for (snapshot, survives) in [(&linked, false), (&plain, true), (&linked, false)] {
        world.restore(snapshot)?;
        world.assert_invariants();
        world.despawn(tank)?;
        assert_eq!(world.contains(turret), survives);
    }
    Ok(())
}

#[test]
fn the_policy_is_in_the_hash_and_in_the_description() -> Result<(), Error> {
    let world = World::new();
    let hashes = [None, Some("remove"), Some("despawn")].map(|policy| content(&world, policy).hash());
    assert!(hashes[0] != hashes[1] && hashes[1] != hashes[2]);
    let described = world.describe(&project("{ type = 'entity', link = 'despawn' }"))?;
    assert_eq!(list(described[0].links()), [("Aim", "despawn")]);
    Ok(())
}

#[test]
fn mistakes_are_named() {
    let two = "{ type = 'entity', link = 'remove' }\nby = { type = 'entity', link = 'remove' }";
    for (field, expected) in [
        ("{ type = 'int', link = 'remove' }", "its type is `entity`, not `int`"),
        ("{ link = 'remove' }", "needs a type"),
        ("{ type = 'entity', link = 'despwan' }", "did you mean `despawn`?"),
        ("{ type = 'entity', link = true }", "a policy for a dead target"),
        (two, "`at` and `by` are both links"),
    ] {
        let message = World::new().compile(&project(field)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn references_make_links() -> Result<(), Error> {
    let text = r#"
        [component.Aim]
        at = { type = "entity", link = "despawn" }
        [descriptor.Part]
        [descriptor.Tank.children.turret]
        descriptor = "Part"
        components = { Aim = { at = "@" }, MountedOn = "@", Allies = ["@", "@turret"] }
    "#;
    let mut world = World::new();
    world.set_content(world.compile(&Project::from_files([("tanks.toml", text)]))?)?;
    let tank = world.spawn(world.descriptor("Tank")?);
    let turret = world.linked_in_order::<MountedOn>(tank)[0];
    assert_eq!(list(world.linked_named("Aim", tank)?), [turret]);
    assert_eq!(list(world.linked::<Allies>(turret)), [turret]);
    world.assert_invariants();
    Ok(())
}
