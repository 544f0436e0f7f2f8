//! Where things are, and how they move. A root moves by itself, and all below it is carried along.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

/// The road runs along the x axis, from 0 to here.
pub const ROAD_LENGTH: f32 = 600.0;
/// How far the map reaches on each side of the road.
pub const HALF_WIDTH: f32 = 120.0;

/// A place on the map.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// Along the road.
    pub x: f32,
    /// Across the road.
    pub y: f32,
}

/// Where a part sits, seen from its parent.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Offset {
    /// Along the road.
    pub x: f32,
    /// Across the road.
    pub y: f32,
}

/// The step taken in each tick.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Velocity {
    x: f32,
    y: f32,
}

/// The longest step that a thing can take.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Speed(pub f32);

impl Position {
    /// The length of the straight line to `other`.
    pub fn distance(self, other: Self) -> f32 {
        rankfile::math::hypot(other.x - self.x, other.y - self.y)
    }

    /// The closest of some things, or the first of those that are equally close.
    pub fn nearest<'a>(self, things: impl IntoIterator<Item = (Entity, &'a Self)>) -> Option<(Entity, Self)> {
        let things = things.into_iter().map(|(entity, there)| (entity, *there));
        things.min_by(|(_, a), (_, b)| self.distance(*a).total_cmp(&self.distance(*b)))
    }
}

impl Velocity {
    /// A step of length `speed` in the direction `(x, y)`, or none if that is zero.
    pub fn along(x: f32, y: f32, speed: f32) -> Self {
        let length = rankfile::math::hypot(x, y);
        if length == 0.0 {
            return Self::default();
        }
        Self {
            x: x / length * speed,
            y: y / length * speed,
        }
    }

    /// A step of length `speed` from one place towards another.
    pub fn towards(from: Position, to: Position, speed: f32) -> Self {
        Self::along(to.x - from.x, to.y - from.y, speed)
    }
}

pub(crate) fn travel(roots: Query<(&mut Position, &Velocity), Without<Parent>>) {
    roots.for_each(|(position, velocity)| {
        position.x = (position.x + velocity.x).clamp(0.0, ROAD_LENGTH);
        position.y = (position.y + velocity.y).clamp(-HALF_WIDTH, HALF_WIDTH);
    });
}

/// A hull moves its turret, and the turret its muzzle, in one pass.
pub(crate) fn carry(things: Query<(&mut Position, Option<&Offset>)>) {
    things.parents_first::<Parent>().for_each(|(position, offset), parent| {
        if let (Some(offset), Some((above, _))) = (offset, parent) {
            position.x = above.x + offset.x;
            position.y = above.y + offset.y;
        }
    });
}
