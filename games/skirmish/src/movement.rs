//! Choosing an enemy and closing with it.

use rankfile::prelude::*;

use crate::field::Grid;
use crate::status::{Status, Stunned};
use crate::units::{Attack, Position, Side, Speed, Velocity, Weapon};

#[derive(View)]
pub struct Seeker<'a> {
    entity: Entity,
    at: &'a Position,
    side: &'a Side,
    speed: &'a Speed,
    weapon: &'a Weapon,
    attack: &'a mut Attack,
    velocity: &'a mut Velocity,
}

/// Keeps each unit's target while it lives, or else picks the nearest enemy seen, and steers for it.
/// A unit that sees none marches to the front.
pub fn aim(seekers: Query<Seeker>, positions: Query<&Position>, grid: Res<Grid>, mut rng: ResMut<Rng>) {
    // Threads cannot share one generator and stay deterministic: each entity derives its own.
    let pass_rng = rng.fork();
    seekers.par_for_each(|unit| {
        let at = *unit.at;
        let target = if let Some(enemy) = unit.attack.target
            && let Some(&there) = positions.get(enemy)
        {
            Some((enemy, there))
        } else {
            let luck = pass_rng.for_entity(unit.entity).next_u64() as u32;
            let enemies = grid.near(unit.side.enemy(), at, luck);
            // Floats that are not negative sort as their bits do.
            enemies.min_by_key(|&(_, there)| at.distance(there).to_bits())
        };

        let goal = target.map_or(Position { x: 0.0, y: at.y }, |(_, there)| there);
        let distance = at.distance(goal);
        let arrived = distance <= unit.weapon.reach;
        let step = if arrived { 0.0 } else { unit.speed.paces / distance };
        *unit.velocity = Velocity {
            x: (goal.x - at.x) * step,
            y: (goal.y - at.y) * step,
        };
        unit.attack.target = target.map(|(enemy, _)| enemy);
        unit.attack.in_reach = arrived && target.is_some();
    });
}

pub fn advance(bodies: Query<(&mut Position, &Velocity), Without<Status<Stunned>>>) {
    bodies.for_each(|(at, velocity)| {
        at.x += velocity.x;
        at.y += velocity.y;
    });
}
