//! Fragments: some entities of a world, as bytes that can be added to any world. docs/fragments.md gives the format.
//!
//! A fragment has the sections of a save, in which an entity's *position* among the fragment's stands for its slot.
//! So each part of the state loads its own sections as it does a save's.

mod columns;
mod extract;
mod header;
mod instantiate;

use std::fmt;
use std::path::Path;

pub(crate) use extract::extract;
use header::Header;
pub(crate) use instantiate::{clone_entities, instantiate};

use super::format::{Envelope, FRAGMENT, Framed, Parse, Parsed, write_atomically};
use super::{Dump, Loading, Parts, Sections};
use crate::{Entity, Error, World};

/// Part of a world: some entities with all of their state, to be added to any world, any number of times.
///
/// Use one as a prefab that was built in play, a chunk of a large map, or a clipboard. Like a [`Save`](crate::Save), it
/// is portable bytes with a version and a checksum, and goes through the world's [`Migrations`](crate::Migrations).
///
/// ```
/// # use rankfile::{prelude::*, Fragment};
/// let mut editor = World::new();
/// let tent = editor.spawn(());
/// let flag = editor.spawn(Parent(tent));
/// let bytes = editor.extract([tent, flag])?.into_bytes();
///
/// let (mut world, camp) = (World::new(), Fragment::from_bytes(bytes)?);
/// for _ in 0..3 {
///     let new = world.instantiate(&camp)?;
///     assert_eq!(world.get(new[&flag]), Some(&Parent(new[&tent])));
/// }
/// assert_eq!(world.len(), 6);
/// # Ok::<(), rankfile::Error>(())
/// ```
#[derive(Clone)]
pub struct Fragment {
    /// They have passed the envelope's check.
    bytes: Vec<u8>,
    header: Header,
}

impl Fragment {
    /// Takes the bytes of a fragment.
    ///
    /// # Errors
    /// If they are truncated, damaged, of a newer format, or no fragment at all.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        FRAGMENT.check(&bytes)?;
        let header = Framed::of(Envelope::payload(&bytes)).and_then(|framed| Header::read(framed, bytes.len()));
        Ok(Self {
            header: header.map_err(|cause| FRAGMENT.refuse(cause))?,
            bytes,
        })
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, and as for [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        FRAGMENT
            .read(path.as_ref())
            .and_then(Self::from_bytes)
            .map_err(|error| error.in_file(path.as_ref()))
    }

    /// Writes a file atomically, as [`Save::write`](crate::Save::write) does.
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

    /// The handles that its entities had where they were extracted, ascending.
    pub fn entities(&self) -> &[Entity] {
        &self.header.entities
    }

    /// The other handles that its values hold, ascending.
    pub fn outside(&self) -> &[Entity] {
        &self.header.outside
    }

    /// The fragment as the save of a world that holds its entities in the first slots.
    fn parsed(&self) -> Parse<Parsed<'_>> {
        Ok(Framed::of(Envelope::payload(&self.bytes))?.with_slots(self.header.slots()))
    }

    pub(crate) fn dump_with(&self, parts: Parts) -> Result<Dump, Error> {
        let dump = self.parsed().and_then(|parsed| Dump::read(&parsed, parts));
        let mut dump = dump.map_err(|cause| FRAGMENT.refuse(cause))?;
        for (dumped, &entity) in dump.entities.iter_mut().zip(self.entities()) {
            dumped.entity = entity;
        }
        dump.bookkeeping.clear();
        Ok(dump)
    }
}

impl fmt::Debug for Fragment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fragment")
            .field("entities", &self.entities().len())
            .field("bytes", &self.bytes.len())
            .finish()
    }
}

/// State beside the columns that belongs to single entities, and so travels with them.
pub(crate) trait FragmentPart: Sync {
    /// Adds the sections of `entities`, which are alive and ascend.
    fn extract<'w>(&self, world: &'w World, entities: &'w [Entity], sections: &mut Sections<'w>);

    /// Reads those sections. The handles in values are already the new ones. The world is not changed until all
    /// parts have done so.
    fn read(&self, fragment: &Loading<'_>) -> Parse<Box<dyn Arrival>>;
}

/// What a part has read from a fragment.
pub(crate) trait Arrival {
    /// Registers its types, or refuses it.
    fn admit(&self, world: &mut World) -> Result<(), Error>;

    /// Gives it to the new entities, listed by position. They have their columns, and no observer has heard of them.
    fn place(self: Box<Self>, world: &mut World, entities: &[Entity]);
}

/// What a world's fragments are made of.
pub(crate) struct FragmentParts {
    pub state: Parts,
    pub beside_columns: &'static [&'static dyn FragmentPart],
}
