//! Groups as the stages of a life: a move keeps the handle and copies nothing.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Growth(u32);

const SEEDS: Group = Group::new("seeds");
const PLANTED: Group = Group::new("planted");
const HARVESTED: Group = Group::new("harvested");

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let [early, late, spare] = [(); 3].map(|()| world.spawn_in(SEEDS, Growth(0)));

    for seed in [early, late] {
        world.move_to(seed, PLANTED)?;
        world.query::<&mut Growth>().in_group(PLANTED).for_each(|growth| growth.0 += 1);
    }
    world.move_group(PLANTED, HARVESTED);

    // Several groups at once still ascend by entity, and not group by group.
    let all = world.read::<(Entity, &Growth)>().in_groups([SEEDS, HARVESTED]);
    let all: Vec<_> = all.into_iter().map(|(plant, growth)| (plant, growth.0)).collect();
    println!("{all:?}");
    assert_eq!(all, [(early, 2), (late, 1), (spare, 0)]);

    world.despawn_group(HARVESTED);
    assert_eq!(world.groups(), [SEEDS]);
    Ok(())
}
