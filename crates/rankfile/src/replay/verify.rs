//! Checks a user's simulation, by running copies side by side that must stay equal.

use std::fmt;
use std::time::Duration;

use crate::features::events;
use crate::state::Written;
use crate::value::Strictness;
use crate::world::PARTS;
use crate::{Checksum, Error, Rng, Schedule, Snapshot, World};

/// How many differences an error lists.
const LISTED: usize = 10;
/// A rollback starts at every this many ticks, and mispredicts up to as many.
const WINDOW: u64 = 4;
/// How often a state is read back to find a type with no stable checksum. A hash set of two items
/// keeps its order every other time.
const READINGS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Trial {
    Threads(usize),
    ResetScratch,
    Rollback,
    Reload,
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Threads(1) => f.write_str("a second run (look for hash-map order, clocks, addresses or statics)"),
            Self::Threads(count) => {
                write!(
                    f,
                    "a run on {count} threads (look for shared captures, or interior mutability)"
                )
            }
            Self::ResetScratch => f.write_str(
                "a run whose scratch resources were reset between ticks (look for one that is read before it is rebuilt)",
            ),
            Self::Rollback => f.write_str(
                "a run with mispredicted rollbacks (look for state outside the world, such as a captured counter)",
            ),
            Self::Reload => {
                f.write_str("a run that was saved and loaded (look for skipped fields, local data or captures)")
            }
        }
    }
}

/// Checks that a simulation is deterministic.
///
/// It compares a straight run, after every tick, with a second one, with runs on 2 and 8 threads,
/// with one that mispredicts and rolls back, and with one that is saved and loaded into new worlds.
/// If there are [scratch resources](crate::Resource), one more run resets them before each tick.
///
/// ```
/// # use rankfile::{prelude::*, Verify};
/// # use std::sync::atomic::{AtomicU32, Ordering};
/// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
/// struct Age { ticks: u32 }
///
/// let verdict = Verify::new(|| {
///     let (mut world, mut schedule) = (World::new(), Schedule::new());
///     world.spawn(Age { ticks: 0 });
///     let counter = AtomicU32::new(0); // A mistake: a rollback cannot rewind this.
///     schedule.add(&mut world, move |ages: Query<&mut Age>| {
///         ages.for_each(|age| age.ticks = counter.fetch_add(1, Ordering::Relaxed));
///     })?;
///     Ok((world, schedule))
/// })
/// .run();
/// assert!(verdict.unwrap_err().to_string().contains("0v1 Age.ticks"));
/// ```
#[must_use = "nothing is checked until `run`"]
pub struct Verify<'a> {
    setup: Box<dyn Fn() -> Result<(World, Schedule), Error> + 'a>,
    inputs: Box<dyn Fn(&mut World, &mut Rng) + 'a>,
    ticks: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Inputs {
    True,
    Mispredicted,
}

struct Run {
    world: World,
    schedule: Schedule,
}

impl<'a> Verify<'a> {
    /// Checks the simulation that `setup` builds. It is called several times, and must build the
    /// same one each time.
    pub fn new(setup: impl Fn() -> Result<(World, Schedule), Error> + 'a) -> Self {
        Self {
            setup: Box::new(setup),
            inputs: Box::new(|_, _| {}),
            ticks: 100,
        }
    }

