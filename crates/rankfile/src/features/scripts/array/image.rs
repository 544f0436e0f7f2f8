//! Scripts as snapshots hold them, in blocks of 64 ids, and the copying in each direction.

use std::mem;
use std::sync::Arc;

use super::{Attached, IdRecord, NONE, STARTED, ScriptEntry, Scripts, VACANT};
use crate::Entity;
use crate::base::Version;
use crate::base::bits::{BLOCK, Journal, bit};
use crate::storage::{Newer, Original, Shelf, ShelfSpares};

pub(crate) struct ScriptImage {
    pub id_slot: u32,
    pub entity: Entity,
    pub started: bool,
    pub attached: Attached,
}

struct Kept {
    entity: Entity,
    /// As in its entry.
    order: u32,
    attached: Attached,
}

pub(crate) struct ScriptBlock {
    generations: [u32; BLOCK],
    scripts: [Option<Kept>; BLOCK],
}

impl ScriptBlock {
    const BLANK: Self = Self {
        generations: [VACANT; BLOCK],
        scripts: [const { None }; BLOCK],
    };
}

/// All scripts.
#[derive(Clone, Default)]
pub(crate) struct ScriptsImage {
    ids: usize,
    blocks: Shelf<ScriptBlock>,
}

impl ScriptsImage {
    /// Each entity's scripts must come in the order attached.
    pub fn new(generations: &[u32], scripts: Vec<ScriptImage>) -> Self {
        let mut blocks = Vec::new();
        for generations in generations.chunks(BLOCK) {
            let mut block = ScriptBlock::BLANK;
            block.generations[..generations.len()].copy_from_slice(generations);
            blocks.push(block);
        }
        for (rank, script) in (0..).zip(scripts) {
            let id_slot = script.id_slot as usize;
            blocks[id_slot / BLOCK].scripts[id_slot % BLOCK] = Some(Kept {
                entity: script.entity,
                order: rank << 1 | u32::from(script.started),
                attached: script.attached,
            });
        }
        let mut image = Self {
            ids: generations.len(),
            blocks: Shelf::EMPTY,
        };
        for (number, block) in blocks.into_iter().enumerate() {
            image.blocks.put(number, Arc::new(block));
        }
        image
    }

    pub fn update(
        &mut self,
        scripts: &Scripts,
        since: Option<Version>,
        newer: Option<Newer<'_, Self>>,
        spares: &mut ShelfSpares<ScriptBlock>,
    ) {
        self.ids = scripts.records.len();
        let newer = newer.map(|newer| newer.map(|image| &image.blocks));
        self.blocks.update(scripts, since, newer, spares);
    }

    /// Each script with the slot of its id.
    fn scripts(&self) -> impl Iterator<Item = (u32, &Kept)> {
        self.blocks.blocks().flat_map(|(number, block)| {
            let id_slots = (number * BLOCK) as u32..;
            id_slots
                .zip(&block.scripts)
                .filter_map(|(id_slot, script)| Some((id_slot, script.as_ref()?)))
        })
    }

    fn block_of(&self, id_slot: usize) -> &ScriptBlock {
        self.blocks.get(id_slot / BLOCK).expect("every id has a block")
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.scripts().map(|(_, script)| script.entity)
    }
}

impl Original<ScriptBlock> for Scripts {
    /// A box can be reused only for a script of its type.
    const BLOCKS_ARE_UNLIKE: bool = true;

    fn journal(&self) -> &Journal {
        &self.journal
    }

    fn blocks(&self) -> impl Iterator<Item = usize> {
        0..self.records.len().div_ceil(BLOCK)
    }

    fn has(&self, block: usize) -> bool {
        block * BLOCK < self.records.len()
    }

    fn blank(&self) -> Arc<ScriptBlock> {
        Arc::new(ScriptBlock::BLANK)
    }

    fn copy(&self, block: usize, to: &mut ScriptBlock) {
        for (index, kept) in to.scripts.iter_mut().enumerate() {
            let id_slot = block * BLOCK + index;
            let generation = self.records.get(id_slot).map_or(VACANT, |record| record.generation);
            to.generations[index] = generation;
            let spare = kept.take().map(|old| old.attached.script);
            if generation < VACANT {
                let entry = self.entry(id_slot as u32).expect("no script pass is running");
                *kept = Some(Kept {
                    entity: entry.entity,
                    order: entry.order,
                    attached: Attached {
                        kind: self.kind(entry.id_slot),
                        script: entry.script.copy(spare),
                    },
                });
            }
        }
    }
}

impl Scripts {
    /// Replaces all scripts. Those of blocks that have not changed since `since` are kept, and the others' boxes are
    /// reused. If a clone panics, the rest are left out.
    pub fn import(&mut self, image: &ScriptsImage, since: Option<Version>, is_disabled: impl Fn(Entity) -> bool) {
        let ids = self.records.len().max(image.ids);
        let Import {
            mut spares,
            mut changed,
            mut in_order,
        } = mem::take(&mut self.import);
        let pages = 0..ids.div_ceil(BLOCK * BLOCK);
        changed.extend(pages.map(|page| since.map_or(!0, |since| self.journal.changed_in_page(since, page))));
        let is_changed = |block: usize| changed[block / BLOCK] & bit(block) != 0;
        for block in (0..ids.div_ceil(BLOCK)).filter(|&block| is_changed(block)) {
            self.journal.mark_new(block);
        }

        spares.resize_with(ids, || None);
        self.remove_all(|entry| spares[entry.id_slot as usize] = Some(entry.script));
        self.records.clear();
        let generations = (0..image.ids).map(|id_slot| image.block_of(id_slot).generations[id_slot % BLOCK]);
        self.records.extend(generations.map(IdRecord::vacant));
        self.places.resize(image.ids, NONE);

        in_order.extend(
            image
                .scripts()
                .map(|(id_slot, script)| (script.entity.slot(), script.order, id_slot)),
        );
        in_order.sort_unstable();
        let mut scripts = scopeguard::guard(&mut *self, Self::list_free_ids);
        for (_, order, id_slot) in in_order.drain(..) {
            let index = id_slot as usize;
            let kept = image.block_of(index).scripts[index % BLOCK]
                .as_ref()
                .expect("it was just listed");
            let script = match spares[index].take() {
                Some(same) if !is_changed(index / BLOCK) => same,
                spare => kept.attached.script.copy(spare),
            };
            let attached = Attached {
                kind: kept.attached.kind,
                script,
            };
            scripts.records[index].generation &= !VACANT;
            let entry = scripts.link(id_slot, kept.entity, attached, order & STARTED != 0);
            // The rank stays as it was, since blocks of later snapshots will lie beside these.
            scripts.place(ScriptEntry { order, ..entry }, is_disabled(kept.entity));
        }
        drop(scripts);
        spares.clear();
        changed.clear();
        self.import = Import {
            spares,
            changed,
            in_order,
        };
    }

    /// Removes every script without running any of its code, its destructor included.
    pub fn leak_all(&mut self) {
        for block in 0..self.records.len().div_ceil(BLOCK) {
            self.journal.mark_new(block);
        }
        self.remove_all(mem::forget);
        self.list_free_ids();
    }
}

/// Scratch space for `import`.
#[derive(Default)]
pub(super) struct Import {
    /// The old scripts, by the slot of their id.
    spares: Vec<Option<Box<dyn super::AnyScript>>>,
    /// A bit for each block.
    changed: Vec<u64>,
    /// Each script's entity slot, order and id slot.
    in_order: Vec<(u32, u32, u32)>,
}
