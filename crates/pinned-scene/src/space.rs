//! A scene of searches by place. Its checksum pins what each finds, in which order, and how a torus is stored.

use std::time::Duration;

use rankfile::prelude::*;
use rankfile::{Error, Space, Spatial};
use serde::{Deserialize, Serialize};

use crate::detour;

/// If this changes while the scene does not, replays that search by place no longer play.
pub const PINNED: u128 = 0xbfc8_3232_994c_406c_e731_14d5_d38a_2711;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(space(0, 1))]
struct Perch(f32, f32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Heading(f32, f32);

/// On a lattice, where many distances are equal.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(space(0, 1, 2))]
struct Cube(i32, i32, i32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Hawk;

/// Depends on the order of results.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Tally(u64);

fn hatch(birds: Query<&Perch>, mut rng: ResMut<Rng>, commands: &mut Commands) {
    for count in birds.count()..300 {
        let perch = Perch(rng.range(0.0..60.0), rng.range(0.0..40.0));
        let cube = Cube(rng.range(0..6), rng.range(0..6), rng.range(0..6));
        commands.spawn((perch, cube, Heading(0.0, 0.0), (count % 50 == 0).then_some(Hawk)));
    }
}

fn steer(space: Space<Perch>, birds: Query<(&Perch, &mut Heading)>) {
    birds.par_for_each(|(perch, heading)| {
        for other in space.within(perch.point(), 4.0).filter_map(|it| space.point_of(it)) {
            let [x, y] = space.offset(perch.point(), other);
            *heading = Heading(heading.0 * 0.9 + x as f32 * 0.02, heading.1 * 0.9 + y as f32 * 0.02);
        }
    });
}

fn fly(birds: Query<(&mut Perch, &Heading)>) {
    birds.for_each(|(perch, heading)| *perch = Perch(perch.0 + heading.0 - 0.5, perch.1 + heading.1));
}

fn hunt(space: Space<Perch>, hawks: Query<&Perch, Hawk>, prey: Query<(), Without<Hawk>>, commands: &mut Commands) {
    for hawk in hawks {
        for caught in space.among(&prey).nearest_within(hawk.point(), 3.0, 2) {
            commands.despawn(caught);
        }
    }
}

fn survey(perches: Space<Perch>, cubes: Space<Cube>, mut tally: ResMut<Tally>) {
    let pairs = perches.pairs(0.5).flat_map(|(first, second)| [first, second]);
    let in_box = perches.in_box([-5.0, 10.0], [5.0, 20.0]);
    for entity in pairs.chain(in_box).chain(cubes.nearest([2.0, 3.0, 2.5], 20)) {
        tally.0 = tally.0.wrapping_mul(31) ^ entity.to_bits();
    }
}

fn grow(world: &mut World) -> Result<(), Error> {
    let width = 60.0 + (world.tick() / 8) as f64 * 0.3;
    world.set_torus::<Perch>([width, 40.0])
}

fn build(threads: usize) -> Result<(World, Schedule), Error> {
    let mut world = World::new();
    world.set_threads(threads);
    world.insert_resource(Tally(0));
    let mut schedule = Schedule::new();
    schedule.set_parallel_threshold(Duration::ZERO);
    schedule.add(&mut world, grow)?.add(&mut world, hatch)?;
    schedule.add(&mut world, steer)?.add(&mut world, fly)?;
    schedule.add(&mut world, hunt)?.add(&mut world, survey)?;
    Ok((world, schedule))
}

/// Runs the scene, with a wrong turn that is rolled back and a load into another world, and returns its checksum.
///
/// # Errors
/// If anything in the scene fails.
pub fn run(threads: usize) -> Result<u128, Error> {
    detour::run(|| build(threads), detour::reseed, [7, 6, 7])
}

#[test]
fn every_thread_count_reaches_the_pinned_checksum() {
    for threads in [1, 2, 8] {
        let checksum = run(threads).unwrap_or_else(|error| panic!("{error}"));
        assert!(checksum == PINNED, "{threads} threads reached {checksum:#034x}");
    }
}

#[test]
fn a_straight_run_reaches_it_too() -> Result<(), Error> {
    let (mut world, mut schedule) = build(1)?;
    (0..20).try_for_each(|_| schedule.run(&mut world))?;
    assert_ne!(world.resource::<Tally>()?.0, 0);
    assert_eq!(u128::from(world.checksum()), PINNED);
    Ok(())
}
