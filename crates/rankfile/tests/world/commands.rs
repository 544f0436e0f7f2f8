//! Queued work: its order, its targets and its failures.

use rankfile::Target;

use crate::common::*;

#[test]
fn commands_apply_in_order_and_what_observers_queue_joins_the_end() {
    let (mut world, mut commands, log) = (World::new(), Commands::new(), Log::default());
    let seen = log.clone();
    world.on_add::<&Small>(move |_, small, cx| {
        seen.push(small.0);
        if small.0 < 100 {
            cx.commands.spawn(Small(small.0 * 10));
        }
    });
    commands.spawn(Small(1));
    let mut appended = Commands::new();
    appended.spawn(Small(2));
    commands.append(&mut appended);
    commands.spawn(Small(3));
    world.apply(&mut commands);
    assert_eq!(shown(log.take()), "1 2 3 10 20 30 100 200 300");
    assert!(commands.is_empty() && appended.is_empty());
}

#[test]
fn a_queued_spawn_can_be_targeted_and_gives_its_handle() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let ship = commands
        .spawn(Small(1))
        .then(|entity, world| world.insert_resource(Score(entity.slot() + 5)))
        .id();
    let turret = commands.spawn_in(RED, Mark).id();
    commands.set_parent(turret, ship);
    commands.insert(ship, Small(2));
    assert!(world.is_empty());
    world.apply(&mut commands);
    let [(ship, small)] = list(world.read::<(Entity, &Small)>())[..] else {
        panic!()
    };
    assert_eq!((small, world.resource().ok()), (&Small(2), Some(&Score(5))));
    assert_eq!(shown(world.children(ship).in_group(RED)), "64v1");
}

#[test]
fn a_queued_spawn_means_nothing_to_another_queue_or_a_later_filling() {
    let (mut world, mut commands, mut other) = (World::new(), Commands::new(), Commands::new());
    let pending = commands.spawn(Small(1)).id();
    world.apply(&mut commands);
    for queue in [&mut commands, &mut other] {
        queue.spawn(Small(2));
        queue.despawn(pending);
        world.apply(queue);
        assert_eq!(
            shown(world.take_errors()),
            "a queued spawn can be targeted only in its own queue, before that is applied: take its handle with `then`"
        );
    }
    assert_eq!(world.len(), 3);
}

#[test]
fn any_sequence_with_a_despawn_leaves_nothing_and_pairs_the_observers() {
    let steps: [fn(&mut Commands, Target); 5] = [
        |commands, target| commands.despawn(target),
        |commands, target| commands.despawn_as::<Unit>(target),
        |commands, target| commands.move_to(target, RED),
        |commands, target| commands.insert(target, Keyed(9)),
        |commands, target| commands.insert(target, Owned(Token::new(0))),
    ];
    let pairs = (0..5).flat_map(|first| (0..5).map(move |second| [first, second]));
    for (pair, queued) in pairs
        .filter(|pair| pair[0].min(pair[1]) < 2)
        .flat_map(|pair| [(pair, true), (pair, false)])
    {
        let (mut world, mut commands, log) = (World::new(), Commands::new(), Log::default());
        let (added, removed) = (log.clone(), log.clone());
        world.on_add::<&Keyed>(move |_, _, _| added.push("+"));
        world.on_remove::<&Keyed>(move |_, _, _| removed.push("-"));
        let target = if queued {
            commands.spawn(boss(0)).id().into()
        } else {
            world.spawn(boss(0)).into()
        };
        pair.into_iter().for_each(|step| steps[step](&mut commands, target));
        world.apply(&mut commands);
        assert_eq!(log.take().concat(), if pair[0] == 3 { "+-+-" } else { "+-" });
        assert!(world.is_empty() && world.take_errors().is_empty() && live_tokens() == 0);
    }
}

#[test]
fn a_failure_is_kept_and_the_rest_applies() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let entity = world.spawn(unit(0));
    commands.despawn_as::<Boss>(entity);
    let stillborn = commands
        .spawn((Mark, Mark))
        .then(|_, _| panic!("there is no handle"))
        .id();
    commands.insert(stillborn, Wide(1));
    commands.insert(entity, Wide(2));
    world.apply(&mut commands);
    assert!(matches!(
        world.take_errors()[..],
        [Error::WrongBase { .. }, Error::DuplicateComponent { .. }]
    ));
    assert_eq!(list(world.read::<&Wide>()), [&Wide(2)]);
    assert!(world.take_errors().is_empty());
}

#[test]
fn a_call_succeeds_even_if_the_work_that_it_causes_fails() {
    let mut world = World::new();
    world.on_add::<&Mark>(|entity, _, cx| cx.commands.set_parent(entity, entity));
    let entity = world.spawn(());
    world.insert(entity, Mark).unwrap();
    assert!(matches!(world.take_errors()[..], [Error::ParentCycle { .. }]));
}

#[test]
fn uncollected_errors_are_counted_and_not_kept() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let entity = world.spawn(());
    (0..1500).for_each(|_| commands.set_parent(entity, entity));
    world.apply(&mut commands);
    let errors = world.take_errors();
    assert_eq!(errors.len(), 1001);
    assert_eq!(
        errors[1000].to_string(),
        "500 further errors were not kept: call `World::take_errors` more often"
    );
}

