use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos(f32);

fn main() {
    let mut world = World::new();
    let pair = [world.spawn(Pos(1.0)), world.spawn(Pos(2.0))];
    let mut query = world.query::<&mut Pos>();
    let [first, second] = query.get_many_mut(pair).unwrap();
    std::mem::swap(first, second);
    let (one, other) = (world.read::<&Pos>(), world.read::<&Pos>());
    assert!(one.get(pair[0]).unwrap().0 > other.get(pair[1]).unwrap().0);
}
