//! What happens when a ship touches a prize, a hazard or the other ship.

use std::f32::consts::TAU;

use rankfile::math::{cos, sin};
use rankfile::prelude::*;

use super::{Body, Engine, Flash, Hazard, Look, Pilot, Prize};

const STUN_TICKS: u32 = 36;
const SAFE_TICKS: u32 = 100;
const KNOCK_SPEED: f32 = 560.0;
/// The most points that one blow spills, whatever the files say.
const MOST_SPILT: u32 = 50;

#[derive(View)]
pub struct Ship<'a> {
    body: &'a mut Body,
    pilot: &'a mut Pilot,
    engine: &'a Engine,
    look: &'a Look,
}

/// The nearer ship takes a prize that both touch, so that neither seat is favoured.
pub fn collect(
    mut ships: Query<Ship<'static>>,
    prizes: Query<(Entity, &Body, &Prize, &Look), Without<Pilot>>,
    commands: &mut Commands,
) {
    for (entity, body, prize, look) in prizes.iter() {
        if body.ghost > 0 {
            continue;
        }
        let awake = ships.iter_mut().filter(|ship| ship.pilot.stunned == 0);
        let touching = awake.filter_map(|ship| Some((ship.body.overlap(body)?.depth, ship)));
        if let Some((_, ship)) = touching.max_by(|(a, _), (b, _)| a.total_cmp(b)) {
            ship.pilot.score = ship.pilot.score.saturating_add(prize.worth);
            commands.despawn(entity);
            commands.send(Flash {
                at: [body.x, body.y],
                color: look.color,
                points: prize.worth.into(),
                violent: false,
            });
        }
    }
}

pub fn detonate(
    ships: Query<Ship<'static>>,
    hazards: Query<(Entity, &Body, &Hazard, &Look), Without<Pilot>>,
    commands: &mut Commands,
) {
    for mut ship in ships {
        for (entity, body, hazard, look) in hazards.iter() {
            if body.ghost > 0 {
                continue;
            }
            let Some(overlap) = body.overlap(ship.body) else {
                continue;
            };
            commands.despawn(entity);
            commands.send(Flash {
                at: [body.x, body.y],
                color: look.color,
                points: 0,
                violent: true,
            });
            if ship.pilot.dashing == 0 {
                hit(&mut ship, overlap.direction, hazard.cost, commands);
            }
        }
    }
}

/// A dash hurts a ship that is not dashing. Any other meeting pushes both apart.
pub fn ram(ships: Query<Ship<'static>>, commands: &mut Commands) {
    let mut ships = ships.into_iter();
    let (Some(mut a), Some(mut b)) = (ships.next(), ships.next()) else {
        return;
    };
    let Some(overlap) = a.body.overlap(b.body) else {
        return;
    };
    let towards_b = overlap.direction;
    let towards_a = towards_b.map(|part| -part);
    a.body.shift(towards_a, overlap.depth / 2.0);
    b.body.shift(towards_b, overlap.depth / 2.0);
    a.body.launch(towards_a, KNOCK_SPEED / 3.0);
    b.body.launch(towards_b, KNOCK_SPEED / 3.0);

    let a_dashed = a.pilot.dashing > 0;
    let b_dashed = b.pilot.dashing > 0;
    a.pilot.dashing = 0;
    b.pilot.dashing = 0;
    if a_dashed && !b_dashed {
        hit(&mut b, towards_b, a.engine.steals, commands);
    } else if b_dashed && !a_dashed {
        hit(&mut a, towards_a, b.engine.steals, commands);
    }
}

/// Stuns a ship, knocks it away, and spills up to `cost` of its points around it.
fn hit(ship: &mut Ship<'_>, direction: [f32; 2], cost: u32, commands: &mut Commands) {
    if ship.body.ghost > 0 {
        return;
    }
    let lost = cost.min(ship.pilot.score).min(MOST_SPILT);
    ship.pilot.score -= lost;
    ship.pilot.stunned = STUN_TICKS;
    ship.body.ghost = SAFE_TICKS;
    ship.body.launch(direction, KNOCK_SPEED);
    let at = [ship.body.x, ship.body.y];
    let loot = ship.engine.loot.clone();
    commands.send(Flash {
        at,
        color: ship.look.color,
        points: -i64::from(lost),
        violent: true,
    });
    commands.run(move |world| {
        for _ in 0..lost {
            let rng = world.resource_mut::<Rng>()?;
            let angle = rng.range(0.0..TAU);
            let speed = rng.range(180.0..380.0);
            let entity = world.try_spawn(world.descriptor(&loot)?)?;
            if let Some(body) = world.get_mut::<Body>(entity) {
                [body.x, body.y] = at;
                body.launch([cos(angle), sin(angle)], speed);
            }
        }
        Ok(())
    });
}
