//! Schedules. The meaning of one is its declared order: systems share a wave only if neither can
//! tell that the other ran. The unsafe code is in `lease`.

#[allow(unsafe_code)]
mod lease;
mod param;
mod print;
mod run;
mod system;
mod timestep;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use param::{BACKLOG, MEMORY};
pub use param::{EventReader, EventWriter, Memory, Res, ResMut, SystemParam};
pub use system::{IntoCondition, IntoSystem, System, SystemResult, script_pass};
pub use timestep::FixedTimestep;

use crate::world::Roster;
use crate::{Error, World};
use lease::Team;
use system::Bound;

/// Systems that can all run at once.
#[derive(Default)]
struct Wave {
    systems: Vec<Bound>,
    team: Team,
}

#[derive(Default)]
struct Stage {
    waves: Vec<Wave>,
    /// Each system's wave and its position there, in the order declared.
    order: Vec<(usize, usize)>,
}

impl Stage {
    fn systems(&self) -> impl Iterator<Item = &Bound> {
        self.order
            .iter()
            .map(|&(wave, position)| &self.waves[wave].systems[position])
    }

    fn is_exclusive(&self) -> bool {
        self.systems().next().is_some_and(|first| first.is_exclusive())
    }

    /// Puts a system in the first wave after all those that it conflicts with.
    fn push(&mut self, system: Bound) {
        let blocks = |wave: &Wave| wave.systems.iter().any(|earlier| earlier.conflict(&system).is_some());
        let index = self.waves.iter().rposition(blocks).map_or(0, |last| last + 1);
        if index == self.waves.len() {
            self.waves.push(Wave::default());
        }
        let wave = &mut self.waves[index];
        self.order.push((index, wave.systems.len()));
        wave.team.join(system.claim.clone());
        wave.systems.push(system);
    }

    /// Takes the systems out, in the order declared.
    fn take(&mut self) -> Vec<Bound> {
        let Self { waves, order } = std::mem::take(self);
        let mut waves: Vec<_> = waves.into_iter().map(|wave| wave.systems.into_iter()).collect();
        order.into_iter().filter_map(|(wave, _)| waves[wave].next()).collect()
    }
}

/// Stages of systems, which run as if one after another in the order added.
///
/// Commands apply at the end of each stage, in system order. Systems that do not conflict run on
/// several threads when that saves time, and the result is the same bit for bit.
///
/// ```
/// # use rankfile::prelude::*;
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Pos(f32);
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Vel(f32);
/// fn advance(bodies: Query<(&mut Pos, &Vel)>) {
///     bodies.for_each(|(pos, vel)| pos.0 += vel.0);
/// }
///
/// fn cull(bodies: Query<(Entity, &Pos)>, commands: &mut Commands) {
///     for (entity, _) in bodies.iter().filter(|(_, pos)| pos.0 > 1.5) {
///         commands.despawn(entity);
///     }
/// }
///
/// let mut world = World::new();
/// let mut schedule = Schedule::new();
/// schedule.add(&mut world, advance)?.add(&mut world, cull)?;
///
/// world.spawn((Pos(0.0), Vel(1.0)));
/// schedule.run(&mut world)?;
/// schedule.run(&mut world)?;
/// assert!(world.is_empty() && world.tick() == 2);
/// # Ok::<(), rankfile::Error>(())
/// ```
///
/// Displaying a schedule shows what runs together, and which access keeps two systems apart.
pub struct Schedule {
    stages: Vec<Stage>,
    presentation: bool,
    /// The world that the systems are bound to.
    world: Option<u64>,
    /// That world's roster.
    roster: Roster,
    /// That world's era when the systems were last started.
    era: u64,
    threshold: Duration,
    profiling: bool,
    runs: u64,
    /// Set during a run, so that the next one knows if this one panicked.
    interrupted: bool,
}

impl Schedule {
    /// An empty simulation schedule.
    pub fn new() -> Self {
        let threshold = Duration::from_micros(40);
        Self {
            stages: Vec::new(),
            presentation: false,
            world: None,
            roster: Roster::default(),
            era: 0,
            threshold,
            profiling: false,
            runs: 0,
            interrupted: false,
        }
    }

    /// An empty schedule for drawing and sound. Its systems can read anything and write only local
    /// data, so they cannot disturb the simulation, and running it is not a tick.
    ///
    /// Its memory and readers are not state, and see restored values as changed.
    pub fn presentation() -> Self {
        Self {
            presentation: true,
            ..Self::new()
        }
    }

