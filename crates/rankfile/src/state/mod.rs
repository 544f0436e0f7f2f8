//! Capturing state. All of it lies in slots, columns, single values and scripts, so nothing has to
//! be enrolled, and nothing can be forgotten.
#![forbid(unsafe_code)]

mod checksum;
mod restore;
mod snapshot;

pub use checksum::Checksum;
pub(crate) use checksum::Sums;
pub use snapshot::Snapshot;

use crate::World;
use crate::bits::{BLOCK, Journal, next_epoch, ones};

impl World {
    /// Closes the current stretch of changes, and returns its epoch. A block is unchanged since
    /// then for as long as the journals give it no later one.
    fn seal(&mut self) -> u64 {
        let store = &mut self.store;
        if !store.slots.journal.is_on() {
            let pages = store.slots.blocks().div_ceil(BLOCK);
            store.slots.journal.start(pages);
            for stored in &mut store.columns {
                let pages = stored.column.table().pages();
                stored.column.journal.start(pages);
            }
        }
        (0..store.columns.len()).for_each(|id| store.hand_over(id));
        let epoch = next_epoch();
        store.slots.journal.seal(epoch);
        store.columns.iter_mut().for_each(|stored| stored.column.journal.seal(epoch));
        store.resources.seal(epoch);
        self.scripts.seal(epoch);
        epoch
    }
}

/// The blocks that changed after `epoch`, ascending.
fn changed_blocks(journal: &Journal, epoch: u64) -> impl Iterator<Item = usize> {
    (0..journal.pages()).flat_map(move |page| ones(page, journal.since(epoch, page)))
}
