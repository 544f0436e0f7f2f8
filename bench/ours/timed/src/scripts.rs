//! The script rows.

use harness::workload::scripts::{Scripts, update};
use harness::{DT, Digest, Job, Seed};
use rankfile::ScriptId;
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Brain<const KIND: usize>([f32; 2]);

impl<const KIND: usize> Script for Brain<KIND> {
    fn update(&mut self, _: &mut ScriptContext, dt: f32) {
        update::<KIND>(&mut self.0, dt);
    }
}

fn attach(world: &mut World, entity: Entity, seed: Seed) -> ScriptId {
    let fields = Scripts::fields(seed);
    let id = match seed.kind {
        0 => world.attach(entity, |_| Brain::<0>(fields)),
        1 => world.attach(entity, |_| Brain::<1>(fields)),
        2 => world.attach(entity, |_| Brain::<2>(fields)),
        _ => world.attach(entity, |_| Brain::<3>(fields)),
    };
    id.unwrap()
}

fn digest(world: &mut World) -> Digest {
    fn fields<const KIND: usize>(world: &World, id: ScriptId) -> Option<[f32; 2]> {
        world.script::<Brain<KIND>>(id).map(|brain| brain.0)
    }
    let ids = world.read::<Entity>().into_iter().flat_map(|entity| world.scripts_of(entity));
    let all = ids.flat_map(|id| [fields::<0>, fields::<1>, fields::<2>, fields::<3>].map(|read| read(world, id)));
    Digest::of(|digest| all.flatten().for_each(|fields| digest.floats("script", &fields)))
}

/// One entity for each script. A replacement goes to the entity whose script it replaces.
pub fn updates(scripts: &Scripts) -> Job<'_> {
    let mut world = World::new();
    let entities = world.spawn_batch(scripts.churn.seeds.iter().map(|_| ()));
    let seeds = entities.iter().zip(&scripts.churn.seeds);
    let mut ids: Vec<_> = seeds.map(|(&entity, &seed)| attach(&mut world, entity, seed)).collect();
    scripts.removed.iter().for_each(|&index| world.detach(ids[index]).unwrap());
    Job::new(
        world,
        move |world, run| {
            let tick = &scripts.churn.ticks[run.tick];
            tick.iter().for_each(|old| world.detach(ids[old.index]).unwrap());
            tick.iter().for_each(|new| ids[new.index] = attach(world, entities[new.index], new.seed));
            world.run_scripts(DT);
        },
        digest,
    )
}
