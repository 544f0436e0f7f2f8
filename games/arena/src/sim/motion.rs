//! Flying, drifting and bouncing.

use rankfile::math::hypot;
use rankfile::prelude::*;

use super::{Body, Bumper, Controls, DT, Engine, HALF_FIELD, Pilot};

pub fn fly(ships: Query<(&mut Body, &mut Pilot, &Engine, &Controls)>) {
    for (body, pilot, engine, controls) in ships {
        for timer in [&mut pilot.dashing, &mut pilot.recharging, &mut pilot.stunned] {
            *timer = timer.saturating_sub(1);
        }
        if pilot.stunned > 0 || pilot.dashing > 0 {
            continue;
        }
        let length = hypot(controls.x, controls.y);
        if length.is_normal() {
            pilot.heading_x = controls.x / length;
            pilot.heading_y = controls.y / length;
            body.vx += pilot.heading_x * engine.thrust * DT;
            body.vy += pilot.heading_y * engine.thrust * DT;
        }
        if controls.dash && pilot.recharging == 0 {
            pilot.dashing = engine.dash_ticks;
            pilot.recharging = engine.recharge_ticks;
            body.launch([pilot.heading_x, pilot.heading_y], engine.dash_speed);
        }
    }
}

pub fn drift(bodies: Query<(&mut Body, Option<&Pilot>)>) {
    for (body, pilot) in bodies {
        body.ghost = body.ghost.saturating_sub(1);
        let dashing = pilot.is_some_and(|pilot| pilot.dashing > 0);
        let speed_kept = if dashing { 1.0 } else { (1.0 - body.drag * DT).max(0.0) };
        let axes = [(&mut body.x, &mut body.vx), (&mut body.y, &mut body.vy)];
        for ((place, speed), half) in axes.into_iter().zip(HALF_FIELD) {
            *speed *= speed_kept;
            *place += *speed * DT;
            let wall = (half - body.radius).max(0.0);
            if place.abs() > wall {
                *speed = -speed.abs().copysign(*place) * 0.8;
                *place = wall.copysign(*place);
            }
        }
    }
}

pub fn bounce(bodies: Query<(&mut Body, Option<&Pilot>), Without<Bumper>>, bumpers: Query<(&Body, &Bumper)>) {
    for (body, pilot) in bodies {
        for (post, bumper) in bumpers.iter() {
            if let Some(overlap) = post.overlap(body) {
                let speed = if pilot.is_some() {
                    bumper.kick
                } else {
                    bumper.kick / 4.0
                };
                body.shift(overlap.direction, overlap.depth);
                body.launch(overlap.direction, speed);
            }
        }
    }
}
