use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[component(index)]
struct Owner(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
struct Heat(u32);

fn misuse(world: &mut World, entity: Entity) {
    world.get_mut::<Owner>(entity);
    world.query_one::<&mut Heat>(entity);
    world.query_one::<Mut<Owner>>(entity);
}

fn main() {}
