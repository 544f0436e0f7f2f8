//! The rows about schedules and threads.

use crate::components::each;
use crate::walk::Walk;
use harness::workload::systems::{Mat4, Matrices, Swaps, invert_often};
use harness::{Digest, Job};
use rayon::prelude::*;
use shipyard::{Component, IntoIter, ViewMut, Workload, World};

/// `A` to `E`.
#[derive(Component)]
struct Letter<const L: char>(f32);
#[derive(Component)]
struct Matrix(Mat4);

fn swap<const X: char, const Y: char, const FOR: bool>(mut xs: ViewMut<Letter<X>>, mut ys: ViewMut<Letter<Y>>) {
    let walk = if FOR { Walk::For } else { Walk::ForEach };
    walk.over((&mut xs, &mut ys).iter(), |(x, y)| std::mem::swap(&mut x.0, &mut y.0));
}

/// A workload, which runs on rayon's pool, or the same systems through `World::run`.
pub fn swaps<const PARALLEL: bool, const FOR: bool>(swaps: &Swaps) -> Job<'_> {
    let mut world = World::new();
    for &seed in &swaps.seeds {
        let [a, b, c, d, e] = Swaps::values(seed);
        let (a, b, c) = (Letter::<'a'>(a), Letter::<'b'>(b), Letter::<'c'>(c));
        match seed.kind {
            0 => world.add_entity((a, b)),
            1 => world.add_entity((a, b, c)),
            2 => world.add_entity((a, b, c, Letter::<'d'>(d))),
            _ => world.add_entity((a, b, c, Letter::<'e'>(e))),
        };
    }
    let workload = Workload::new("swaps")
        .with_system(swap::<'a', 'b', FOR>)
        .with_system(swap::<'c', 'd', FOR>);
    workload
        .with_system(swap::<'c', 'e', FOR>)
        .add_to_world(&world)
        .unwrap();
    Job::new(
        world,
        |world, _| {
            if PARALLEL {
                world.run_default_workload().unwrap();
            } else {
                world.run(swap::<'a', 'b', FOR>);
                world.run(swap::<'c', 'd', FOR>);
                world.run(swap::<'c', 'e', FOR>);
            }
        },
        digest_letters,
    )
}

fn digest_letters(world: &mut World) -> Digest {
    Digest::of(|digest| {
        each(world, |a: &Letter<'a'>| digest.floats("a", &[a.0]));
        each(world, |b: &Letter<'b'>| digest.floats("b", &[b.0]));
        each(world, |c: &Letter<'c'>| digest.floats("c", &[c.0]));
        each(world, |d: &Letter<'d'>| digest.floats("d", &[d.0]));
        each(world, |e: &Letter<'e'>| digest.floats("e", &[e.0]));
    })
}

/// `par_iter`.
pub fn parallel(matrices: &Matrices) -> Job<'_> {
    let mut world = World::new();
    world.bulk_add_entity(matrices.matrices.iter().copied().map(Matrix));
    Job::new(
        world,
        |world, _| {
            (&mut world.borrow::<ViewMut<Matrix>>().unwrap())
                .par_iter()
                .for_each(|matrix| invert_often(&mut matrix.0))
        },
        |world| Digest::of(|digest| each(world, |Matrix(matrix)| digest.floats("matrix", matrix))),
    )
}
