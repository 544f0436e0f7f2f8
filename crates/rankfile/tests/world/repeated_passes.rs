//! A pass that is repeated goes by a cached list of runs. It must visit and mark what a first pass would.

use crate::common::*;

const RED: Group = Group::new("red");

/// Enough passes for the later ones to use a list.
pub const PASSES: usize = 10;

/// Every length of run up to 70, or lone matches, among entities of which some are red or disabled.
fn field(has_long_runs: bool) -> World {
    let mut world = World::new();
    let mut number = 0;
    for length in 1..70 {
        for position in 0..=length {
            number += 1;
            let entity = world.spawn(Small(number));
            if (position < length) == has_long_runs {
                world.insert(entity, Wide(number)).unwrap();
            }
            if length % 3 == 0 {
                world.move_to(entity, RED).unwrap();
            }
            if length % 7 == 0 {
                world.set_enabled(entity, false).unwrap();
            }
        }
    }
    world
}

/// A `for` loop never uses a list, so it says what each pass must see.
#[track_caller]
fn assert_passes_agree(world: &World) {
    type Pairs<'w> = Query<'w, (&'static Small, &'static Wide)>;
    let scopes: [fn(Pairs<'_>) -> Pairs<'_>; 4] = [
        |all| all,
        |all| all.include_disabled(),
        |all| all.in_group(RED),
        |all| all.in_group(Group::DEFAULT),
    ];
    for scope in scopes {
        let expected = list(scope(world.read()).into_iter().map(|(small, wide)| (small.0, wide.0)));
        for _ in 0..PASSES {
            let mut found = Vec::new();
            scope(world.read()).for_each(|(small, wide)| found.push((small.0, wide.0)));
            assert_eq!(found, expected);
        }
    }
    world.assert_invariants();
}

fn last_match(world: &World) -> Entity {
    let matches = world.read::<Entity>().with::<Wide>().in_group(RED);
    matches.into_iter().last().unwrap()
}

#[test]
fn a_repeated_pass_follows_every_change() {
    let changes: [fn(&mut World); 11] = [
        |world| _ = world.spawn((Small(1), Wide(2))),
        |world| _ = world.spawn_batch((0..5000).map(|number| (Small(number), Wide(number)))),
        |world| _ = world.spawn(world.descriptor("Pair").unwrap()),
        |world| world.despawn(last_match(world)).unwrap(),
        |world| _ = world.remove::<Wide>(last_match(world)).unwrap(),
        |world| world.set_enabled(last_match(world), false).unwrap(),
        |world| world.move_to(last_match(world), Group::new("blue")).unwrap(),
        |world| world.get_mut::<Small>(last_match(world)).unwrap().0 += 1,
        |world| world.reserve(&(Small(0), Wide(0)), 100_000).unwrap(),
        |world| world.shrink_to_fit(),
        |world| _ = world.spawn((Mark, Large([0; 16]), Keyed(1))),
    ];
    for has_long_runs in [true, false] {
        let mut world = field(has_long_runs);
        world.define("Pair").with((Small(3), Wide(4))).build().unwrap();
        let before = world.snapshot();
        for change in changes {
            // The later changes of a kind take its quick path.
            for _ in 0..3 {
                assert_passes_agree(&world);
                change(&mut world);
            }
        }
        assert_passes_agree(&world);
        world.restore(&before).unwrap();
        assert_passes_agree(&world);
    }
}

#[test]
fn a_repeated_pass_marks_what_it_writes() {
    for has_long_runs in [true, false] {
        let mut world = field(has_long_runs);
        world.spawn_batch((0..5000).map(|number| (Small(number), Wide(number))));
        let mut checksums = Vec::new();
        for _ in 0..PASSES {
            world.query::<(&mut Small, &Wide)>().for_each(|(small, _)| small.0 += 1);
            checksums.push(world.checksum());
        }
        assert_ne!(checksums[PASSES - 1], checksums[PASSES - 2]);
        assert_eq!(checksums[PASSES - 1], fresh_checksum(&mut world));
    }
}

#[test]
fn a_repeated_pass_can_run_within_itself_and_after_a_panic() {
    let mut world = World::new();
    world.spawn_batch((0..20).map(Small));
    for _ in 0..PASSES {
        let mut pairs = 0;
        let all = || world.read::<&Small>();
        all().for_each(|_| all().for_each(|_| pairs += 1));
        assert_eq!(pairs, 400);
        assert_eq!(panic_message(|| all().for_each(|_| panic!("early"))), "early");
    }
}

#[test]
fn more_groups_than_the_cache_has_room_for_keep_their_own_matches() {
    let mut world = World::new();
    let groups = list((0..300).map(|number| Group::named(&format!("group {number}"))));
    for (&group, number) in groups.iter().zip(0..) {
        world.spawn_in(group, Small(number));
    }
    for (&group, number) in groups.iter().zip(0..) {
        for _ in 0..PASSES {
            let mut found = Vec::new();
            world
                .read::<&Small>()
                .in_group(group)
                .for_each(|small| found.push(small.0));
            assert_eq!(found, [number]);
        }
    }
}
