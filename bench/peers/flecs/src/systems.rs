//! The rows about schedules and threads, all through the built-in pipeline.

use crate::components::{Data, each};
use crate::walk::Walk;
use flecs_ecs::prelude::*;
use harness::workload::systems::{Idle, Mat4, Matrices, Swaps, invert_often};
use harness::{DT, Digest, Job, THREADS, Tally};

#[derive(Component)]
struct Matrix(Mat4);

trait Letter: Data + Send + Sync {
    fn value(&mut self) -> &mut f32;
}

macro_rules! letters {
    ($($letter:ident)*) => {
        $(
            #[derive(Component)]
            struct $letter(f32);

            impl Letter for $letter {
                fn value(&mut self) -> &mut f32 {
                    &mut self.0
                }
            }
        )*
    };
}
letters!(A B C D E);

fn progressing<'w>(world: World, digest: impl FnMut(&mut World) -> Digest + 'w) -> Job<'w> {
    Job::new(world, |world, _| _ = world.progress_time(DT), digest)
}

/// Systems without terms, which flecs calls once a frame.
pub fn idle(idle: &Idle) -> Job<'_> {
    let world = World::new();
    let calls = Tally::default();
    for _ in 0..idle.systems {
        let calls = calls.clone();
        world.system::<()>().run(move |mut tables| {
            while tables.next() {}
            calls.bump();
        });
    }
    progressing(world, move |_| Digest::of_number("calls", calls.get()))
}

fn add_swap<X: Letter, Y: Letter>(world: &World, parallel: bool, walk: Walk) {
    let swap = |x: &mut X, y: &mut Y| std::mem::swap(x.value(), y.value());
    let by_tables = move |mut tables: TableIter<true, ()>| {
        while tables.next() {
            let (mut xs, mut ys) = (tables.field_mut::<X>(0), tables.field_mut::<Y>(1));
            if walk == Walk::Slices {
                xs.as_mut_slice()
                    .iter_mut()
                    .zip(ys.as_mut_slice())
                    .for_each(|(x, y)| swap(x, y));
            } else {
                for row in tables.iter() {
                    swap(&mut xs[row], &mut ys[row]);
                }
            }
        }
    };
    let mut system = world.system::<(&mut X, &mut Y)>();
    match (walk, parallel) {
        (Walk::Each, true) => system.par_each(move |(x, y)| swap(x, y)),
        (Walk::Each, false) => system.each(move |(x, y)| swap(x, y)),
        (_, true) => system.par_run(by_tables),
        (_, false) => system.run(by_tables),
    };
}

/// Three systems. With threads, flecs gives each a share of every table.
pub fn swaps<const PARALLEL: bool>(swaps: &Swaps, walk: Walk) -> Job<'_> {
    let world = World::new();
    for &seed in &swaps.seeds {
        let [a, b, c, d, e] = Swaps::values(seed);
        let entity = world.entity().set(A(a)).set(B(b));
        match seed.kind {
            0 => entity,
            1 => entity.set(C(c)),
            2 => entity.set(C(c)).set(D(d)),
            _ => entity.set(C(c)).set(E(e)),
        };
    }
    add_swap::<A, B>(&world, PARALLEL, walk);
    add_swap::<C, D>(&world, PARALLEL, walk);
    add_swap::<C, E>(&world, PARALLEL, walk);
    if PARALLEL {
        world.set_threads(THREADS as i32);
    }
    progressing(world, |world| {
        Digest::of(|digest| {
            each(world, |&A(a)| digest.floats("a", &[a]));
            each(world, |&B(b)| digest.floats("b", &[b]));
            each(world, |&C(c)| digest.floats("c", &[c]));
            each(world, |&D(d)| digest.floats("d", &[d]));
            each(world, |&E(e)| digest.floats("e", &[e]));
        })
    })
}

/// A multi-threaded system.
pub fn parallel(matrices: &Matrices) -> Job<'_> {
    let world = World::new();
    for &matrix in &matrices.matrices {
        world.entity().set(Matrix(matrix));
    }
    world
        .system::<&mut Matrix>()
        .par_each(|matrix| invert_often(&mut matrix.0));
    world.set_threads(THREADS as i32);
    progressing(world, |world| {
        Digest::of(|digest| each(world, |Matrix(matrix)| digest.floats("matrix", matrix)))
    })
}
