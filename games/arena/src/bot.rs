//! A stand-in for a person. It looks at the world from outside and presses keys, so over a network
//! its moves are as hard to predict as anyone's.

use rankfile::prelude::*;

use crate::sim::{Body, Hazard, Input, Phase, Pilot, Prize, Round};

/// How near something must be for a dash to reach it.
const REACH: f32 = 130.0;

/// What a bot in this seat presses now.
pub fn play(world: &World, seat: usize) -> Input {
    if world
        .resource::<Round>()
        .is_ok_and(|round| matches!(round.phase(), Phase::Over { .. }))
    {
        return Input {
            dash: true,
            ..Input::default()
        };
    }
    let ships = world.read::<(&Body, &Pilot)>();
    let Some((me, pilot)) = ships.iter().find(|(_, pilot)| usize::from(pilot.seat) == seat) else {
        return Input::default();
    };
    let (hazards, prizes) = (world.read::<&Body>().with::<Hazard>(), world.read::<(&Body, &Prize)>());
    let rich = ships
        .iter()
        .filter(|(_, other)| other.seat != pilot.seat && other.score > 1)
        .map(|(body, _)| body);
    let mut targets = rich
        .chain(hazards.iter())
        .filter(|body| body.ghost == 0 && me.towards(body).1 < REACH);
    if let Some(target) = targets.next().filter(|_| pilot.recharging == 0) {
        return steer(me, target, true);
    }
    let effort = |(body, prize): &(&Body, &Prize)| me.towards(body).1 / (prize.worth as f32).sqrt();
    let best = prizes.iter().min_by(|a, b| effort(a).total_cmp(&effort(b)));
    best.map_or_else(Input::default, |(body, _)| {
        steer(me, body, me.towards(body).1 > 2.5 * REACH)
    })
}

/// The nearest of the eight directions.
fn steer(me: &Body, target: &Body, dash: bool) -> Input {
    let [x, y] = me.towards(target).0.map(|part| (part * 1.3).round() as i8);
    Input { x, y, dash }
}
