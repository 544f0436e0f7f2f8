//! A game's own long jobs on rayon never hold up parallel work in a world.
#![cfg(feature = "parallel")]

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use crate::common::*;

/// Only keeps a failure from hanging.
const PATIENCE: Duration = Duration::from_secs(20);

/// A job that lasts until it is released, and the call that releases it. The call fails if the job gave up first.
fn long_job() -> (impl FnOnce() + Send, Sender<()>) {
    let (release, released) = channel();
    (move || _ = released.recv_timeout(PATIENCE), release)
}

#[test]
fn a_pass_ends_while_every_thread_of_the_global_pool_is_busy() {
    let threads = rayon_core::current_num_threads();
    let started = Arc::new(Barrier::new(threads + 1));
    let mut releases = Vec::new();
    for _ in 0..threads {
        let (job, release) = long_job();
        let started = started.clone();
        rayon_core::spawn(move || {
            started.wait();
            job();
        });
        releases.push(release);
    }
    started.wait();

    let mut world = World::new();
    world.spawn_batch((0..1000).map(Small));
    let count = world.read::<&Small>().par_reduce(|| 0, |n, _| *n += 1, |a, b| a + b);

    assert_eq!(count, 1000);
    for release in releases {
        release.send(()).expect("the pass waited for a long job");
    }
}

#[test]
fn a_pass_on_a_thread_of_the_games_pool_takes_up_none_of_that_pools_jobs() {
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| {
        let (job, release) = long_job();
        rayon_core::spawn(job);

        let mut world = World::new();
        world.set_threads(2);
        world.spawn_batch((0..65).map(Small));
        // Each thread takes one of the two blocks, and the caller is left to wait for the other.
        let caller = std::thread::current().id();
        let both_started = Barrier::new(2);
        world.read::<&Small>().par_for_each(|small| {
            if small.0.is_multiple_of(64) {
                both_started.wait();
                if std::thread::current().id() != caller {
                    std::thread::sleep(Duration::from_millis(50));
                }
            }
        });

        release.send(()).expect("the pass ran the long job");
    });
}
