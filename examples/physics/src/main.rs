//! Dumbbells fall onto a ledge and a tethered crate, and are despawned when they drop off. `Verify` checks that this
//! comes out the same through rollbacks, saves and loads.

mod physics;
#[cfg(test)]
mod tests;

use physics::{Body, Physics, Position, Rapier, Tether};
use rankfile::{Verify, prelude::*};
use rapier2d::prelude::{ColliderBuilder, RevoluteJointBuilder, RigidBodyBuilder, Vector};
use serde::{Deserialize, Serialize};

/// The input: where a dumbbell is let go in this tick, if anywhere.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Release(Option<f32>);

fn release(input: Res<Release>, mut physics: ResMut<Physics>, commands: &mut Commands) {
    let Some(x) = input.0 else { return };
    let [left, right] = [x - 0.4, x + 0.4].map(|x| {
        let place = Vector::new(x, 2.0);
        let body = RigidBodyBuilder::dynamic()
            .translation(place)
            .linvel(Vector::new(0.0, -4.0));
        let (handle, _) = physics.0.insert(body, ColliderBuilder::ball(0.3));
        commands.spawn((Body(handle), Position(place)));
        handle
    });
    let bar = RevoluteJointBuilder::new().local_anchor1(Vector::new(0.8, 0.0));
    physics.0.insert_impulse_joint(left, right, bar);
}

fn despawn_fallen(bodies: Query<(Entity, &Position)>, commands: &mut Commands) {
    for (entity, _) in bodies.iter().filter(|(_, position)| position.0.y < -1.0) {
        commands.despawn(entity);
    }
}

fn setup() -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add_plugin(&mut world, Rapier)?;
    schedule.add(&mut world, (release, despawn_fallen))?;
    world.insert_resource(Release(None));

    let Physics(physics) = world.resource_mut()?;
    let anchor = Vector::new(0.0, 1.0);
    physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(1.5, 0.1));
    let (handle, _) = physics.insert(
        RigidBodyBuilder::dynamic().translation(anchor),
        ColliderBuilder::cuboid(0.5, 0.2),
    );
    world.spawn((
        Body(handle),
        Position(anchor),
        Tether {
            anchor,
            stiffness: 200.0,
        },
    ));
    Ok((world, schedule))
}

fn play(world: &mut World, rng: &mut Rng) {
    world.insert_resource(Release((rng.below(8) == 0).then(|| rng.range(-3.0..3.0))));
}

const TICKS: u64 = 70;

fn main() -> Result<(), Error> {
    let checksum = Verify::new(setup).inputs(play).ticks(TICKS).run()?;
    println!("tick {TICKS} checksum {checksum}");
    Ok(())
}
