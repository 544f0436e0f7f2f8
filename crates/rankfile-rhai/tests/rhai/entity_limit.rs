//! The limit on what scripts add to a world.

use rankfile_rhai::EntityLimit;

use super::*;

/// A world with one entity of the descriptor `C`, whose script has this `update`.
fn world(body: &str, limit: &EntityLimit) -> World {
    let mut world = World::new();
    world.register_language(Rhai::new().limit_entities(limit)).unwrap();
    let kinds = "descriptor = { C.scripts = ['c'], Plain = {} }\nspawn = [{ descriptor = 'C' }]";
    let source = format!("fn update(dt) {{ {body} }}");
    let content = world.compile(&Project::from_files([("a.toml", kinds), ("c.rhai", &source)]));
    world.set_content(content.unwrap()).unwrap();
    world.populate().unwrap();
    world
}

#[test]
fn what_doubles_is_stopped_within_the_tick_and_its_script_is_named() {
    for (body, entities) in [
        ("spawn(`C`);", 100),
        ("spawn_now(`C`);", 100),
        ("me().clone_tree(`Parent`);", 100),
        ("spawn(`C`).move_to(`young`);", 100),
        ("try { spawn(`C`); } catch {}", 100),
        ("me().attach(`c`);", 1),
    ] {
        let limit = EntityLimit::new(100);
        let mut world = world(body, &limit);
        for _ in 0..8 {
            if !limit.was_reached() {
                world.run_scripts(0.5);
            }
        }
        assert_has(
            &world.take_errors()[0].to_string(),
            "c.rhai:1: it would take the world past its limit of 100 entities",
        );
        assert_eq!(world.len(), entities, "{body}");
    }
}

#[test]
fn a_population_that_turns_over_below_the_limit_is_not_changed_by_it() {
    let body = "for old in query(#{ is_a: `Plain` }) { old.despawn(); } for i in 0..4 { spawn(`Plain`); }";
    let checksums = [9, usize::MAX].map(|entities| {
        let mut world = world(body, &EntityLimit::new(entities));
        for _ in 0..20 {
            world.run_scripts(0.5);
        }
        assert!(world.take_errors().is_empty());
        world.checksum()
    });
    assert_eq!(checksums[0], checksums[1]);
}

#[test]
fn a_tree_that_doubles_within_one_call_is_stopped() {
    let limit = EntityLimit::new(100);
    let body = "let root = spawn(`Plain`); for i in 0..40 { root.clone_tree(`Parent`).set_parent(root); }";
    let mut world = world(body, &limit);
    world.run_scripts(0.5);
    assert_has(&world.take_errors()[0].to_string(), "past its limit of 100 entities");
    assert!(limit.was_reached());
    assert_eq!(world.len(), 65);
}
