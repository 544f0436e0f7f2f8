//! The officers' scripts. Their fields are state, so a save or a rollback keeps their timing.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::field::Grid;
use crate::status::{Rallied, Status};
use crate::units::{Health, Position, Side};

const TICKS_BETWEEN_RALLIES: f32 = 60.0;
const RALLIED_TICKS: u32 = 15;
const TICKS_BETWEEN_SEARCHES: u32 = 8;
const HEALTH_PER_BANDAGE: u32 = 20;

/// Lets the files of unit kinds name the scripts.
pub fn register(world: &mut World) -> Result<(), Error> {
    world.register_script(|_| Rally { ticks_to_wait: 0.0 })?;
    world.register_script(|_| FirstAid { bandages: 6 })
}

/// Some of the units of the same army that are near.
fn comrades(world: &World, unit: Entity) -> impl Iterator<Item = Entity> {
    let near = match (
        world.resource::<Grid>(),
        world.get::<Side>(unit),
        world.get::<Position>(unit),
    ) {
        (Ok(grid), Some(&side), Some(&at)) => Some(grid.near(side, at, unit.slot())),
        _ => None,
    };
    near.into_iter().flatten().map(|(comrade, _)| comrade)
}

/// Spurs on the soldiers around, now and then.
#[derive(Clone, Serialize, Deserialize)]
struct Rally {
    ticks_to_wait: f32,
}

impl Script for Rally {
    fn start(&mut self, cx: &mut ScriptContext) {
        if let Ok(rng) = cx.world.resource_mut::<Rng>() {
            self.ticks_to_wait = rng.range(0.0..TICKS_BETWEEN_RALLIES);
        }
    }

    fn update(&mut self, cx: &mut ScriptContext, dt: f32) {
        self.ticks_to_wait -= dt;
        if self.ticks_to_wait <= 0.0 {
            self.ticks_to_wait = TICKS_BETWEEN_RALLIES;
            for comrade in comrades(&cx.world, cx.entity) {
                cx.commands.insert(comrade, Status::new(Rallied, RALLIED_TICKS));
            }
        }
    }
}

/// Bandages the badly hurt. When the bandages run out, the medic is left to fight like any other.
#[derive(Clone, Serialize, Deserialize)]
struct FirstAid {
    bandages: u32,
}

impl Script for FirstAid {
    fn update(&mut self, cx: &mut ScriptContext, _dt: f32) {
        // Medics take turns, so that no one tick pays for all of their searches.
        let turn = cx.entity.slot() % TICKS_BETWEEN_SEARCHES;
        if cx.world.tick() % u64::from(TICKS_BETWEEN_SEARCHES) != u64::from(turn) {
            return;
        }
        let is_hurt = |&unit: &Entity| {
            cx.world
                .get::<Health>(unit)
                .is_some_and(|health| health.current < health.max / 2)
        };
        let patient = comrades(&cx.world, cx.entity).find(is_hurt);
        if let Some(patient) = patient
            && let Some(mut health) = cx.world.query_one::<Mut<Health>>(patient)
        {
            health.heal(HEALTH_PER_BANDAGE);
            self.bandages = self.bandages.saturating_sub(1);
        }
        if self.bandages == 0 {
            cx.commands.detach(cx.id());
        }
    }
}
