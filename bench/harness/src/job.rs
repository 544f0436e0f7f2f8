//! One library's side of one row.

use crate::Digest;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// A world that is set up, the work to time on it, and a way to read its values.
pub struct Job<'w> {
    work: Box<dyn Work + 'w>,
    run: Run,
}

/// The run in progress.
#[derive(Default)]
pub struct Run {
    /// How many runs came before this one.
    pub tick: usize,
    untimed: Duration,
    witnessed: Vec<Digest>,
}

impl Run {
    /// Stops the clock while `work` runs.
    pub fn untimed<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let value = work();
        self.untimed += start.elapsed();
        value
    }

    /// Has a state compared that the rest of the run undoes. Only the first run evaluates `digest`.
    pub fn witness(&mut self, digest: impl FnOnce() -> Digest) {
        if self.tick == 0 {
            let digest = self.untimed(digest);
            self.witnessed.push(digest);
        }
    }
}

impl<'w> Job<'w> {
    /// A timed job. `digest` is called after the first run and after the last, and must change no value.
    pub fn new<S: 'w>(
        state: S,
        run: impl FnMut(&mut S, &mut Run) + 'w,
        digest: impl FnMut(&mut S) -> Digest + 'w,
    ) -> Self {
        Self {
            work: Box::new(Parts { state, run, digest }),
            run: Run::default(),
        }
    }

    /// A job for a memory row, which measures what building `state` left allocated.
    pub fn held<S: 'w>(state: S, digest: impl FnMut(&mut S) -> Digest + 'w) -> Self {
        crate::alloc::uncounted(|| Self::new(state, |_, _| {}, digest))
    }

    /// Runs the work `runs` times and returns the time on the clock.
    pub(crate) fn time(&mut self, runs: usize) -> Duration {
        self.run.untimed = Duration::ZERO;
        let start = Instant::now();
        for _ in 0..runs {
            self.work.run(&mut self.run);
            self.run.tick += 1;
        }
        start.elapsed().saturating_sub(self.run.untimed)
    }

    /// Adds the present values to those that will be compared.
    pub(crate) fn witness(&mut self) {
        self.run.witnessed.push(self.work.digest());
    }

    pub(crate) fn into_digests(self) -> Vec<Digest> {
        self.run.witnessed
    }
}

trait Work {
    fn run(&mut self, run: &mut Run);
    fn digest(&mut self) -> Digest;
}

struct Parts<S, R, D> {
    state: S,
    run: R,
    digest: D,
}

impl<S, R: FnMut(&mut S, &mut Run), D: FnMut(&mut S) -> Digest> Work for Parts<S, R, D> {
    fn run(&mut self, run: &mut Run) {
        (self.run)(&mut self.state, run);
        black_box(&mut self.state);
    }

    fn digest(&mut self) -> Digest {
        (self.digest)(&mut self.state)
    }
}
