//! What a unit is made of. Typed descriptors are the bases, files extend them into kinds, and
//! descriptors composed at run time extend those.

use rankfile::{Project, prelude::*};
use serde::{Deserialize, Serialize};

use crate::handhelds::Kit;

/// In paces. The front runs along `y`, at `x = 0`.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

impl Position {
    /// IEEE 754 fixes the result of `sqrt`, unlike that of `hypot`, so this is the same everywhere.
    pub fn distance(self, to: Self) -> f32 {
        let (x, y) = (to.x - self.x, to.y - self.y);
        (x * x + y * y).sqrt()
    }
}

/// In paces per tick.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Velocity {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Red,
    Blue,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    pub fn enemy(self) -> Self {
        match self {
            Self::Red => Self::Blue,
            Self::Blue => Self::Red,
        }
    }

    /// The armies are few and large, which is what clustering is for.
    pub fn group(self) -> Group {
        match self {
            Self::Red => const { Group::new("red").clustered() },
            Self::Blue => const { Group::new("blue").clustered() },
        }
    }
}

/// Tracked, so that only the units whose health changed are checked for death.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
pub struct Health {
    pub current: u32,
    pub max: u32,
}

impl Health {
    pub fn hurt(&mut self, amount: u32) {
        self.current = self.current.saturating_sub(amount);
    }

    pub fn heal(&mut self, amount: u32) {
        self.current = self.current.saturating_add(amount).min(self.max);
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Speed {
    pub paces: f32,
}

/// What a hit does besides damage.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Effect {
    Plain,
    Burn,
    Stun,
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Weapon {
    pub damage: u32,
    pub reach: f32,
    /// Ticks between two blows.
    pub reload: u32,
    pub effect: Effect,
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
pub struct Attack {
    /// A handle never comes back to life, so it is safe to keep after its entity has fallen.
    pub target: Option<Entity>,
    pub in_reach: bool,
    /// Ticks until the next blow.
    pub wait: u32,
}

#[derive(Descriptor, Default)]
pub struct Body {
    position: Position,
    velocity: Velocity,
}

#[derive(Descriptor)]
pub struct Unit {
    #[extends]
    body: Body,
    side: Side,
    health: Health,
    speed: Speed,
}

#[derive(Descriptor)]
struct Soldier {
    #[extends]
    unit: Unit,
    weapon: Weapon,
    attack: Attack,
    kit: Kit,
}

/// Defines every kind of unit. The scripts that they name must be registered.
pub fn define(world: &mut World) -> Result<(), Error> {
    let health = Health { current: 80, max: 80 };
    world.register_descriptor(Soldier {
        unit: Unit {
            body: Body::default(),
            side: Side::Red,
            health,
            speed: Speed { paces: 0.2 },
        },
        weapon: Weapon {
            damage: 10,
            reach: 1.0,
            reload: 10,
            effect: Effect::Plain,
        },
        attack: Attack::default(),
        kit: Kit::default(),
    })?;

    let project = Project::from_files([
        ("line.toml", include_str!("../kinds/line.toml")),
        ("officers.toml", include_str!("../kinds/officers.toml")),
    ]);
    let content = world.compile(&project)?;
    world.set_content(content)?;

    for kind in ["Swordsman", "Maceman"] {
        let recruit = world.descriptor(kind)?;
        let training = (
            Health { current: 140, max: 140 },
            Speed { paces: 0.3 },
            Kit { shield: 5, potion: 40 },
        );
        world
            .define(&format!("Veteran{kind}"))
            .with(recruit)
            .with(training)
            .build()?;
    }
    Ok(())
}
