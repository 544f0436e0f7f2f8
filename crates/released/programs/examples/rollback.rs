//! Rollback with a ring of snapshots: guess a late input, and run again when the guess was wrong.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

/// How many ticks late the other player's input arrives.
const DELAY: usize = 3;
const RING: usize = DELAY + 1;

#[derive(Resource, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Fire(bool);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Bullet(f32);

fn shoot(fire: Res<Fire>, mut rng: ResMut<Rng>, bullets: Query<&mut Bullet>, commands: &mut Commands) {
    bullets.for_each(|bullet| bullet.0 += 1.0);
    if fire.0 {
        commands.spawn(Bullet(rng.next_f32()));
    }
}

struct Game {
    world: World,
    schedule: Schedule,
    /// The state before each of the latest ticks. Reusing a snapshot copies only what changed.
    ring: [Snapshot; RING],
}

impl Game {
    fn new() -> Result<Self, Error> {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        schedule.add(&mut world, shoot)?;
        Ok(Self { world, schedule, ring: Default::default() })
    }

    /// Runs until every input has had its tick.
    fn catch_up(&mut self, inputs: &[Fire]) -> Result<(), Error> {
        for (tick, &input) in inputs.iter().enumerate().skip(self.world.tick() as usize) {
            self.world.snapshot_into(&mut self.ring[tick % RING]);
            self.world.insert_resource(input);
            self.schedule.run(&mut self.world)?;
        }
        Ok(())
    }
}

fn main() -> Result<(), Error> {
    let truth: Vec<_> = (0..20).map(|tick| Fire(tick < 15 && tick % 4 == 1)).collect();

    let (mut game, mut inputs) = (Game::new()?, Vec::new());
    for now in 0..truth.len() {
        inputs.push(Fire(false));
        if let Some(then) = now.checked_sub(DELAY).filter(|&then| inputs[then] != truth[then]) {
            println!("tick {now}: back to tick {then}");
            inputs[then] = truth[then];
            game.world.restore(&game.ring[then % RING])?;
        }
        game.catch_up(&inputs)?;
    }

    let mut never_wrong = Game::new()?;
    never_wrong.catch_up(&truth)?;
    assert_eq!(game.world.checksum(), never_wrong.world.checksum());
    Ok(())
}
