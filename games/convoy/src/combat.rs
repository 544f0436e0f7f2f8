//! Turrets pick targets and fire, shots strike, and the dead are taken away.

use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

use crate::motion::{Position, Speed, Velocity};
use crate::score::Score;

/// Whom a thing fights for. A turret is on the side of its parent.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Side {
    /// Tanks, trucks and passengers.
    Escort,
    /// Raiders and their camps.
    Raiders,
}

/// The damage that a thing can still take.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Health(pub u32);

/// A turret's weapon.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Gun {
    range: f32,
    reload: u32,
    shot: DescriptorId,
    #[serde(default)]
    ready_in: u32,
    #[serde(default)]
    pub(crate) hold_fire: bool,
}

/// A child of a turret, where its shots start.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Muzzle;

/// What a turret aims at. The link is removed when the target dies.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
pub struct Targets(pub Entity);

/// What a shot flies at. The shot is despawned when the target dies.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link(on_dead = despawn))]
pub struct Chases(pub Entity);

/// The health that a shot takes.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Damage(u32);

/// A turret keeps its target while that is in range. Passengers are safe while they ride.
pub(crate) fn aim(
    turrets: Query<(Entity, &Gun, &Position, &Parent, Option<&Targets>)>,
    fighters: Query<(Entity, &Position, &Side), Without<Parent>>,
    commands: &mut Commands,
) {
    for (turret, gun, &here, hull, target) in turrets {
        let in_range = |there: &Position| here.distance(*there) <= gun.range;
        if let Some(Targets(target)) = target {
            if !fighters.get(*target).is_some_and(|(_, there, _)| in_range(there)) {
                commands.entity(turret).remove::<Targets>();
            }
        } else if let Some((_, _, ours)) = fighters.get(hull.0) {
            let enemies = fighters
                .iter()
                .filter(|(_, there, side)| *side != ours && in_range(there));
            if let Some((enemy, _)) = here.nearest(enemies.map(|(enemy, there, _)| (enemy, there))) {
                commands.entity(turret).insert(Targets(enemy));
            }
        }
    }
}

pub(crate) fn fire(
    turrets: Query<(Entity, &mut Gun, Option<&Targets>)>,
    mut muzzles: Query<&Position, With<Muzzle>>,
    commands: &mut Commands,
) {
    for (turret, gun, target) in turrets {
        gun.ready_in = gun.ready_in.saturating_sub(1);
        let Some(Targets(target)) = target else { continue };
        if gun.ready_in == 0 && !gun.hold_fire {
            gun.ready_in = gun.reload;
            for &muzzle in muzzles.reborrow().linked::<Parent>(turret) {
                commands.spawn((gun.shot, muzzle, Chases(*target)));
            }
        }
    }
}

pub(crate) fn strike(
    shots: Query<(Entity, &Chases, &Damage, &Position, &Speed, &mut Velocity)>,
    mut victims: Query<(&Position, &mut Health)>,
    commands: &mut Commands,
) {
    for (shot, chases, damage, &here, speed, velocity) in shots {
        let Some((&there, health)) = victims.get_mut(chases.0) else {
            continue;
        };
        if here.distance(there) > speed.0 {
            *velocity = Velocity::towards(here, there, speed.0);
        } else {
            health.0 = health.0.saturating_sub(damage.0);
            commands.despawn(shot);
        }
    }
}

/// One despawn is all that a death takes: the links' policies see to turrets, shots, bunkers and followers.
pub(crate) fn bury(fighters: Query<(Entity, &Health, &Side)>, mut score: ResMut<Score>, commands: &mut Commands) {
    for (fighter, health, side) in fighters {
        if health.0 == 0 {
            match side {
                Side::Escort => score.losses += 1,
                Side::Raiders => score.kills += 1,
            }
            commands.despawn(fighter);
        }
    }
}
