//! The columns of a fragment. Each is laid out as in a save, by position.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use serde::de::IgnoredAny;

use super::Fragment;
use crate::base::bits::{BLOCK, bit};
use crate::base::stored_name::StoredName;
use crate::registry::Record;
use crate::state::format::{Parse, SavedSection, ensure, malformed};
use crate::state::parts::{ColumnImage, check_loaded, decode_column, take_once};
use crate::state::{Loading, Place, Section, Sections, unsavable};
use crate::storage::{Column, ColumnId, ComponentInfo, Role, Store};
use crate::value::{Decoder, Encoder, ReadBack};
use crate::{Entity, Error, ValueError};

pub(super) fn extract<'w>(store: &'w Store, entities: &'w [Entity], sections: &mut Sections<'w>) {
    let mut holders = BTreeMap::<ColumnId, Vec<usize>>::new();
    for (position, entity) in entities.iter().enumerate() {
        for column in store.columns_at(entity.index()) {
            if store.info(column).is_state() {
                holders.entry(column).or_default().push(position);
            }
        }
    }
    for (column, positions) in holders {
        let info = store.info(column);
        let section = PartOfColumn {
            info,
            column: store.column(column),
            entities,
            positions,
        };
        sections.add(Place::Column, info.name, section);
    }
}

struct PartOfColumn<'w> {
    info: &'w ComponentInfo,
    column: &'w Column,
    entities: &'w [Entity],
    /// Of the entities that have a value, ascending.
    positions: Vec<usize>,
}

impl PartOfColumn<'_> {
    fn blocks(&self) -> impl Iterator<Item = &[usize]> {
        self.positions.chunk_by(|a, b| a / BLOCK == b / BLOCK)
    }

    fn read_back_block(&self, positions: &[usize], written: &mut Decoder<'_>, checker: &mut ReadBack) -> Parse<()> {
        let (_number, _word) = (written.varint()?, written.word()?);
        for &position in positions {
            // A component from a file holds only what its declaration has accepted.
            if Record::fills(self.info) {
                written.value::<IgnoredAny>()?;
            } else {
                let slot = self.entities[position].index();
                self.info
                    .state_codec()
                    .read_back_at(self.column, slot, written, checker)?;
            }
        }
        Ok(())
    }
}

impl Section for PartOfColumn<'_> {
    fn write(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        for positions in self.blocks() {
            encoder.varint((positions[0] / BLOCK) as u64);
            encoder.word(positions.iter().fold(0, |word, &position| word | bit(position)));
            for &position in positions {
                let slot = self.entities[position].index();
                self.info.state_codec().encode_at(self.column, slot, encoder)?;
            }
        }
        Ok(())
    }

    /// It reads every value, since that is how their handles are found.
    fn read_back(&self, mut written: Decoder<'_>, mut checker: ReadBack) -> Result<(), Error> {
        self.blocks()
            .try_for_each(|positions| self.read_back_block(positions, &mut written, &mut checker))
            .map_err(unsavable(self.info.name.as_str()))
    }
}

/// The columns, by position and sorted by name.
pub(super) fn read(fragment: &Fragment, loading: &Loading<'_>) -> Parse<Vec<ColumnImage>> {
    let (mut images, mut names) = (Vec::new(), BTreeSet::new());
    for section in loading.unowned(&loading.parsed.columns) {
        if let Some(image) = read_column(fragment, loading, section).map_err(|cause| section.blame(cause))? {
            take_once(&mut names, image.info.name).map_err(|cause| section.blame(cause))?;
            images.push(image);
        }
    }
    if let Some(section) = loading.unowned(&loading.parsed.resources).next() {
        return Err(section.blame(malformed("a fragment holds no resource")));
    }
    images.sort_by_key(|image| image.info.name.as_str());
    for image in &images {
        check_companion(image, &images)?;
    }
    Ok(images)
}

/// Refuses a place in an order for an entity that lacks the link.
fn check_companion(image: &ColumnImage, by_name: &[ColumnImage]) -> Parse<()> {
    let StoredName::LinkOrder(link) = StoredName::parse(image.info.name.as_str()) else {
        return Ok(());
    };
    let links = by_name.binary_search_by_key(&link, |other| other.info.name.as_str());
    let links = links.map_or(Column::empty(), |found| &by_name[found].column);
    ensure(
        image
            .column
            .table()
            .slots()
            .all(|position| links.table().contains(position)),
        "an entity has a place in the order of a link that it lacks",
    )
}

fn read_column<'a>(
    fragment: &Fragment,
    loading: &Loading<'a>,
    section: &SavedSection<'a>,
) -> Parse<Option<ColumnImage>> {
    let Some(image) = decode_column(loading, section)? else {
        return Ok(None);
    };
    ensure(
        image.info.role != Role::UnseenChanges,
        "a fragment holds no unseen changes",
    )?;
    if image.info.rules.is_some() {
        check_rules(fragment, loading, section)?;
    }
    Ok(Some(image))
}

/// Rules follow handles to slots, so for them the column is read again with each handle turned into its position.
fn check_rules<'a>(fragment: &Fragment, loading: &Loading<'a>, section: &SavedSection<'a>) -> Parse<()> {
    let to_position = |entity| match fragment.header.position(entity) {
        Some(position) => Some(Entity::new(position, NonZeroU32::MIN)),
        None => fragment.outside().binary_search(&entity).ok().map(Entity::nowhere),
    };
    let mut section = SavedSection {
        name: section.name,
        body: section.body.clone(),
    };
    section.body.map_handles(&to_position);
    match decode_column(loading, &section)? {
        Some(image) => check_loaded(loading, &image),
        None => Ok(()),
    }
}
