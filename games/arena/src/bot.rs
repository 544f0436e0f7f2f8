//! A stand-in for a person. It looks at the world from outside and presses keys, so over a network
//! its moves are as hard to predict as anyone's.

use rankfile::prelude::*;

use crate::sim::{Body, Hazard, Input, Phase, Pilot, Prize, Round};

/// How near something must be for a dash to reach it.
const REACH: f32 = 130.0;

/// What a bot in this seat presses now.
pub fn play(world: &World, seat: usize) -> Input {
    let phase = world.resource::<Round>().map(Round::phase);
    if matches!(phase, Ok(Phase::Over { .. })) {
        return Input {
            dash: true,
            ..Input::default()
        };
    }
    let ships = world.read::<(&Body, &Pilot)>();
    let Some((me, pilot)) = ships.iter().find(|(_, pilot)| usize::from(pilot.seat) == seat) else {
        return Input::default();
    };

    if pilot.recharging == 0 {
        let can_hit = |body: &Body| body.ghost == 0 && distance(me, body) < REACH;
        for (body, other) in ships.iter() {
            if other.seat != pilot.seat && other.score > 1 && can_hit(body) {
                return dash_at(me, body);
            }
        }
        for hazard in world.read::<&Body>().with::<Hazard>() {
            if can_hit(hazard) {
                return dash_at(me, hazard);
            }
        }
    }

    let effort = |(body, prize): &(&Body, &Prize)| distance(me, body) / (prize.worth as f32).sqrt();
    let prizes = world.read::<(&Body, &Prize)>();
    match prizes.iter().min_by(|a, b| effort(a).total_cmp(&effort(b))) {
        Some((body, _)) if distance(me, body) > 2.5 * REACH => dash_at(me, body),
        Some((body, _)) => fly_to(me, body),
        None => Input::default(),
    }
}

fn distance(me: &Body, other: &Body) -> f32 {
    let (_, distance) = me.towards(other);
    distance
}

/// Takes the nearest of the eight directions.
fn fly_to(me: &Body, target: &Body) -> Input {
    let (direction, _) = me.towards(target);
    let [x, y] = direction.map(|part| (part * 1.3).round() as i8);
    Input { x, y, dash: false }
}

fn dash_at(me: &Body, target: &Body) -> Input {
    Input {
        dash: true,
        ..fly_to(me, target)
    }
}