    /// Sets how many ticks to run: 100 by default.
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks, ..self }
    }

    /// Sets the function that makes up each tick's inputs, from the generator that it is given.
    /// A mispredicted tick gets another generator.
    pub fn inputs(self, inputs: impl Fn(&mut World, &mut Rng) + 'a) -> Self {
        Self {
            inputs: Box::new(inputs),
            ..self
        }
    }

    fn start(&self, threads: usize) -> Result<Run, Error> {
        let (mut world, mut schedule) = (self.setup)()?;
        world.set_threads(threads);
        schedule.set_parallel_threshold(Duration::ZERO);
        Ok(Run { world, schedule })
    }

    fn step(&self, run: &mut Run, inputs: Inputs) -> Result<(), Error> {
        let seed = run.world.tick() << 1 | u64::from(inputs == Inputs::Mispredicted);
        (self.inputs)(&mut run.world, &mut Rng::new(seed));
        run.schedule.run(&mut run.world)
    }

    /// Runs the check, and returns the checksum after the last tick.
    ///
    /// # Errors
    /// [`Error::Diverged`] names the first tick and field that differ, and [`Error::LocalData`] a
    /// system whose parameters name local data. [`Error::SharedSystemName`] and
    /// [`Error::AbandonedReader`] tell of other schedules on the world. Any error of the straight run,
    /// or of saving it, is passed on.
    pub fn run(self) -> Result<Checksum, Error> {
        let mut straight = self.start(1)?;
        if let Some((system, data)) = straight.schedule.local_uses().next() {
            return Err(Error::LocalData {
                system: system.into(),
                data,
            });
        }
        check_roster(&straight.world)?;
        let trials = [
            Trial::Threads(1),
            Trial::Threads(2),
            Trial::Threads(8),
            Trial::ResetScratch,
            Trial::Rollback,
            Trial::Reload,
        ];
        let has_scratch = straight.world.store().resources().has_scratch();
        let trials = trials
            .into_iter()
            .filter(|&trial| has_scratch || trial != Trial::ResetScratch);
        let start = |trial| {
            Ok((
                trial,
                self.start(if let Trial::Threads(count) = trial { count } else { 1 })?,
            ))
        };
        let mut runs = trials.map(start).collect::<Result<Vec<_>, Error>>()?;
        let (mut snapshot, first) = (Snapshot::default(), straight.world.tick());
        runs.iter_mut()
            .try_for_each(|(trial, run)| compare(first, &mut straight, *trial, run))?;
        for done in 0..self.ticks {
            let tick = straight.world.tick();
            self.step(&mut straight, Inputs::True)?;
            for (trial, run) in &mut runs {
                if *trial == Trial::Rollback && done % WINDOW == 0 {
                    run.world.snapshot_into(&mut snapshot);
                    // What goes wrong in a tick that never happened is no error.
                    for _ in 0..=done / WINDOW % WINDOW {
                        _ = self.step(run, Inputs::Mispredicted);
                    }
                    run.world.restore(&snapshot)?;
                } else if *trial == Trial::Reload && (done.is_power_of_two() || done % 64 == 0) {
                    let save = run.world.save()?;
                    *run = self.start(1)?;
                    run.world.load(&save)?;
                } else if *trial == Trial::ResetScratch {
                    run.world.store_mut().resources_mut().reset_scratch();
                }
                let result = self.step(run, Inputs::True);
                compare(tick, &mut straight, *trial, run).and(result)?;
            }
        }
        check_roster(&straight.world)?;
        Ok(straight.world.checksum())
    }
}

fn compare(tick: u64, straight: &mut Run, trial: Trial, run: &mut Run) -> Result<(), Error> {
    let has_scratch = run.world.store().resources().has_scratch();
    let checksums_agree = straight.world.checksum() == run.world.checksum();
    // A checksum holds no names, so it takes two variants of an untagged enum for one.
    let (ours, theirs) = (
        Written::of(&mut straight.world, PARTS)?,
        Written::of(&mut run.world, PARTS)?,
    );
    if checksums_agree && ours.save().as_bytes() == theirs.save().as_bytes() {
        return Ok(());
    }
    let mut differences = ours.save().dump()?.diff(&theirs.save().dump()?);
    if checksums_agree && differences.is_empty() {
        return Ok(());
    }
    differences.truncate(LISTED);
    let unstable = (0..READINGS).find_map(|_| ours.read_back(Strictness::SameChecksum).err());
    let run = match unstable {
        Some(Error::Value { cause, .. }) => format!("a copy ({cause})"),
        // A mispredicted tick leaves its scratch data behind, which may show before a reset does.
        _ if trial == Trial::Rollback && has_scratch => {
            "a run with mispredicted rollbacks (look for a scratch resource that is read before it is rebuilt, \
             or for state outside the world)"
                .into()
        }
        _ => trial.to_string(),
    };
    Err(Error::Diverged { tick, run, differences })
}

/// Fails on a system name that two schedules share, and on a reader that no schedule runs.
fn check_roster(world: &World) -> Result<(), Error> {
    events::roster(world).mistakes().into_iter().next().map_or(Ok(()), Err)
}

impl fmt::Debug for Verify<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Verify")
            .field("ticks", &self.ticks)
            .finish_non_exhaustive()
    }
}
