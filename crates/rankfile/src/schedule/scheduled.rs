//! A system in a schedule: tied to one world's ids, and taken through each run step by step.
#![forbid(unsafe_code)]

use std::sync::Arc;
use std::time::Duration;

use super::Purpose;
use super::access::SystemAccess;
use super::function::Callable;
use super::param::ParamBuilder;
use super::sharing::{Team, WorldAccess};
use super::system::{Body, Failure, System};
use crate::base::name::Name;
use crate::error::checked_name;
use crate::features::events::Presence;
use crate::{Error, World};

/// A run condition's access, with a team of its own.
struct ConditionAccess {
    access: Arc<SystemAccess>,
    team: Team,
}

pub(super) struct ScheduledSystem {
    pub system: System,
    pub access: Arc<SystemAccess>,
    conditions: Vec<ConditionAccess>,
    /// The local data that its parameters name.
    pub locals: Vec<Name>,
    presence: Presence,
    /// Whether any parameter does something before or after a run.
    has_steps: bool,
    /// Whether it runs in the current wave.
    pub due: bool,
    /// How long its last measured run took.
    pub cost: Duration,
    failure: Option<Failure>,
}

impl ScheduledSystem {
    pub fn new(system: System) -> Self {
        Self {
            system,
            access: Arc::default(),
            conditions: Vec::new(),
            locals: Vec::new(),
            presence: Presence::default(),
            has_steps: false,
            due: false,
            cost: Duration::ZERO,
            failure: None,
        }
    }

    pub fn is_exclusive(&self) -> bool {
        matches!(self.system.body, Body::Exclusive(_))
    }

    /// Registers its types in a world, and works out what it reaches there.
    pub fn bind(&mut self, world: &mut World, purpose: Purpose) -> Result<(), Error> {
        self.try_bind(world, purpose)
            .map_err(|error| self.system.failure(error))
    }

    fn try_bind(&mut self, world: &mut World, purpose: Purpose) -> Result<(), Error> {
        let name = self.system.name.as_deref().map(checked_name).transpose()?;
        let mut builder = ParamBuilder::new(world, name, self.presence.clone(), purpose);
        match &mut self.system.body {
            Body::Shared(function) => function.bind(&mut builder)?,
            Body::Exclusive(_) if purpose == Purpose::Presentation => {
                let reason = "`&mut World` can write state, but a presentation system may write only local data".into();
                return Err(Error::Parameter { reason });
            }
            Body::Exclusive(_) => {}
        }
        self.access = Arc::new(std::mem::take(&mut builder.access));
        self.has_steps = builder.has_steps;
        builder.is_condition = true;
        self.conditions.clear();
        for condition in &mut self.system.conditions {
            condition.bind(&mut builder)?;
            let (access, mut team) = (Arc::new(std::mem::take(&mut builder.access)), Team::default());
            team.join(access.clone());
            self.conditions.push(ConditionAccess { access, team });
        }
        self.locals = builder.locals;
        Ok(())
    }

    fn accesses(&self) -> impl Iterator<Item = &SystemAccess> {
        self.conditions
            .iter()
            .map(|condition| &*condition.access)
            .chain([&*self.access])
    }

    /// The name of some data through which one of the two could tell whether the other ran first.
    pub fn conflict(&self, other: &Self) -> Option<String> {
        let direct = self
            .accesses()
            .find_map(|ours| other.accesses().find_map(|theirs| ours.conflict(theirs)));
        direct
            .or_else(|| self.access.feeds(&other.access))
            .or_else(|| other.access.feeds(&self.access))
    }

    fn function(&mut self) -> Option<&mut dyn Callable<Option<Failure>>> {
        match &mut self.system.body {
            Body::Shared(function) => Some(&mut **function),
            Body::Exclusive(_) => None,
        }
    }

    /// Creates its parameters' state in the world, unless that is there.
    pub fn start(&mut self, world: &mut World) {
        if let Some(function) = self.function() {
            function.start(world);
        }
    }

    /// Removes that state.
    pub fn stop(&mut self, world: &mut World) {
        if let Some(function) = self.function() {
            function.stop(world);
        }
    }

    /// Decides whether the system runs in this wave, and readies its parameters.
    #[inline]
    pub fn prepare(&mut self, world: &mut World) -> bool {
        self.due = true;
        if self.has_steps || !self.conditions.is_empty() {
            self.due = self.is_due(world).unwrap_or_else(|error| {
                self.failure = Some(error.into());
                false
            });
        }
        self.due
    }

    fn is_due(&mut self, world: &mut World) -> Result<bool, Error> {
        for (condition, ConditionAccess { team, .. }) in self.system.conditions.iter_mut().zip(&self.conditions) {
            condition.before(world)?;
            let (_, mut shares) = team.share(world);
            if !shares.all(|share| condition.call(share)) {
                return Ok(false);
            }
        }
        if let Some(function) = self.function() {
            function.before(world)?;
        }
        Ok(true)
    }

    #[inline]
    pub fn run(&mut self, share: WorldAccess<'_>) {
        if let Some(failure) = self.function().and_then(|function| function.call(share)) {
            self.failure = Some(failure);
        }
    }

    pub fn run_exclusive(&mut self, world: &mut World) {
        if let Body::Exclusive(function) = &self.system.body {
            self.failure = function(world);
        }
    }

    /// Ends the system's wave. Returns whether commands or a failure wait for `end_stage`.
    #[inline]
    pub fn end_wave(&mut self, world: &mut World) -> bool {
        let has_commands = self.due && self.has_steps && self.function().is_some_and(|function| function.after(world));
        has_commands || self.failure.is_some()
    }

    /// Applies its commands, and returns its failure.
    pub fn end_stage(&mut self, world: &mut World) -> Option<Error> {
        if let Some(function) = self.function() {
            function.apply(world);
        }
        self.failure.take().map(|failure| self.system.failure(failure))
    }

    /// Forgets a run that was cut short.
    pub fn discard(&mut self) {
        if let Some(function) = self.function() {
            function.discard();
        }
        self.failure = None;
    }
}
