//! The rows about schedules, threads and change detection.

use crate::components::each;
use harness::workload::fold_pos;
use harness::workload::systems::{Changes, Idle, Mat4, Matrices, Swaps, invert_often};
use harness::{Digest, Job, Tally, Vec3};
use rankfile::prelude::*;
use serde::{Deserialize, Serialize};

/// `A` to `E`.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Letter<const L: char>(f32);
#[derive(Component, Clone, Serialize, Deserialize)]
struct Matrix(Mat4);
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(track)]
struct Tracked(Vec3);
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Sum(u64);

pub fn idle(idle: &Idle) -> Job<'_> {
    let calls = Tally::default();
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.set_threads(1);
    for _ in 0..idle.systems {
        let calls = calls.clone();
        schedule.add(&mut world, move || calls.bump()).unwrap();
    }
    Job::new(
        world,
        move |world, _| schedule.run(world).unwrap(),
        move |_| Digest::of_number("calls", calls.get()),
    )
}

fn swap<const X: char, const Y: char>(pairs: Query<(&mut Letter<X>, &mut Letter<Y>)>) {
    pairs.for_each(|(x, y)| std::mem::swap(&mut x.0, &mut y.0));
}

/// The schedule decides for itself whether a second thread pays.
pub fn swaps(swaps: &Swaps) -> Job<'_> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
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
    schedule.add(&mut world, swap::<'a', 'b'>).unwrap();
    schedule.add(&mut world, swap::<'c', 'd'>).unwrap();
    schedule.add(&mut world, swap::<'c', 'e'>).unwrap();
    Job::new(
        world,
        move |world, _| schedule.run(world).unwrap(),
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

pub fn parallel(matrices: &Matrices) -> Job<'_> {
    let mut world = World::new();
    world.spawn_batch(matrices.matrices.iter().copied().map(Matrix));
    Job::new(
        world,
        |world, _| {
            world
                .query::<&mut Matrix>()
                .par_for_each(|matrix| invert_often(&mut matrix.0))
        },
        |world| Digest::of(|digest| each(world, |Matrix(matrix)| digest.floats("matrix", matrix))),
    )
}

pub fn changed(changes: &Changes) -> Job<'_> {
    fn fold_changed(changed: Query<&Tracked, Changed<Tracked>>, mut sum: ResMut<Sum>) {
        changed.for_each(|pos| sum.0 = fold_pos(sum.0, &pos.0));
    }

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let handles = world.spawn_batch(changes.seeds.iter().map(|seed| Tracked(seed.pos())));
    world.insert_resource(Sum(0));
    schedule.add(&mut world, fold_changed.named("fold")).unwrap();
    Job::new(
        world,
        move |world, run| {
            let tick = &changes.ticks[run.tick];
            run.untimed(|| {
                let mut all = world.query::<Mut<Tracked>>();
                tick.iter()
                    .for_each(|&index| Changes::write(&mut all.get_mut(handles[index]).unwrap().0));
            });
            schedule.run(world).unwrap();
        },
        |world| Digest::of_number("sum", world.resource::<Sum>().unwrap().0),
    )
}
