//! Turrets find targets and fire, shots strike, and the dead are taken away.

use glam::{IVec2, Vec2};
use rankfile::{Plugin, Space, Spatial, SystemParam, Tick, in_mode, prelude::*};
use serde::{Deserialize, Serialize};

use super::map::{Map, Tile};
use super::motion::{Heading, Motion, Position};
use super::rounds::{Score, Stage};
use super::tanks::Seat;

/// A shot strikes a foe whose middle is this close.
const HIT_RADIUS: f32 = 3.5;

/// Whom a thing fights for. A turret is on the side of its parent.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Side {
    /// Tanks and trucks.
    Escort,
    /// Raiders and their camps.
    Raiders,
}

/// The damage that a thing can take.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Health {
    /// From now on.
    pub left: u32,
    /// When it is new.
    pub full: u32,
}

/// A weapon. That of a turret fires by itself, and that of a tank's hull when its driver says so.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Gun {
    /// How far its shots fly.
    pub range: f32,
    /// The ticks between two shots.
    pub reload: u64,
    shot: DescriptorId,
}

/// The tick from which a gun can fire again. It is kept apart so that `Gun`, never written, costs a rollback nothing.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct ReadyAt(pub u64);

/// The foe that a turret follows. The link is removed when that foe dies.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(link)]
pub struct Targets(pub Entity);

/// Flies straight on. With a `blast`, it hurts all foes within that radius, and breaks rock.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Shot {
    speed: f32,
    damage: u32,
    blast: f32,
}

/// Who fired a shot, and how much further it flies.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Flight {
    side: Side,
    seat: Option<Seat>,
    range: f32,
}

/// Something has blown up. The place is rounded, so that a small correction leaves the event the same.
#[derive(Event, Clone, Serialize, Deserialize)]
pub struct Blast {
    /// The tile.
    pub at: IVec2,
    /// How far the flames reach.
    pub radius: u8,
}

impl Gun {
    pub(super) fn fire(&self, from: Vec2, way: Vec2, side: Side, seat: Option<Seat>, commands: &mut Commands) {
        let range = self.range;
        commands.spawn((self.shot, Position(from), Heading(way), Flight { side, seat, range }));
    }
}

/// Finds foes through the spatial index.
#[derive(SystemParam)]
struct Radar<'w> {
    space: Space<'w, Position>,
    fighters: Query<'w, (&'static Position, &'static Side)>,
}

impl Radar<'_> {
    fn foes(&self, of: Side, here: Position, range: f32) -> impl Iterator<Item = (Entity, Vec2)> {
        self.space.within(here.point(), range.into()).filter_map(move |entity| {
            let (there, side) = self.fighters.get(entity)?;
            (*side != of).then_some((entity, there.0))
        })
    }

    fn nearest_foe(&self, of: Side, here: Position, range: f32) -> Option<(Entity, Vec2)> {
        let distance = |&(_, there): &(Entity, Vec2)| there.distance_squared(here.0);
        let foes = self.foes(of, here, range);
        foes.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn locate(&self, foe: Entity) -> Option<(Entity, Vec2)> {
        self.fighters.get(foe).map(|(there, _)| (foe, there.0))
    }
}

/// The closest of some places, or the first of those that are equally close.
pub fn nearest(here: Vec2, places: impl Iterator<Item = Vec2>) -> Option<Vec2> {
    let mut best = (None, f32::INFINITY);
    for place in places {
        let distance = place.distance_squared(here);
        if distance < best.1 {
            best = (Some(place), distance);
        }
    }
    best.0
}

/// Turrets, shots and deaths.
pub struct Combat;

impl Plugin for Combat {
    const NAME: &str = "combat";
    const DEPENDENCIES: &[&str] = &[Motion::NAME];

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        schedule.add_in(world, "move", fly.run_if(in_mode(Stage::Play)))?;
        schedule.add_in(
            world,
            "fight",
            (aim_turrets, fire_turrets, strike).run_if(in_mode(Stage::Play)),
        )?;
        Ok(())
    }
}

fn fly(shots: Query<(&mut Position, &Heading, &Shot, &mut Flight)>) {
    shots.for_each(|(position, heading, shot, flight)| {
        position.0 += heading.0 * shot.speed;
        flight.range -= shot.speed;
    });
}

fn aim_turrets(turrets: Query<(&Targets, &Position, &mut Heading)>, places: Query<&Position>) {
    turrets.for_each(|(target, here, heading)| {
        if let Some(there) = places.get(target.0) {
            heading.0 = (there.0 - here.0).normalize_or(heading.0);
        }
    });
}

/// A turret stays on its target while that is in range. It looks for another only once in each reload.
fn fire_turrets(
    turrets: Query<(Entity, &Gun, &Position, &Parent, Option<&Targets>, &mut ReadyAt)>,
    hulls: Query<(&Side, Option<&Seat>)>,
    radar: Radar,
    tick: Tick,
    commands: &mut Commands,
) {
    turrets.for_each(|(turret, gun, &here, hull, target, ready_at)| {
        if *tick < ready_at.0 {
            return;
        }
        ready_at.0 = *tick + gun.reload;
        let Some((&side, seat)) = hulls.get(hull.0) else { return };
        let held = target.and_then(|target| radar.locate(target.0));
        if let Some((_, there)) = held.filter(|(_, there)| there.distance(here.0) <= gun.range) {
            gun.fire(
                here.0,
                (there - here.0).normalize_or(Vec2::X),
                side,
                seat.copied(),
                commands,
            );
        } else if let Some((foe, _)) = radar.nearest_foe(side, here, gun.range) {
            commands.entity(turret).insert(Targets(foe));
        } else if target.is_some() {
            commands.entity(turret).remove::<Targets>();
        }
    });
}

/// One despawn is all that a death takes: the links' policies see to turrets, bunkers and followers.
fn strike(
    shots: Query<(Entity, &Shot, &Flight, &Position)>,
    mut healths: Query<&mut Health>,
    radar: Radar,
    (mut map, mut score): (ResMut<Map>, ResMut<Score>),
    mut blasts: EventWriter<Blast>,
    commands: &mut Commands,
) {
    let mut blow_up = |at: Vec2, radius: f32| {
        let (at, radius) = (at.as_ivec2(), radius as u8);
        blasts.send(Blast { at, radius });
    };
    for (entity, shot, flight, &here) in shots {
        let is_spent = flight.range <= 0.0 || map.tile(here.0) == Some(Tile::Rock);
        if !is_spent && radar.foes(flight.side, here, HIT_RADIUS).next().is_none() {
            continue;
        }
        commands.despawn(entity);
        if shot.blast > 0.0 {
            map.blast(here.0, shot.blast);
            blow_up(here.0, shot.blast);
        }
        for (foe, there) in radar.foes(flight.side, here, HIT_RADIUS.max(shot.blast)) {
            let Some(health) = healths.get_mut(foe).filter(|health| health.left > 0) else {
                continue;
            };
            health.left = health.left.saturating_sub(shot.damage);
            if health.left == 0 {
                commands.despawn(foe);
                blow_up(there, 9.0);
                if let Some(Seat(seat)) = flight.seat {
                    score.kills[usize::from(seat)] += 1;
                }
            }
        }
    }
}
