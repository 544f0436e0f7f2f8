//! A helper for several test targets, which each include it by its path.

use rankfile::{Commands, World};

/// Applies commands that must all succeed.
pub fn apply(world: &mut World, queue: impl FnOnce(&mut Commands)) {
    let mut commands = Commands::new();
    queue(&mut commands);
    world.apply(&mut commands);
    assert_eq!(format!("{:?}", world.take_errors()), "[]");
    world.assert_invariants();
}
