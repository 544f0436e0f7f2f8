//! Running a schedule. Clocks decide only whether threads are used, never what is computed.
#![forbid(unsafe_code)]

use std::time::{Duration, Instant};

use super::stage::{Stage, Wave};
use super::{Purpose, Schedule, ScheduledSystem};
use crate::descriptor::reserve::reserving;
use crate::features::drawing::locals;
use crate::{Error, World};

/// How often systems too cheap to matter are timed, in runs.
const SAMPLE_EVERY: u64 = 32;
/// A system this slow is timed at every run, since reading the clock is nothing beside it.
const SLOW: Duration = Duration::from_micros(10);
/// Not every wasm target has a clock.
const HAS_CLOCK: bool = cfg!(not(target_family = "wasm"));

#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub threshold: Duration,
    pub profiling: bool,
    sampling: bool,
}

impl Schedule {
    /// Runs every stage once. For a simulation schedule, that is one tick.
    ///
    /// If a system panics, the world stays sound, the stage's commands are discarded and the tick
    /// is not counted.
    ///
    /// # Errors
    /// [`Error::Tick`] lists the systems that failed or lacked a resource, and what
    /// [`World::take_errors`] had to report. Everything else has run, and the tick is counted.
    pub fn run(&mut self, world: &mut World) -> Result<(), Error> {
        self.bind(world)?;
        let tick = world.tick();
        let errors = if self.purpose == Purpose::Presentation {
            let mut errors = self.run_stages(world);
            errors.extend(locals::take_refusal(world));
            errors
        } else {
            world.run_tick(|world| {
                let mut errors = self.run_stages(world);
                errors.extend(world.take_errors());
                errors
            })
        };
        if errors.is_empty() {
            Ok(())
        } else {
            Err(Error::Tick { tick, errors })
        }
    }

    pub(super) fn run_stages(&mut self, world: &mut World) -> Vec<Error> {
        if std::mem::replace(&mut self.interrupted, true) {
            for system in self.systems_mut() {
                system.discard();
            }
        }
        let pace = Pace {
            threshold: self.threshold,
            profiling: self.profiling,
            sampling: self.runs.is_multiple_of(SAMPLE_EVERY),
        };
        self.runs += 1;
        let mut errors = Vec::new();
        for stage in &mut self.stages {
            let pending = if stage.reserves_handles {
                reserving(world, |world| stage.run_waves(world, pace))
            } else {
                stage.run_waves(world, pace)
            };
            if pending {
                for seat in &stage.order {
                    errors.extend(stage.waves[seat.wave].systems[seat.position].end_stage(world));
                }
            }
        }
        self.interrupted = false;
        errors
    }
}

impl Stage {
    /// Returns whether any system has commands or an error waiting for the end of the stage.
    #[inline]
    fn run_waves(&mut self, world: &mut World, pace: Pace) -> bool {
        let mut pending = false;
        for wave in &mut self.waves {
            pending |= wave.run(world, pace);
        }
        pending
    }
}

impl Wave {
    /// Returns whether any system has commands or an error waiting for the end of the stage.
    fn run(&mut self, world: &mut World, pace: Pace) -> bool {
        let (mut total, mut longest) = (Duration::ZERO, Duration::ZERO);
        for system in &mut self.systems {
            if system.prepare(world) && system.cost >= SLOW / 10 {
                total += system.cost;
                longest = longest.max(system.cost);
            }
        }
        let may_share = cfg!(feature = "parallel") && self.systems.len() > 1;
        let timed = |system: &ScheduledSystem| {
            HAS_CLOCK && (pace.profiling || may_share && (pace.sampling || system.cost >= SLOW))
        };
        if self.systems[0].is_exclusive() {
            let system = &mut self.systems[0];
            measure(timed(system), system, |system| system.run_exclusive(world, pace));
        } else {
            let (threads, shares) = self.team.share(world);
            let jobs = self.systems.iter_mut().zip(shares);
            let work =
                |(system, share): (&mut ScheduledSystem, _)| measure(timed(system), system, |system| system.run(share));
            if may_share && total - longest >= pace.threshold {
                threads.for_each(jobs, work);
            } else {
                jobs.for_each(work);
            }
        }
        let mut pending = false;
        for system in &mut self.systems {
            pending |= system.end_wave(world);
        }
        pending
    }
}

#[inline(always)]
fn measure(timed: bool, system: &mut ScheduledSystem, run: impl FnOnce(&mut ScheduledSystem)) {
    if !system.due {
        return;
    }
    #[cfg(feature = "tracing")]
    let _span = tracing::info_span!("system", name = system.system.label()).entered();
    let start = timed.then(Instant::now);
    run(system);
    if let Some(start) = start {
        system.cost = start.elapsed();
    }
}
