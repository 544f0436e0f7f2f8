//! Scripts that do not run are not copied again.

use rankfile::prelude::*;

use crate::{Counted, work};

impl Script for Counted {
    fn update(&mut self, _: &mut ScriptContext<'_>, _: f32) {
        self.0 += 1;
    }
}

#[test]
fn only_the_block_of_a_script_that_ran_is_copied_either_way() -> Result<(), Error> {
    let mut world = World::new();
    for (number, entity) in world.spawn_batch((0..640).map(|_| ())).into_iter().enumerate() {
        world.attach(entity, |_| Counted(0))?;
        world.set_enabled(entity, number == 100)?;
    }
    let (before, checksum) = (world.snapshot(), world.checksum());
    world.run_scripts(1.0);
    assert_eq!(work(|| world.snapshot()), (64, 0));
    assert_ne!(world.checksum(), checksum);
    assert_eq!(work(|| world.restore(&before).unwrap()), (64, 0));
    assert_eq!(world.checksum(), checksum);
    Ok(())
}
