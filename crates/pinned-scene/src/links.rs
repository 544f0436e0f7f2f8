//! A second scene, of links and trees. Its checksum pins the order of policies, of walks and of attachment.

use std::time::Duration;

use rankfile::prelude::*;
use rankfile::{Error, Links};
use serde::{Deserialize, Serialize};

use crate::detour;

/// If this changes while the scene does not, replays that use links no longer play.
pub const PINNED: u128 = 0x12a9_e2b0_b065_fce2_dd07_5671_3bdf_0a3d;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Hull(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Offset(f32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Place(f32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn_first, acyclic, ordered))]
struct MountedOn(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
struct Targets {
    tank: Entity,
    damage: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
struct Grudges(Links);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn))]
struct Escorts(Entity);

/// Depends on the order in which entities end, and links are lost.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Tally(u64);

fn tally(commands: &mut Commands, entity: Entity) {
    commands.run(move |world| {
        let tally = world.resource_mut::<Tally>()?;
        tally.0 = tally.0.wrapping_mul(31) ^ entity.to_bits();
        Ok(())
    });
}

fn part(offset: f32) -> (Offset, Place) {
    (Offset(offset), Place(0.0))
}

fn reinforce(tanks: Query<Entity, With<Hull>>, mut rng: ResMut<Rng>, commands: &mut Commands) {
    for _ in tanks.count()..200 {
        let tank = commands
            .spawn((Hull(5 + rng.below(30) as u32), part(rng.range(0.0..100.0))))
            .id();
        let [turret, barrel, mast, flag] = [0.5, 0.25, 2.0, 0.0].map(|offset| commands.spawn(part(offset)).id());
        commands.entity(mast).link::<MountedOn>(tank);
        commands.entity(barrel).link::<MountedOn>(turret);
        commands.entity(turret).link::<MountedOn>(tank);
        commands.entity(flag).link::<Parent>(mast);
        let drone = commands.spawn(part(1.0)).id();
        commands.entity(drone).link::<Escorts>(tank);
    }
}

fn place(parts: Query<(&Offset, &mut Place)>) {
    parts.parents_first::<MountedOn>().for_each(|(offset, place), parent| {
        place.0 = offset.0 + parent.map_or(place.0 / 2.0, |(_, above)| above.0);
    });
}

fn aim(tanks: Query<(Entity, Option<&Targets>), With<Hull>>, mut rng: ResMut<Rng>, commands: &mut Commands) {
    let (all, draw) = (Vec::from_iter(tanks.iter().map(|(tank, _)| tank)), rng.fork());
    tanks.par_for_each_with(commands, |(attacker, target), commands| {
        let mut rng = draw.for_entity(attacker);
        if let (None, Some(&tank)) = (target, rng.pick(&all)) {
            let damage = 1 + rng.below(3) as u32;
            commands.entity(attacker).insert(Targets { tank, damage });
            commands.entity(tank).link::<Grudges>(attacker);
        }
    });
}

fn fire(tanks: Query<(Entity, &mut Hull)>, guns: Query<&Targets>, parts: Query<Entity>, commands: &mut Commands) {
    tanks.par_for_each_with(commands, |(tank, hull), commands| {
        let damage = guns.iter().filter(|gun| gun.tank == tank).map(|gun| gun.damage).sum();
        hull.0 = hull.0.saturating_sub(damage);
        let mounted = parts.linked_in_order::<MountedOn>(tank);
        match (hull.0, mounted.last()) {
            (0, _) => commands.despawn(tank),
            (3, Some(&last)) => commands.entity(last).despawn_tree::<MountedOn>(),
            (7, Some(&last)) => _ = commands.entity(last).set_tree_enabled::<MountedOn>(false),
            (_, last) => {
                _ = commands
                    .entity(tank)
                    .reorder::<MountedOn>(last.copied().filter(|_| damage % 2 == 1))
            }
        }
    });
}

fn build(threads: usize) -> Result<(World, Schedule), Error> {
    let mut world = World::new();
    world.set_threads(threads);
    world.insert_resource(Tally(0));
    world.register::<(Hull, Offset, Place, MountedOn, Targets, Grudges, Escorts)>()?;
    world.on_remove::<With<Place>>(|entity, _, cx| tally(cx.commands, entity));
    world.on_remove::<With<Grudges>>(|entity, _, cx| tally(cx.commands, entity));
    world.on_remove::<With<Targets>>(|entity, _, cx| tally(cx.commands, entity));

    let mut schedule = Schedule::new();
    schedule.set_parallel_threshold(Duration::ZERO);
    schedule.add(&mut world, reinforce)?.add(&mut world, place)?;
    schedule.add(&mut world, fire)?.add(&mut world, aim)?;
    Ok((world, schedule))
}

/// Runs the scene, with a wrong turn that is rolled back and a load into another world, and returns its checksum.
///
/// # Errors
/// If anything in the scene fails.
pub fn run(threads: usize) -> Result<u128, Error> {
    detour::run(|| build(threads), detour::reseed, [15, 10, 15])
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
    (0..40).try_for_each(|_| schedule.run(&mut world))?;
    assert_ne!(world.resource::<Tally>()?.0, 0);
    assert_eq!(u128::from(world.checksum()), PINNED);
    Ok(())
}
