//! Random schedules give, on any thread count, what their systems give when run one by one.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rankfile::System;

use crate::common::*;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Mass(f32);

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Sum(f32);

const SYSTEMS: u64 = 15;

fn stir(hash: &mut u32, value: u32) {
    *hash = hash.wrapping_mul(31).wrapping_add(value) % 1_000_003;
}

/// Where a system's commands go.
#[derive(Clone)]
enum Outbox {
    Own,
    /// Held back until the stage ends, when each system is a schedule of its own.
    Held(Arc<Mutex<Commands>>),
}

impl Outbox {
    fn fill(&self, own: &mut Commands, fill: impl FnOnce(&mut Commands)) {
        match self {
            Self::Own => fill(own),
            Self::Held(held) => fill(&mut held.lock().unwrap()),
        }
    }
}

/// Each result depends on the order of whatever the system reads.
fn system(kind: u64, salt: u32, outbox: Outbox) -> System {
    let picks = move |value: u32| (value + salt).is_multiple_of(97);
    let serial = matches!(outbox, Outbox::Held(_));
    match kind {
        0 => (move |all: Query<&mut Small>| all.par_for_each(|small| stir(&mut small.0, salt))).into_system(),
        1 => (|all: Query<(&mut Wide, &Small)>| all.for_each(|(wide, small)| stir(&mut wide.0, small.0))).into_system(),
        2 => (|all: Query<(&mut Small, &Wide), Mark>| all.for_each(|it| stir(&mut it.0.0, it.1.0))).into_system(),
        3 => (move |all: Query<&mut Small, Without<Mark>>| all.for_each(|it| stir(&mut it.0, salt))).into_system(),
        4 => (move |all: Query<(Mut<Heat>, &Small), Without<Mark>>| {
            all.par_for_each(|(mut heat, small)| _ = picks(small.0).then(|| stir(&mut heat.0, small.0)));
        })
        .into_system(),
        5 => (move |all: Query<Mut<Heat>, Mark>| all.for_each(|mut heat| _ = picks(heat.0).then(|| heat.0 += 97)))
            .into_system(),
        6 => (|changed: Query<Entity, (Changed<Heat>, Without<Mark>)>, mut seen: Memory<u32>| {
            changed.for_each(|entity| stir(&mut seen, entity.slot()));
        })
        .into_system(),
        7 => (move |all: Query<&Small>, mut pings: EventWriter<Ping>| {
            all.iter()
                .filter(|small| picks(small.0))
                .for_each(|small| pings.send(Ping(small.0)));
        })
        .into_system(),
        8 => (|pings: EventReader<Ping>, mut seen: Memory<u32>| pings.iter().for_each(|ping| stir(&mut seen, ping.0)))
            .into_system(),
        9 => (|all: Query<(Entity, &mut Mass)>, mut rng: ResMut<Rng>| {
            let draw = rng.fork();
            all.par_for_each(|(entity, mass)| mass.0 = draw.for_entity(entity).range::<f32>(-1e6..1e6) + mass.0 / 3.0);
        })
        .into_system(),
        10 => (|all: Query<&Mass>, mut sum: ResMut<Sum>| {
            sum.0 = sum.0 / 2.0 + all.par_reduce(|| 0.0, |sum, mass| *sum += mass.0, |a, b| a + b);
        })
        .into_system(),
        11 => (move |all: Query<(Entity, &Small)>, own: &mut Commands| {
            let visit = |(entity, small): (Entity, &Small), commands: &mut Commands| {
                if picks(small.0) {
                    let heir = commands.spawn((Small(entity.slot()), Heat(salt), Mass(1.0))).id();
                    commands.insert(heir, Wide(small.0));
                    commands.send(Ping(entity.slot()));
                    commands.despawn(entity);
                }
            };
            outbox.fill(own, |commands| match serial {
                true => all.for_each(|item| visit(item, commands)),
                false => all.par_for_each_with(commands, visit),
            });
        })
        .into_system(),
        12 => (move |all: Query<(Entity, &Wide)>, own: &mut Commands| {
            outbox.fill(own, |commands| {
                commands.spawn((Small(salt), Heat(salt), Mass(2.0)));
                all.iter()
                    .filter(|it| picks(it.1.0))
                    .for_each(|it| commands.insert(it.0, Mark));
            });
        })
        .into_system(),
        13 => (move |mut score: ResMut<Score>, sum: Res<Sum>| stir(&mut score.0, sum.0.to_bits() % 1000 + salt))
            .into_system(),
        _ => (move |world: &World, own: &mut Commands| {
            let total = world
                .read::<&Small>()
                .into_iter()
                .fold(0, |total, small| total ^ small.0);
            outbox.fill(own, |commands| commands.send(Ping(total)));
        })
        .into_system(),
    }
}

