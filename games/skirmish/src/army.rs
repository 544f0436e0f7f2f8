//! Raising the armies, and replacing their losses.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::combat::Fell;
use crate::field::Field;
use crate::outcome::Score;
use crate::units::{Position, Side};

/// Each army's kinds, with the share of each.
const RED: &[(&str, usize)] = &[
    ("Swordsman", 22),
    ("VeteranSwordsman", 5),
    ("Archer", 20),
    ("Captain", 1),
    ("Medic", 2),
];
const BLUE: &[(&str, usize)] = &[
    ("Maceman", 22),
    ("VeteranMaceman", 5),
    ("Firebrand", 20),
    ("Captain", 1),
    ("Medic", 2),
];

const TICKS_PER_WAVE: u32 = 10;

/// For each side, the kinds to draw from, each repeated by its share.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Rosters([Vec<DescriptorId>; 2]);

impl Rosters {
    fn recruit(&self, side: Side, at: Position, rng: &mut Rng) -> impl Descriptor + use<> {
        (rng.pick(&self.0[side as usize]).copied(), side, at)
    }
}

fn roster(world: &World, shares: &[(&str, usize)]) -> Result<Vec<DescriptorId>, Error> {
    let mut kinds = Vec::new();
    for &(name, share) in shares {
        kinds.extend(std::iter::repeat_n(world.descriptor(name)?, share));
    }
    Ok(kinds)
}

/// Starts a battle in a world from [`game`](crate::game), with `units` split between the armies.
///
/// # Errors
/// If the world lacks the kinds of unit.
pub fn deploy(world: &mut World, units: u32, seed: u64) -> Result<(), Error> {
    let field = Field { units };
    let mut rng = Rng::new(seed);
    let rosters = Rosters([roster(world, RED)?, roster(world, BLUE)?]);
    // Spawning along the front makes neighbours on the field near neighbours in memory.
    for number in 0..units {
        let side = if number.is_multiple_of(2) {
            Side::Red
        } else {
            Side::Blue
        };
        let x = field.rear(side) * rng.range(0.05..1.0);
        let at = Position {
            x,
            y: field.length() * (number as f32 / units as f32),
        };
        world.spawn_in(side.group(), rosters.recruit(side, at, &mut rng));
    }
    world.insert_resource(field);
    world.insert_resource(rosters);
    world.insert_resource(rng);
    world.insert_resource(Score::default());
    Ok(())
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NextWave {
    ticks_waited: u32,
    losses: Vec<Fell>,
}

/// Replaces the fallen in waves. Each recruit starts at its army's rear, level with the unit that it replaces.
pub fn reinforce(
    deaths: EventReader<Fell>,
    mut wave: Memory<NextWave>,
    field: Res<Field>,
    rosters: Res<Rosters>,
    mut rng: ResMut<Rng>,
    commands: &mut Commands,
) {
    wave.losses.extend_from_slice(&deaths);
    wave.ticks_waited += 1;
    if wave.ticks_waited >= TICKS_PER_WAVE {
        wave.ticks_waited = 0;
        for Fell { side, at } in wave.losses.drain(..) {
            let at = Position {
                x: field.rear(side),
                y: at.y,
            };
            commands.spawn_in(side.group(), rosters.recruit(side, at, &mut rng));
        }
    }
}
