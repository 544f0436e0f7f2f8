//! The rows about schedules, threads and change detection.

use crate::components::{Pos, each};
use crate::walk::{Walk, pass_both};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use harness::workload::fold_pos;
use harness::workload::systems::{Changes, Idle, Mat4, Matrices, Swaps, invert_often};
use harness::{Digest, Job, THREADS, Tally};

/// `A` to `E`.
#[derive(Component)]
struct Letter<const L: char>(f32);
#[derive(Component)]
struct Matrix(Mat4);

fn start_threads() {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(THREADS).build());
}

/// The single-threaded executor, which has the least overhead per system.
pub fn idle(idle: &Idle) -> Job<'_> {
    let calls = Tally::default();
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    for _ in 0..idle.systems {
        let calls = calls.clone();
        schedule.add_systems(move || calls.bump());
    }
    Job::new(
        World::new(),
        move |world, _| schedule.run(world),
        move |_| Digest::of_number("calls", calls.get()),
    )
}

fn swap<const X: char, const Y: char>(walk: Walk) -> impl Fn(Query<(&mut Letter<X>, &mut Letter<Y>)>) {
    move |query| pass_both(walk, query, |x, y| std::mem::swap(&mut x.0, &mut y.0))
}

/// Three systems, under either executor.
pub fn swaps<const PARALLEL: bool>(swaps: &Swaps, walk: Walk) -> Job<'_> {
    let mut world = World::new();
    for &seed in &swaps.seeds {
        let [a, b, c, d, e] = Swaps::values(seed);
        let (a, b, c) = (Letter::<'a'>(a), Letter::<'b'>(b), Letter::<'c'>(c));
        match seed.kind {
            0 => world.spawn((a, b)),
            1 => world.spawn((a, b, c)),
            2 => world.spawn((a, b, c, Letter::<'d'>(d))),
            _ => world.spawn((a, b, c, Letter::<'e'>(e))),
        };
    }
    let mut schedule = Schedule::default();
    if PARALLEL {
        start_threads();
        schedule.set_executor(MultiThreadedExecutor::new());
    } else {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    schedule.add_systems((
        swap::<'a', 'b'>(walk),
        (swap::<'c', 'd'>(walk), swap::<'c', 'e'>(walk)).chain(),
    ));
    Job::new(
        world,
        move |world, _| schedule.run(world),
        |world| {
            Digest::of(|digest| {
                each(world, |a: &Letter<'a'>| digest.floats("a", &[a.0]));
                each(world, |b: &Letter<'b'>| digest.floats("b", &[b.0]));
                each(world, |c: &Letter<'c'>| digest.floats("c", &[c.0]));
                each(world, |d: &Letter<'d'>| digest.floats("d", &[d.0]));
                each(world, |e: &Letter<'e'>| digest.floats("e", &[e.0]));
            })
        },
    )
}

/// `par_iter_mut` or `contiguous_par_iter_mut`, with the default batches.
pub fn parallel<const SLICES: bool>(matrices: &Matrices) -> Job<'_> {
    start_threads();
    let mut world = World::new();
    world.spawn_batch(matrices.matrices.iter().copied().map(Matrix));
    let mut query = world.query::<&mut Matrix>();
    Job::new(
        world,
        move |world, _| {
            let mut query = query.query_mut(world);
            if SLICES {
                let batches = query.contiguous_par_iter_mut().expect("matrices lie in tables");
                batches.for_each(|mut batch| {
                    for matrix in batch.bypass_change_detection() {
                        invert_often(&mut matrix.0);
                    }
                });
            } else {
                query.par_iter_mut().for_each(|mut matrix| invert_often(&mut matrix.0));
            }
        },
        |world| Digest::of(|digest| each(world, |Matrix(matrix)| digest.floats("matrix", matrix))),
    )
}

fn changed<'w>(changes: &'w Changes, mut fold_changed: impl FnMut(&mut World, u64) -> u64 + 'w) -> Job<'w> {
    let mut world = World::new();
    let handles: Vec<_> = world
        .spawn_batch(changes.seeds.iter().map(|seed| Pos(seed.pos())))
        .collect();
    world.clear_trackers();
    Job::new(
        0,
        move |sum, run| {
            let tick = &changes.ticks[run.tick];
            run.untimed(|| {
                for &index in tick {
                    Changes::write(&mut world.get_mut::<Pos>(handles[index]).unwrap().0);
                }
            });
            *sum = fold_changed(&mut world, *sum);
            world.clear_trackers();
        },
        |sum| Digest::of_number("sum", *sum),
    )
}

/// The `Changed` filter, with a `for` loop or `fold`. Summary ticks would not help: they skip tables, and there is
/// only one.
pub fn changed_by_filter<const FOR: bool>(changes: &Changes) -> Job<'_> {
    let mut query = None;
    changed(changes, move |world, mut sum| {
        let query = query.get_or_insert_with(|| world.query_filtered::<&Pos, Changed<Pos>>());
        if !FOR {
            return query.iter(world).fold(sum, |sum, pos| fold_pos(sum, &pos.0));
        }
        for pos in query.iter(world) {
            sum = fold_pos(sum, &pos.0);
        }
        sum
    })
}

/// A scan of each table's slice of change ticks. With `SKIP`, a test without branches, which the compiler can
/// vectorise, first rules out whole runs of them.
pub fn changed_by_slices<const SKIP: bool>(changes: &Changes) -> Job<'_> {
    const RUN: usize = 32;
    let mut query = None;
    changed(changes, move |world, mut sum| {
        let query = query.get_or_insert_with(|| world.query::<Ref<Pos>>());
        for column in query.contiguous_iter(world).expect("Pos lies in tables") {
            let (last_run, this_run) = (column.last_run_tick(), column.this_run_tick());
            let is_new = |tick: &Tick| tick.is_newer_than(last_run, this_run);
            let mut scan = |values: &[Pos], ticks: &[Tick]| {
                for (pos, tick) in values.iter().zip(ticks) {
                    if is_new(tick) {
                        sum = fold_pos(sum, &pos.0);
                    }
                }
            };
            if SKIP {
                let (values, last_values) = column.as_chunks::<RUN>();
                let (ticks, last_ticks) = column.changed_ticks_slice().as_chunks::<RUN>();
                for (values, ticks) in values.iter().zip(ticks) {
                    if ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
                        scan(values, ticks);
                    }
                }
                scan(last_values, last_ticks);
            } else {
                scan(&column, column.changed_ticks_slice());
            }
        }
        sum
    })
}
