//! A schedule in words.
#![forbid(unsafe_code)]

use std::fmt;

use super::Schedule;

impl fmt::Display for Schedule {
    /// Lists each stage's waves. The systems of a wave can run together; beside each stands the
    /// earlier system that keeps it out of the wave before, and the data that they share. Warnings
    /// follow, for a system name that two schedules share and for a reader that no schedule runs.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, stage) in (1..).zip(self.stages.iter().filter(|stage| !stage.is_empty())) {
            writeln!(f, "stage {number}")?;
            for (index, wave) in stage.waves.iter().enumerate() {
                writeln!(f, "  wave {}", index + 1)?;
                let before = index
                    .checked_sub(1)
                    .map_or(&[][..], |before| &stage.waves[before].systems);
                for scheduled in &wave.systems {
                    write!(f, "    {}", scheduled.system.label())?;
                    if let Some((earlier, data)) = before
                        .iter()
                        .find_map(|earlier| Some((earlier, earlier.conflict(scheduled)?)))
                    {
                        write!(f, " (after {}, over `{data}`)", earlier.system.label())?;
                    }
                    writeln!(f, "{}", if scheduled.is_exclusive() { " (exclusive)" } else { "" })?;
                }
            }
        }
        for mistake in self.roster.mistakes() {
            writeln!(f, "warning: {mistake}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.systems().map(|scheduled| scheduled.system.label()))
            .finish()
    }
}
