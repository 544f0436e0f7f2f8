//! Writing saves, and reading one back to check that it would load. docs/saves.md describes the format.

use std::fmt;
use std::path::Path;

use super::format::{Envelope, Framed, SAVE, SavedSection, check_spread, write_atomically};
use super::part::flush_pending;
use super::{Migrations, Parts, save_plugin_counts};
use crate::base::name::Name;
use crate::value::{Decoder, Encoder, HandleMap, ReadBack, Strictness};
use crate::{Error, ValueError, World};

/// All of a world's state as portable bytes, with a version and a checksum.
///
/// It records names, not positions, so it loads after fields are reordered or added; for other
/// changes there are [`Migrations`](crate::Migrations). It holds no content and no local data.
///
/// ```standalone_crate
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

/// Where a named section goes. Those of one place are sorted by name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Column,
    Resource,
    /// Format 1 has exactly one.
    Trailer,
}

/// Something that a part wants in a save.
#[allow(unused_variables)]
pub(crate) trait Section {
    /// About how many bytes it takes. A wrong guess costs only a copy.
    fn size_guess(&self) -> usize {
        0
    }

    fn write(&self, encoder: &mut Encoder) -> Result<(), ValueError>;

    /// Checks that what `write` wrote loads as the same values. Only users' types can fail that.
    fn read_back(&self, written: Decoder<'_>, checker: ReadBack) -> Result<(), Error> {
        Ok(())
    }
}

struct NamedSection<'w> {
    place: Place,
    name: Name,
    section: Box<dyn Section + 'w>,
    /// Whether `skip_serializing_if` left a field out.
    has_skipped_fields: bool,
}

/// What the parts put their sections in.
#[derive(Default)]
pub(crate) struct Sections<'w> {
    header: Vec<Box<dyn Section + 'w>>,
    named: Vec<NamedSection<'w>>,
}

impl<'w> Sections<'w> {
    /// Appends to the header. Format 1 fixes what is there, so a new part cannot use this.
    pub fn add_to_header(&mut self, section: impl Section + 'w) {
        self.header.push(Box::new(section));
    }

    pub fn add(&mut self, place: Place, name: Name, section: impl Section + 'w) {
        self.named.push(NamedSection {
            place,
            name,
            section: Box::new(section),
            has_skipped_fields: false,
        });
    }

    fn count(&self, place: Place) -> usize {
        self.named.iter().filter(|named| named.place == place).count()
    }

    pub(super) fn column_count(&self) -> usize {
        self.count(Place::Column)
    }

    /// Writes what the headers of saves and fragments start with.
    pub(super) fn begin_header(&self, world: &World, tick: u64, header: &mut Encoder) {
        header.varint(tick);
        header.varint(world.extension::<Migrations>().version());
        header.varint(self.count(Place::Column) as u64);
        header.varint(self.count(Place::Resource) as u64);
    }

    /// Appends all but the header.
    pub(super) fn write_named(&mut self, bytes: &mut Vec<u8>) -> Result<(), Error> {
        self.named.sort_by_key(|named| (named.place, named.name));
        for named in &mut self.named {
            let mut encoder = Encoder::new();
            encoder.reserve(named.section.size_guess());
            encoder.text(named.name.as_str());
            named
                .section
                .write(&mut encoder)
                .map_err(unsavable(named.name.as_str()))?;
            named.has_skipped_fields = encoder.skipped_fields();
            encoder.finish(bytes);
        }
        Ok(())
    }

    /// Checks that what `write_named` wrote loads as the same values, and shows `handles` each handle that is read.
    pub(super) fn read_back_named(&self, mut written: &[u8], handles: HandleMap<'_>) -> Result<(), Error> {
        for named in &self.named {
            let section = SavedSection::read(&mut written).map_err(unsavable(named.name.as_str()))?;
            let mut body = section.body;
            body.map_handles(handles);
            let checker = ReadBack::new(Strictness::SameValue, named.has_skipped_fields);
            named.section.read_back(body, checker)?;
        }
        Ok(())
    }
}

pub(crate) fn unsavable(name: &str) -> impl FnOnce(ValueError) -> Error {
    move |cause| Error::Value {
        what: format!("cannot save `{name}`"),
        cause,
    }
}

/// A save that has not been read back, with the state that it was made from.
pub(crate) struct Written<'w> {
    save: Save,
    sections: Vec<NamedSection<'w>>,
}

impl<'w> Written<'w> {
    pub fn of(world: &'w mut World, parts: Parts) -> Result<Self, Error> {
        flush_pending(world, parts);
        let (world, mut sections) = (&*world, Sections::default());
        for part in parts {
            part.save(world, &mut sections);
        }
        save_plugin_counts(world, &mut sections);

        let mut bytes = SAVE.begin();
        let all = sections
            .header
            .iter()
            .chain(sections.named.iter().map(|named| &named.section));
        bytes.reserve(all.map(|section| section.size_guess()).sum());
        write_header(world, &sections, &mut bytes)?;
        sections.write_named(&mut bytes)?;
        Envelope::close(&mut bytes);
        check_spread(
            sections.count(Place::Column),
            world.store().slots().blocks(),
            bytes.len(),
        )
        .map_err(|cause| Error::Value {
            what: "cannot save".into(),
            cause,
        })?;
        Ok(Self {
            save: Save {
                bytes,
                tick: world.tick(),
            },
            sections: sections.named,
        })
    }

    /// Checks that the save would load as the state that it was made from.
    pub fn read_back(&self, strictness: Strictness) -> Result<(), Error> {
        let framed = Framed::of(Envelope::payload(self.save.as_bytes())).map_err(unsavable("the world"))?;
        let written = framed
            .columns
            .into_iter()
            .chain(framed.resources)
            .chain([framed.trailer]);
        for (named, written) in self.sections.iter().zip(written) {
            named
                .section
                .read_back(written.body, ReadBack::new(strictness, named.has_skipped_fields))?;
        }
        Ok(())
    }

    pub fn save(&self) -> &Save {
        &self.save
    }

    pub fn into_save(self) -> Save {
        self.save
    }
}

fn write_header(world: &World, sections: &Sections<'_>, bytes: &mut Vec<u8>) -> Result<(), Error> {
    let mut header = Encoder::new();
    sections.begin_header(world, world.tick(), &mut header);
    for section in &sections.header {
        section.write(&mut header).map_err(unsavable("the world"))?;
    }
    header.finish(bytes);
    Ok(())
}
