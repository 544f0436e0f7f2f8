//! Modes. All that a change of mode depends on lies in the resource `Mode<M>`, and it is carried out by ordinary systems
//! in two phases at the start of the tick, so a rollback needs nothing more.
#![forbid(unsafe_code)]

use serde::{Deserialize, Serialize};

use super::conditions::erased;
use super::phases::Label;
use super::system::sealed::Condition;
use super::{Param, ParamBuilder, Purpose, Schedule, WorldAccess};
use crate::base::name::{Name, bare_name};
use crate::{
    Component, ComponentSpec, Entity, Error, IntoCondition, IntoSystem, Res, Resource, ResourceSpec, State, System,
    Tick, World, Writable,
};

/// The resource that says which `M` a game is in, such as the lobby, play or the result. It is state.
/// [`Schedule::add_mode`] inserts it.
///
/// ```
/// # use rankfile::{EndsWith, Mode, in_mode, prelude::*};
/// #[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
/// enum Game { Lobby, Playing }
///
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// schedule.add_mode(&mut world, Game::Lobby)?;
/// schedule.on_enter(&mut world, Game::Lobby, |commands: &mut Commands| {
///     commands.spawn(EndsWith(Game::Lobby));
/// })?;
/// let start = |mut mode: ResMut<Mode<Game>>| mode.set(Game::Playing);
/// schedule.add(&mut world, start.run_if(in_mode(Game::Lobby)))?;
///
/// schedule.run(&mut world)?;
/// assert_eq!(world.len(), 1);
/// schedule.run(&mut world)?;
/// assert!(world.is_empty() && *world.resource::<Mode<Game>>()?.get() == Game::Playing);
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mode<M> {
    current: M,
    /// `None` until the first mode has been entered.
    entered_at: Option<u64>,
    next: Option<M>,
}

impl<M> Mode<M> {
    fn new(first: M) -> Self {
        Self {
            current: first,
            entered_at: None,
            next: None,
        }
    }

    /// The present mode.
    pub fn get(&self) -> &M {
        &self.current
    }

    /// Asks for a change at the start of the next tick. The last call wins. Asking for the present mode leaves it and
    /// enters it again. The first mode always gets its tick, so a call before that takes effect after it.
    pub fn set(&mut self, next: M) {
        self.next = Some(next);
    }

    /// The first tick of the present mode, or 0 if no tick has run yet.
    pub fn entered_at(&self) -> u64 {
        self.entered_at.unwrap_or(0)
    }

    fn is_leaving(&self) -> bool {
        self.entered_at.is_some() && self.next.is_some()
    }
}

impl<M: State> Resource for Mode<M> {
    fn spec() -> ResourceSpec<Self> {
        ResourceSpec::state(bare_name::<Self>(), None)
    }
}

/// A component whose entity is despawned when this mode is left, even if it is disabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EndsWith<M>(pub M);

impl<M: State> Component for EndsWith<M> {
    fn spec() -> ComponentSpec<Self> {
        ComponentSpec::state(bare_name::<Self>(), None)
    }
}

#[diagnostic::do_not_recommend]
impl<M: State> Writable for EndsWith<M> {}

/// A run condition that holds in one [`Mode`].
pub fn in_mode<M: State + PartialEq>(mode: M) -> impl IntoCondition<()> {
    erased(move |Added(present): Added<M>| present.current == mode)
}

/// `Res<Mode<M>>`, with an error that says how a mode is added.
struct Added<'w, M>(Res<'w, Mode<M>>);

impl<M: State> Param for Added<'_, M> {
    type Kept = <Res<'static, Mode<M>> as Param>::Kept;
    type Item<'w> = Added<'w, M>;

    fn bind(builder: &mut ParamBuilder<'_>) -> Result<Self::Kept, Error> {
        Res::<Mode<M>>::bind(builder)
    }

    fn before(kept: &mut Self::Kept, world: &mut World) -> Result<(), Error> {
        Res::<Mode<M>>::before(kept, world).map_err(|_| not_added::<M>())
    }

    fn fetch<'w>(kept: &'w mut Self::Kept, share: &mut WorldAccess<'w>) -> Self::Item<'w> {
        Added(Res::<Mode<M>>::fetch(kept, share))
    }
}

fn not_added<M>() -> Error {
    Error::Mode {
        mode: bare_name::<Mode<M>>(),
        reason: "has not been added: call `add_mode` on the simulation's schedule first",
    }
}

