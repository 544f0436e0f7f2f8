//! The game's data. Files set these components by name, and a field left out is zero.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

/// A moving circle.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Body {
    /// Right of the field's middle.
    pub x: f32,
    /// Below the field's middle.
    pub y: f32,
    /// Speed to the right, per second.
    pub vx: f32,
    /// Speed downwards, per second.
    pub vy: f32,
    /// How far it reaches.
    pub radius: f32,
    /// The share of its speed that it loses per second.
    pub drag: f32,
    /// Ticks until it can be taken, do harm or be harmed.
    pub ghost: u32,
}

pub(super) struct Overlap {
    /// The unit vector from the one body towards the other.
    pub direction: [f32; 2],
    pub depth: f32,
}

impl Body {
    /// The unit vector towards another body, and the distance between their middles.
    pub fn towards(&self, other: &Self) -> ([f32; 2], f32) {
        let (x, y) = (other.x - self.x, other.y - self.y);
        let distance = rankfile::math::hypot(x, y);
        let direction = if distance > 0.0 {
            [x / distance, y / distance]
        } else {
            [1.0, 0.0]
        };
        (direction, distance)
    }

    /// How the two overlap, if they do.
    pub(super) fn overlap(&self, other: &Self) -> Option<Overlap> {
        let (direction, distance) = self.towards(other);
        let depth = self.radius + other.radius - distance;
        (depth > 0.0).then_some(Overlap { direction, depth })
    }

    pub(super) fn shift(&mut self, [x, y]: [f32; 2], distance: f32) {
        self.x += x * distance;
        self.y += y * distance;
    }

    pub(super) fn launch(&mut self, [x, y]: [f32; 2], speed: f32) {
        self.vx = x * speed;
        self.vy = y * speed;
    }
}

/// How a body is drawn.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    /// Its outline.
    pub shape: Shape,
    /// Red, green and blue.
    pub color: [u8; 3],
}

/// The outlines that the window can draw.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum Shape {
    /// A hollow circle.
    #[default]
    Ring,
    /// An arrowhead.
    Ship,
    /// A diamond.
    Gem,
    /// Five points.
    Star,
    /// A spiked ball.
    Spikes,
}

/// A player's ship.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pilot {
    /// Whose input it follows: 0 or 1.
    pub seat: u8,
    /// The worth of what it carries.
    pub score: u32,
    /// Where a dash would go, as a unit vector.
    pub heading_x: f32,
    /// See `heading_x`.
    pub heading_y: f32,
    /// Ticks left of the dash.
    pub dashing: u32,
    /// Ticks until the next dash.
    pub recharging: u32,
    /// Ticks until it obeys again.
    pub stunned: u32,
}

/// How a ship handles.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Engine {
    /// Speed gained per second.
    pub thrust: f32,
    /// The speed of a dash.
    pub dash_speed: f32,
    /// How long a dash lasts.
    pub dash_ticks: u32,
    /// Ticks from one dash to the next.
    pub recharge_ticks: u32,
    /// How many points its dash knocks out of the other ship.
    pub steals: u32,
    /// The descriptor that it spills, one for each point lost.
    pub loot: String,
}

/// What a ship is told to do in this tick, by its seat's input or by a script.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Controls {
    /// The direction to fly in; its length does not matter.
    pub x: f32,
    /// See `x`.
    pub y: f32,
    /// Whether to dash as soon as it can.
    pub dash: bool,
}

/// Something to collect.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Prize {
    /// The points that it gives.
    pub worth: u32,
}

/// Something that blows up on contact. A dashing ship destroys it unharmed.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hazard {
    /// The points that it knocks out of a ship.
    pub cost: u32,
}

/// Something that other bodies bounce off.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bumper {
    /// The speed at which a ship leaves it.
    pub kick: f32,
}

/// Puts entities of one kind at random places.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Spawner {
    /// The descriptor's name.
    pub kind: String,
    /// Ticks until the next batch.
    pub wait: u32,
    /// Ticks from one batch to the next.
    pub every: u32,
    /// How many come at once.
    pub batch: u8,
    /// None comes while this many exist.
    pub limit: u16,
}

/// Something worth showing. The simulation sends these and never reads them.
#[derive(Event, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Flash {
    /// Where.
    pub at: [f32; 2],
    /// The colour of what was taken, hit or blown up.
    pub color: [u8; 3],
    /// The points won or lost.
    pub points: i64,
    /// Whether it was a blow.
    pub violent: bool,
}
