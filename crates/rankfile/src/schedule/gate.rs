//! Tuples of systems. A schedule holds them flat, behind a *gate*: an entry that has the tuple's name and conditions
//! and runs nothing. A gate is set in each run before it is read, so it is not state.
#![forbid(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::ScheduledSystem;
use super::system::{Body, System};

/// Whether a tuple's conditions held in this run. Only the thread that runs the schedule uses it.
#[derive(Clone, Default)]
pub(super) struct Gate(Arc<AtomicBool>);

impl Gate {
    pub fn is_open(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn set_open(&self, open: bool) {
        self.0.store(open, Relaxed);
    }
}

impl ScheduledSystem {
    pub fn is_gate_of(&self, other: &Self) -> bool {
        matches!((&self.opens, &other.behind), (Some(ours), Some(theirs)) if Arc::ptr_eq(&ours.0, &theirs.0))
    }
}

/// Appends a system to `flat`, or else a tuple's gate and its systems.
pub(super) fn flatten(mut system: System, mut behind: Option<Gate>, flat: &mut Vec<ScheduledSystem>) {
    let Body::Tuple(members) = &mut system.body else {
        return flat.push(ScheduledSystem::new(system, behind, None));
    };
    let (members, drops_missed_events) = (std::mem::take(members), system.drops_missed_events);
    if system.name.is_some() || !system.conditions.is_empty() {
        let gate = Gate::default();
        let outer = behind.replace(gate.clone());
        flat.push(ScheduledSystem::new(system, outer, Some(gate)));
    }
    for mut member in members {
        member.drops_missed_events |= drops_missed_events;
        flatten(member, behind.clone(), flat);
    }
}
