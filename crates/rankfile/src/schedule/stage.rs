//! A stage's systems, sorted into waves. Systems share a wave only if neither can tell that the other ran.
#![forbid(unsafe_code)]

use super::ScheduledSystem;
use super::sharing::Team;

/// Systems that can all run at once.
#[derive(Default)]
pub(super) struct Wave {
    pub systems: Vec<ScheduledSystem>,
    pub team: Team,
}

/// Where a system is in its stage.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub wave: usize,
    pub position: usize,
}

#[derive(Default)]
pub(super) struct Stage {
    pub waves: Vec<Wave>,
    /// In the order declared.
    pub order: Vec<Seat>,
    /// Whether a system takes a `Spawner`.
    pub reserves_handles: bool,
}

impl Stage {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// In the order declared.
    pub fn systems(&self) -> impl Iterator<Item = &ScheduledSystem> {
        self.order
            .iter()
            .map(|seat| &self.waves[seat.wave].systems[seat.position])
    }

    /// Wave by wave.
    pub fn systems_mut(&mut self) -> impl Iterator<Item = &mut ScheduledSystem> {
        self.waves.iter_mut().flat_map(|wave| &mut wave.systems)
    }

    pub fn is_exclusive(&self) -> bool {
        self.systems().next().is_some_and(ScheduledSystem::is_exclusive)
    }

    /// Puts a system in the first wave after all those that it conflicts with, and not before its gate.
    pub fn push(&mut self, system: ScheduledSystem) {
        let conflicts = |wave: &Wave| wave.systems.iter().any(|earlier| earlier.conflict(&system).is_some());
        let has_gate = |wave: &Wave| wave.systems.iter().any(|earlier| earlier.is_gate_of(&system));
        let after_conflicts = self.waves.iter().rposition(conflicts).map_or(0, |last| last + 1);
        let index = after_conflicts.max(self.waves.iter().position(has_gate).unwrap_or(0));
        if index == self.waves.len() {
            self.waves.push(Wave::default());
        }
        let wave = &mut self.waves[index];
        self.order.push(Seat {
            wave: index,
            position: wave.systems.len(),
        });
        self.reserves_handles |= system.access.reserves_handles();
        wave.team.join(system.access.clone());
        wave.systems.push(system);
    }

    pub fn extend(&mut self, systems: Vec<ScheduledSystem>) {
        for system in systems {
            self.push(system);
        }
    }

    /// Takes the systems out, in the order declared.
    pub fn take(&mut self) -> Vec<ScheduledSystem> {
        let Self { waves, order, .. } = std::mem::take(self);
        let mut waves: Vec<_> = waves.into_iter().map(|wave| wave.systems.into_iter()).collect();
        order.into_iter().filter_map(|seat| waves[seat.wave].next()).collect()
    }
}
