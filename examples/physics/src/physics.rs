//! rapier as a plugin. Its whole world is one resource, so it is captured, hashed and saved like any other state.

use rankfile::{Plugin, prelude::*};
use rapier2d::prelude::{CCDSolver, CollisionPipeline, PhysicsPipeline, PhysicsWorld, RigidBodyHandle, Vector};
use serde::{Deserialize, Serialize};

const TICKS_PER_SECOND: u8 = 60;
const SUBSTEPS: u8 = 2;

/// Change it only before the phase `physics`: a save leaves out the joint changes that wait for the next step.
#[derive(Resource, Serialize, Deserialize)]
pub struct Physics(pub PhysicsWorld);

/// The pipelines are not `Clone`. They hold only working data, which rapier also leaves out of its saves.
impl Clone for Physics {
    fn clone(&self) -> Self {
        let Self(world) = self;
        Self(PhysicsWorld {
            gravity: world.gravity,
            integration_parameters: world.integration_parameters,
            islands: world.islands.clone(),
            broad_phase: world.broad_phase.clone(),
            narrow_phase: world.narrow_phase.clone(),
            bodies: world.bodies.clone(),
            colliders: world.colliders.clone(),
            impulse_joints: world.impulse_joints.clone(),
            multibody_joints: world.multibody_joints.clone(),
            soft_bodies: world.soft_bodies.clone(),
            physics_pipeline: PhysicsPipeline::new(),
            collision_pipeline: CollisionPipeline::new(),
            ccd_solver: CCDSolver::new(),
        })
    }
}

/// An entity's rigid body, which is removed along with it.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Body(pub RigidBodyHandle);

/// Where the body was after the last tick.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Position(pub Vector);

/// A spring that pulls the body towards a point.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Tether {
    pub anchor: Vector,
    pub stiffness: f32,
}

/// A stiff spring needs its force worked out anew for each substep.
fn pull(tethered: Query<(&Body, &Tether)>, mut physics: ResMut<Physics>) {
    for (Body(handle), tether) in tethered {
        let body = &mut physics.0.bodies[*handle];
        body.reset_forces(false);
        body.add_force((tether.anchor - body.translation()) * tether.stiffness, true);
    }
}

fn step(mut physics: ResMut<Physics>) {
    physics.0.step();
}

fn copy_positions(bodies: Query<(&Body, &mut Position)>, physics: Res<Physics>) {
    bodies.for_each(|(body, position)| position.0 = physics.0.bodies[body.0].translation());
}

pub struct Rapier;

impl Plugin for Rapier {
    const NAME: &str = "rapier";

    fn install(&self, world: &mut World) -> Result<(), Error> {
        let mut physics = PhysicsWorld::new();
        physics.integration_parameters.dt = 1.0 / f32::from(TICKS_PER_SECOND) / f32::from(SUBSTEPS);
        world.insert_resource(Physics(physics));
        world.on_remove::<&Body>(|_, &Body(handle), cx| {
            cx.commands.run(move |world| {
                world.resource_mut::<Physics>()?.0.remove_body(handle);
                Ok(())
            });
        });
        Ok(())
    }

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        let mut substep = Schedule::new();
        substep.add(world, (pull, step))?;
        let substeps = substep.nested(|world, run| (0..SUBSTEPS).for_each(|_| run(world)));
        schedule.add_phase("physics")?;
        schedule.add_in(world, "physics", (substeps, copy_positions))?;
        Ok(())
    }
}
