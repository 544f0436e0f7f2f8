//! The rows about schedules and threads. hecs has no scheduler, so systems are calls, and threads come from rayon.

use crate::components::each;
use crate::walk::{Walk, pass_both};
use harness::workload::systems::{Mat4, Matrices, Swaps, invert_often};
use harness::{Digest, Job};
use hecs::{PreparedQuery, World};
use rayon::prelude::*;

/// `A` to `E`.
struct Letter<const L: char>(f32);
struct Matrix(Mat4);

fn swap<const X: char, const Y: char>(walk: Walk) -> impl FnMut(&World) {
    let mut prepared = PreparedQuery::<(&mut Letter<X>, &mut Letter<Y>)>::new();
    move |world| pass_both(walk, &mut prepared, world, |x, y| std::mem::swap(&mut x.0, &mut y.0))
}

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
    let (mut ab, mut cd, mut ce) = (swap::<'a', 'b'>(walk), swap::<'c', 'd'>(walk), swap::<'c', 'e'>(walk));
    Job::new(
        world,
        move |world, _| {
            if PARALLEL {
                rayon::join(
                    || swap::<'a', 'b'>(walk)(world),
                    || {
                        swap::<'c', 'd'>(walk)(world);
                        swap::<'c', 'e'>(walk)(world);
                    },
                );
            } else {
                ab(world);
                cd(world);
                ce(world);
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

/// `into_iter_batched`, bridged to rayon.
pub fn parallel(matrices: &Matrices) -> Job<'_> {
    let mut world = World::new();
    world.spawn_batch(matrices.matrices.iter().map(|&matrix| (Matrix(matrix),)));
    Job::new(
        world,
        |world, _| {
            let batches = world.query_mut::<&mut Matrix>().into_iter_batched(32).par_bridge();
            batches.for_each(|batch| batch.for_each(|matrix| invert_often(&mut matrix.0)));
        },
        |world| Digest::of(|digest| each(world, |Matrix(matrix)| digest.floats("matrix", matrix))),
    )
}
