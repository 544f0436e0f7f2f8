//! Statuses: components that a unit has for a while.

use rankfile::{State, prelude::*};
use serde::{Deserialize, Serialize};

use crate::units::Health;

/// Each `Status<K>` is a component of its own, so queries can ask for one or pass over it.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Status<K> {
    kind: K,
    ticks_left: u32,
}

impl<K> Status<K> {
    pub fn new(kind: K, ticks: u32) -> Self {
        Self {
            kind,
            ticks_left: ticks,
        }
    }
}

/// Loses health at every tick.
#[derive(Clone, Serialize, Deserialize)]
pub struct Burning;

/// Neither moves nor strikes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stunned;

/// Strikes twice as often.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rallied;

pub fn burn(burning: Query<Mut<Health>, With<Status<Burning>>>) {
    burning.for_each(|mut health| health.hurt(1));
}

pub fn expire<K: State>(statuses: Query<(Entity, &mut Status<K>)>, commands: &mut Commands) {
    for (unit, status) in statuses {
        status.ticks_left = status.ticks_left.saturating_sub(1);
        if status.ticks_left == 0 {
            commands.remove::<Status<K>>(unit);
        }
    }
}
