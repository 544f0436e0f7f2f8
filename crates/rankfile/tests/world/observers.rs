//! When observers run, and what they see.

use rankfile::Item;

use crate::common::*;

struct Logger(Log);

impl Observer for Logger {
    type View = (&'static Small, Option<&'static Keyed>, Without<Mark>);

    fn ready(&self, _: &mut ObserverContext) {
        self.0.push("ready");
    }

    fn added(&self, _: Entity, (small, keyed, _): Item<Self::View>, _: &mut ObserverContext) {
        self.0.push(format!(
            "+{}{}",
            small.0,
            shown(keyed.map(|keyed| format!("/{}", keyed.0)))
        ));
    }

    fn removed(&self, _: Entity, (small, keyed, _): Item<Self::View>, _: &mut ObserverContext) {
        self.0.push(format!(
            "-{}{}",
            small.0,
            shown(keyed.map(|keyed| format!("/{}", keyed.0)))
        ));
    }

    fn moved(&self, entity: Entity, _: Item<Self::View>, from: Group, to: Group, cx: &mut ObserverContext) {
        assert_eq!(cx.world.group_of(entity), Some(to));
        self.0.push(format!("{from}>{to}"));
    }
}

fn watched() -> (World, Log) {
    let (mut world, log) = (World::new(), Log::default());
    world.observe(Logger(log.clone()));
    log.take();
    (world, log)
}

#[test]
fn installing_runs_ready_and_then_added_for_what_matches() {
    let (mut world, log) = (World::new(), Log::default());
    let entities = world.spawn_batch([1, 2, 3].map(Small));
    world.insert(entities[0], Mark).unwrap();
    world.set_enabled(entities[1], false).unwrap();
    let id = world.observe(Logger(log.clone()));
    assert_eq!(shown(log.take()), "ready +2 +3");
    world.spawn(Small(4));
    assert!(!World::new().remove_observer(id) && world.remove_observer(id) && !world.remove_observer(id));
    world.clear();
    assert_eq!(shown(log.take()), "+4");
}

#[test]
fn each_change_fires_only_what_the_rules_say() {
    let (mut world, log) = watched();
    let entity = world.spawn_in(RED, unit(1));
    assert_eq!(shown(log.take()), "+1/1");
    let steps: [(&str, fn(&mut World, Entity) -> Result<(), Error>); 11] = [
        ("", |world, it| world.insert(it, Small(2))),
        ("-2/1 +2/5", |world, it| world.insert(it, Keyed(5))),
        ("", |world, it| world.remove::<Keyed>(it).map(drop)),
        ("", |world, it| world.set_enabled(it, false)),
        ("red>blue", |world, it| world.move_to(it, BLUE)),
        ("", |world, it| world.move_to(it, BLUE)),
        ("-2", |world, it| world.insert(it, Mark)),
        ("", |world, it| world.move_to(it, RED)),
        ("+2", |world, it| world.remove_named(it, "Mark")),
        ("-2", |world, it| world.insert(it, Mark)),
        // Losing `Mark` on the way out must not make it match.
        ("", World::despawn),
    ];
    for (expected, step) in steps {
        step(&mut world, entity).unwrap();
        assert_eq!(shown(log.take()), expected);
    }
}

#[test]
fn clearing_runs_observers_but_restoring_loading_and_dropping_do_not() {
    let (mut world, log) = watched();
    world.spawn_batch([1, 2].map(Small));
    let (snapshot, save) = (world.snapshot(), world.save().unwrap());
    world.clear();
    world.restore(&snapshot).unwrap();
    world.load(&save).unwrap();
    drop(world);
    assert_eq!(shown(log.take()), "+1 +2 -1 -2");
}

#[test]
fn observers_run_in_the_order_installed() {
    let (mut world, log) = (World::new(), Log::default());
    let [a, b, c] = [(); 3].map(|()| log.clone());
    world.on_remove::<&Wide>(move |_, _, _| a.push("wide"));
    world.on_remove::<Entity>(move |_, _, _| b.push("any"));
    world.on_remove::<IsA<Unit>>(move |entity, _, cx| c.push(cx.world.get::<Owned>(entity).unwrap().0.get()));
    let entity = world.spawn(boss(7));
    world.despawn(entity).unwrap();
    assert_eq!(shown(log.take()), "wide any 7");
}

#[test]
fn a_bulk_operation_drains_the_queue_afterwards() {
    let (mut world, log) = watched();
    world.on_add::<&Small>(|entity, _, cx| cx.commands.move_to(entity, RED));
    world.spawn_batch([1, 2].map(Small));
    assert_eq!(shown(log.take()), "+1 +2 default>red default>red");
}

#[test]
fn an_observer_can_despawn_the_entity_being_spawned() {
    let mut world = World::new();
    world.on_add::<&Owned>(|entity, _, cx| cx.commands.despawn(entity));
    world.on_add::<&Owned>(|entity, _, cx| {
        cx.commands.insert(entity, Local(Token::new(0)));
        cx.commands.run_for(entity, |_, _| panic!("the entity is gone"));
    });
    let entity = world.spawn(boss(0));
    assert!(!world.contains(entity) && world.take_errors().is_empty());
    assert_eq!(live_tokens(), 0);
}

#[test]
fn one_generic_observer_removes_an_owners_other_things() {
    let mut world = World::new();
    world.on_remove::<&Keyed>(|_, owner, cx| {
        for other in cx.world.find(owner).with::<IsA<Unit>>().in_group(RED) {
            cx.commands.despawn_as::<Unit>(other);
        }
    });
    let first = world.spawn_in(RED, unit(1));
    world.spawn_in(RED, boss(1));
    let kept = [
        world.spawn_in(RED, unit(2)),
        world.spawn(boss(1)),
        world.spawn_in(RED, Keyed(1)),
    ];
    world.despawn(first).unwrap();
    assert_eq!(list(world.read::<Entity>()), kept);
    assert!(world.take_errors().is_empty());
}

#[test]
fn a_million_despawns_that_each_queue_the_next_complete() {
    let mut world = World::new();
    let first = world.spawn_batch((0..1_000_000).map(|_| Mark))[0];
    world.on_remove::<With<Mark>>(|entity, _, cx| {
        cx.commands
            .despawn(Entity::from_bits(entity.to_bits() + (1 << 32)).unwrap());
    });
    world.despawn(first).unwrap();
    assert!(world.is_empty() && world.take_errors().is_empty());
}
