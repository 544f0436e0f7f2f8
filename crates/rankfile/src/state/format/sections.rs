//! The sections of a save: a header, the columns and the resources by name, and one trailer.

use super::{Envelope, Parse, SavedSlots, below, ensure};
use crate::base::bits::BLOCK;
use crate::base::stored_name::{PLUGIN_MIGRATIONS, StoredName};
use crate::value::Decoder;
use crate::{Save, ValueError};

/// Bookkeeping grows with columns times pages of 4,096 slots. Past this product, the file must be
/// large enough to account for it.
const FREE_COLUMN_PAGES: usize = 1 << 20;

pub(crate) fn check_spread(columns: usize, blocks: usize, file_bytes: usize) -> Parse<()> {
    let column_pages = columns.saturating_mul(blocks.div_ceil(BLOCK));
    ensure(
        column_pages <= FREE_COLUMN_PAGES.max(file_bytes),
        "it has far more types than a file of its size can use",
    )
}

pub(crate) struct SavedSection<'a> {
    pub name: &'a str,
    pub body: Decoder<'a>,
}

impl<'a> SavedSection<'a> {
    pub fn read(input: &mut &'a [u8]) -> Parse<Self> {
        let mut body = Decoder::section(input)?;
        Ok(Self {
            name: body.text()?,
            body,
        })
    }

    fn read_sorted(input: &mut &'a [u8], count: u64) -> Parse<Vec<Self>> {
        let mut sections: Vec<Self> = Vec::new();
        for _ in 0..count {
            let section = Self::read(input)?;
            ensure(
                sections.last().is_none_or(|last| last.name < section.name),
                "its sections are out of order",
            )?;
            sections.push(section);
        }
        Ok(sections)
    }

    /// Says that a failure was in this section.
    pub fn blame(&self, cause: ValueError) -> ValueError {
        ValueError::new(format_args!("`{}`: {cause}", self.name.escape_debug())).because(cause.failure())
    }
}

/// A save or a fragment, cut into its sections.
pub(crate) struct Framed<'a> {
    pub tick: u64,
    migrations: u64,
    pub rest_of_header: Decoder<'a>,
    pub columns: Vec<SavedSection<'a>>,
    pub resources: Vec<SavedSection<'a>>,
    pub trailer: SavedSection<'a>,
}

impl<'a> Framed<'a> {
    pub fn of(payload: &'a [u8]) -> Parse<Self> {
        let mut input = payload;
        let mut header = Decoder::section(&mut input)?;
        let (tick, migrations) = (header.varint()?, header.varint()?);
        let columns = SavedSection::read_sorted(&mut input, header.varint()?)?;
        let resources = SavedSection::read_sorted(&mut input, header.varint()?)?;
        let trailer = SavedSection::read(&mut input)?;
        ensure(input.is_empty(), "it has bytes that belong to nothing")?;
        Ok(Self {
            tick,
            migrations,
            rest_of_header: header,
            columns,
            resources,
            trailer,
        })
    }

    pub fn with_slots(mut self, slots: SavedSlots<'a>) -> Parsed<'a> {
        let is_counts = |section: &SavedSection<'_>| StoredName::parse(section.name) == PLUGIN_MIGRATIONS;
        let counts = self.resources.iter().position(is_counts);
        Parsed {
            plugin_migrations: counts.map(|index| self.resources.remove(index)),
            tick: self.tick,
            migrations: self.migrations,
            slots,
            columns: self.columns,
            resources: self.resources,
            trailer: self.trailer,
        }
    }
}

/// A save whose header has been read too, so that its sections can be checked against the entities that are alive.
pub(crate) struct Parsed<'a> {
    pub tick: u64,
    /// How many migrations the program that wrote it had.
    pub migrations: u64,
    /// How many each of its plugins had. It is stored as a resource, but is not among `resources`.
    pub plugin_migrations: Option<SavedSection<'a>>,
    pub slots: SavedSlots<'a>,
    /// Sorted by name, each name once.
    pub columns: Vec<SavedSection<'a>>,
    pub resources: Vec<SavedSection<'a>>,
    pub trailer: SavedSection<'a>,
}

impl<'a> Parsed<'a> {
    pub fn of(save: &'a Save) -> Parse<Self> {
        let mut framed = Framed::of(Envelope::payload(save.as_bytes()))?;
        let slots = SavedSlots::read(&mut framed.rest_of_header)?;
        ensure(
            framed.rest_of_header.remaining() == 0,
            "it has bytes that belong to nothing",
        )?;
        check_spread(framed.columns.len(), slots.blocks.len(), save.as_bytes().len())?;
        Ok(framed.with_slots(slots))
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.columns.binary_search_by_key(&name, |column| column.name).is_ok()
    }

    /// Calls `read` with each block of a column and its word, to read one value per set bit.
    pub fn each_block(
        &self,
        column: &SavedSection<'a>,
        mut read: impl FnMut(usize, u64, &mut Decoder<'a>) -> Parse<()>,
    ) -> Parse<()> {
        let (mut body, mut next) = (column.body.clone(), 0);
        while body.remaining() != 0 {
            let block = below(
                &mut body,
                self.slots.blocks.len(),
                "it names a slot that the save does not have",
            )?;
            let word = body.word()?;
            ensure(block >= next && word != 0, "its blocks are out of order or empty")?;
            ensure(
                word & !self.slots.blocks[block].alive == 0,
                "it belongs to an entity that is not alive",
            )?;
            next = block + 1;
            read(block, word, &mut body)?;
        }
        Ok(())
    }
}
