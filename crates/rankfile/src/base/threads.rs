//! Where parallel work runs. The thread count changes speed, never results.
//!
//! A rayon scope ends only when each of its tasks has had a thread. So the work stays off the game's
//! own pools, where it would queue behind jobs of any length.

#[cfg(feature = "parallel")]
pub(crate) use pooled::Threads;
#[cfg(not(feature = "parallel"))]
pub(crate) use serial::Threads;

#[cfg(feature = "parallel")]
mod pooled {
    use std::sync::{LazyLock, Mutex};

    use rayon_core::{ThreadPool, ThreadPoolBuilder};

    /// It takes its size from rayon, so that a program which limits rayon limits this pool too.
    static SHARED_POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| start_pool(rayon_core::current_num_threads()));

    /// Gives no pool for one thread, nor on a platform without threads. The caller then does all the work.
    fn start_pool(count: usize) -> Option<ThreadPool> {
        if count == 1 {
            return None;
        }
        let builder = ThreadPoolBuilder::new().thread_name(|index| format!("rankfile-{index}"));
        builder.num_threads(count).build().ok()
    }

    #[derive(Default)]
    pub(crate) enum Threads {
        /// One pool for all worlds that have no thread count of their own.
        #[default]
        Shared,
        Serial,
        Own(ThreadPool),
    }

    impl Threads {
        pub fn new(count: usize) -> Self {
            if count == 0 {
                return Self::Shared;
            }
            start_pool(count).map_or(Self::Serial, Self::Own)
        }

        fn pool(&self) -> Option<&ThreadPool> {
            match self {
                Self::Shared => SHARED_POOL.as_ref(),
                Self::Serial => None,
                Self::Own(pool) => Some(pool),
            }
        }

        pub fn count(&self) -> usize {
            self.pool().map_or(1, ThreadPool::current_num_threads)
        }

        /// Runs `work` on every job, in any order. The calling thread takes part, so that the work
        /// starts before any other thread has woken.
        pub fn for_each<T: Send>(&self, jobs: impl ExactSizeIterator<Item = T> + Send, work: impl Fn(T) + Sync) {
            let threads = self.count().min(jobs.len());
            match self.pool() {
                Some(pool) if threads > 1 => {
                    let jobs = Mutex::new(jobs);
                    let next_job = || jobs.lock().ok()?.next();
                    run_on_threads(pool, threads, &|| {
                        while let Some(job) = next_job() {
                            work(job);
                        }
                    });
                }
                _ => jobs.for_each(work),
            }
        }
    }

    /// Calls `task` once on each of `threads` threads, of which the caller is one.
    fn run_on_threads(pool: &ThreadPool, threads: usize, task: &(dyn Fn() + Sync)) {
        let in_another_pool = rayon_core::current_thread_index().is_some() && pool.current_thread_index().is_none();
        if !in_another_pool {
            return run_in_scope(pool, threads, task);
        }
        // A rayon thread that waits for a scope takes up its own pool's jobs meanwhile, and finishes them
        // first. So a plain thread waits in its place.
        std::thread::scope(|scope| {
            let stand_in = scope.spawn(|| run_in_scope(pool, threads - 1, task));
            task();
            if let Err(panic) = stand_in.join() {
                std::panic::resume_unwind(panic);
            }
        });
    }

    fn run_in_scope(pool: &ThreadPool, threads: usize, task: &(dyn Fn() + Sync)) {
        pool.in_place_scope(|scope| {
            for _ in 1..threads {
                scope.spawn(|_| task());
            }
            task();
        });
    }
}

#[cfg(not(feature = "parallel"))]
mod serial {
    #[derive(Default)]
    pub(crate) struct Threads {}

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
}
