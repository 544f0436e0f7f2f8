//! One scene that uses every part of the simulation, and the checksum that it must reach everywhere.
//!
//! The test runs it on several thread counts; `.ci/cross` runs it in both profiles and on other targets.

mod detour;
pub mod experiment;
pub mod links;
pub mod maths;
pub mod names;
pub mod paged;
pub mod parts;
pub mod saves;
pub mod space;

use std::time::Duration;

use rankfile::prelude::*;
use rankfile::{Error, Project, math};
use rankfile_rhai::Rhai;
use serde::{Deserialize, Serialize};

/// If this changes while the scene does not, replays from earlier releases no longer play.
pub const PINNED: u128 = 0xf8e7_b3db_2e52_b132_ca37_9125_66fb_87b2;

const DT: f32 = 0.25;
const HOT: Group = Group::new("hot");

#[derive(Component, Clone, Serialize, Deserialize)]
struct Pos {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Vel {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
struct Heat(u32);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Spark {
    from: Entity,
    power: u32,
}

/// Depends on the order in which sparks arrive.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Tally(u64);

#[derive(Clone, Serialize, Deserialize)]
struct Fuse(i64);

impl Script for Fuse {
    fn start(&mut self, cx: &mut ScriptContext<'_>) {
        self.0 = cx.world.resource_mut::<Rng>().map_or(0, |rng| rng.range(5..30));
    }

    fn update(&mut self, cx: &mut ScriptContext<'_>, _: f32) {
        self.0 -= 1;
        if self.0 == 0 {
            cx.commands.despawn(cx.entity);
        }
    }
}

fn steer(mut rng: ResMut<Rng>, movers: Query<(Entity, &Pos, &mut Vel)>) {
    let draw = rng.fork();
    movers.par_for_each(|(entity, pos, vel)| {
        let angle = math::atan2(pos.y, pos.x) + draw.for_entity(entity).range(-1.0..1.0);
        (vel.x, vel.y) = (vel.x * 0.9 - math::sin(angle), vel.y * 0.9 + math::cos(angle));
    });
}

fn advance(movers: Query<(&mut Pos, &Vel)>) {
    movers.for_each(|(pos, vel)| (pos.x, pos.y) = (pos.x + vel.x * DT, pos.y + vel.y * DT));
}

fn warm(bodies: Query<(&Pos, rankfile::Mut<Heat>)>) {
    bodies.for_each(|(pos, mut heat)| {
        if math::hypot(pos.x, pos.y) > 12.0 {
            heat.0 += 1;
        }
    });
}

fn ignite(warmed: Query<(Entity, &Heat, Changed<Heat>)>, commands: &mut Commands) {
    warmed.par_for_each_with(commands, |(entity, heat, _), commands| match heat.0 {
        3 => commands.move_to(entity, HOT),
        20.. => commands.despawn(entity),
        _ => {}
    });
}

fn count(sparks: EventReader<Spark>, mut tally: ResMut<Tally>) {
    for spark in sparks.iter() {
        tally.0 = tally.0.wrapping_mul(31) ^ spark.from.to_bits() ^ u64::from(spark.power);
    }
}

fn build(threads: usize) -> Result<(World, Schedule), Error> {
    let mut world = World::new();
    world.set_threads(threads);
    world.insert_resource(Rng::new(7));
    world.insert_resource(Tally(0));
    world.register_language(Rhai::new())?;
    world.register_script(|_| Fuse(0))?;
    world.on_move::<&Heat>(|from, heat, _, _, cx| cx.commands.send(Spark { from, power: heat.0 }));
    world.on_remove::<(&Pos, &Heat)>(|_, (pos, _), cx| {
        cx.commands.spawn((
            Pos {
                x: pos.y / 2.0,
                y: pos.x / 2.0,
            },
            Vel { x: 0.0, y: 0.0 },
            Heat(0),
        ));
    });
    for n in 0..600u16 {
        let pos = Pos {
            x: f32::from(n % 30) - 15.0,
            y: f32::from(n / 30) - 10.0,
        };
        world.spawn((pos, Vel { x: 0.0, y: 0.0 }, Heat(0)));
    }

    let files = [
        ("scene.toml", include_str!("scene.toml")),
        ("queen.rhai", include_str!("queen.rhai")),
    ];
    let content = world.compile(&Project::from_files(files))?;
    world.set_content(content)?;
    world.populate()?;

    let mut schedule = Schedule::new();
    schedule.set_parallel_threshold(Duration::ZERO);
    schedule.add(&mut world, steer)?.add(&mut world, count.named("count"))?;
    schedule
        .add(&mut world, advance)?
        .add(&mut world, warm)?
        .add(&mut world, ignite.named("ignite"))?;
    schedule.next_stage().add(&mut world, script_pass(DT))?;
    Ok((world, schedule))
}

/// Runs the scene, with a wrong turn that is rolled back, and returns its checksum.
///
/// # Errors
/// If anything in the scene fails.
pub fn run(threads: usize) -> Result<u128, Error> {
    let (mut world, mut schedule) = build(threads)?;
    let mut ticks = |world: &mut World, count| (0..count).try_for_each(|_| schedule.run(world));
    ticks(&mut world, 25)?;
    let snapshot = world.snapshot();
    world.insert_resource(Rng::new(8));
    ticks(&mut world, 5)?;
    world.restore(&snapshot)?;
    ticks(&mut world, 35)?;
    Ok(world.checksum().into())
}

/// For a wasm host: 1 if each scene reaches its pinned checksum, and the maths, names and saves are
/// as pinned, else 0.
#[cfg(target_family = "wasm")]
#[allow(unsafe_code, reason = "an export needs `no_mangle`")]
#[unsafe(no_mangle)]
pub extern "C" fn reaches_pinned_checksum() -> u32 {
    let scene_agrees = run(1).is_ok_and(|checksum| checksum == PINNED)
        && experiment::run().is_ok_and(|checksum| checksum == experiment::PINNED)
        && paged::run().is_ok_and(|checksum| checksum == paged::PINNED)
        && parts::run(1).is_ok_and(|checksum| checksum == parts::PINNED)
        && space::run(1).is_ok_and(|checksum| checksum == space::PINNED)
        && links::run(1).is_ok_and(|checksum| checksum == links::PINNED);
    let saves_agree =
        names::changed_spellings().is_empty() && saves::load_needs_no_registration() && saves::writing_is_refused();
    (scene_agrees && saves_agree && maths::changed_functions().is_empty()).into()
}

#[test]
fn every_thread_count_reaches_the_pinned_checksum() {
    for threads in [1, 2, 8] {
        let checksum = run(threads).unwrap_or_else(|error| panic!("{error}"));
        assert!(checksum == PINNED, "{threads} threads reached {checksum:#034x}");
    }
}
