//! What a parameter declares itself to, and the rules on what a system may write.

use std::cell::Cell;

use crate::base::name::{Name, bare_name};
use crate::base::stored_name::StoredCondition;
use crate::features::events::{self, Presence};
use crate::query::Mode;
use crate::registry::resource_for;
use crate::schedule::Purpose;
use crate::schedule::access::SystemAccess;
use crate::{Error, Resource, World};

/// What is known of a system while its parameters are bound.
#[allow(missing_debug_implementations, reason = "users cannot name it")]
pub struct ParamBuilder<'a> {
    pub(in crate::schedule) world: &'a mut World,
    name: Option<Name>,
    pub(super) presence: Presence,
    purpose: Purpose,
    /// How many `Memory` parameters have been declared.
    pub(super) memories: u8,
    /// A run condition may write only its own state.
    is_condition: bool,
    /// How many earlier conditions keep state.
    conditions_with_state: u32,
    /// Whether the function that is being bound has asked for a name.
    keeps_state: Cell<bool>,
    pub(in crate::schedule) access: SystemAccess,
    /// The local data that is named.
    pub(in crate::schedule) locals: Vec<Name>,
    /// Whether any parameter does something before or after a run.
    pub(in crate::schedule) has_steps: bool,
}

impl<'a> ParamBuilder<'a> {
    pub(in crate::schedule) fn new(
        world: &'a mut World,
        name: Option<Name>,
        presence: Presence,
        purpose: Purpose,
    ) -> Self {
        Self {
            world,
            name,
            presence,
            purpose,
            memories: 0,
            is_condition: false,
            conditions_with_state: 0,
            keeps_state: Cell::new(false),
            access: SystemAccess::default(),
            locals: Vec::new(),
            has_steps: false,
        }
    }

    /// Goes on from the system, or from one of its run conditions, to the next condition.
    pub(in crate::schedule) fn next_condition(&mut self) {
        if self.keeps_state.take() && self.is_condition {
            self.conditions_with_state += 1;
        }
        self.is_condition = true;
        self.memories = 0;
    }

    pub(super) fn is_presentation(&self) -> bool {
        self.purpose == Purpose::Presentation
    }

    /// The name under which a parameter of type `P` keeps its state.
    pub(super) fn system_name<P>(&self) -> Result<Name, Error> {
        let Some(name) = self.name else {
            let param = bare_name::<P>();
            let place = if self.is_condition { " in a run condition" } else { "" };
            let reason =
                format!("`{param}`{place} keeps state under the system's name: add it as `system.named(\"..\")`");
            return Err(Error::Parameter { reason });
        };
        self.keeps_state.set(true);
        if !self.is_condition {
            return Ok(name);
        }
        let condition = StoredCondition {
            system: name.as_str(),
            number: self.conditions_with_state + 1,
        };
        Ok(condition.intern())
    }

    /// Enters in the world's roster that the system keeps `data` under its name.
    pub(super) fn keeps(&self, system: Name, data: &str) {
        let side = if self.is_presentation() { " in presentation" } else { "" };
        events::roster(self.world).enter(&self.presence, system, format!("{data}{side}"));
    }

    /// Refuses a parameter of type `P`, which writes `data`, in a run condition.
    pub(super) fn writes_local<P>(&self, data: &str) -> Result<(), Error> {
        if self.is_condition {
            Err(refusal::<P>(data, "a run condition may only read"))
        } else {
            Ok(())
        }
    }

    /// Refuses it in a presentation system too.
    pub(super) fn writes_state<P>(&self, data: &str) -> Result<(), Error> {
        self.writes_local::<P>(data)?;
        if self.is_presentation() {
            return Err(refusal::<P>(data, "a presentation system may write only local data"));
        }
        Ok(())
    }

    /// Refuses a parameter of type `P` in a simulation system, which should do as `instead` says.
    pub(super) fn only_in_presentation<P>(&self, instead: &str) -> Result<(), Error> {
        if self.is_presentation() {
            return Ok(());
        }
        let param = bare_name::<P>();
        let reason = format!("`{param}` is for a `Schedule::presentation()`: in the simulation, {instead}");
        Err(Error::Parameter { reason })
    }

    /// Declares that a parameter of type `P` names a component or a resource, and writes it if `mode` says so.
    pub(super) fn names<P>(&mut self, kind: &str, name: Name, is_state: bool, mode: Mode) -> Result<(), Error> {
        if !is_state {
            self.locals.push(name);
        }
        match mode {
            Mode::Read => Ok(()),
            Mode::Write if is_state => self.writes_state::<P>(&format!("the {kind} `{name}`")),
            Mode::Write => self.writes_local::<P>(&format!("the {kind} `{name}`")),
        }
    }

    pub(super) fn resource<T: Resource, P>(&mut self, mode: Mode) -> Result<(), Error> {
        let resource = resource_for::<T>(self.world.store_mut())?;
        let info = self.world.store().resources()[resource].info().clone();
        // Scratch data belongs to the simulation, as state does.
        self.names::<P>("resource", info.name, info.is_state() || info.is_scratch(), mode)?;
        self.access.add_resource::<P>(resource, mode, info.name.to_string())
    }
}

fn refusal<P>(data: &str, rule: &str) -> Error {
    Error::Parameter {
        reason: format!("`{}` writes {data}, but {rule}", bare_name::<P>()),
    }
}
