//! Finding entities by place.

mod model;
mod rules;
mod state;
mod systems;

use rankfile::prelude::*;
use rankfile::{Space, Spatial};
use serde::{Deserialize, Serialize};

const INF: f64 = f64::INFINITY;

#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[component(space(x, y))]
struct Pos {
    x: f64,
    y: f64,
}

fn pos(x: f64, y: f64) -> Pos {
    Pos { x, y }
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Prey;

fn list(entities: impl Iterator<Item = Entity>) -> Vec<Entity> {
    entities.collect()
}
