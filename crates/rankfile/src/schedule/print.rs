//! A schedule in words.
#![forbid(unsafe_code)]

use std::fmt;

use super::Schedule;
use super::phases::Label;
use super::stage::Stage;

impl Schedule {
    fn print_stages(&self, f: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        let mut number = 0;
        for (phase, label) in self.phases.labels().enumerate() {
            let title = match label {
                _ if self.phases.labels().len() == 1 => String::new(),
                Label::Named(name) => format!(" ({name})"),
                Label::Exit(mode) => format!(" (on exit of {mode})"),
                Label::Enter(mode) => format!(" (on entry of {mode})"),
            };
            let stages = &self.stages[self.phases.stages(phase)];
            for stage in stages.iter().filter(|stage| !stage.is_empty()) {
                number += 1;
                writeln!(f, "{indent}stage {number}{title}")?;
                stage.print_waves(f, indent)?;
            }
        }
        Ok(())
    }
}

impl Stage {
    fn print_waves(&self, f: &mut fmt::Formatter<'_>, indent: &str) -> fmt::Result {
        for (index, wave) in self.waves.iter().enumerate() {
            writeln!(f, "{indent}  wave {}", index + 1)?;
            let before = index
                .checked_sub(1)
                .map_or(&[][..], |before| &self.waves[before].systems);
            for scheduled in &wave.systems {
                let gate = if scheduled.opens.is_some() {
                    "the conditions of "
                } else {
                    ""
                };
                write!(f, "{indent}    {gate}{}", scheduled.system.label())?;
                if let Some((earlier, data)) = before
                    .iter()
                    .find_map(|earlier| Some((earlier, earlier.conflict(scheduled)?)))
                {
                    write!(f, " (after {}, over `{data}`)", earlier.system.label())?;
                }
                writeln!(f, "{}", if scheduled.is_exclusive() { " (exclusive)" } else { "" })?;
                if let Some(nested) = scheduled.nested() {
                    nested.print_stages(f, &format!("{indent}      "))?;
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for Schedule {
    /// Lists each stage's waves. The systems of a wave can run together; beside each stands the
    /// earlier system that keeps it out of the wave before, and the data that they share. Warnings
    /// follow, for a system name that two schedules share and for a reader that no schedule runs.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.print_stages(f, "")?;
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
