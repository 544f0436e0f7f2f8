//! A schedule as a system of another, which binds, starts and stops it along with its own.
#![forbid(unsafe_code)]

use super::run::Pace;
use super::system::sealed::Outcome;
use super::system::{Body, Failure};
use super::{Purpose, Schedule};
use crate::{Error, System, SystemResult, World};

type Driver = dyn Fn(&mut World, &mut dyn FnMut(&mut World)) -> Option<Failure> + Send + Sync;

pub(super) struct Nested {
    pub schedule: Schedule,
    driver: Box<Driver>,
}

impl Schedule {
    /// Turns the schedule into an exclusive system, to run it several times within one tick of another, as the
    /// substeps of physics do. `driver` is given the world and a function that runs every stage once, counting no tick.
    ///
    /// The outer schedule reports its errors, and lends it its threshold and profiling.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// let (mut world, mut substep, mut schedule) = (World::new(), Schedule::new(), Schedule::new());
    /// substep.add(&mut world, |commands: &mut Commands| _ = commands.spawn(()))?;
    /// schedule.add(&mut world, substep.nested(|world, run| (0..4).for_each(|_| run(world))))?;
    ///
    /// schedule.run(&mut world)?;
    /// assert_eq!((world.len(), world.tick()), (4, 1));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    pub fn nested<R: SystemResult>(
        self,
        driver: impl Fn(&mut World, &mut dyn FnMut(&mut World)) -> R + Send + Sync + 'static,
    ) -> System {
        let nested = Nested {
            schedule: self,
            driver: Box::new(move |world, run| Outcome::failure(driver(world, run))),
        };
        System::new("nested schedule".into(), Body::Nested(Box::new(nested)))
    }
}

impl Nested {
    pub fn bind(&mut self, world: &mut World) -> Result<(), Error> {
        if self.schedule.purpose == Purpose::Presentation {
            let reason = "a presentation schedule cannot run inside a tick: run it between ticks".into();
            return Err(Error::Parameter { reason });
        }
        if let Some(mode) = self.schedule.phases.first_mode() {
            return Err(Error::Mode {
                mode: mode.into(),
                reason: "changes between ticks, so a nested schedule cannot have it: add it to the outer one",
            });
        }
        self.schedule.bind(world)
    }

    pub fn run(&mut self, world: &mut World, outer: Pace) -> Option<Failure> {
        let schedule = &mut self.schedule;
        (schedule.threshold, schedule.profiling) = (outer.threshold, outer.profiling);
        (self.driver)(world, &mut |world| {
            let errors = match schedule.bind(world) {
                Ok(()) => schedule.run_stages(world),
                Err(error) => vec![error],
            };
            for error in errors {
                world.queue_mut().report(error);
            }
        })
    }
}
