//! Taking a save from the relay. The world keeps it only if it has the room's checksum.

use std::time::Duration;

use rankfile::{Checksum, Save, World};

use crate::Error;

/// No relay is let to make a client hold more.
const MAX_SAVE_BYTES: u64 = 1 << 30;
/// As long as a room lets one connection wait.
const PATIENCE: Duration = Duration::from_secs(120);
/// A longer time between two calls is a pause of the program, and says nothing of the line.
const LONGEST_FRAME: Duration = Duration::from_secs(1);

/// The time spent on loading one match. The room counts it for each connection alone.
#[derive(Default)]
pub(super) struct Wait {
    time: Duration,
    /// Why the last connection was lost while loading.
    pub setback: Option<String>,
}

impl Wait {
    pub fn add(&mut self, frame: Duration) -> Result<(), Error> {
        self.time += frame.min(LONGEST_FRAME);
        match self.setback.take_if(|_| self.time > PATIENCE) {
            Some(cause) => Err(Error::NotLoaded { cause }),
            None => Ok(()),
        }
    }
}

pub(super) struct Download {
    pub transfer: u64,
    pub total: u64,
    tick: u64,
    checksum: Checksum,
    bytes: Vec<u8>,
}

impl Download {
    pub fn begin(transfer: u64, tick: u64, checksum: u128, total: u64) -> Result<Self, Error> {
        if total > MAX_SAVE_BYTES || tick > 2 * crate::wire::MAX_START_TICK {
            return Err(Error::Garbled {
                what: "a save of more than 1 GiB, or of an impossible tick",
            });
        }
        Ok(Self {
            transfer,
            total,
            tick,
            checksum: checksum.into(),
            bytes: Vec::new(),
        })
    }

    pub fn received(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn is_whole(&self) -> bool {
        self.received() >= self.total
    }

    pub fn push(&mut self, chunk: &[u8]) {
        self.bytes.extend_from_slice(chunk);
    }

    /// The inner error says why the save is no use, and the world's state is then as it was.
    pub fn load(self, world: &mut World) -> Result<Result<Save, String>, Error> {
        let before = world.snapshot();
        let loaded = Save::from_bytes(self.bytes).and_then(|save| world.load(&save).map(|()| save));
        match loaded {
            Ok(save) if save.tick() == self.tick && world.checksum() == self.checksum => Ok(Ok(save)),
            Ok(_) => {
                world.restore(&before)?;
                Ok(Err("it does not have the room's checksum".into()))
            }
            Err(error) => Ok(Err(error.to_string())),
        }
    }
}