fn stages(seed: u64, outbox: &Outbox) -> Vec<Vec<System>> {
    let mut rng = Rng::new(seed);
    let mut draw = |stage, position| {
        let system = system(rng.below(SYSTEMS), rng.below(1000) as u32, outbox.clone());
        let system = system.named(&format!("{stage}.{position}"));
        if rng.chance(0.2) {
            system.run_if(|score: Res<Score>| !score.0.is_multiple_of(3))
        } else {
            system
        }
    };
    list((0..1 + seed % 3).map(|stage| list((0..10).map(|position| draw(stage, position)))))
}

fn scene(threads: usize) -> World {
    let mut world = World::new();
    world.set_threads(threads);
    world.insert_resource(Score(1));
    world.insert_resource(Sum(0.0));
    let part = |i: u32| {
        (
            (i % 3 < 2).then_some(Wide(i)),
            (i % 5 < 2).then_some(Mark),
            (i % 7 < 4).then_some(Heat(i)),
        )
    };
    world.spawn_batch((0..700).map(|i| (Small(i), Mass(i as f32), part(i))));
    world
}

const TICKS: usize = 4;

fn one_by_one(seed: u64) -> [Checksum; TICKS] {
    let (mut world, held) = (scene(1), Arc::<Mutex<Commands>>::default());
    let mut alone = |system| {
        let mut schedule = Schedule::new();
        schedule.add(&mut world, system).unwrap();
        schedule
    };
    let stages = stages(seed, &Outbox::Held(held.clone())).into_iter();
    let mut stages = list(stages.map(|stage| list(stage.into_iter().map(&mut alone))));

    [(); TICKS].map(|()| {
        for stage in &mut stages {
            stage.iter_mut().for_each(|schedule| schedule.run(&mut world).unwrap());
            world.apply(&mut held.lock().unwrap());
        }
        world.checksum()
    })
}

fn scheduled(seed: u64, threads: usize) -> [Checksum; TICKS] {
    let (mut world, mut schedule, mut systems) = (scene(threads), Schedule::new(), 0);
    schedule.set_parallel_threshold(Duration::ZERO);
    for stage in stages(seed, &Outbox::Own) {
        systems += stage.len();
        stage
            .into_iter()
            .for_each(|system| _ = schedule.add(&mut world, system).unwrap());
        schedule.next_stage();
    }
    [(); TICKS].map(|()| {
        schedule.run(&mut world).unwrap();
        // The other run counts a tick for each system.
        (1..systems).for_each(|_| world.run_tick(|_| {}));
        world.checksum()
    })
}

#[test]
fn random_schedules_equal_their_declared_order_on_any_thread_count() {
    for seed in 0..20 {
        let expected = one_by_one(seed);
        for threads in [1, 2, 8] {
            assert_eq!(scheduled(seed, threads), expected, "seed {seed} on {threads} threads");
        }
    }
}

#[test]
fn a_float_reduction_folds_each_block_and_merges_them_ascending() {
    let mut rng = Rng::new(5);
    let masses = list((0..5000).map(|_| rng.range::<f32>(-1e6..1e6)));
    let expected: f32 = masses.chunks(64).map(|block| block.iter().sum::<f32>()).sum();
    assert_ne!(expected, masses.iter().sum::<f32>());
    for threads in [1, 2, 8] {
        let mut world = World::new();
        world.set_threads(threads);
        world.spawn_batch(masses.iter().copied().map(Mass));
        let sum = world
            .read::<&Mass>()
            .par_reduce(|| 0.0, |sum, mass| *sum += mass.0, |a, b| a + b);
        assert_eq!(sum.to_bits(), expected.to_bits());
    }
}

#[test]
#[cfg(feature = "parallel")]
fn systems_that_do_not_conflict_do_run_at_once() {
    let (mut world, mut schedule) = (scene(2), Schedule::new());
    schedule.set_parallel_threshold(Duration::ZERO);
    let (sender, receiver) = std::sync::mpsc::channel();
    let receiver = Mutex::new(receiver);
    // The first can finish only while the second runs; the limit only keeps a failure from hanging.
    let wait = move |_: Query<&mut Small>| receiver.lock().unwrap().recv_timeout(Duration::from_secs(60));
    schedule
        .add(&mut world, wait)
        .unwrap()
        .add(&mut world, move |_: Query<&mut Wide>| sender.send(()))
        .unwrap();
    schedule.run(&mut world).unwrap();
}
