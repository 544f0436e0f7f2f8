//! The state rows. Each function here is a row's job, for any world that can do what it asks.

use super::frame::{FrameWorld, Frames, HEAT};
use crate::{Digest, Job, Plan, Seed};

/// The ticks that a rollback simulates again.
pub const ROLLBACK_TICKS: usize = 8;

/// Changes one component's value.
#[inline]
pub fn nudge(value: &mut [f32]) {
    value.iter_mut().for_each(|float| *float += 1.0);
}

/// The checksum that a world had at each tick. Checksums differ between libraries; how often they change does not.
#[derive(Default)]
pub struct Checksums(Vec<u128>);

impl Checksums {
    /// Notes the checksum after `tick`. Panics if that tick ran before and gave another.
    pub fn record(&mut self, tick: usize, checksum: u128) {
        match self.0.get(tick) {
            Some(&before) => assert_eq!(before, checksum, "tick {tick} went differently when it ran again"),
            None => self.0.push(checksum),
        }
    }

    /// Adds to `digest` how often the checksum changed.
    pub fn add_to(&self, mut digest: Digest) -> Digest {
        digest.number(
            "changes",
            self.0.windows(2).filter(|pair| pair[0] != pair[1]).count() as u64,
        );
        digest
    }
}

/// The job of `snapshot-100k`, for a `world` that holds the frame's seeds.
///
/// `nudge_all` applies [`nudge`] to every component of every entity. It precedes both halves of a run, untimed.
/// The one snapshot is reused.
pub fn snapshot<W: 'static, S: 'static>(
    world: W,
    snapshot: S,
    nudge_all: fn(&mut W),
    take: fn(&mut W, &mut S),
    restore: fn(&mut W, &S),
    digest: fn(&mut W) -> Digest,
) -> Job<'static> {
    Job::new(
        (world, snapshot),
        move |(world, snapshot), run| {
            run.untimed(|| nudge_all(world));
            take(world, snapshot);
            run.untimed(|| nudge_all(world));
            restore(world, snapshot);
        },
        move |(world, _)| digest(world),
    )
}

/// The job of `checksum-100k` and `snapshot-quiet-1m`: `change` runs untimed, then `checksum` timed.
///
/// In the first row, `change` applies [`nudge`] to every component of a world that holds the frame's seeds.
/// For the second, see [`Quiet`].
pub fn checksum<W: 'static>(
    world: W,
    change: fn(&mut W),
    checksum: fn(&mut W) -> u128,
    digest: fn(&mut W) -> Digest,
) -> Job<'static> {
    Job::new(
        (world, Checksums::default()),
        move |(world, checksums), run| {
            run.untimed(|| change(world));
            checksums.record(run.tick, checksum(world));
        },
        move |(world, checksums)| checksums.add_to(digest(world)),
    )
}

/// Frame entities of two kinds: one in a hundred has `Heat`, and the rest only `Pos` and `Vel`.
///
/// The job is [`checksum`]'s. The change is a [`nudge`] to the `Pos` of those with `Heat`; the timed part takes a
/// snapshot and a checksum. The row has no peers: it sets a reused snapshot and checksum against a full pass.
pub struct Quiet {
    pub seeds: Vec<Seed>,
}

impl Quiet {
    pub(crate) fn new(plan: Plan) -> Self {
        Self {
            seeds: Seed::many(plan.size, |index| if index % 100 == 0 { HEAT } else { 0 }),
        }
    }
}

/// The job of `save-100k`: a run saves to memory, and loads into a world that `empty` made, untimed.
pub fn save<W: FrameWorld>(
    frames: &Frames,
    empty: fn() -> W,
    save: fn(&mut W) -> Vec<u8>,
    load: fn(&mut W, &[u8]),
) -> Job<'_> {
    let mut world = empty();
    world.populate(&frames.seeds);
    Job::new(
        world,
        move |world, run| {
            let bytes = save(world);
            run.untimed(|| *world = empty());
            load(world, &bytes);
        },
        W::digest,
    )
}

/// A world that can go back to an earlier tick and hand out the same handles again.
pub trait RollbackWorld: FrameWorld {
    type Snapshot;

    fn snapshot(&mut self) -> Self::Snapshot;

    /// Overwrites an older snapshot.
    fn snapshot_into(&mut self, snapshot: &mut Self::Snapshot) {
        *snapshot = self.snapshot();
    }

    fn restore(&mut self, snapshot: &Self::Snapshot);

    /// Covers handles and values.
    fn checksum(&mut self) -> u128;
}

/// The job of `rollback-10k`. Run `n` restores the state before tick `n` and simulates eight ticks from there,
/// so the game gains one tick a run, as under a constant network delay.
pub fn rollback<W: RollbackWorld>(frames: &Frames, mut world: W) -> Job<'_> {
    let mut confirmed = world.populate(&frames.seeds);
    let mut handles = confirmed.clone();
    let mut ring: Vec<_> = (0..=ROLLBACK_TICKS).map(|_| world.snapshot()).collect();
    Job::new(
        (world, Checksums::default()),
        move |(world, checksums), run| {
            let (first, slots) = (run.tick, ring.len());
            run.untimed(|| handles.clone_from(&confirmed));
            world.restore(&ring[first % slots]);
            for tick in first..first + ROLLBACK_TICKS {
                world.change(&frames.ticks[tick], &mut handles);
                world.passes();
                world.snapshot_into(&mut ring[(tick + 1) % slots]);
                checksums.record(tick, world.checksum());
                if tick == first {
                    run.untimed(|| confirmed.clone_from(&handles));
                }
            }
        },
        |(world, checksums)| checksums.add_to(world.digest()),
    )
}
