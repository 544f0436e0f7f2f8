//! Restoring. State is copied block by block, and what is derived from a block is mended with it.

use scopeguard::ScopeGuard;

use super::snapshot::copy_single;
use crate::bits::{BLOCK, next_epoch, ones};
use crate::storage::{Column, DISABLED, GROUP, Store};
use crate::{Error, LoadFailure, Snapshot, World};

impl World {
    /// Brings back the state of a snapshot, of this world or another. No observer runs, and no
    /// script starts or stops.
    ///
    /// A local component stays if the very entity that it was given to is in the snapshot. Local
    /// resources, observers and descriptors defined in code stay as they are.
    ///
    /// # Errors
    /// If the snapshot is blank, or one of its types has a name that another type has here.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if !snapshot.complete {
            return Err(Error::Unreadable {
                kind: LoadFailure::Damaged,
                what: "snapshot",
                path: None,
                reason: "it is blank, or a panic interrupted taking it".into(),
            });
        }
        let since = snapshot.epoch_in(self);
        // For a snapshot of another world: the index there of each column and resource here.
        let sources = since.is_none().then(|| self.adopt_types(snapshot)).transpose()?;
        let source = |ids: Option<&Vec<Option<usize>>>, id: usize| ids.map_or(Some(id), |ids| ids[id]);
        self.seal();
        let mut world = scopeguard::guard(self, Self::repair);
        let store = &mut world.store;
        store.slots.renew(next_epoch());
        restore_slots(store, snapshot, since);
        store.reindexing(|store| {
            for id in 0..store.columns.len() {
                let from =
                    source(sources.as_ref().map(|ids| &ids.0), id).and_then(|id| snapshot.columns.get(id)?.as_ref());
                restore_column(store, id, from.map_or(Column::empty(), |from| &from.1), since);
            }
        });
        let is_new = |stamp: u64| since.is_none_or(|since| stamp > since);
        for (id, single) in store.resources.all.iter_mut().enumerate() {
            if single.info.codec.is_some() && is_new(single.stamp) {
                let from = source(sources.as_ref().map(|ids| &ids.1), id)
                    .and_then(|id| snapshot.resources.get(id)?.1.as_deref());
                copy_single(&single.info.clone(), from, single.value_mut());
            }
        }
        let Self { store, scripts, .. } = &mut **world;
        if is_new(scripts.stamp) {
            scripts.import(&snapshot.scripts, |entity| store.has(DISABLED, entity.index()));
        }
        let world = ScopeGuard::into_inner(world);
        world.tick = snapshot.tick;
        world.review_readers();
        world.adopt_content(snapshot.content.as_ref());
        Ok(())
    }

    /// Registers the types of another world's snapshot, and maps our ids to its.
    fn adopt_types(&mut self, snapshot: &Snapshot) -> Result<(Vec<Option<usize>>, Vec<Option<usize>>), Error> {
        let store = &mut self.store;
        snapshot
            .content
            .iter()
            .flat_map(|content| content.0.schemas.values())
            .try_for_each(|schema| store.check(&schema.info).map(drop))?;
        let (mut columns, mut resources) = (Vec::new(), Vec::new());
        let enter = |ids: &mut Vec<Option<usize>>, ours: usize, theirs| {
            ids.resize(ids.len().max(ours + 1), None);
            ids[ours] = Some(theirs);
        };
        for (theirs, stored) in snapshot.columns.iter().enumerate() {
            if let Some((info, _)) = stored.as_ref().filter(|stored| !stored.1.table().is_empty()) {
                enter(&mut columns, store.register(info)?, theirs);
            }
        }
        for (theirs, (info, _)) in snapshot
            .resources
            .iter()
            .enumerate()
            .filter(|(_, single)| single.1.is_some())
        {
            enter(&mut resources, store.resources.register(info)?, theirs);
        }
        columns.resize(store.columns.len(), None);
        resources.resize(store.resources.all.len(), None);
        Ok((columns, resources))
    }

    /// Makes a half-restored world consistent, by leaking whatever belongs to no entity.
    #[cold]
    fn repair(&mut self) {
        self.store.repair();
        self.scripts.forget_all(std::mem::forget);
        self.scripts.list_free();
    }
}

fn restore_slots(store: &mut Store, snapshot: &Snapshot, since: Option<u64>) {
    let (ours, theirs) = (store.slots.blocks(), snapshot.blocks.len());
    for page in 0..ours.max(theirs).div_ceil(BLOCK) {
        let changed = since.map_or(!0, |since| store.slots.journal.since(since, page));
        for block in ones(page, changed).take_while(|&block| block < ours.max(theirs)) {
            let image = snapshot.blocks.get(block);
            if block < ours {
                let lost = image.map_or(!0, |image| store.slots.lost(block, image));
                drop_locals(store, block, lost);
            }
            image.into_iter().for_each(|image| store.slots.import(block, image));
        }
    }
    store.slots.truncate(theirs);
}

fn drop_locals(store: &mut Store, block: usize, lost: u64) {
    for position in (0..store.holdings.of(block).len()).rev().filter(|_| lost != 0) {
        let id = store.holdings.of(block)[position] as usize;
        if !store.columns[id].info.is_state() {
            store.discard(id, block, lost);
        }
    }
    for &id in store.backlogs.iter().filter(|_| lost != 0) {
        let stored = &mut store.columns[id];
        if !stored.info.is_state() {
            stored.column.discard(block, lost, false, || ());
        }
    }
}

fn restore_column(store: &mut Store, id: usize, from: &Column, since: Option<u64>) {
    let blocks = store.slots.blocks();
    store.columns[id].touched.cover(blocks);
    let ours = &store.columns[id];
    let pages = if since.is_some() {
        ours.column.journal.pages()
    } else {
        ours.column.table().pages().max(from.table().pages())
    };
    for page in 0..if ours.info.is_state() { pages } else { 0 } {
        let ours = &store.columns[id];
        let changed = match since {
            Some(since) => ours.column.journal.since(since, page),
            None => ours.column.table().summary(page) | from.table().summary(page),
        };
        ones(page, changed).for_each(|block| restore_block(store, id, from, block));
    }
}

fn restore_block(store: &mut Store, id: usize, from: &Column, block: usize) {
    let index = |store: &mut Store, enter| {
        if id == GROUP {
            store.index_groups(block, enter)
        } else {
            store.index_block(id, block, !0, enter)
        }
    };
    index(store, false);
    let stored = &mut store.columns[id];
    let (before, after) = (stored.column.table().word(block), from.table().word(block));
    stored
        .info
        .codec
        .as_ref()
        .expect("only state is restored")
        .copy_block(from, &mut stored.column, block);
    if (before == 0) != (after == 0) {
        store.holdings.set(block, id, after != 0);
    }
    index(store, true);
    // Presentation readers see restored values as changed.
    for position in 0..store.columns[id].touched.readers.len() {
        let reader = store.columns[id].touched.readers[position];
        if !store.columns[reader].info.is_state() {
            store.put_marks(reader, block, after);
        }
    }
}
