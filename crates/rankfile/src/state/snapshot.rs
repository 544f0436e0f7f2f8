//! Snapshots. One that is reused with the same world equals it in every block that the journals
//! do not name, so only those are copied.

use std::fmt;
use std::sync::Arc;

use super::changed_blocks;
use crate::bits::next_epoch;
use crate::entity::BlockImage;
use crate::script::ScriptImage;
use crate::storage::{Boxed, Column, Info, ResourceInfo};
use crate::{Content, World};

/// All of a world's state at one moment, held in memory.
///
/// ```
/// # use rankfile::prelude::*;
/// let mut world = World::new();
/// let before = world.snapshot();
/// let first = world.spawn(());
///
/// world.restore(&before)?;
/// assert!(world.is_empty());
/// assert_eq!(world.spawn(()), first);
/// # Ok::<(), rankfile::Error>(())
/// ```
///
/// The default snapshot is blank: it cannot be restored until [`World::snapshot_into`] fills it.
#[derive(Default)]
pub struct Snapshot {
    /// The world that it was taken from, and the epoch there. The ids below are that world's.
    pub(super) origin: Option<(u64, u64)>,
    /// False while blank, and after a panic midway through filling it.
    pub(super) complete: bool,
    pub(super) tick: u64,
    pub(super) blocks: Vec<BlockImage>,
    /// `None` for local data.
    pub(super) columns: Vec<Option<(Arc<Info>, Column)>>,
    pub(super) resources: Vec<(Arc<ResourceInfo>, Option<Boxed>)>,
    pub(super) scripts: ScriptImage,
    pub(super) content: Option<Content>,
}

impl Snapshot {
    /// The tick at which it was taken.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Its epoch, if it was taken from `world`.
    pub(super) fn epoch_in(&self, world: &World) -> Option<u64> {
        self.origin.filter(|origin| origin.0 == world.id).map(|origin| origin.1)
    }
}

fn copy_all(info: &Info, from: &Column, to: &mut Column) {
    let codec = info.codec.as_ref().expect("only state is copied");
    from.table()
        .entries()
        .for_each(|(block, _)| codec.copy_block(from, to, block));
}

pub(super) fn copy_single(
    info: &ResourceInfo,
    from: Option<&(dyn std::any::Any + Send + Sync)>,
    to: &mut Option<Boxed>,
) {
    match (&info.codec, from) {
        (Some(codec), Some(from)) => codec.copy(from, to),
        _ => *to = None,
    }
}

impl Clone for Snapshot {
    fn clone(&self) -> Self {
        let column = |(info, from): &(Arc<Info>, Column)| {
            let mut to = Column::new(info.element);
            copy_all(info, from, &mut to);
            (info.clone(), to)
        };
        let single = |(info, from): &(Arc<ResourceInfo>, Option<Boxed>)| {
            let mut to = None;
            copy_single(info, from.as_deref(), &mut to);
            (info.clone(), to)
        };
        Self {
            blocks: self.blocks.clone(),
            columns: self.columns.iter().map(|stored| stored.as_ref().map(column)).collect(),
            resources: self.resources.iter().map(single).collect(),
            scripts: self.scripts.clone(),
            content: self.content.clone(),
            ..*self
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("tick", &self.tick)
            .finish_non_exhaustive()
    }
}

impl World {
    /// Captures all state. Call it between ticks.
    pub fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.snapshot_into(&mut snapshot);
        snapshot
    }

    /// Captures all state in place of what `snapshot` held.
    ///
    /// If that came from this world, only the blocks changed since are copied, and with plain-data
    /// components nothing is allocated. A rollback loop keeps a ring of snapshots for this.
    pub fn snapshot_into(&mut self, snapshot: &mut Snapshot) {
        let since = snapshot.epoch_in(self);
        if since.is_none() {
            *snapshot = Snapshot::default();
        }
        (snapshot.origin, snapshot.complete) = (None, false);
        let epoch = self.seal();
        self.store.slots.record_births(next_epoch());
        let store = &self.store;

        let known = snapshot.blocks.len().min(store.slots.blocks());
        snapshot.blocks.resize(store.slots.blocks(), BlockImage::UNUSED);
        let changed =
            changed_blocks(&store.slots.journal, since.unwrap_or(u64::MAX)).take_while(|&block| block < known);
        changed
            .chain(known..store.slots.blocks())
            .for_each(|block| store.slots.export(block, &mut snapshot.blocks[block]));

        for (id, stored) in store.columns.iter().enumerate() {
            match (snapshot.columns.get_mut(id), &stored.info.codec, since) {
                (Some(Some((_, to))), Some(codec), Some(since)) => {
                    changed_blocks(&stored.column.journal, since)
                        .for_each(|block| codec.copy_block(&stored.column, to, block));
                }
                (Some(_), ..) => {}
                (None, codec, _) => snapshot.columns.push(codec.as_ref().map(|_| {
                    let mut to = Column::new(stored.info.element);
                    copy_all(&stored.info, &stored.column, &mut to);
                    (stored.info.clone(), to)
                })),
            }
        }

        let is_new = |stamp: u64| since.is_none_or(|since| stamp > since);
        for (id, single) in store.resources.all.iter().enumerate() {
            if id == snapshot.resources.len() {
                snapshot.resources.push((single.info.clone(), None));
            }
            if is_new(single.stamp) {
                copy_single(&single.info, single.value(), &mut snapshot.resources[id].1);
            }
        }
        if is_new(self.scripts.stamp) {
            self.scripts.export(&mut snapshot.scripts);
        }
        (snapshot.tick, snapshot.content) = (self.tick, self.content.clone());
        (snapshot.origin, snapshot.complete) = (Some((self.id, epoch)), true);
    }
}
