//! What a fragment's header holds in place of a save's slots: its entities, each with the key that places it, and
//! the other handles that its values name. A key is numbered from 0 where it first appears, and spelt out there.

use std::num::NonZeroU32;
use std::sync::Arc;

use crate::base::bits::{BLOCK, word_of};
use crate::base::entity::DEAD;
use crate::base::name::Name;
use crate::state::format::{
    Framed, Parse, SavedBlock, SavedSlots, below, check_spread, count, ensure, malformed, read_key, write_key,
};
use crate::storage::{MAX_SLOTS, PlacementKey};
use crate::value::{Decoder, Encoder};
use crate::{Entity, ValueError};

#[derive(Clone, Default)]
pub(super) struct Header {
    /// Ascending.
    pub entities: Vec<Entity>,
    /// For each entity, an index into `keys`.
    pub key_of: Vec<u32>,
    /// In the order of first use.
    pub keys: Vec<Arc<PlacementKey>>,
    /// Ascending.
    pub outside: Vec<Entity>,
}

impl Header {
    pub fn write(&self, encoder: &mut Encoder) {
        write_handles(&self.entities, encoder);
        write_handles(&self.outside, encoder);
        let mut spelt = 0;
        for &key in &self.key_of {
            encoder.varint(key.into());
            if key == spelt {
                write_key(&self.keys[key as usize], encoder);
                spelt += 1;
            }
        }
    }

    pub fn read(framed: Framed<'_>, file_bytes: usize) -> Parse<Self> {
        ensure(framed.tick == 0, "it has a tick, which no fragment does")?;
        let mut decoder = framed.rest_of_header;
        let mut header = Self {
            entities: read_handles(&mut decoder)?,
            outside: read_handles(&mut decoder)?,
            ..Self::default()
        };
        ensure(
            header.outside.iter().all(|&other| header.position(other).is_none()),
            "an entity is both inside and outside it",
        )?;
        for _ in &header.entities {
            let key = below(&mut decoder, header.keys.len() + 1, "it names a key that is not there")?;
            if key == header.keys.len() {
                let key = read_key(&mut decoder)?;
                let components = key.components.into_iter().map(Name::new).collect();
                let key = PlacementKey::new(components, key.cluster.map(Name::new));
                header.keys.push(Arc::new(key));
            }
            header.key_of.push(key as u32);
        }
        ensure(decoder.remaining() == 0, "it has bytes that belong to nothing")?;
        header.check_spread(framed.columns.len(), file_bytes)?;
        Ok(header)
    }

    /// Each key takes a block at least.
    pub fn check_spread(&self, columns: usize, file_bytes: usize) -> Result<(), ValueError> {
        check_spread(columns, self.entities.len() / BLOCK + self.keys.len(), file_bytes)
    }

    pub fn position(&self, entity: Entity) -> Option<usize> {
        self.entities.binary_search(&entity).ok()
    }

    /// One live slot for each position.
    pub fn slots(&self) -> SavedSlots<'static> {
        let block = |entities: &[Entity]| SavedBlock {
            generations: std::array::from_fn(|i| if i < entities.len() { NonZeroU32::MIN } else { DEAD }),
            alive: word_of(|i| i < entities.len()),
            key: None,
        };
        SavedSlots {
            keys: Vec::new(),
            blocks: self.entities.chunks(BLOCK).map(block).collect(),
        }
    }
}

/// Their number, and for each how far its slot lies past the one before, and its generation.
fn write_handles(ascending: &[Entity], encoder: &mut Encoder) {
    encoder.varint(ascending.len() as u64);
    let mut last_slot = 0;
    for entity in ascending {
        encoder.varint((entity.slot() - last_slot).into());
        encoder.varint(entity.generation().into());
        last_slot = entity.slot();
    }
}

fn read_handles(decoder: &mut Decoder<'_>) -> Parse<Vec<Entity>> {
    let count = count(decoder, 2)?;
    ensure(count <= MAX_SLOTS, "it has more entities than a world can")?;
    let mut handles: Vec<Entity> = Vec::with_capacity(count);
    for _ in 0..count {
        let last = handles.last().copied();
        let slot = decoder.varint()?.saturating_add(last.map_or(0, Entity::slot).into());
        let halves = u32::try_from(slot).ok().zip(u32::try_from(decoder.varint()?).ok());
        let entity =
            halves.and_then(|(slot, generation)| Entity::from_bits(u64::from(slot) << 32 | u64::from(generation)));
        let entity = entity.ok_or_else(|| malformed("a handle is out of range"))?;
        ensure(last < Some(entity), "its handles are out of order")?;
        handles.push(entity);
    }
    Ok(handles)
}
