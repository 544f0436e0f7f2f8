//! The script rows.

use harness::workload::scripts::{RhaiScripts, Scripts, update};
use harness::{DT, Digest, Job, Seed};
use rankfile::prelude::*;
use rankfile::{Project, ScriptId};
use rankfile_rhai::{Rhai, RhaiScript};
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
    let ids = world
        .read::<Entity>()
        .into_iter()
        .flat_map(|entity| world.scripts_of(entity));
    let all = ids.flat_map(|id| [fields::<0>, fields::<1>, fields::<2>, fields::<3>].map(|read| read(world, id)));
    Digest::of(|digest| all.flatten().for_each(|fields| digest.floats("script", &fields)))
}

/// One entity for each script. A replacement goes to the entity whose script it replaces.
pub fn updates(scripts: &Scripts) -> Job<'_> {
    let mut world = World::new();
    let entities = world.spawn_batch(scripts.churn.seeds.iter().map(|_| ()));
    let seeds = entities.iter().zip(&scripts.churn.seeds);
    let mut ids: Vec<_> = seeds.map(|(&entity, &seed)| attach(&mut world, entity, seed)).collect();
    scripts
        .removed
        .iter()
        .for_each(|&index| world.detach(ids[index]).unwrap());
    Job::new(
        world,
        move |world, run| {
            let tick = &scripts.churn.ticks[run.tick];
            tick.iter().for_each(|old| world.detach(ids[old.index]).unwrap());
            tick.iter()
                .for_each(|new| ids[new.index] = attach(world, entities[new.index], new.seed));
            world.run_scripts(DT);
        },
        digest,
    )
}

pub fn rhai(scripts: &RhaiScripts) -> Job<'_> {
    let mut world = World::new();
    world.register_language(Rhai::new()).unwrap();
    let content = world
        .compile(&Project::from_files([("ager.rhai", RhaiScripts::SOURCE)]))
        .unwrap();
    world.set_content(content).unwrap();
    let entities = world.spawn_batch((0..scripts.count).map(|_| ()));
    let ids: Vec<_> = entities
        .into_iter()
        .map(|entity| world.attach_named(entity, "ager").unwrap())
        .collect();
    Job::new(
        world,
        |world, _| world.run_scripts(DT),
        move |world| {
            Digest::of(|digest| {
                for fields in ids.iter().map(|&id| world.script::<RhaiScript>(id).unwrap().fields()) {
                    let (age, turns) = (fields.get("age").unwrap(), fields.get("turns").unwrap());
                    RhaiScripts::digest_fields(digest, age.as_float().unwrap(), turns.as_int().unwrap());
                }
            })
        },
    )
}
