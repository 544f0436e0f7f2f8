//! The rows about schedules and threads. sparsey has no scheduler, so systems are calls, and threads come from rayon.

use crate::components::each;
use crate::walk::{Walk, pass_both};
use harness::workload::systems::{Mat4, Matrices, Swaps, invert_often};
use harness::{Digest, Job};
use sparsey::World;

/// `A` to `E`.
struct Letter<const L: char>(f32);
struct Matrix(Mat4);

fn swap<const X: char, const Y: char>(walk: Walk, world: &World) {
    pass_both::<Letter<X>, Letter<Y>>(walk, world, |x, y| std::mem::swap(&mut x.0, &mut y.0));
}

/// A-B and C-D are groups. C-E cannot be one as well, because it does not nest with C-D.
pub fn swaps<const PARALLEL: bool>(swaps: &Swaps, walk: Walk) -> Job<'_> {
    let mut world = World::builder()
        .add_group::<(Letter<'a'>, Letter<'b'>)>()
        .add_group::<(Letter<'c'>, Letter<'d'>)>()
        .register::<Letter<'e'>>()
        .build();
    for &seed in &swaps.seeds {
        let [a, b, c, d, e] = Swaps::values(seed);
        let (a, b, c) = (Letter::<'a'>(a), Letter::<'b'>(b), Letter::<'c'>(c));
        match seed.kind {
            0 => world.create((a, b)),
            1 => world.create((a, b, c)),
            2 => world.create((a, b, c, Letter::<'d'>(d))),
            _ => world.create((a, b, c, Letter::<'e'>(e))),
        };
    }
    Job::new(
        world,
        move |world, _| {
            let first = || swap::<'a', 'b'>(walk, world);
            let others = || {
                swap::<'c', 'd'>(walk, world);
                swap::<'c', 'e'>(walk, world);
            };
            if PARALLEL {
                rayon::join(first, others);
            } else {
                first();
                others();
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

/// `par_for_each`.
pub fn parallel(matrices: &Matrices) -> Job<'_> {
    let mut world = World::builder().register::<Matrix>().build();
    world.extend(matrices.matrices.iter().map(|&matrix| (Matrix(matrix),)));
    Job::new(
        world,
        |world, _| world.par_for_each::<&mut Matrix>(|matrix| invert_often(&mut matrix.0)),
        |world| Digest::of(|digest| each(world, |Matrix(matrix)| digest.floats("matrix", matrix))),
    )
}
