//! The state rows. Each function here is a row's job, for any world that can do what it asks.

use super::frame::{FrameWorld, Frames, HEAT};
use crate::rng::Rng;
use crate::{Digest, Job, Plan, Seed};

/// The ticks that a rollback simulates again.
pub const ROLLBACK_TICKS: usize = 8;

/// The snapshots that `memory-history` keeps, which are as many as a default match does.
pub const HISTORY_TICKS: usize = 43;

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
    /// In `snapshot-random-1m`, where none has `Heat`: the seeds whose `Pos` changes.
    pub picks: Vec<usize>,
}

impl Quiet {
    pub(crate) fn new(plan: Plan) -> Self {
        Self {
            seeds: Seed::many(plan.size, |index| if index % 100 == 0 { HEAT } else { 0 }),
            picks: Vec::new(),
        }
    }

    pub(crate) fn random(plan: Plan) -> Self {
        Self {
            seeds: Seed::many(plan.size, |_| 0),
            picks: Rng::new("quiet").pick(plan.size, plan.size / 100),
        }
    }

    /// For `memory-history`, in which the change happens [`HISTORY_TICKS`] times.
    pub(crate) fn with_movers_last(plan: Plan) -> Self {
        let resting = plan.size / 101 * 100;
        Self {
            seeds: Seed::many(plan.size, |index| if index < resting { 0 } else { HEAT }),
            picks: Vec::new(),
        }
    }
}

/// A map of random tiles, and the tile to which each run adds one.
pub struct TileMap {
    pub tiles: Vec<u16>,
    writes: Vec<usize>,
}

impl TileMap {
    pub(crate) fn new(plan: Plan) -> Self {
        let mut rng = Rng::new("tiles");
        Self {
            tiles: (0..plan.size).map(|_| rng.below(16) as u16).collect(),
            writes: (0..plan.runs()).map(|_| rng.below(plan.size)).collect(),
        }
    }

    /// The job of `paged-map`. `tick` adds one to a tile, takes a snapshot in place of an older one, and returns a checksum.
    pub fn job<W: 'static>(&self, world: W, tick: fn(&mut W, usize) -> u128, tiles: fn(&W) -> Vec<u16>) -> Job<'_> {
        Job::new(
            (world, Checksums::default()),
            move |(world, checksums), run| checksums.record(run.tick, tick(world, self.writes[run.tick])),
            move |(world, checksums)| {
                checksums.add_to(Digest::of(|digest| {
                    for (index, tile) in (0..).zip(tiles(world)) {
                        digest.number("tile", index << 16 | u64::from(tile));
                    }
                }))
            },
        )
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
