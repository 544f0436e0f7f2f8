//! Each mechanic happens in a match between bots, and is right each time that it does.

use std::collections::BTreeSet;

use convoy::camps::{Guards, SITES, Tent};
use convoy::combat::{Chases, Gun, Side, Targets};
use convoy::motion::{Position, ROAD_LENGTH};
use convoy::raiders::Follows;
use convoy::score::Score;
use convoy::tanks::{Input, Player};
use convoy::trucks::Passenger;
use rankfile::prelude::*;
use rankfile_ggrs::Inputs;

use crate::play;

/// Plays a match, and shows each tick to `check`: what `note` took down before it, and the world after it.
fn watch<T>(note: impl Fn(&World) -> Vec<T>, mut check: impl FnMut(T, &World)) -> World {
    let (mut world, mut schedule) = convoy::start(4, 0).unwrap();
    for _ in 0..1500 {
        let notes = note(&world);
        play(&mut world, &mut schedule, 1);
        for note in notes {
            check(note, &world);
        }
    }
    world
}

/// Each holder of the link `L`, with its target.
fn links<L: Component>(world: &World, target: fn(&L) -> Entity) -> Vec<(Entity, Entity)> {
    world
        .read::<(Entity, &L)>()
        .iter()
        .map(|(holder, link)| (holder, target(link)))
        .collect()
}

fn position(world: &World, entity: Entity) -> Position {
    *world.get(entity).unwrap()
}

#[test]
fn the_content_has_no_warnings() {
    assert!(convoy::game().unwrap().0.warnings().is_empty());
}

#[test]
fn each_player_gets_a_tank_that_carries_its_turret_and_muzzle() {
    let (mut world, mut schedule) = convoy::start(8, 0).unwrap();
    play(&mut world, &mut schedule, 40);
    assert_eq!(world.read::<&Player>().count(), 8);
    for (tank, &Position { x, y }) in world.read::<(Entity, &Position)>().with::<Player>() {
        assert!(x > 30.0);
        let [turret, muzzle] = ["turret", "turret/muzzle"].map(|path| world.child(tank, path).unwrap());
        assert!(world.has::<Gun>(turret));
        assert_eq!(position(&world, turret), Position { x: x + 1.0, y });
        assert_eq!(position(&world, muzzle), Position { x: x + 1.0 + 3.0, y });
    }
}

#[test]
fn a_player_steers_and_silences_only_their_own_tank() {
    let (mut world, mut schedule) = convoy::start(2, 0).unwrap();
    let drive = Input {
        x: 1,
        y: 0,
        hold_fire: true,
    };
    world.insert_resource(Inputs::new([Input::default(), drive]));
    for _ in 0..100 {
        schedule.run(&mut world).unwrap();
    }
    let [idle, driven] = [0, 1].map(|seat| world.find(&Player(seat)).into_iter().next().unwrap());
    assert_eq!((position(&world, idle).x, position(&world, driven).x), (0.0, 200.0));

    let target = world.get::<Targets>(world.child(driven, "turret").unwrap()).unwrap().0;
    assert!(world.linked::<Chases>(target).is_empty());
    world.insert_resource(Inputs::new([Input::default(); 2]));
    schedule.run(&mut world).unwrap();
    assert_eq!(world.linked::<Chases>(target).count(), 1);
}

#[test]
fn turrets_hold_enemies_and_let_go_of_the_dead() {
    let (mut held, mut freed) = (0, 0);
    watch(
        |world| links(world, |link: &Targets| link.0),
        |(turret, target), world| {
            let Some(hull) = world.get::<Parent>(turret) else {
                return;
            };
            if world.contains(target) {
                assert_ne!(world.get::<Side>(hull.0), world.get::<Side>(target));
                held += 1;
            } else {
                assert!(!world.has::<Targets>(turret));
                freed += 1;
            }
        },
    );
    assert!(held > 0 && freed > 0, "{held} held, {freed} freed");
}

#[test]
fn passengers_get_out_of_a_wreck_and_others_arrive_by_truck() {
    let mut got_out = 0;
    let riders = |world: &World| {
        let riders = world.read::<(Entity, &Parent)>().with::<Passenger>();
        riders
            .iter()
            .map(|(rider, truck)| (rider, truck.0, position(world, truck.0)))
            .collect()
    };
    let world = watch(riders, |(rider, truck, place), world| {
        if !world.contains(truck) && place.x < ROAD_LENGTH - 5.0 {
            assert!(!world.has::<Parent>(rider));
            assert!(position(world, rider).distance(place) < 5.0);
            got_out += 1;
        }
    });
    let score = world.resource::<Score>().unwrap();
    assert!(got_out > 0 && score.driven > 0, "{got_out} got out\n{score}");
    assert!(score.walked <= got_out);
}

#[test]
fn each_camp_has_bunkers_of_its_own_that_fall_with_its_tent() {
    let (world, _) = convoy::start(4, 0).unwrap();
    let tents = world.read::<(Entity, &Position)>().with::<Tent>();
    assert!(tents.iter().map(|(_, site)| *site).eq(SITES));
    for (tent, site) in tents {
        assert_eq!(world.linked::<Guards>(tent).count(), 2);
        for bunker in world.linked::<Guards>(tent) {
            assert_eq!(position(&world, bunker).distance(*site), 15.0);
            assert!(world.child(bunker, "turret/muzzle").is_some());
        }
    }

    let mut given_up = 0;
    watch(
        |world| links(world, |link: &Guards| link.0),
        |(bunker, tent), world| {
            if !world.contains(tent) {
                assert!(!world.contains(bunker));
                given_up += 1;
            }
        },
    );
    assert!(given_up > 0);
}

#[test]
fn each_wave_follows_its_own_chief_and_outlives_it() {
    let (mut chiefs, mut leaderless) = (BTreeSet::new(), 0);
    watch(
        |world| links(world, |link: &Follows| link.0),
        |(raider, chief), world| {
            chiefs.insert(chief);
            if world.contains(chief) {
                assert!(world.is_built_from(chief, world.descriptor("Chief").unwrap()));
            } else if world.contains(raider) {
                assert!(!world.has::<Follows>(raider));
                leaderless += 1;
            }
        },
    );
    assert!(
        chiefs.len() > 5 && leaderless > 0,
        "{} chiefs, {leaderless} leaderless",
        chiefs.len()
    );
}
