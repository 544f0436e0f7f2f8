//! Schedules. The meaning of one is its declared order: systems share a wave only if neither can
//! tell that the other ran. The unsafe code is in `sharing`.

mod access;
mod conditions;
mod function;
mod gate;
mod mode;
mod nested;
mod param;
mod phases;
mod plugin;
mod print;
mod run;
mod scheduled;
#[allow(unsafe_code)]
mod sharing;
mod stage;
mod system;
mod timestep;

use std::sync::Arc;
use std::time::Duration;

pub use conditions::{every, on_event, run_once};
pub use mode::{EndsWith, Mode, in_mode};
pub use param::{Appeared, LocalCommands, Vanished};
pub use param::{EventReader, EventWriter, Memory, Res, ResMut, Spawner, SystemParam};
pub use param::{Param, ParamBuilder, Tick};
pub use phases::Phase;
use phases::Phases;
pub use plugin::Plugin;
use scheduled::ScheduledSystem;
pub use sharing::WorldAccess;
use stage::Stage;
pub use system::{IntoCondition, IntoSystem, System, SystemResult, script_pass};
pub use timestep::FixedTimestep;

use crate::base::Unique;
use crate::base::name::Name;
use crate::features::events::{self, Roster};
use crate::{Error, World};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Simulation,
    Presentation,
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
    phases: Phases,
    /// Those that have added their systems.
    plugins: Vec<Name>,
    purpose: Purpose,
    /// The world that the systems are bound to.
    world: Option<Unique>,
    /// That world's roster.
    roster: Roster,
    /// That world's `restore_id` when the systems were last started.
    restore_id: Unique,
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
            phases: Phases::new(),
            plugins: Vec::new(),
            purpose: Purpose::Simulation,
            world: None,
            roster: Roster::default(),
            restore_id: Unique::NONE,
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
            purpose: Purpose::Presentation,
            ..Self::new()
        }
    }

    /// Adds a system, or a tuple of them, to the last stage of the phase `main`; an exclusive one gets a stage of
    /// its own. Its readers start now.
    ///
    /// # Errors
    /// If its parameters conflict, its name is taken, it needs a name and has none, or it writes
    /// state in a presentation schedule.
    pub fn add<M>(&mut self, world: &mut World, system: impl IntoSystem<M>) -> Result<&mut Self, Error> {
        self.add_to_phase(world, self.phases.main(), system.into_system())
    }

    /// As [`add`](Self::add), at the end of another phase.
    ///
    /// # Errors
    /// As for `add`, and if the phase has not been declared.
    pub fn add_in<M>(
        &mut self,
        world: &mut World,
        phase: &str,
        system: impl IntoSystem<M>,
    ) -> Result<&mut Self, Error> {
        let system = system.into_system();
        let (phase, _) = self.phases.find(phase, || format!("the system `{}`", system.label()))?;
        self.add_to_phase(world, phase, system)
    }

    fn add_to_phase(&mut self, world: &mut World, phase: usize, system: System) -> Result<&mut Self, Error> {
        self.bind(world)?;
        let mut added = Vec::new();
        gate::flatten(system, None, &mut added);
        self.check_names(&added)?;
        for scheduled in &mut added {
            scheduled.bind(world, self.purpose)?;
        }
        for mut scheduled in added {
            scheduled.start(world);
            if scheduled.is_exclusive() || self.last_stage(phase).is_none_or(|last| last.is_exclusive()) {
                self.end_stage(phase);
            }
            self.last_stage(phase)
                .expect("a stage was just ensured")
                .push(scheduled);
        }
        Ok(self)
    }

    fn check_names(&self, added: &[ScheduledSystem]) -> Result<(), Error> {
        let mut known = with_nested(self.systems());
        for new in with_nested(added.iter()) {
            if new.system.name.is_some() && known.iter().any(|known| known.system.name == new.system.name) {
                return Err(new.system.failure(Error::InvalidName {
                    name: new.system.label().into(),
                    reason: "another system in the schedule has it, and a name keys a system's state",
                }));
            }
            known.push(new);
        }
        Ok(())
    }

    /// Declares a phase: a named stage, to which any part of a program can add systems with [`add_in`](Self::add_in).
    /// It runs after those declared before it, unless the [`Phase`] says where. Declaring it again only checks that.
    ///
    /// # Errors
    /// If it is placed by a phase that has not been declared, or its place would close a cycle.
    pub fn add_phase(&mut self, phase: impl Into<Phase>) -> Result<&mut Self, Error> {
        self.phases.declare(&phase.into())?;
        Ok(self)
    }

    /// Ends the last stage of the phase `main`, so that later systems see what its commands did.
    pub fn next_stage(&mut self) -> &mut Self {
        self.end_stage(self.phases.main());
        self
    }

    fn last_stage(&mut self, phase: usize) -> Option<&mut Stage> {
        self.stages[self.phases.stages(phase)].last_mut()
    }

    fn end_stage(&mut self, phase: usize) {
        if self.last_stage(phase).is_none_or(|last| !last.is_empty()) {
            self.stages.insert(self.phases.add_stage(phase), Stage::default());
        }
    }

    /// Removes the system that was given this name, with its memory and what its readers have yet to see. A tuple or
    /// a nested schedule goes with all of its systems.
    ///
    /// # Errors
    /// If there is none.
    pub fn remove(&mut self, world: &mut World, name: &str) -> Result<(), Error> {
        self.bind(world)?;
        let is_it = |scheduled: &ScheduledSystem| scheduled.system.name.as_deref() == Some(name);
        let Some(first) = self.stages.iter().position(|stage| stage.systems().any(is_it)) else {
            return Err(Error::unknown(
                "system",
                name,
                self.systems().filter_map(|scheduled| scheduled.system.name.as_deref()),
            ));
        };
        let mut gone: Vec<ScheduledSystem> = Vec::new();
        for stage in &mut self.stages[first..] {
            for system in stage.take() {
                if is_it(&system) || gone.iter().any(|gate| gate.is_gate_of(&system)) {
                    gone.push(system);
                } else {
                    stage.push(system);
                }
            }
        }
        for mut system in gone {
            system.stop(world);
        }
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

    /// Each system's name and the time that its last measured run took, in the order in which they run.
    pub fn timings(&self) -> impl Iterator<Item = (&str, Duration)> {
        with_nested(self.systems())
            .into_iter()
            .filter(|scheduled| scheduled.opens.is_none())
            .map(|scheduled| (scheduled.system.label(), scheduled.cost))
    }

    /// Each system that names local data in its parameters, with the name of that data.
    pub(crate) fn local_uses(&self) -> impl Iterator<Item = (&str, &'static str)> {
        with_nested(self.systems()).into_iter().flat_map(|scheduled| {
            scheduled
                .locals
                .iter()
                .map(|local| (scheduled.system.label(), local.as_str()))
        })
    }

    fn systems(&self) -> impl Iterator<Item = &ScheduledSystem> {
        self.stages.iter().flat_map(Stage::systems)
    }

    fn systems_mut(&mut self) -> impl Iterator<Item = &mut ScheduledSystem> {
        self.stages.iter_mut().flat_map(Stage::systems_mut)
    }

    /// Binds all systems to `world`, if they were last used with another.
    #[inline]
    fn bind(&mut self, world: &mut World) -> Result<(), Error> {
        if self.world != Some(world.id()) {
            self.rebind(world)?;
        } else if self.restore_id != world.store().slots().restore_id() {
            // A restored state may be older than a reader, which must not wait for its turn to start.
            self.start(world);
        }
        Ok(())
    }

    fn start(&mut self, world: &mut World) {
        for system in self.systems_mut() {
            system.start(world);
        }
        self.restore_id = world.store().slots().restore_id();
    }

    #[cold]
    fn rebind(&mut self, world: &mut World) -> Result<(), Error> {
        self.world = None;
        for stage in &mut self.stages {
            let mut systems = stage.take();
            let bound = systems
                .iter_mut()
                .try_for_each(|system| system.bind(world, self.purpose));
            if bound.is_err() {
                // Accesses to two worlds cannot be compared; all are made anew before the next run.
                for system in &mut systems {
                    system.access = Arc::default();
                }
            }
            stage.extend(systems);
            bound?;
        }
        self.start(world);
        self.world = Some(world.id());
        self.roster = events::roster(world).clone();
        Ok(())
    }
}

/// Each system, followed by those that are nested in it.
fn with_nested<'a>(systems: impl Iterator<Item = &'a ScheduledSystem>) -> Vec<&'a ScheduledSystem> {
    let mut all = Vec::new();
    for system in systems {
        all.push(system);
        if let Some(nested) = system.nested() {
            all.extend(with_nested(nested.systems()));
        }
    }
    all
}

impl Default for Schedule {
    fn default() -> Self {
        Self::new()
    }
}
