//! One observer serves every kind of handheld: when one goes, so do its owner's others.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[component(index)]
struct Owner(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Durability(f32);

#[derive(Descriptor)]
struct Handheld {
    owner: Owner,
}

#[derive(Descriptor)]
struct Tool {
    #[extends]
    base: Handheld,
    durability: Durability,
}

const HANDS: Group = Group::new("hands");

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.on_remove::<&Owner>(|_entity, owner, cx| {
        for other in cx.world.find(owner).with::<IsA<Handheld>>().in_group(HANDS) {
            cx.commands.despawn_as::<Handheld>(other);
        }
    });

    let hammer = world.spawn_in(HANDS, Tool { base: Handheld { owner: Owner(7) }, durability: Durability(1.0) });
    let torch = world.spawn_in(HANDS, Handheld { owner: Owner(7) });
    let strangers_torch = world.spawn_in(HANDS, Handheld { owner: Owner(8) });
    for durability in world.query::<&mut Durability>().in_group(HANDS) {
        durability.0 -= 0.1;
    }

    world.despawn(hammer)?;
    assert!(!world.contains(torch) && world.contains(strangers_torch));
    println!("the hammer {hammer} took the torch {torch} with it, and left {strangers_torch}");
    Ok(())
}
