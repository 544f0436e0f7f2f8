//! Parallel iteration. Work is divided by block, and what it produces is merged block by block,
//! ascending, so nothing depends on the thread count.

use super::walk::Position;
use super::{Filter, Query, View};

/// Jobs per thread: enough to even out unequal work, few enough to cost nothing.
const JOBS_PER_THREAD: usize = 8;

impl<'w, V: View, F: Filter> Query<'w, V, F> {
    fn blocks(&self) -> Vec<usize> {
        let mut position = Position::default();
        std::iter::from_fn(|| self.matcher.walker().next_block(&mut position))
            .map(|found| found.0)
            .collect()
    }

    fn blocks_per_job(&self, blocks: usize) -> usize {
        blocks
            .div_ceil(self.matcher.source.store.threads().count() * JOBS_PER_THREAD)
            .max(1)
    }

    /// Visits each range of `per_part` matching blocks with an accumulator of its own, and returns
    /// the accumulators in ascending order.
    fn par_parts<A: Send>(
        self,
        blocks: &[usize],
        per_part: usize,
        start: impl Fn() -> A,
        visit: impl Fn(&mut A, V::Item<'w>) + Sync,
    ) -> Vec<A> {
        let mut parts: Vec<A> = blocks.chunks(per_part).map(|_| start()).collect();
        let per_job = self.blocks_per_job(blocks.len()).div_ceil(per_part);
        let jobs = parts.chunks_mut(per_job).zip(blocks.chunks(per_job * per_part));
        let matcher = &self.matcher;
        matcher.source.store.threads().for_each(jobs, |(parts, blocks)| {
            for (part, blocks) in parts.iter_mut().zip(blocks.chunks(per_part)) {
                let (first, end) = (blocks[0], blocks[blocks.len() - 1] + 1);
                // SAFETY: the query has the access and ends here, and the parts' ranges are disjoint.
                unsafe {
                    matcher
                        .walker()
                        .for_each(Position::at(first), end, |raw| visit(part, V::assemble(raw)))
                }
            }
        });
        parts
    }

    /// Visits each matching block with an accumulator of its own, and returns them in ascending order.
    pub(crate) fn par_blocks<A: Send>(
        self,
        start: impl Fn() -> A,
        visit: impl Fn(&mut A, V::Item<'w>) + Sync,
    ) -> Vec<A> {
        let blocks = self.blocks();
        self.par_parts(&blocks, 1, start, visit)
    }

    /// Visits every item, on several threads. Worth it when the whole pass takes 50 µs or more.
    pub fn par_for_each(self, visit: impl Fn(V::Item<'w>) + Sync) {
        let blocks = self.blocks();
        let per_part = self.blocks_per_job(blocks.len());
        self.par_parts(&blocks, per_part, || (), |(), item| visit(item));
    }

    /// Folds every item into one value, on several threads.
    ///
    /// Each block of 64 slots is folded from `start()`, and the blocks' results are merged in
    /// ascending order, again from `start()`. So float sums have the same bits on any thread count.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Mass(f32);
    /// # let mut world = World::new();
    /// world.spawn_batch((0..1000).map(|_| Mass(0.5)));
    /// let total = world.read::<&Mass>().par_reduce(|| 0.0, |sum, mass| *sum += mass.0, |a, b| a + b);
    /// assert_eq!(total, 500.0);
    /// ```
    pub fn par_reduce<A: Send>(
        self,
        start: impl Fn() -> A,
        fold: impl Fn(&mut A, V::Item<'w>) + Sync,
        merge: impl FnMut(A, A) -> A,
    ) -> A {
        self.par_blocks(&start, fold).into_iter().fold(start(), merge)
    }
}
