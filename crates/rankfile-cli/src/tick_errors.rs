//! Reporting what fails within ticks. A broken script fails for each entity, and is shown once.

use std::collections::BTreeSet;

use rankfile::Error;
use rankfile::text::printable;

use crate::failure::{Failure, explain};
use crate::terminal::{Terminal, counted};

/// How many different errors are printed between reloads.
const SHOWN_ERRORS: usize = 100;

/// The first error of a tick. In a strict world, the others may be no more than its consequences.
pub fn first(error: Error) -> Failure {
    match &error {
        Error::Tick { tick, errors, .. } if !errors.is_empty() => {
            Failure::Message(format!("tick {tick}: {}", printable(explain(&errors[0]))))
        }
        _ => error.into(),
    }
}

/// How many errors a tick's list stands for.
pub fn count(errors: &[Error]) -> u64 {
    let each = errors.iter().map(|error| match error {
        Error::Overflow { count, .. } => *count,
        _ => 1,
    });
    each.sum()
}

pub struct TickErrors<'a> {
    terminal: &'a Terminal,
    shown: BTreeSet<String>,
    count: u64,
}

impl<'a> TickErrors<'a> {
    /// Also starts the progress bar, for a run of this many ticks.
    pub fn start(terminal: &'a Terminal, ticks: u64) -> Self {
        terminal.start(ticks, "ticks");
        Self {
            terminal,
            shown: BTreeSet::new(),
            count: 0,
        }
    }

    /// Takes the result of a tick, and passes on an error after which no tick can follow.
    pub fn note(&mut self, result: Result<(), Error>) -> Result<(), Error> {
        self.terminal.advance();
        let Err(Error::Tick { tick, errors, .. }) = result else {
            return result;
        };
        self.count += count(&errors);
        for error in errors {
            let cause = match &error {
                Error::Overflow { .. } => continue,
                Error::Script { message, .. } => message.clone(),
                error => error.to_string(),
            };
            if self.shown.len() < SHOWN_ERRORS && self.shown.insert(cause) {
                let message = format!("tick {tick}: {}", printable(explain(&error)));
                self.terminal.say(Failure::Message(message).render());
            }
        }
        Ok(())
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn show_repeats_again(&mut self) {
        self.shown.clear();
    }

    pub fn finish(self) {
        self.terminal.finish();
        if self.count > 0 {
            let errors = counted(self.count, "error");
            self.terminal
                .say(format_args!("{errors} during the run; repeats are not shown"));
        }
    }
}