/// Makes a mode's types known to a world, and returns its name.
fn register<M: State>(world: &mut World) -> Result<Name, Error> {
    world.register_resource::<Mode<M>>()?;
    world.register::<EndsWith<M>>()?;
    Ok(Name::new(&bare_name::<Mode<M>>()))
}

/// What happens between the systems of the mode that is left and those of the one that is entered.
fn change<M: State + PartialEq>(world: &mut World, first: &M) -> Result<(), Error> {
    if world.resource::<Mode<M>>().is_err() {
        // A save or a snapshot from before the mode was added has none.
        register::<M>(world)?;
        world.insert_resource(Mode::new(first.clone()));
    }
    let (mode, tick) = (world.resource::<Mode<M>>()?, world.tick());
    if mode.entered_at.is_none() {
        world.resource_mut::<Mode<M>>()?.entered_at = Some(tick);
    } else if mode.is_leaving() {
        let holders = world.read::<(Entity, &EndsWith<M>)>().include_disabled();
        let ending = holders.into_iter().filter(|(_, ends_with)| ends_with.0 == mode.current);
        for entity in ending.map(|(entity, _)| entity).collect::<Vec<_>>() {
            if world.contains(entity) {
                world.despawn(entity)?;
            }
        }
        let mode = world.resource_mut::<Mode<M>>()?;
        if let Some(next) = mode.next.take() {
            (mode.current, mode.entered_at) = (next, Some(tick));
        }
    }
    Ok(())
}

impl Schedule {
    /// Gives the world a [`Mode<M>`], which the next tick enters as `first`, and has this schedule change it at the start
    /// of each tick. A world that has one keeps it. Adding a mode again does nothing.
    ///
    /// # Errors
    /// If this is a presentation schedule, or the type of another mode has the same bare name.
    pub fn add_mode<M: State + PartialEq>(&mut self, world: &mut World, first: M) -> Result<&mut Self, Error> {
        if self.purpose == Purpose::Presentation {
            return Err(Error::Mode {
                mode: bare_name::<Mode<M>>(),
                reason: "is state, which a presentation schedule cannot change: add it to the simulation's",
            });
        }
        self.bind(world)?;
        let name = register::<M>(world)?;
        if self.phases.position(Label::Enter(name)).is_some() {
            return Ok(self);
        }
        if world.resource::<Mode<M>>().is_err() {
            world.insert_resource(Mode::new(first.clone()));
        }
        let system = (move |world: &mut World| change(world, &first)).into_system();
        let phase = self.phases.declare_mode(name);
        self.add_to_phase(world, phase, System::new(format!("change of {name}"), system.body))
    }

    /// Adds a system that runs when `mode` has been entered, before all phases of that tick.
    ///
    /// # Errors
    /// As for [`add`](Self::add), and unless [`add_mode`](Self::add_mode) came first.
    pub fn on_enter<M: State + PartialEq, S>(
        &mut self,
        world: &mut World,
        mode: M,
        system: impl IntoSystem<S>,
    ) -> Result<&mut Self, Error> {
        let is_entered =
            move |Added(present): Added<M>, tick: Tick| present.entered_at == Some(*tick) && present.current == mode;
        self.add_to_change::<M>(world, Label::Enter, system.into_system(), erased(is_entered))
    }

    /// Adds a system that runs when `mode` is about to be left, while the entities that end with it still live.
    ///
    /// # Errors
    /// As for [`on_enter`](Self::on_enter).
    pub fn on_exit<M: State + PartialEq, S>(
        &mut self,
        world: &mut World,
        mode: M,
        system: impl IntoSystem<S>,
    ) -> Result<&mut Self, Error> {
        let is_left = move |present: Option<Res<Mode<M>>>| {
            present.is_some_and(|present| present.is_leaving() && present.current == mode)
        };
        self.add_to_change::<M>(world, Label::Exit, system.into_system(), erased(is_left))
    }

    fn add_to_change<M: State>(
        &mut self,
        world: &mut World,
        side: fn(Name) -> Label,
        mut system: System,
        condition: impl IntoCondition<()>,
    ) -> Result<&mut Self, Error> {
        let phase = self.phases.position(side(register::<M>(world)?));
        let phase = phase.ok_or_else(|| system.failure(not_added::<M>()))?;
        system.conditions.insert(0, Condition::boxed(condition));
        self.add_to_phase(world, phase, system)
    }
}
