//! The way that several scenes take to their checksum.

use rankfile::{Error, Schedule, Views, World};

/// Runs some ticks, takes a wrong turn that is rolled back, runs more, and then the last in another world that loads a
/// save. The checksum must be that of a straight run of all those ticks.
pub(crate) fn run(
    build: impl Fn() -> Result<(World, Schedule), Error>,
    wrong_turn: impl FnOnce(&mut World) -> Result<(), Error>,
    [first, middle, last]: [u32; 3],
) -> Result<u128, Error> {
    let ticks = |world: &mut World, schedule: &mut Schedule, count| (0..count).try_for_each(|_| schedule.run(world));
    let (mut world, mut schedule) = build()?;
    ticks(&mut world, &mut schedule, first)?;
    let snapshot = world.snapshot();
    wrong_turn(&mut world)?;
    ticks(&mut world, &mut schedule, 5)?;

    // Drawing changes no state, and reads no clock, which wasm lacks.
    let mut views = Views::<()>::new();
    views.update(&mut world, |_, _| ()).for_each(drop);
    world.restore(&snapshot)?;
    views.update(&mut world, |_, _| ()).for_each(drop);
    ticks(&mut world, &mut schedule, middle)?;

    let save = world.save()?;
    let (mut world, mut schedule) = build()?;
    world.load(&save)?;
    ticks(&mut world, &mut schedule, last)?;
    Ok(world.checksum().into())
}

/// A wrong turn for a scene that draws random numbers.
pub(crate) fn reseed(world: &mut World) -> Result<(), Error> {
    world.insert_resource(rankfile::Rng::new(8));
    Ok(())
}