    /// Adds a system to the last stage; an exclusive one gets a stage of its own. Its readers
    /// start now.
    ///
    /// # Errors
    /// If its parameters conflict, its name is taken, it needs a name and has none, or it writes
    /// state in a presentation schedule.
    pub fn add<M>(&mut self, world: &mut World, system: impl IntoSystem<M>) -> Result<&mut Self, Error> {
        self.bind(world)?;
        let system = system.into_system();
        if system.name.is_some() && self.systems().any(|known| known.system.name == system.name) {
            let reason = "another system in the schedule has it, and a name keys a system's state";
            return Err(system.failure(Error::InvalidName {
                name: system.label().into(),
                reason,
            }));
        }
        let mut bound = Bound::new(system);
        bound.bind(world, self.presentation)?;
        bound.start(world);
        if self.stages.last().is_none_or(|last| last.is_exclusive()) || bound.is_exclusive() {
            self.next_stage();
        }
        self.stages.last_mut().expect("a stage was just ensured").push(bound);
        Ok(self)
    }

    /// Ends the last stage, so that later systems see what its commands did.
    pub fn next_stage(&mut self) -> &mut Self {
        if self.stages.last().is_none_or(|last| !last.order.is_empty()) {
            self.stages.push(Stage::default());
        }
        self
    }

    /// Removes the system that was given this name, with its memory and its readers' backlogs.
    ///
    /// # Errors
    /// If there is none.
    pub fn remove(&mut self, world: &mut World, name: &str) -> Result<(), Error> {
        self.bind(world)?;
        let is_it = |bound: &Bound| bound.system.name.as_deref() == Some(name);
        let Some(stage) = self.stages.iter().position(|stage| stage.systems().any(is_it)) else {
            return Err(Error::unknown(
                "system",
                name,
                self.systems().filter_map(|bound| bound.system.name.as_deref()),
            ));
        };
        let (gone, kept): (Vec<_>, Vec<_>) = self.stages[stage].take().into_iter().partition(is_it);
        kept.into_iter().for_each(|bound| self.stages[stage].push(bound));
        gone.into_iter().for_each(|mut bound| bound.stop(world));
        Ok(())
    }

    /// Sets how much time threads must promise to save before a wave of systems uses them: 40 µs by
    /// default. Zero always uses them, which is for tests.
    pub fn set_parallel_threshold(&mut self, threshold: Duration) {
        self.threshold = threshold;
    }

    /// Times every run of every system, for [`timings`](Self::timings). It has no effect on wasm.
    pub fn set_profiling(&mut self, on: bool) {
        self.profiling = on;
    }

    /// Each system's name and the time that its last measured run took, in the order added.
    pub fn timings(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.systems().map(|bound| (bound.system.label(), bound.cost))
    }

    /// Each system that names local data in its parameters, with the name of that data.
    pub(crate) fn local_uses(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.systems()
            .flat_map(|bound| bound.locals.iter().map(|local| (bound.system.label(), local.as_str())))
    }

    fn systems(&self) -> impl Iterator<Item = &Bound> {
        self.stages.iter().flat_map(Stage::systems)
    }

    /// Binds all systems to `world`, if they were last used with another.
    #[inline]
    fn bind(&mut self, world: &mut World) -> Result<(), Error> {
        if self.world != Some(world.id) {
            self.rebind(world)?;
        } else if self.era != world.store.slots.era() {
            // A restored state may be older than a reader, which must not wait for its turn to start.
            self.start(world);
        }
        Ok(())
    }

    fn start(&mut self, world: &mut World) {
        let systems = self
            .stages
            .iter_mut()
            .flat_map(|stage| &mut stage.waves)
            .flat_map(|wave| &mut wave.systems);
        systems.for_each(|system| system.start(world));
        self.era = world.store.slots.era();
    }

    #[cold]
    fn rebind(&mut self, world: &mut World) -> Result<(), Error> {
        self.world = None;
        for stage in &mut self.stages {
            let mut systems = stage.take();
            let bound = systems
                .iter_mut()
                .try_for_each(|system| system.bind(world, self.presentation));
            if bound.is_err() {
                // Claims on two worlds cannot be compared; all are made anew before the next run.
                systems.iter_mut().for_each(|system| system.claim = Arc::default());
            }
            systems.into_iter().for_each(|system| stage.push(system));
            bound?;
        }
        self.start(world);
        self.world = Some(world.id);
        self.roster = world.roster.clone();
        Ok(())
    }
}

impl Default for Schedule {
    fn default() -> Self {
        Self::new()
    }
}
