//! The rows that find entities by place.

use harness::workload::space::{Point, Swarm};
use harness::{Digest, Job};
use rankfile::prelude::*;
use rankfile::{Space, Spatial};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(space(0[0], 0[1]))]
struct Place(Point);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Heading(Point);

fn job(swarm: &Swarm, search: impl Fn(&Space<Place>, u32, Point, &mut u64) + 'static) -> Job<'_> {
    let mut world = World::new();
    let parts = swarm.points.iter().zip(&swarm.velocities);
    let handles = world.spawn_batch(parts.map(|(&point, &velocity)| (Place(point), Heading(velocity))));
    let slots = handles.iter().map(|entity| entity.slot() as usize);
    assert!(slots.eq(0..handles.len()), "a slot stands for an entity's index");
    Job::new(
        0,
        move |sum, run| {
            let movers = world.query::<(&mut Place, &Heading)>();
            movers.for_each(|(place, heading)| Swarm::step(&mut place.0, &heading.0, run.tick));
            let space = world.space::<Place>();
            for (entity, place) in world.read::<(Entity, &Place)>() {
                search(&space, entity.slot(), place.point(), sum);
            }
        },
        |sum| Digest::of_number("sum", *sum),
    )
}

pub fn radius(swarm: &Swarm) -> Job<'_> {
    job(swarm, |space, index, point, sum| {
        for found in space.within(point, Swarm::RADIUS) {
            Swarm::fold(sum, index, found.slot());
        }
    })
}

pub fn nearest(swarm: &Swarm) -> Job<'_> {
    job(swarm, |space, index, point, sum| {
        Swarm::fold(sum, index, space.nearest(point, 2).nth(1).unwrap().slot());
    })
}
