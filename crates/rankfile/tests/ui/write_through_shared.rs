use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos(f32);

fn through_the_world(world: &World) {
    let _ = world.read::<&mut Pos>();
}

fn through_a_query(query: &Query<&mut Pos>, entity: Entity) {
    let _ = query.get(entity);
}

struct Meddler;

impl Observer for Meddler {
    type View = &'static mut Pos;
}

fn main() {}
