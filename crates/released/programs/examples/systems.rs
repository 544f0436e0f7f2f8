//! A schedule means its declared order, on any number of threads.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
struct Height(f32);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Splash;

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Puddle(usize);

fn rain(mut ticks: Memory<u32>, commands: &mut Commands) {
    *ticks += 1;
    if *ticks <= 10 {
        (0..100).for_each(|_| _ = commands.spawn(Height(5.0)));
    }
}

fn fall(drops: Query<(Entity, &mut Height)>, mut rng: ResMut<Rng>) {
    let draw = rng.fork();
    drops.par_for_each(|(drop, height)| height.0 -= draw.for_entity(drop).next_f32());
}

fn land(drops: Query<(Entity, &Height)>, mut splashes: EventWriter<Splash>, commands: &mut Commands) {
    for (drop, _) in drops.iter().filter(|(_, height)| height.0 <= 0.0) {
        splashes.send(Splash);
        commands.despawn(drop);
    }
}

fn fill(splashes: EventReader<Splash>, mut puddle: ResMut<Puddle>) {
    puddle.0 += splashes.len();
}

fn shower(threads: usize) -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.set_threads(threads);
    world.insert_resource(Puddle(0));
    schedule.add(&mut world, rain.named("rain"))?;
    // The drops of this tick exist from the next stage on.
    schedule.next_stage().add(&mut world, fall)?.add(&mut world, land)?.add(&mut world, fill.named("fill"))?;
    for _ in 0..15 {
        schedule.run(&mut world)?;
    }
    Ok((world, schedule))
}

fn main() -> Result<(), Error> {
    let ((mut serial, schedule), (mut parallel, _)) = (shower(1)?, shower(4)?);
    println!("{schedule}{} drops have landed", serial.resource::<Puddle>()?.0);
    assert_eq!(serial.checksum(), parallel.checksum());
    Ok(())
}
