//! The simulation's world, as a resource of Bevy's.

use std::fmt;
use std::time::Duration;

use bevy_ecs::resource::Resource;
use bevy_time::{Fixed, Time};
use rankfile::{Schedule, World};

/// The resource that holds the simulation. Any Bevy system may read it. During a match between machines, leave its
/// state to the session.
#[derive(Resource)]
pub struct Simulation {
    /// Its entities and resources.
    pub world: World,
    /// What one tick runs.
    pub schedule: Schedule,
    /// The fixed clock's time at the last step that ran a tick.
    pub(crate) moved_at: Option<Duration>,
}

impl Simulation {
    /// It stands still until there is a [`Match`](crate::Match).
    pub fn new(world: World, schedule: Schedule) -> Self {
        Self {
            world,
            schedule,
            moved_at: None,
        }
    }

    /// How far to draw between the two values of [`Interpolated`](rankfile::Interpolated), from 0 to 1. It is 1 if the last
    /// fixed step ran no tick, so that a world that waits stands still.
    pub fn fraction(&self, clock: &Time<Fixed>) -> f32 {
        if self.moved_at == Some(clock.elapsed()) {
            clock.overstep_fraction()
        } else {
            1.0
        }
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation")
            .field("world", &self.world)
            .finish_non_exhaustive()
    }
}
