use std::sync::{Arc, Mutex};

use super::*;

#[test]
fn all_of_an_entity_comes_along() {
    let (source, [tent, sentry, stranger]) = camp();
    let fragment = source.extract([sentry, tent, sentry]).unwrap();
    assert_eq!(
        (fragment.entities(), fragment.outside()),
        (&[tent, sentry][..], &[stranger][..])
    );

    let mut world = World::new();
    let friend = world.spawn(Health(1));
    for _ in 0..3 {
        let new = world.instantiate_with(&fragment, |_| Some(friend)).unwrap();
        let (tent, sentry) = (new[&tent], new[&sentry]);
        assert!(world.is_a::<Unit>(tent) && !world.is_a::<Unit>(sentry));
        assert_eq!(
            (world.group_of(tent), world.group_of(sentry)),
            (Some(RED), Some(Group::DEFAULT))
        );
        assert!(world.is_enabled(tent) && !world.is_enabled(sentry));
        assert_eq!(world.get(sentry), Some(&Knows::all(&[tent, friend])));
        assert!(world.find(&Owner(tent)).include_disabled().into_iter().eq([sentry]));

        world.run_scripts(1.0);
        assert_eq!(chases(&world, sentry), [Chase { prey: tent, starts: 1 }]);
        world.set_enabled(sentry, true).unwrap();
        world.run_scripts(1.0);
        assert_eq!(chases(&world, sentry), [Chase { prey: tent, starts: 2 }]);
        world.assert_invariants();
    }
    assert_eq!(world.read::<Entity>().in_group(RED).count(), 3);
}

#[test]
fn outside_handles_are_dead_for_good_and_stay_distinct() {
    let mut world = World::new();
    let mut strangers = world.spawn_batch([(), ()]);
    let mut holder = world.spawn(Knows::all(&strangers));
    // Each round adds a live handle to those that are dead already, and keeps the dead ones or does not.
    for round in 0..6 {
        let fragment = world.extract([holder]).unwrap();
        let keep = |old| (round % 2 == 0 && !strangers[..2].contains(&old) && old.slot() > 1 << 30).then_some(old);
        holder = world.instantiate_with(&fragment, keep).unwrap()[&holder];
        let knows = world.get::<Knows>(holder).unwrap().clone();
        assert_eq!((knows.grudges.len(), knows.seen.len()), (2 + round, 2 + round));
        strangers.extend(world.spawn_batch([(); 100]));
        assert!(knows.seen.iter().all(|&entity| !world.contains(entity)));
        let more = [knows.list(), vec![world.spawn(())]].concat();
        world.insert(holder, Knows::all(&more)).unwrap();
    }
}

#[test]
fn an_orphan_is_announced_and_then_follows_its_parent() {
    let mut world = World::new();
    let ship = world.spawn(());
    let turret = world.spawn((Health(1), Parent(ship)));
    let barrel = world.spawn((Health(2), Parent(turret)));
    let fragment = world.extract([turret, barrel]).unwrap();

    let (mut world, log) = (World::new(), Arc::new(Mutex::new(Vec::new())));
    world.spawn(());
    let (added, removed) = (log.clone(), log.clone());
    world.on_add::<&Health>(move |_, health, cx| added.lock().unwrap().push(("add", health.0, cx.world.len())));
    world.on_remove::<&Health>(move |_, health, cx| removed.lock().unwrap().push(("end", health.0, cx.world.len())));
    world.instantiate(&fragment).unwrap();
    assert_eq!(
        *log.lock().unwrap(),
        [("add", 1, 3), ("add", 2, 3), ("end", 1, 3), ("end", 2, 2)]
    );
    assert!(world.take_errors().is_empty());
    world.assert_invariants();
}

#[test]
fn a_queued_link_to_a_handle_that_was_left_behind_gets_its_policy() {
    let (source, [tent, sentry, _]) = camp();
    let (mut world, mut commands) = (World::new(), Commands::new());
    let new = world.instantiate(&source.extract([tent, sentry]).unwrap()).unwrap();
    let gone = world.get::<Knows>(new[&sentry]).unwrap().list()[1];
    assert!(world.insert(new[&tent], Parent(gone)).is_err());
    commands.insert(new[&tent], Parent(gone));
    world.apply(&mut commands);
    assert!(world.is_empty() && world.take_errors().is_empty());
}

#[test]
fn a_mapping_to_a_future_handle_cannot_close_a_cycle() {
    let mut source = World::new();
    let ship = source.spawn(());
    let turret = source.spawn(Parent(ship));
    let fragment = source.extract([turret]).unwrap();
    let future = World::new().instantiate(&fragment).unwrap()[&turret];

    let mut world = World::new();
    assert_eq!(
        world.instantiate_with(&fragment, |_| Some(future)).unwrap()[&turret],
        future
    );
    assert!(world.is_empty());
}

#[test]
fn new_values_count_as_changes() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(track)]
    struct Fuel(u32);
    fn count(changed: Query<Entity, Changed<Fuel>>, commands: &mut Commands) {
        commands.spawn(Health(changed.count() as u32));
    }
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add(&mut world, count.named("count")).unwrap();
    let tank = world.spawn(Fuel(1));
    let fragment = world.extract([tank]).unwrap();
    assert!(!fragment.dump().unwrap().to_string().contains("changed"));
    schedule.run(&mut world).unwrap();
    world.instantiate(&fragment).unwrap();
    world.instantiate(&fragment).unwrap();
    schedule.run(&mut world).unwrap();
    assert!(world.read::<&Health>().into_iter().eq(&[Health(1), Health(2)]));
}

#[test]
fn an_empty_fragment_adds_nothing() {
    let mut world = World::new();
    let before = world.checksum();
    let bytes = world.extract([]).unwrap().into_bytes();
    let fragment = rankfile::Fragment::from_bytes(bytes).unwrap();
    assert!(world.instantiate(&fragment).unwrap().is_empty());
    assert_eq!(world.checksum(), before);
}

#[test]
fn extract_refuses_what_would_be_lost() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Lossy {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        items: Vec<u8>,
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Vain;
    impl Script for Vain {
        fn update(&mut self, cx: &mut ScriptContext<'_>, _: f32) {
            let error = cx.world.extract([cx.entity]).unwrap_err();
            cx.fail(error);
        }
    }
    let mut world = World::new();
    let lossy = world.spawn(Lossy { items: Vec::new() });
    assert!(world.extract([lossy]).unwrap_err().to_string().contains("`Lossy`"));
    world.despawn(lossy).unwrap();
    assert!(matches!(world.extract([lossy]), Err(Error::Dead { .. })));

    let vain = world.spawn(());
    world.attach(vain, |_| Vain).unwrap();
    world.run_scripts(1.0);
    assert!(world.take_errors()[0].to_string().contains("during their pass"));
}
