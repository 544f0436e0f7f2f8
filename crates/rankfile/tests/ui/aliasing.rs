use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos(f32);

fn two_queries(world: &mut World) {
    let (first, second) = (world.query::<&mut Pos>(), world.query::<&mut Pos>());
    drop((first, second));
}

fn two_items(mut query: Query<&mut Pos>, entity: Entity) {
    let (first, second) = (query.get_mut(entity), query.get_mut(entity));
    drop((first, second));
}

fn item_beside_a_loop(mut query: Query<&mut Pos>, entity: Entity) {
    for pos in &mut query {
        pos.0 = query.get_mut(entity).unwrap().0;
    }
}

fn two_passes(query: Query<&mut Pos>) {
    let kept: Vec<_> = query.into_iter().collect();
    query.for_each(|pos| pos.0 = kept[0].0);
}

fn spawn_in_a_loop(world: &mut World) {
    for pos in world.read::<&Pos>() {
        world.spawn(pos.clone());
    }
}

fn main() {}
