//! Writing saves. `parse` reads what is written here; docs/saves.md describes the format.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use super::atomic::write_atomically;
use super::envelope::{Envelope, SAVE};
use super::read_back::{SCRIPTS, Written, unsavable};
use crate::bits::BLOCK;
use crate::storage::Stored;
use crate::value::{Decoder, Encoder};
use crate::{Error, ValueError, World};

/// All of a world's state as portable bytes, with a version and a checksum.
///
/// It records names, not positions, so it loads after fields are reordered or added; for other
/// changes there are [`Migrations`](crate::Migrations). It holds no content and no local data.
///
/// ```
/// # use rankfile::{prelude::*, Save};
/// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health(u32);
/// let mut world = World::new();
/// world.spawn(Health(3));
/// let bytes = world.save()?.into_bytes();
///
/// let mut other = World::new();
/// other.load(&Save::from_bytes(bytes)?)?;
/// assert_eq!(other.checksum(), world.checksum());
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone)]
pub struct Save {
    /// They have passed the envelope's check.
    bytes: Vec<u8>,
    tick: u64,
}

impl Save {
    /// Takes the bytes of a save.
    ///
    /// # Errors
    /// If they are truncated, damaged, of a newer format, or no save at all.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        SAVE.check(&bytes)?;
        let tick = Decoder::section(&mut Envelope::payload(&bytes)).and_then(|mut header| header.varint());
        Ok(Self {
            tick: tick.map_err(|cause| SAVE.refuse(cause))?,
            bytes,
        })
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, and as for [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        SAVE.read(path.as_ref())
            .and_then(Self::from_bytes)
            .map_err(|error| error.in_file(path.as_ref()))
    }

    /// Writes a file atomically: if the process dies meanwhile, the old file stays whole. A symbolic
    /// link is followed, and on Unix the file keeps its mode.
    ///
    /// # Errors
    /// If the file system refuses, or there is none, as in a browser.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path.as_ref(), &self.bytes)
    }

    /// The bytes of the file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes of the file, without a copy.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The tick at which it was made.
    pub fn tick(&self) -> u64 {
        self.tick
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Save")
            .field("tick", &self.tick)
            .field("bytes", &self.bytes.len())
            .finish()
    }
}

/// The bytes of a save so far.
struct Sections {
    bytes: Vec<u8>,
    with_skipped_fields: Vec<&'static str>,
}

impl Sections {
    /// Appends a section that starts with a name.
    fn add(
        &mut self,
        name: &'static str,
        body: impl FnOnce(&mut Encoder) -> Result<(), ValueError>,
    ) -> Result<(), Error> {
        let mut encoder = Encoder::new();
        encoder.text(name);
        body(&mut encoder).map_err(unsavable(name))?;
        if encoder.skipped_fields() {
            self.with_skipped_fields.push(name);
        }
        encoder.finish(&mut self.bytes);
        Ok(())
    }
}

impl World {
    /// Captures all state in a form that can be stored. Call it between ticks.
    ///
    /// # Errors
    /// If the save could not be loaded as the same state: a value's `Serialize` fails, its
    /// `Deserialize` refuses or alters what was written, it nests more than 128 deep, or the world
    /// passes the limit on types times slots.
    pub fn save(&mut self) -> Result<Save, Error> {
        let written = self.write_state()?;
        self.read_back(&written, false)?;
        Ok(written.save)
    }

    pub(super) fn write_state(&mut self) -> Result<Written, Error> {
        self.settle();
        let store = &self.store;
        let columns = store
            .sorted
            .iter()
            .map(|&id| &store.columns[id])
            .filter(|stored| !stored.column.table().is_empty());
        let columns: Vec<_> = columns
            .filter_map(|stored| Some((stored, stored.info.codec.as_ref()?)))
            .collect();
        let singles = store.resources.sorted.iter().map(|&id| &store.resources.all[id]);
        let singles: Vec<_> = singles
            .filter_map(|single| Some((single.info.name, single.info.codec.as_ref()?, single.value()?)))
            .collect();

        let mut bytes = SAVE.begin();
        // Tags add about half to plain data. A wrong guess costs only a copy.
        let guess = |stored: &Stored| stored.column.values_bytes() / 2 * 3;
        bytes
            .reserve(columns.iter().map(|column| guess(column.0)).sum::<usize>() + 2 * store.slots.generations().len());
        let mut header = Encoder::new();
        [
            self.tick,
            self.migrations.version(),
            columns.len() as u64,
            singles.len() as u64,
        ]
        .into_iter()
        .for_each(|number| header.varint(number));
        self.encode_slots(&mut header);
        header.finish(&mut bytes);

        let column_count = columns.len();
        let mut sections = Sections {
            bytes,
            with_skipped_fields: Vec::new(),
        };
        for (stored, codec) in columns {
            sections.add(stored.info.name.as_str(), |encoder| {
                encoder.reserve(guess(stored));
                stored.column.table().entries().try_for_each(|(block, entry)| {
                    encoder.varint(block as u64);
                    encoder.word(entry.word);
                    codec.encode_block(&stored.column, block, encoder)
                })
            })?;
        }
        for (name, codec, value) in singles {
            sections.add(name.as_str(), |encoder| codec.encode(value, encoder))?;
        }
        sections.add(SCRIPTS, |encoder| self.encode_scripts(encoder))?;
        let Sections {
            mut bytes,
            with_skipped_fields,
        } = sections;
        Envelope::close(&mut bytes);
        super::parse::check_spread(column_count, store.slots.blocks(), bytes.len()).map_err(|cause| Error::Value {
            what: "cannot save".into(),
            cause,
        })?;
        let save = Save { bytes, tick: self.tick };
        Ok(Written {
            save,
            with_skipped_fields,
        })
    }

    fn encode_slots(&self, encoder: &mut Encoder) {
        let slots = &self.store.slots;
        let mut numbers = BTreeMap::new();
        encoder.varint(slots.blocks() as u64);
        for (block, generations) in slots.generations().chunks(BLOCK).enumerate() {
            // A key is numbered from 1 where it first appears, and spelt out there.
            let next = numbers.len() as u64 + 1;
            let number = slots.key(block).map_or(0, |key| *numbers.entry(key.id).or_insert(next));
            encoder.varint(number);
            if let Some(key) = slots.key(block).filter(|_| number == next) {
                encoder.varint(key.components.len() as u64);
                key.components.iter().for_each(|name| encoder.text(name.as_str()));
                encoder.varint(key.cluster.is_some().into());
                key.cluster.iter().for_each(|name| encoder.text(name.as_str()));
            }
            // The dead flag moves to the lowest bit, where it keeps the varint short.
            generations
                .iter()
                .for_each(|generation| encoder.varint(generation.get().rotate_left(1).into()));
        }
    }

    fn encode_scripts(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        encoder.varint(self.scripts.generations().len() as u64);
        self.scripts
            .generations()
            .for_each(|generation| encoder.varint(generation.rotate_left(1).into()));
        self.scripts.entries().try_for_each(|entry| {
            encoder.varint(entry.slot.into());
            encoder.varint(entry.entity.slot().into());
            encoder.varint(entry.started().into());
            encoder.text(self.scripts.kind(entry.slot).as_str());
            entry.script.encode(encoder)
        })
    }
}
