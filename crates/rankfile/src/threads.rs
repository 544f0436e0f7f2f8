//! Where parallel work runs. The thread count changes speed, never results.
#![forbid(unsafe_code)]

/// By default, the global pool.
#[derive(Default)]
pub(crate) struct Threads {
    #[cfg(feature = "parallel")]
    choice: Choice,
}

#[cfg(feature = "parallel")]
#[derive(Default)]
enum Choice {
    #[default]
    Global,
    Serial,
    Own(rayon_core::ThreadPool),
}

#[cfg(feature = "parallel")]
impl Threads {
    pub fn new(count: usize) -> Self {
        let own = |count| rayon_core::ThreadPoolBuilder::new().num_threads(count).build();
        let choice = match count {
            0 => Choice::Global,
            1 => Choice::Serial,
            // A platform without threads gets the same results from one.
            _ => own(count).map_or(Choice::Serial, Choice::Own),
        };
        Self { choice }
    }

    pub fn count(&self) -> usize {
        match &self.choice {
            Choice::Global => rayon_core::current_num_threads(),
            Choice::Serial => 1,
            Choice::Own(pool) => pool.current_num_threads(),
        }
    }

    /// Runs `work` on every job, in any order. The calling thread takes part, so that the work
    /// starts before any other thread has woken.
    pub fn for_each<T: Send>(&self, jobs: impl ExactSizeIterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        let helpers = self.count().min(jobs.len()).saturating_sub(1);
        if helpers == 0 {
            return jobs.for_each(work);
        }
        let jobs = std::sync::Mutex::new(jobs);
        let next = || jobs.lock().ok()?.next();
        let drain = || std::iter::from_fn(next).for_each(&work);
        fn share<'s>(scope: &rayon_core::Scope<'s>, helpers: usize, drain: &'s (impl Fn() + Sync)) {
            (0..helpers).for_each(|_| scope.spawn(|_| drain()));
            drain();
        }
        match &self.choice {
            Choice::Own(pool) => pool.in_place_scope(|scope| share(scope, helpers, &drain)),
            _ => rayon_core::in_place_scope(|scope| share(scope, helpers, &drain)),
        }
    }
}

#[cfg(not(feature = "parallel"))]
impl Threads {
    pub fn new(_count: usize) -> Self {
        Self {}
    }

    pub fn count(&self) -> usize {
        1
    }

    pub fn for_each<T: Send>(&self, jobs: impl ExactSizeIterator<Item = T> + Send, work: impl Fn(T) + Sync) {
        jobs.for_each(work);
    }
}
