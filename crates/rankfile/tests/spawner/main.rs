//! Handles that are given out before their spawn applies: `Spawner` in systems, and `spawn_now` in scripts.

mod model;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use rankfile::Spawner;
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Tag(u32);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Kept(Vec<Entity>);

fn program() -> (World, Schedule) {
    let mut world = World::new();
    world.insert_resource(Kept::default());
    (world, Schedule::new())
}

fn kept(world: &World) -> Vec<Entity> {
    world.resource::<Kept>().unwrap().0.clone()
}

/// Each tag that is added, with how many entities there were.
fn log_of(world: &mut World) -> impl Fn() -> Vec<(u32, usize)> + use<> {
    let log = Arc::new(Mutex::new(Vec::new()));
    let writer = log.clone();
    world.on_add::<&Tag>(move |_, tag, cx| writer.lock().unwrap().push((tag.0, cx.world.len())));
    move || log.lock().unwrap().clone()
}

#[test]
fn reserved_spawns_apply_first_and_all_exist_before_an_observer_runs() {
    let (mut world, mut schedule) = program();
    let log = log_of(&mut world);
    world.on_add::<&Tag>(|_, tag, cx| {
        if tag.0 == 1 {
            cx.commands.spawn(Tag(3));
        }
    });
    let queue = |commands: &mut Commands| _ = commands.spawn(Tag(4));
    let first = |mut spawner: Spawner, mut kept: ResMut<Kept>| kept.0.push(spawner.spawn(Tag(1)));
    let second = |mut spawner: Spawner, kept: Res<Kept>, tags: Query<&Tag>, commands: &mut Commands| {
        assert_eq!(tags.count(), 0);
        let child = spawner.spawn((Tag(2), Parent(kept.0[0])));
        commands.move_to(child, Group::new("moved"));
    };
    schedule.add(&mut world, queue).unwrap();
    schedule.add(&mut world, first).unwrap();
    schedule.add(&mut world, second).unwrap();
    schedule.run(&mut world).unwrap();
    assert_eq!(log(), [(1, 2), (2, 2), (3, 3), (4, 4)]);
    assert_eq!(world.children(kept(&world)[0]).in_group(Group::new("moved")).count(), 1);
}

#[test]
fn it_conflicts_with_the_world_and_with_itself_and_is_no_reader() {
    let (mut world, mut schedule) = program();
    let refusals = [
        schedule.add(&mut world, |_: Spawner, _: &World| {}).map(drop),
        schedule.add(&mut world, |_: Spawner, _: Spawner| {}).map(drop),
        schedule.add(&mut world, (|| {}).run_if(|_: Spawner| true)).map(drop),
        Schedule::presentation().add(&mut world, |_: Spawner| {}).map(drop),
    ];
    for refusal in refusals {
        assert!(refusal.unwrap_err().to_string().contains("`Spawner`"));
    }
}

#[test]
fn a_failed_spawn_spends_its_handle() {
    let (mut world, mut schedule) = program();
    let system = |mut spawner: Spawner, mut kept: ResMut<Kept>| {
        let failed = spawner.spawn((Tag(1), Tag(2)));
        kept.0 = vec![failed, spawner.spawn(Tag(3)), spawner.spawn(Parent(failed))];
    };
    schedule.add(&mut world, system).unwrap();
    assert!(
        schedule
            .run(&mut world)
            .unwrap_err()
            .to_string()
            .contains("appears twice")
    );
    world.spawn_batch([Tag(0); 200]);
    assert!(
        kept(&world)
            .iter()
            .map(|&entity| world.contains(entity))
            .eq([false, true, false])
    );
    world.assert_invariants();
}

#[test]
fn a_panic_in_a_system_spends_the_handles_at_once() {
    let (mut world, mut schedule) = program();
    let system = |mut spawner: Spawner, mut kept: ResMut<Kept>| {
        kept.0.push(spawner.spawn(Tag(1)));
        assert!(kept.0.len() > 1, "the first run fails");
    };
    schedule.add(&mut world, system).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| schedule.run(&mut world))).is_err());
    assert!(world.is_empty());
    world.assert_invariants();
    assert_ne!(world.spawn(Tag(0)), kept(&world)[0]);

    schedule.run(&mut world).unwrap();
    assert!(
        kept(&world)
            .iter()
            .map(|&entity| world.contains(entity))
            .eq([false, true])
    );
    assert_eq!(world.len(), 2);
}

#[test]
fn a_panic_while_they_apply_spends_the_rest() {
    #[derive(Component, Serialize, Deserialize)]
    struct Brittle;
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            panic!("it cannot be cloned")
        }
    }
    let (mut world, mut schedule) = program();
    let brittle = world.define("Vase").with(Brittle).build().unwrap();
    let system = move |mut spawner: Spawner, mut kept: ResMut<Kept>| {
        kept.0 = vec![spawner.spawn(Tag(1)), spawner.spawn(brittle), spawner.spawn(Tag(2))];
    };
    schedule.add(&mut world, system).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| schedule.run(&mut world))).is_err());
    world.assert_invariants();
    world.spawn_batch([Tag(0); 200]);
    assert!(
        kept(&world)
            .iter()
            .map(|&entity| world.contains(entity))
            .eq([true, false, false])
    );
}

#[derive(Clone, Serialize, Deserialize)]
struct Mother {
    panics: bool,
}

impl Script for Mother {
    fn update(&mut self, cx: &mut ScriptContext<'_>, _: f32) {
        cx.commands.spawn(Tag(3));
        let new = [Tag(1), Tag(0), Tag(2)].map(|tag| cx.spawn_now(tag));
        cx.cancel_spawn(new[1]);
        assert!(!cx.world.contains(new[0]));
        cx.world.resource_mut::<Kept>().unwrap().0.extend(new);
        assert!(!self.panics);
    }

    fn stop(&mut self, cx: &mut ScriptContext<'_>) {
        let heir = cx.spawn_now(Tag(4));
        cx.commands.insert(heir, Tag(5));
        cx.spawn_now(Parent(cx.entity));
        cx.world.resource_mut::<Kept>().unwrap().0 = vec![heir];
    }
}

#[test]
fn scripts_reserve_in_a_pass_and_in_stop() {
    let (mut world, _) = program();
    let log = log_of(&mut world);
    let mother = world.spawn(());
    world.attach(mother, |_| Mother { panics: false }).unwrap();
    world.run_scripts(1.0);
    assert_eq!(log(), [(1, 3), (2, 3), (3, 4)]);
    let tags: Vec<_> = kept(&world).iter().map(|&entity| world.get(entity).copied()).collect();
    assert_eq!(tags, [Some(Tag(1)), None, Some(Tag(2))]);

    world.despawn(mother).unwrap();
    assert_eq!((world.get(kept(&world)[0]), world.len()), (Some(&Tag(5)), 4));
    assert!(world.take_errors().is_empty());
    world.assert_invariants();
}

#[test]
fn a_panic_in_a_script_spends_the_handles() {
    let (mut world, _) = program();
    let mother = world.spawn(());
    world.attach(mother, |_| Mother { panics: true }).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| world.run_scripts(1.0))).is_err());
    world.spawn_batch([Tag(0); 200]);
    assert!(kept(&world).iter().all(|&entity| !world.contains(entity)));
    world.assert_invariants();
}