#[test]
fn unapplied_commands_drop_their_values() {
    let mut commands = Commands::new();
    commands.spawn(boss(0));
    commands.clear();
    assert_eq!((live_tokens(), commands.len()), (0, 0));
    commands.spawn(boss(0));
    drop(commands);
    assert_eq!(live_tokens(), 0);
}

#[test]
fn an_endless_cascade_stops_and_names_its_observer() {
    let mut world = World::new();
    world.set_cascade_limit(100);
    world.on_add::<&Small>(|_, _, _| {});
    let line = line!() + 1;
    let endless = world.on_add::<&Small>(|_, _, cx| _ = cx.commands.spawn(Small(0)));
    world.spawn(Small(0));
    let error = shown(world.take_errors());
    let start = "a cascade passed 100 commands and was stopped; the last came from the observer `on_add::<&Small>`";
    assert!(
        error.starts_with(&format!("{start} installed at {}:{line}:", file!())),
        "{error}"
    );
    assert!(
        error.ends_with("End the loop, or raise the limit with `World::set_cascade_limit`"),
        "{error}"
    );

    let stopped_at = world.len();
    world.remove_observer(endless);
    world.spawn(Small(0));
    assert_eq!((stopped_at, world.len()), (102, 103));
}

#[test]
fn a_closure_that_keeps_queueing_itself_is_stopped() {
    fn again(world: &mut World) -> Result<(), Error> {
        let mut commands = Commands::new();
        commands.run(again);
        world.apply(&mut commands);
        Ok(())
    }
    let mut world = World::new();
    world.set_cascade_limit(50_000);
    again(&mut world).unwrap();
    assert!(shown(world.take_errors()).contains("the last came from a queued closure"));
}

#[test]
fn a_large_queue_is_no_cascade() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    world.set_cascade_limit(10);
    world.on_add::<&Small>(|entity, _, cx| cx.commands.insert(entity, Mark));
    (0..100).for_each(|i| _ = commands.spawn(Small(i)));
    world.apply(&mut commands);
    assert_eq!((world.read::<&Mark>().count(), world.take_errors().len()), (100, 0));
}

#[test]
fn queues_appended_to_any_depth_apply_and_drop_on_a_small_stack() {
    let nest = || {
        (0..20_000).fold(Commands::new(), |mut earlier, i| {
            let mut next = Commands::new();
            next.append(&mut earlier);
            let pending = next.spawn(Small(0)).id();
            next.insert(pending, Small(i));
            next
        })
    };
    let check = move || {
        drop(nest());
        let mut world = World::new();
        world.apply(&mut nest());
        assert!(world.read::<&Small>().into_iter().map(|it| it.0).eq(0..20_000));
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_cascade_is_measured_in_commands_and_not_in_generations() {
    let mut world = World::new();
    world.set_cascade_limit(500);
    world.on_add::<&Small>(|_, small, cx| {
        if small.0 > 0 {
            (0..10).for_each(|_| _ = cx.commands.spawn(Small(small.0 - 1)));
        }
    });
    world.spawn(Small(3));
    assert!(matches!(world.take_errors()[..], [Error::Cascade { .. }]));
    assert_eq!(world.len(), 111);
}

#[test]
fn despawns_do_not_count_toward_the_cascade_limit() {
    let mut world = World::new();
    world.set_cascade_limit(10);
    let root = world.spawn(());
    (0..50).fold(root, |parent, _| world.spawn(Parent(parent)));
    world.despawn(root).unwrap();
    assert_eq!((world.len(), world.take_errors().len()), (0, 0));
}

#[test]
fn a_queued_change_to_a_group_takes_whatever_is_in_it_by_then() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    world.spawn_in(BLUE, Small(0));
    commands.spawn_in(BLUE, Small(1));
    commands.despawn_group(BLUE);
    commands.spawn_in(RED, Small(2));
    commands.move_group(RED, BLUE);
    commands.spawn_in(RED, Small(3));
    world.apply(&mut commands);
    assert_eq!(
        [BLUE, RED].map(|group| list(world.read::<&Small>().in_group(group))),
        [[&Small(2)], [&Small(3)]]
    );
}

#[test]
fn a_queued_change_that_names_a_base_applies_only_to_what_was_built_from_it() {
    let (mut world, mut commands) = (World::new(), Commands::new());
    let ghost = world.define("Ghost").with(Mark).build().unwrap();
    let [moved, despawned, other] = [world.spawn(ghost), world.spawn(ghost), world.spawn(Mark)];
    [moved, other]
        .into_iter()
        .for_each(|entity| commands.move_built_from(entity, ghost, RED));
    [despawned, other]
        .into_iter()
        .for_each(|entity| commands.despawn_built_from(entity, ghost));
    world.apply(&mut commands);
    assert_eq!(
        [moved, despawned, other].map(|it| world.group_of(it)),
        [Some(RED), None, Some(Group::DEFAULT)]
    );
    assert!(matches!(
        world.take_errors()[..],
        [Error::WrongBase { .. }, Error::WrongBase { .. }]
    ));
}
