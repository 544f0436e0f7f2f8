//! The slots as state: which entities are alive, and all that decides the next handle. It is restored first, so
//! that every other part finds its entities there.

use std::sync::Arc;

use super::block_sum::BlockSum;
use crate::base::bits::{BLOCK, ones};
use crate::base::entity::DEAD;
use crate::base::name::Name;
use crate::base::{Unique, Version};
use crate::state::format::{Parse, Parsed, write_slots};
use crate::state::{Dump, Kind, Loading, Section, Sections, StatePart, Summary};
use crate::storage::{BlockImage, CommonSpares, Newer, PlacementKey, Shelf, ShelfSpares, Slots};
use crate::value::{Encoder, HashEncoder};
use crate::{Value, ValueError, World};

pub(crate) struct SlotsPart;

#[derive(Clone, Default)]
pub(crate) struct SlotsImage {
    /// How many blocks there are. The shelf has them all.
    blocks: usize,
    shelf: Shelf<BlockImage>,
    spares: CommonSpares<ShelfSpares<BlockImage>>,
}

impl StatePart for SlotsPart {
    type Image = SlotsImage;
    type HashCache = BlockSum;

    fn commit(&self, world: &mut World, version: Version) {
        world.store_mut().slots_mut().commit(version);
    }

    fn capture(
        &self,
        world: &mut World,
        image: &mut SlotsImage,
        since: Option<Version>,
        newer: Option<Newer<'_, SlotsImage>>,
    ) {
        let slots = world.store_mut().slots_mut();
        slots.record_spawns();
        image.blocks = slots.blocks();
        let mut spares = image.spares.open(newer.map(|newer| &newer.image.spares));
        let newer = newer.map(|newer| newer.map(|image| &image.shelf));
        image.shelf.update(slots, since, newer, &mut spares);
    }

    fn restore(&self, world: &mut World, image: &Self::Image, since: Option<Version>) {
        world.store_mut().slots_mut().begin_restore();
        let blocks = world.store().slots().blocks().max(image.blocks);
        for page in 0..blocks.div_ceil(BLOCK) {
            let changed = since.map_or(!0, |since| world.store().slots().journal().changed_in_page(since, page));
            for block in ones(page, changed).take_while(|&block| block < blocks) {
                match image.shelf.get(block) {
                    Some(image) => restore_block(world, block, image),
                    None => world.store_mut().drop_locals(block, !0),
                }
            }
        }
        world.store_mut().slots_mut().truncate(image.blocks);
    }

    fn hash(&self, world: &World, sum: &mut BlockSum, since: Option<Version>, summary: &mut Summary) {
        let slots = world.store().slots();
        let write = |block, hasher: &mut HashEncoder| write_block(slots, block, hasher);
        match since {
            Some(since) => sum.update(slots.journal().changed_since(since), &mut summary.hasher, write),
            None => sum.update(0..slots.blocks(), &mut summary.hasher, write),
        }
        summary.unnamed(sum.total());
    }

    fn save<'w>(&self, world: &'w World, sections: &mut Sections<'w>) {
        sections.add_to_header(world.store().slots());
    }

    fn load(&self, save: &Loading<'_>) -> Parse<Self::Image> {
        let renamed = |&name| {
            save.follow(Kind::Component, name)
                .map(|migrated| Name::new(migrated.name))
        };
        let mut keys = Vec::new();
        for key in &save.parsed.slots.keys {
            let components = key.components.iter().filter_map(renamed).collect();
            keys.push(Arc::new(PlacementKey::new(components, key.cluster.map(Name::new))));
        }
        // No entity of a save is known to be one that lives here, so none keeps a local value.
        let spawned_in = [Unique::new(); BLOCK];
        let blocks = save.parsed.slots.blocks.iter().map(|block| BlockImage {
            generations: block.generations,
            spawned_in,
            key: block.key.map(|key| keys[key].clone()),
        });
        let mut image = SlotsImage::default();
        for block in blocks {
            image.shelf.put(image.blocks, Arc::new(block));
            image.blocks += 1;
        }
        Ok(image)
    }

    fn dump(&self, save: &Parsed<'_>, dump: &mut Dump) -> Parse<()> {
        let (keys, blocks) = (save.slots.keys.iter(), save.slots.blocks.iter());
        let names = keys.map(|key| {
            key.components
                .iter()
                .chain(&key.cluster)
                .map(|&name| name.into())
                .collect()
        });
        dump.add_bookkeeping("keys", names.map(Value::List));
        let key_numbers = blocks
            .clone()
            .map(|block| block.key.map_or(Value::Null, |key| Value::Int(key as i64)));
        dump.add_bookkeeping("block_keys", key_numbers);
        let generations = blocks
            .flat_map(|block| block.generations)
            .map(|generation| generation.get() & !DEAD.get());
        dump.add_bookkeeping(
            "slot_generations",
            generations.map(|generation| Value::Int(generation.into())),
        );
        Ok(())
    }

    fn check(&self, world: &World) {
        world.store().slots().assert_invariants();
    }
}

fn restore_block(world: &mut World, block: usize, image: &BlockImage) {
    let store = world.store_mut();
    let kept = store.slots().kept(block, image);
    store.drop_locals(block, store.slots().alive(block) & !kept);
    store.slots_mut().import(block, image);
    for slot in ones(block, store.slots().alive(block) & !kept) {
        world.watch_again(world.store().slots().entity(slot));
    }
}

fn write_block(slots: &Slots, block: usize, hasher: &mut HashEncoder) {
    if let Some(generations) = slots.generations().get(block * BLOCK..(block + 1) * BLOCK) {
        hasher.value(&(block as u64, slots.key(block).map_or(0, |key| key.hash)));
        hasher.values(generations);
    }
}

impl Section for &Slots {
    fn size_guess(&self) -> usize {
        2 * self.generations().len()
    }

    fn write(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        write_slots(self, encoder);
        Ok(())
    }
}
