//! `run --watch`: paces the ticks, and reloads between them.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use rankfile::{Watcher, World};

use crate::TICKS_PER_SECOND;
use crate::failure::Failure;
use crate::game::{self, Game};

pub struct Watch {
    watcher: Watcher,
    next_tick: Instant,
}

impl Watch {
    pub fn start(dir: &Path) -> Result<Self, Failure> {
        Ok(Self {
            watcher: Watcher::new(dir)?,
            next_tick: Instant::now(),
        })
    }

    pub fn wait_for_tick(&mut self) {
        thread::sleep(self.next_tick.saturating_duration_since(Instant::now()));
        self.next_tick = (self.next_tick + Duration::from_secs(1) / TICKS_PER_SECOND.into()).max(Instant::now());
    }

    /// Returns whether it reloaded.
    pub fn try_reload(&mut self, game: &Game<'_>, world: &mut World, dir: &Path) -> bool {
        let Some(read) = self.watcher.poll() else { return false };
        let loaded = game::accept(dir, read).and_then(|project| {
            game::load(world, dir, &project)?;
            game.warn(world, dir, &project);
            Ok(())
        });
        match &loaded {
            Ok(()) => game.terminal.say(format_args!("reloaded at tick {}", world.tick())),
            Err(failure) => {
                game.terminal.say(failure.render());
                game.terminal.say("not reloaded: the old content keeps running");
            }
        }
        loaded.is_ok()
    }
}
