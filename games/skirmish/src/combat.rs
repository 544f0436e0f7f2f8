//! Blows, wounds and deaths. All of a tick's blows are struck before any lands, so neither army
//! gains from coming first in entity order.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::handhelds::{self, Gear};
use crate::status::{Burning, Rallied, Status, Stunned};
use crate::units::{Attack, Effect, Health, Position, Side, Unit, Weapon};

/// How often a blow has its weapon's effect.
const EFFECT_CHANCE: f64 = 0.3;
const BURN_TICKS: u32 = 20;
const STUN_TICKS: u32 = 6;

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Hit {
    pub by: Side,
    target: Entity,
    damage: u32,
    effect: Effect,
}

#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Fell {
    pub side: Side,
    pub at: Position,
}

pub fn strike(
    fighters: Query<(&mut Attack, &Weapon, &Side, Option<&Status<Rallied>>), Without<Status<Stunned>>>,
    mut hits: EventWriter<Hit>,
    mut rng: ResMut<Rng>,
) {
    for (attack, weapon, &by, rallied) in fighters {
        attack.wait = attack.wait.saturating_sub(if rallied.is_some() { 2 } else { 1 });
        let Some(target) = attack.target else {
            continue;
        };
        if !attack.in_reach || attack.wait > 0 {
            continue;
        }
        attack.wait = weapon.reload;
        let damage = weapon.damage / 2 + rng.below(weapon.damage.into()) as u32;
        let effect = if rng.chance(EFFECT_CHANCE) {
            weapon.effect
        } else {
            Effect::Plain
        };
        hits.send(Hit {
            by,
            target,
            damage,
            effect,
        });
    }
}

pub fn wound(hits: EventReader<Hit>, mut victims: Query<Mut<Health>>, mut gear: Gear, commands: &mut Commands) {
    for hit in hits {
        let Some(mut health) = victims.get_mut(hit.target) else {
            continue;
        };
        if handhelds::block(&mut gear, hit.target, commands) {
            continue;
        }
        health.hurt(hit.damage);
        let is_near_death = health.current > 0 && health.current < health.max / 4;
        if is_near_death {
            health.heal(handhelds::drink(&mut gear, hit.target, commands));
        }
        match hit.effect {
            Effect::Plain => {}
            Effect::Burn => commands.insert(hit.target, Status::new(Burning, BURN_TICKS)),
            Effect::Stun => commands.insert(hit.target, Status::new(Stunned, STUN_TICKS)),
        }
    }
}

pub fn bury(
    wounded: Query<(Entity, &Health, &Side, &Position), Changed<Health>>,
    mut deaths: EventWriter<Fell>,
    commands: &mut Commands,
) {
    for (unit, health, &side, &at) in wounded {
        if health.current == 0 {
            deaths.send(Fell { side, at });
            commands.despawn_as::<Unit>(unit);
        }
    }
}
