//! Reading a save's structure, which needs none of its types. All that is returned is consistent,
//! and no count is believed beyond the bytes that are there.

use std::num::NonZeroU32;

use super::envelope::Envelope;
use crate::bits::BLOCK;
use crate::entity::{BlockImage, DEAD, MAX_SLOTS};
use crate::script::VACANT;
use crate::value::Decoder;
use crate::{Entity, LoadFailure, Save, ValueError};

/// Bookkeeping grows with columns times pages of 4,096 slots. Past this product, the file must be
/// large enough to account for it.
const FREE_COLUMN_PAGES: usize = 1 << 20;

pub(super) type Parse<T> = Result<T, ValueError>;

pub(super) fn malformed(reason: &str) -> ValueError {
    ValueError::new(reason).because(LoadFailure::Damaged)
}

pub(super) fn ensure(holds: bool, otherwise: &str) -> Parse<()> {
    if holds { Ok(()) } else { Err(malformed(otherwise)) }
}

pub(super) fn check_spread(columns: usize, blocks: usize, file_bytes: usize) -> Parse<()> {
    let column_pages = columns.saturating_mul(blocks.div_ceil(BLOCK));
    ensure(
        column_pages <= FREE_COLUMN_PAGES.max(file_bytes),
        "it has far more types than a file of its size can use",
    )
}

/// A number below `limit`.
pub(super) fn below(decoder: &mut Decoder<'_>, limit: usize, otherwise: &str) -> Parse<usize> {
    let number = decoder.varint()?;
    ensure(number < limit as u64, otherwise).map(|()| number as usize)
}

/// A count of things that each take at least `bytes`.
pub(super) fn count(decoder: &mut Decoder<'_>, bytes: usize) -> Parse<usize> {
    below(
        decoder,
        decoder.remaining() / bytes + 1,
        "a count is larger than the file can hold",
    )
}

fn generation(decoder: &mut Decoder<'_>) -> Parse<NonZeroU32> {
    let generation = u32::try_from(decoder.varint()?)
        .ok()
        .and_then(|stored| NonZeroU32::new(stored.rotate_right(1)));
    generation.ok_or_else(|| malformed("a generation is out of range"))
}

pub(super) struct StoredKey<'a> {
    pub components: Vec<&'a str>,
    pub cluster: Option<&'a str>,
}

pub(super) struct StoredScript<'a> {
    pub id: u32,
    pub entity: Entity,
    pub started: bool,
    pub kind: &'a str,
}

pub(super) struct Parsed<'a> {
    pub tick: u64,
    /// How many migrations the program that wrote it had.
    pub version: u64,
    pub keys: Vec<StoredKey<'a>>,
    /// Without keys and births.
    pub blocks: Vec<BlockImage>,
    /// For each block, its index in `keys`.
    pub block_keys: Vec<Option<usize>>,
    alive: Vec<u64>,
    /// Sorted by name, each name once.
    pub columns: Vec<(&'a str, Decoder<'a>)>,
    pub resources: Vec<(&'a str, Decoder<'a>)>,
    pub script_generations: Vec<u32>,
    /// From the first script on.
    pub scripts: Decoder<'a>,
}

fn named_sections<'a>(input: &mut &'a [u8], count: u64) -> Parse<Vec<(&'a str, Decoder<'a>)>> {
    let mut sections: Vec<(&str, _)> = Vec::new();
    for _ in 0..count {
        let mut section = Decoder::section(input)?;
        let name = section.text()?;
        ensure(
            sections.last().is_none_or(|last| last.0 < name),
            "its sections are out of order",
        )?;
        sections.push((name, section));
    }
    Ok(sections)
}

impl<'a> Parsed<'a> {
    pub fn of(save: &'a Save) -> Parse<Self> {
        let (mut parsed, mut header) = Self::split(save)?;
        parsed.read_slots(&mut header)?;
        ensure(header.remaining() == 0, "it has bytes that belong to nothing")?;
        check_spread(parsed.columns.len(), parsed.blocks.len(), save.as_bytes().len())?;
        Ok(parsed)
    }

    /// All but the slots and their keys.
    pub fn sections_of(save: &'a Save) -> Parse<Self> {
        Self::split(save).map(|(parsed, _)| parsed)
    }

