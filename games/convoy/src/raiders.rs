//! Waves of raiders. Each follows its chief, and hunts trucks by itself once the chief has fallen.

use rankfile::{Spawner, prelude::*};
use serde::{Deserialize, Serialize};

use crate::motion::{HALF_WIDTH, Position, ROAD_LENGTH, Speed, Velocity};
use crate::trucks::Truck;

/// No wave comes while this many raiders are about.
const CROWD: usize = 30;
/// A raider lies in wait until a truck is this close.
const SIGHT: f32 = 150.0;
/// A raider stops this far from where it is heading.
const GAP: f32 = 15.0;

/// Hunts trucks.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Raider;

/// A raider's chief. The link is removed when the chief dies.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
pub struct Follows(pub Entity);

/// What a wave is made of.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub(crate) struct Wave {
    pub chief: DescriptorId,
    pub follower: DescriptorId,
}

/// `Spawner` gives the chief's handle at once, so that the followers are spawned with their link.
pub(crate) fn send_wave(wave: Res<Wave>, raiders: Query<&Raider>, mut rng: ResMut<Rng>, mut spawner: Spawner) {
    if raiders.count() >= CROWD {
        return;
    }
    let x = rng.range(SIGHT..ROAD_LENGTH - 50.0);
    let y = if rng.chance(0.5) { HALF_WIDTH } else { -HALF_WIDTH };
    let chief = spawner.spawn((wave.chief, Position { x, y }));
    for _ in 0..rng.range(2..6) {
        let x = x + rng.range(-30.0..30.0);
        spawner.spawn((wave.follower, Position { x, y }, Follows(chief)));
    }
}

pub(crate) fn hunt(
    raiders: Query<(&Position, &Speed, &mut Velocity, Option<&Follows>), With<Raider>>,
    trucks: Query<(Entity, &Position), With<Truck>>,
    positions: Query<&Position>,
) {
    for (&here, speed, velocity, follows) in raiders {
        let goal = match follows {
            Some(Follows(chief)) => positions.get(*chief).copied(),
            None => {
                let truck = here.nearest(trucks.iter()).map(|(_, there)| there);
                truck.filter(|&there| here.distance(there) < SIGHT)
            }
        };
        *velocity = match goal {
            Some(goal) if here.distance(goal) > GAP => Velocity::towards(here, goal, speed.0),
            _ => Velocity::default(),
        };
    }
}
