//! The slots in a save's header: for each block, its key and its 64 generations. A key is numbered from 1 where it
//! first appears, and spelt out there; 0 is no key.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use super::{Parse, below, count, ensure, read_generation, write_generation};
use crate::Entity;
use crate::base::bits::{BLOCK, word_of};
use crate::base::entity::DEAD;
use crate::storage::{MAX_SLOTS, PlacementKey, Slots};
use crate::value::{Decoder, Encoder};

pub(crate) struct SavedKey<'a> {
    pub components: Vec<&'a str>,
    pub cluster: Option<&'a str>,
}

pub(crate) struct SavedBlock {
    pub generations: [NonZeroU32; BLOCK],
    pub alive: u64,
    /// An index into the keys.
    pub key: Option<usize>,
}

pub(crate) struct SavedSlots<'a> {
    pub keys: Vec<SavedKey<'a>>,
    pub blocks: Vec<SavedBlock>,
}

impl<'a> SavedSlots<'a> {
    pub fn read(header: &mut Decoder<'a>) -> Parse<Self> {
        let block_count = count(header, BLOCK + 1)?;
        ensure(
            block_count <= MAX_SLOTS / BLOCK,
            "it has more entity slots than a world can",
        )?;
        let (mut keys, mut blocks) = (Vec::new(), Vec::with_capacity(block_count));
        for _ in 0..block_count {
            let key = below(header, keys.len() + 2, "a block names a key that is not there")?.checked_sub(1);
            if key == Some(keys.len()) {
                keys.push(read_key(header)?);
            }
            let mut generations = [DEAD; BLOCK];
            for generation in &mut generations {
                *generation = read_generation(header)?;
            }
            let alive = word_of(|i| generations[i] < DEAD);
            ensure(
                key.is_some() == (alive != 0),
                "a block has entities and no key, or the reverse",
            )?;
            blocks.push(SavedBlock {
                generations,
                alive,
                key,
            });
        }
        Ok(Self { keys, blocks })
    }

    /// The entity in a slot, if it is alive.
    pub fn entity(&self, slot: usize) -> Option<Entity> {
        let generation = self.blocks.get(slot / BLOCK)?.generations[slot % BLOCK];
        (generation < DEAD).then(|| Entity::new(slot, generation))
    }
}

pub(crate) fn read_key<'a>(header: &mut Decoder<'a>) -> Parse<SavedKey<'a>> {
    let components = (0..count(header, 1)?).map(|_| header.text()).collect::<Parse<_>>()?;
    let is_clustered = below(header, 2, "a key is malformed")? == 1;
    let cluster = if is_clustered { Some(header.text()?) } else { None };
    Ok(SavedKey { components, cluster })
}

pub(crate) fn write_slots(slots: &Slots, encoder: &mut Encoder) {
    let mut numbers = BTreeMap::new();
    encoder.varint(slots.blocks() as u64);
    for (block, generations) in slots.generations().chunks(BLOCK).enumerate() {
        let new_number = numbers.len() as u64 + 1;
        let number = slots
            .key(block)
            .map_or(0, |key| *numbers.entry(key.hash).or_insert(new_number));
        encoder.varint(number);
        if let Some(key) = slots.key(block)
            && number == new_number
        {
            write_key(key, encoder);
        }
        for generation in generations {
            write_generation(encoder, generation.get());
        }
    }
}

pub(crate) fn write_key(key: &PlacementKey, encoder: &mut Encoder) {
    encoder.varint(key.components.len() as u64);
    for name in &key.components {
        encoder.text(name.as_str());
    }
    encoder.varint(key.cluster.is_some().into());
    if let Some(name) = key.cluster {
        encoder.text(name.as_str());
    }
}