    /// The sections, and the part of the header that holds the slots.
    fn split(save: &'a Save) -> Parse<(Self, Decoder<'a>)> {
        let mut input = Envelope::payload(save.as_bytes());
        let mut header = Decoder::section(&mut input)?;
        let (tick, version, columns, resources) =
            (header.varint()?, header.varint()?, header.varint()?, header.varint()?);
        let (columns, resources) = (
            named_sections(&mut input, columns)?,
            named_sections(&mut input, resources)?,
        );
        let (_, mut scripts) = named_sections(&mut input, 1)?.remove(0);
        let script_generations = (0..count(&mut scripts, 1)?)
            .map(|_| generation(&mut scripts).map(NonZeroU32::get))
            .collect::<Parse<_>>()?;
        let (keys, blocks, block_keys, alive) = Default::default();
        let parsed = Self {
            tick,
            version,
            keys,
            blocks,
            block_keys,
            alive,
            columns,
            resources,
            script_generations,
            scripts,
        };
        ensure(input.is_empty(), "it has bytes that belong to nothing")?;
        Ok((parsed, header))
    }

    fn read_slots(&mut self, header: &mut Decoder<'a>) -> Parse<()> {
        let blocks = count(header, BLOCK + 1)?;
        ensure(blocks <= MAX_SLOTS / BLOCK, "it has more entity slots than a world can")?;
        self.blocks.reserve_exact(blocks);
        for _ in 0..blocks {
            let key = below(header, self.keys.len() + 2, "a block names a key that is not there")?.checked_sub(1);
            if key == Some(self.keys.len()) {
                let components = (0..count(header, 1)?).map(|_| header.text()).collect::<Parse<_>>()?;
                let cluster = (below(header, 2, "a key is malformed")? == 1)
                    .then(|| header.text())
                    .transpose()?;
                self.keys.push(StoredKey { components, cluster });
            }
            let mut image = BlockImage::UNUSED;
            for slot in &mut image.generations {
                *slot = generation(header)?;
            }
            let alive = image.alive();
            ensure(
                key.is_some() == (alive != 0),
                "a block has entities and no key, or the reverse",
            )?;
            self.blocks.push(image);
            self.block_keys.push(key);
            self.alive.push(alive);
        }
        Ok(())
    }

    /// The entity in a slot, if it is alive.
    pub fn entity(&self, slot: usize) -> Option<Entity> {
        let generation = self.blocks.get(slot / BLOCK)?.generations[slot % BLOCK];
        (generation < DEAD).then(|| Entity::new(slot, generation))
    }

    /// Calls `read` with each block of a column and its word, to read one value per set bit.
    pub fn each_block(
        &self,
        column: &Decoder<'a>,
        mut read: impl FnMut(usize, u64, &mut Decoder<'a>) -> Parse<()>,
    ) -> Parse<()> {
        let (mut column, mut next) = (column.clone(), 0);
        while column.remaining() != 0 {
            let (block, word) = (
                below(
                    &mut column,
                    self.blocks.len(),
                    "it names a slot that the save does not have",
                )?,
                column.word()?,
            );
            ensure(block >= next && word != 0, "its blocks are out of order or empty")?;
            ensure(
                word & !self.alive[block] == 0,
                "it belongs to an entity that is not alive",
            )?;
            next = block + 1;
            read(block, word, &mut column)?;
        }
        Ok(())
    }

    /// Calls `read` with each script, to read its value.
    pub fn each_script(&self, mut read: impl FnMut(StoredScript<'a>, &mut Decoder<'a>) -> Parse<()>) -> Parse<()> {
        let mut decoder = self.scripts.clone();
        let mut unclaimed: Vec<bool> = self
            .script_generations
            .iter()
            .map(|&generation| generation < VACANT)
            .collect();
        while decoder.remaining() != 0 {
            let id = below(&mut decoder, unclaimed.len(), "a script's id is out of range")?;
            ensure(
                std::mem::take(&mut unclaimed[id]),
                "a script's id is vacant or used twice",
            )?;
            let entity = self.entity(below(&mut decoder, MAX_SLOTS, "a script's entity is out of range")?);
            let entity = entity.ok_or_else(|| malformed("a script belongs to an entity that is not alive"))?;
            let started = below(&mut decoder, 2, "a script is malformed")? == 1;
            read(
                StoredScript {
                    id: id as u32,
                    entity,
                    started,
                    kind: decoder.text()?,
                },
                &mut decoder,
            )?;
        }
        ensure(!unclaimed.contains(&true), "a script's id has no script")
    }
}
