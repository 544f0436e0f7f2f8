//! Capturing state. All of it lies in slots, columns, single values and scripts, so nothing has to
//! be enrolled, and nothing can be forgotten.
#![forbid(unsafe_code)]

mod atomic;
mod checksum;
mod diff;
mod dump;
mod envelope;
mod listed_scripts;
mod load;
mod migrate;
mod parse;
mod playback;
mod read_back;
mod recorder;
mod replay;
mod restore;
mod save;
mod snapshot;
mod verify;

pub use checksum::Checksum;
pub(crate) use checksum::Sums;
pub use dump::Dump;
pub use listed_scripts::script;
pub use migrate::{Kind, Migrations};
pub use playback::Playback;
pub use recorder::Recorder;
pub use replay::Replay;
pub use save::Save;
pub use snapshot::Snapshot;
pub use verify::Verify;

use crate::World;
use crate::bits::{BLOCK, Journal, next_epoch, ones};

impl World {
    /// Brings what is kept lazily into the one form that equal states share.
    fn settle(&mut self) {
        (0..self.store.columns.len()).for_each(|id| self.store.hand_over(id));
        self.scripts.seal(next_epoch());
    }

    /// Closes the current stretch of changes, and returns its epoch. A block is unchanged since
    /// then for as long as the journals give it no later one.
    fn seal(&mut self) -> u64 {
        self.settle();
        let store = &mut self.store;
        if !store.slots.journal.is_on() {
            let pages = store.slots.blocks().div_ceil(BLOCK);
            store.slots.journal.start(pages);
            for stored in &mut store.columns {
                let pages = stored.column.table().pages();
                stored.column.journal.start(pages);
            }
        }
        let epoch = next_epoch();
        store.slots.journal.seal(epoch);
        store
            .columns
            .iter_mut()
            .for_each(|stored| stored.column.journal.seal(epoch));
        store.resources.seal(epoch);
        epoch
    }
}

/// The blocks that changed after `epoch`, ascending.
fn changed_blocks(journal: &Journal, epoch: u64) -> impl Iterator<Item = usize> {
    (0..journal.pages()).flat_map(move |page| ones(page, journal.since(epoch, page)))
}
