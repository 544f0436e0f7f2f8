use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos(f32);

fn main() {
    let (mut world, mut runs) = (World::new(), 0);
    Schedule::new().add(&mut world, move |_: Query<&Pos>| runs += 1).unwrap();
}
