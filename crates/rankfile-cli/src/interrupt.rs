//! Catching Ctrl-C and `SIGTERM`, so that a run can end after a whole tick and write its files.

use std::io;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{SigId, flag, low_level};

use crate::failure::Failure;

const SIGNALS: [i32; 2] = [SIGINT, SIGTERM];

/// A handler cannot be taken off a process again. So one stays, which ends the program as usual while no run catches.
struct Fallback {
    is_on: Arc<AtomicBool>,
    catching_runs: usize,
}

static FALLBACK: Mutex<Option<Fallback>> = Mutex::new(None);

/// Catches the signals for as long as it lives.
pub struct Interrupt {
    /// The number of the signal that came, or 0.
    caught: Arc<AtomicUsize>,
    handlers: Vec<SigId>,
}

impl Interrupt {
    pub fn catch() -> Result<Self, Failure> {
        Self::register().map_err(|error| Failure::Message(format!("cannot catch Ctrl-C: {error}")))
    }

    fn register() -> io::Result<Self> {
        let mut fallback = FALLBACK.lock().unwrap_or_else(PoisonError::into_inner);
        let fallback = match &mut *fallback {
            Some(fallback) => fallback,
            unset => {
                let is_on = Arc::new(AtomicBool::new(true));
                for signal in SIGNALS {
                    flag::register_conditional_default(signal, is_on.clone())?;
                }
                unset.insert(Fallback {
                    is_on,
                    catching_runs: 0,
                })
            }
        };
        let caught = Arc::new(AtomicUsize::new(0));
        let mut handlers = Vec::new();
        for signal in SIGNALS {
            handlers.push(flag::register_usize(signal, caught.clone(), signal as usize)?);
        }
        fallback.catching_runs += 1;
        fallback.is_on.store(false, Ordering::SeqCst);
        Ok(Self { caught, handlers })
    }

    /// If a signal has come, the code by which a shell tells which: 130 for Ctrl-C.
    pub fn exit_code(&self) -> Option<ExitCode> {
        match self.caught.load(Ordering::SeqCst) {
            0 => None,
            signal => Some(ExitCode::from(128 + signal as u8)),
        }
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        if let Some(fallback) = &mut *FALLBACK.lock().unwrap_or_else(PoisonError::into_inner) {
            fallback.catching_runs -= 1;
            fallback.is_on.store(fallback.catching_runs == 0, Ordering::SeqCst);
        }
        for &handler in &self.handlers {
            low_level::unregister(handler);
        }
    }
}
