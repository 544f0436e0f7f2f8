//! The rows about schedules and threads.

use crate::components::{each, in_vec_storage, world_of};
use crate::walk::{Walk, walk};
use harness::workload::systems::{Mat4, Matrices, Swaps, invert_often};
use harness::{Digest, Job, THREADS};
use specs::prelude::*;
use specs::rayon::ThreadPoolBuilder;

/// `A` to `E`.
struct Letter<const L: char>(f32);
struct Matrix(Mat4);

impl<const L: char> Component for Letter<L> {
    type Storage = VecStorage<Self>;
}
in_vec_storage!(Matrix);

struct Swap<const X: char, const Y: char>(Walk);

impl<'w, const X: char, const Y: char> System<'w> for Swap<X, Y> {
    type SystemData = (WriteStorage<'w, Letter<X>>, WriteStorage<'w, Letter<Y>>);

    fn run(&mut self, (mut xs, mut ys): Self::SystemData) {
        walk!(self.0, (&mut xs, &mut ys), |(x, y)| std::mem::swap(&mut x.0, &mut y.0));
    }
}

/// A dispatcher, in parallel or in sequence.
pub fn swaps<const PARALLEL: bool>(swaps: &Swaps, walk: Walk) -> Job<'_> {
    let mut world = World::new();
    let mut dispatcher = DispatcherBuilder::new()
        .with_pool(ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap().into())
        .with(Swap::<'a', 'b'>(walk), "ab", &[])
        .with(Swap::<'c', 'd'>(walk), "cd", &[])
        .with(Swap::<'c', 'e'>(walk), "ce", &["cd"])
        .build();
    dispatcher.setup(&mut world);
    for &seed in &swaps.seeds {
        let [a, b, c, d, e] = Swaps::values(seed);
        let (entity, c) = (
            world.create_entity().with(Letter::<'a'>(a)).with(Letter::<'b'>(b)),
            Letter::<'c'>(c),
        );
        match seed.kind {
            0 => entity.build(),
            1 => entity.with(c).build(),
            2 => entity.with(c).with(Letter::<'d'>(d)).build(),
            _ => entity.with(c).with(Letter::<'e'>(e)).build(),
        };
    }
    Job::new(
        world,
        move |world, _| {
            if PARALLEL {
                dispatcher.dispatch_par(world)
            } else {
                dispatcher.dispatch_seq(world)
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

/// `par_join`.
pub fn parallel(matrices: &Matrices) -> Job<'_> {
    let mut world = world_of::<WriteStorage<Matrix>>();
    for &matrix in &matrices.matrices {
        world.create_entity().with(Matrix(matrix)).build();
    }
    Job::new(
        world,
        |world, _| {
            (&mut world.write_storage::<Matrix>())
                .par_join()
                .for_each(|matrix| invert_often(&mut matrix.0))
        },
        |world| Digest::of(|digest| each(world, |Matrix(matrix)| digest.floats("matrix", matrix))),
    )
}
