use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos(f32);

use std::sync::Mutex;

static KEPT: Mutex<Option<&'static Pos>> = Mutex::new(None);

fn past_a_despawn(world: &mut World, entity: Entity) -> f32 {
    let pos = world.read::<&Pos>().get(entity).unwrap();
    world.despawn(entity).unwrap();
    pos.0
}

fn past_a_pass(world: &mut World) -> f32 {
    let mut slices = Vec::new();
    world.query::<&mut Pos>().for_each_slice(|slice| slices.push(slice));
    world.shrink_to_fit();
    slices[0][0].0
}

fn past_an_observer(world: &mut World) {
    world.on_remove::<&Pos>(|_, pos, _| *KEPT.lock().unwrap() = Some(pos));
}

fn past_a_system(world: &mut World) {
    fn keep(query: Query<'static, &'static Pos>) {
        *KEPT.lock().unwrap() = query.into_iter().next();
    }
    Schedule::new().add(world, keep).unwrap();
}

fn main() {}
