//! The mine's types.

use std::collections::BTreeMap;

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

pub const DAY: Group = Group::new("day").clustered();
pub const NIGHT: Group = Group::new("night");

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
pub struct Health(pub u32);

#[derive(Component, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[component(index)]
pub struct Crew(pub u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(name = "Nugget")]
pub struct Ore(pub u32);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Lamp;

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Glow<T: rankfile::State>(#[serde(bound = "")] pub T);

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Dazed;

#[derive(Descriptor, Clone)]
pub struct Body {
    position: Position,
}

impl Body {
    pub fn at(x: f32, y: f32) -> Self {
        let position = Position { x, y };
        Self { position }
    }
}

#[derive(Descriptor, Clone)]
pub struct Miner {
    #[extends]
    body: Body,
    health: Health,
    crew: Crew,
}

impl Miner {
    pub fn new(number: u32) -> Self {
        Self {
            body: Body::at((number % 15) as f32, (number / 15) as f32),
            health: Health(10 + number * 7 % 90),
            crew: Crew(number % 11),
        }
    }
}

/// The input of a tick.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Shift {
    pub effort: u32,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// Depends on the order of all that was noted.
    pub trail: u64,
    pub losses: BTreeMap<u32, u32>,
}

impl Ledger {
    pub fn note(&mut self, value: u64) {
        self.trail = self.trail.wrapping_mul(1_000_003) ^ value;
    }
}

#[derive(Event, Clone, Serialize, Deserialize)]
pub enum News {
    Left(Entity),
    Moved { who: Entity, to: String },
    Hauled { tons: i64 },
}

/// Burns down, detaches itself and dazes its entity.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Fuse {
    seconds: f32,
}

impl Script for Fuse {
    fn name() -> String {
        "foreman_fuse".into()
    }

    fn start(&mut self, cx: &mut ScriptContext) {
        self.seconds = cx.world.resource_mut::<Rng>().map_or(0.0, |rng| rng.range(1.0..9.0));
    }

    fn update(&mut self, cx: &mut ScriptContext, dt: f32) {
        self.seconds -= dt;
        if self.seconds <= 0.0 {
            let id = cx.id();
            cx.commands.detach(id);
        }
    }

    fn stop(&mut self, cx: &mut ScriptContext) {
        cx.world.send(News::Left(cx.entity));
        cx.commands.insert(cx.entity, Dazed);
    }
}
