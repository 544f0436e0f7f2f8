//! A system in a schedule: tied to one world's ids, and taken through each run step by step.
#![forbid(unsafe_code)]

use std::sync::Arc;
use std::time::Duration;

use super::access::SystemAccess;
use super::function::Callable;
use super::gate::Gate;
use super::param::ParamBuilder;
use super::run::Pace;
use super::sharing::{Team, WorldAccess};
use super::system::{Body, Failure, System};
use super::{Purpose, Schedule};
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
    /// The gate of the tuple that it came in.
    pub behind: Option<Gate>,
    /// If it stands for a tuple: where it leaves the answer of its conditions.
    pub opens: Option<Gate>,
    /// The local data that its parameters name.
    pub locals: Vec<Name>,
    presence: Presence,
    /// Whether any parameter does something before or after a run.
    has_steps: bool,
    /// Whether it has a condition or a gate to do with.
    is_gated: bool,
    /// Whether it runs in the current wave.
    pub due: bool,
    /// How long its last measured run took.
    pub cost: Duration,
    failure: Option<Failure>,
}

impl ScheduledSystem {
    pub fn new(system: System, behind: Option<Gate>, opens: Option<Gate>) -> Self {
        Self {
            system,
            access: Arc::default(),
            conditions: Vec::new(),
            behind,
            opens,
            locals: Vec::new(),
            presence: Presence::default(),
            has_steps: false,
            is_gated: false,
            due: false,
            cost: Duration::ZERO,
            failure: None,
        }
    }

    pub fn is_exclusive(&self) -> bool {
        matches!(self.system.body, Body::Exclusive(_) | Body::Nested(_))
    }

    pub fn nested(&self) -> Option<&Schedule> {
        match &self.system.body {
            Body::Nested(nested) => Some(&nested.schedule),
            _ => None,
        }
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
            Body::Exclusive(_) | Body::Nested(_) if purpose == Purpose::Presentation => {
                let reason = "`&mut World` can write state, but a presentation system may write only local data".into();
                return Err(Error::Parameter { reason });
            }
            Body::Nested(nested) => nested.bind(builder.world)?,
            Body::Exclusive(_) | Body::Tuple(_) => {}
        }
        self.access = Arc::new(std::mem::take(&mut builder.access));
        self.has_steps = builder.has_steps;
        self.is_gated = !self.system.conditions.is_empty() || self.behind.is_some() || self.opens.is_some();
        self.conditions.clear();
        for condition in &mut self.system.conditions {
            builder.next_condition();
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
        let pairs = || {
            self.accesses()
                .flat_map(|ours| other.accesses().map(move |theirs| (ours, theirs)))
        };
        pairs()
            .find_map(|(ours, theirs)| ours.conflict(theirs))
            .or_else(|| pairs().find_map(|(ours, theirs)| ours.feeds(theirs).or_else(|| theirs.feeds(ours))))
    }

    fn function(&mut self) -> Option<&mut dyn Callable<Option<Failure>>> {
        match &mut self.system.body {
            Body::Shared(function) => Some(&mut **function),
            _ => None,
        }
    }

    /// Creates its parameters' state in the world, unless that is there.
    pub fn start(&mut self, world: &mut World) {
        for condition in &mut self.system.conditions {
            condition.start(world);
        }
        match &mut self.system.body {
            Body::Shared(function) => function.start(world),
            Body::Nested(nested) => nested.schedule.start(world),
            Body::Exclusive(_) | Body::Tuple(_) => {}
        }
    }

    /// Removes that state.
    pub fn stop(&mut self, world: &mut World) {
        for condition in &mut self.system.conditions {
            condition.stop(world);
        }
        match &mut self.system.body {
            Body::Shared(function) => function.stop(world),
            Body::Nested(nested) => nested.schedule.systems_mut().for_each(|system| system.stop(world)),
            Body::Exclusive(_) | Body::Tuple(_) => {}
        }
    }

    /// Drops the events that wait for it, for its conditions and for its nested systems.
    fn drop_events(&mut self, world: &mut World) {
        for condition in &mut self.system.conditions {
            condition.drop_events(world);
        }
        match &mut self.system.body {
            Body::Shared(function) => function.drop_events(world),
            Body::Nested(nested) => nested
                .schedule
                .systems_mut()
                .for_each(|system| system.drop_events(world)),
            Body::Exclusive(_) | Body::Tuple(_) => {}
        }
    }

    /// Decides whether the system runs in this wave, and readies its parameters.
    #[inline]
    pub fn prepare(&mut self, world: &mut World) -> bool {
        self.due = true;
        if self.has_steps || self.is_gated {
            self.due = self.is_due(world).unwrap_or_else(|error| {
                self.failure = Some(error.into());
                false
            });
        }
        self.due
    }

    fn is_due(&mut self, world: &mut World) -> Result<bool, Error> {
        if self.is_gated {
            let holds = self.conditions_hold(world);
            if let Some(gate) = &self.opens {
                gate.set_open(matches!(holds, Ok(true)));
            }
            if !holds? {
                if self.system.drops_missed_events {
                    self.drop_events(world);
                }
                return Ok(false);
            }
        }
        if let Some(function) = self.function() {
            function.before(world)?;
        }
        Ok(self.opens.is_none())
    }

    fn conditions_hold(&mut self, world: &mut World) -> Result<bool, Error> {
        if self.behind.as_ref().is_some_and(|gate| !gate.is_open()) {
            return Ok(false);
        }
        for (condition, ConditionAccess { team, .. }) in self.system.conditions.iter_mut().zip(&self.conditions) {
            condition.before(world)?;
            let holds = team.share(world).1.all(|share| condition.call(share));
            condition.after(world);
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    pub fn run(&mut self, share: WorldAccess<'_>) {
        if let Some(failure) = self.function().and_then(|function| function.call(share)) {
            self.failure = Some(failure);
        }
    }

    pub fn run_exclusive(&mut self, world: &mut World, pace: Pace) {
        match &mut self.system.body {
            Body::Exclusive(function) => self.failure = function(world),
            Body::Nested(nested) => self.failure = nested.run(world, pace),
            Body::Shared(_) | Body::Tuple(_) => {}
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
