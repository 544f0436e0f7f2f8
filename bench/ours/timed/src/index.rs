//! The row that finds entities by a component's value.

use harness::workload::Lookups;
use harness::{Digest, Job};
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[component(index(hash))]
struct Key(u32);

pub fn lookups(lookups: &Lookups) -> Job<'_> {
    let mut world = World::new();
    let handles = world.spawn_batch(lookups.first.iter().copied().map(Key));
    let slots = handles.iter().map(|entity| entity.slot() as usize);
    assert!(slots.eq(0..handles.len()), "a slot stands for an entity's index");
    Job::new(
        0,
        move |sum, run| {
            for &(index, key) in &lookups.ticks[run.tick] {
                world.insert(handles[index], Key(key)).unwrap();
            }
            for key in 0..lookups.keys {
                for entity in world.find(&Key(key)) {
                    *sum = Lookups::fold(*sum, key, entity.slot());
                }
            }
        },
        |sum| Digest::of_number("sum", *sum),
    )
}
