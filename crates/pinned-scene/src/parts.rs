//! A scene of phases, modes, conditions and substeps. Its checksum pins their order, and how their state is stored.

use std::time::Duration;

use rankfile::prelude::*;
use rankfile::{EndsWith, Kind, Migrations, Mode, Phase, Plugin, Tick, every, in_mode, on_event, run_once};
use serde::{Deserialize, Serialize};

use crate::detour;

/// If this changes while the scene does not, replays that use these no longer play.
pub const PINNED: u128 = 0x917a_05c3_68ce_bb1e_230f_bfd0_5b01_6c9b;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Sky {
    Clear,
    Storm,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Hailstone(f32);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Thunder(u64);

/// Depends on the order of all that happens.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Almanac(u64);

impl Almanac {
    fn note(&mut self, number: u64) {
        self.0 = self.0.wrapping_mul(31) ^ number;
    }
}

fn note(mark: u64) -> impl Fn(ResMut<Almanac>, Query<&Hailstone>, Tick) {
    move |mut almanac, hail, tick| almanac.note(mark << 32 | *tick << 16 | hail.count() as u64)
}

fn turn(mut sky: ResMut<Mode<Sky>>, mut rng: ResMut<Rng>, mut thunder: EventWriter<Thunder>) {
    match rng.below(8) {
        0 => sky.set(Sky::Clear),
        1 => sky.set(Sky::Storm),
        loudness @ 2..5 => thunder.send(Thunder(loudness)),
        _ => {}
    }
}

fn hail(mut rng: ResMut<Rng>, commands: &mut Commands) {
    commands.spawn((Hailstone(rng.range(50.0..100.0)), EndsWith(Sky::Storm)));
}

fn fall(stones: Query<&mut Hailstone>, mut almanac: ResMut<Almanac>) {
    stones.for_each(|stone| {
        stone.0 *= 0.99;
        almanac.note(stone.0.to_bits().into());
    });
}

fn listen(thunder: EventReader<Thunder>, mut almanac: ResMut<Almanac>) {
    thunder.iter().for_each(|clap| almanac.note(clap.0));
}

struct Weather;

impl Plugin for Weather {
    const NAME: &str = "weather";

    fn install(&self, world: &mut World) -> Result<(), Error> {
        world.insert_resource(Almanac(0));
        world.on_remove::<With<Hailstone>>(|stone, _, cx| cx.commands.send(Thunder(stone.to_bits())));
        Ok(())
    }

    fn add_systems(&self, world: &mut World, schedule: &mut Schedule) -> Result<(), Error> {
        schedule.add_mode(world, Sky::Clear)?.add_phase("late")?;
        schedule.add_phase(Phase::new("storm").after(Phase::MAIN))?;
        schedule.add_phase(Phase::new("echo").after(Phase::MAIN))?;
        schedule.on_enter(world, Sky::Storm, (hail, note(1)))?;
        schedule.on_exit(world, Sky::Storm, note(2))?;
        schedule.on_enter(world, Sky::Clear, note(3).named("dawn").run_if(run_once()))?;
        schedule.add_in(world, "late", note(4))?;
        schedule.add_in(world, "echo", note(5).named("echo").run_if(on_event::<Thunder>()))?;

        let mut substep = Schedule::new();
        substep.add(world, (hail.named("hail").run_if(every(4)), fall))?;
        let substeps = substep.nested(|world, run| (0..3).for_each(|_| run(world)));
        let storm = (listen.named("listen"), substeps).run_if(in_mode(Sky::Storm));
        schedule.add_in(world, "storm", storm.drop_missed_events())?;
        schedule.add(world, turn).map(drop)
    }

    /// It would spoil the load below, if the save did not count it.
    fn migrations(&self) -> Migrations {
        Migrations::new().discard(Kind::Resource, "Almanac")
    }
}

fn build(threads: usize) -> Result<(World, Schedule), Error> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.set_threads(threads);
    schedule.set_parallel_threshold(Duration::ZERO);
    schedule.add_plugin(&mut world, Weather)?;
    Ok((world, schedule))
}

/// Runs the scene, with a wrong turn that is rolled back and a load into another world, and returns its checksum.
///
/// # Errors
/// If anything in the scene fails.
pub fn run(threads: usize) -> Result<u128, Error> {
    let storm = |world: &mut World| world.resource_mut::<Mode<Sky>>().map(|sky| sky.set(Sky::Storm));
    detour::run(|| build(threads), storm, [30, 20, 30])
}

#[test]
fn every_thread_count_reaches_the_pinned_checksum() {
    for threads in [1, 2, 8] {
        let checksum = run(threads).unwrap_or_else(|error| panic!("{error}"));
        assert!(checksum == PINNED, "{threads} threads reached {checksum:#034x}");
    }
}

#[test]
fn a_straight_run_reaches_it_too_through_several_storms() -> Result<(), Error> {
    let ((mut world, mut schedule), mut storms_ended) = (build(1)?, 0);
    for _ in 0..80 {
        let stones = world.len();
        schedule.run(&mut world)?;
        storms_ended += u32::from(world.len() < stones);
    }
    assert!(storms_ended > 2);
    assert_eq!(u128::from(world.checksum()), PINNED);
    Ok(())
}
