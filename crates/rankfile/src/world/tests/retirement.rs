//! Retirement, which the public API reaches only after two billion spawns.

use crate::{Entity, World};

/// Uses up the generations of the first `count` slots, and returns their last handles.
fn exhaust(world: &mut World, count: usize) -> Vec<Entity> {
    world.spawn(());
    world.clear();
    (0..count).for_each(|slot| world.store_mut().slots_mut().leave_generations(slot, 1));
    let last = world.spawn_batch(vec![(); count]);
    assert!(last.iter().all(|entity| entity.generation() == u32::MAX >> 1));
    last
}

#[test]
fn a_slot_whose_generations_run_out_stays_retired_through_restore_and_load() {
    // One slot of a block, and a whole block.
    for (count, next) in [(1, "1v1"), (64, "64v1")] {
        let mut world = World::new();
        let last = exhaust(&mut world, count);
        world.clear();
        let (snapshot, save, checksum) = (world.snapshot(), world.save().unwrap(), world.checksum());
        let check = |world: &mut World| {
            assert_eq!(world.checksum(), checksum);
            assert_eq!(world.spawn(()).to_string(), next);
            assert!(last.iter().all(|&entity| !world.contains(entity)));
            world.assert_invariants();
        };
        check(&mut world);
        for world in [&mut world, &mut World::new()] {
            world.restore(&snapshot).unwrap();
            check(world);
            world.load(&save).unwrap();
            check(world);
        }
    }
}

#[test]
fn a_full_block_is_not_reopened_by_a_slot_that_retires() {
    let mut world = World::new();
    let last = exhaust(&mut world, 1)[0];
    world.spawn_batch([(); 63]);
    let alive = world.snapshot();
    world.despawn(last).unwrap();
    assert_eq!(world.spawn(()).to_string(), "64v1");
    world.assert_invariants();
    world.restore(&alive).unwrap();
    assert!(world.contains(last));
}
