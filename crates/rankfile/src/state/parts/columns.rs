//! The columns as state: components, and with them groups, disabled flags, ancestry and unseen changes.
//! Local columns and empty ones leave no trace.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::block_sum::BlockSum;
use super::take_once;
use crate::base::Version;
use crate::base::bits::ones;
use crate::base::stored_name::StoredName;
use crate::derived::links;
use crate::derived::links::order;
use crate::error::checked_name;
use crate::registry::{Record, listed};
use crate::state::format::{Parse, SavedSection};
use crate::state::{
    Kind, Loading, MigratedName, Place, Section, Sections, StatePart, Summary, unknown_name, unsavable, unusable_name,
};
use crate::storage::{
    BlockCopy, Column, ColumnId, CommonSpares, ComponentInfo, Newer, Role, Shelf, ShelfSpares, StateColumn, Store,
};
use crate::value::{Decoder, Encoder, HashEncoder, ReadBack};
use crate::{DescriptorId, Entity, Error, LoadFailure, ValueError, World};

pub(crate) struct ColumnsPart;

/// A column that has been read from a save or a fragment.
pub(crate) struct ColumnImage {
    pub info: Arc<ComponentInfo>,
    pub column: Column,
}

#[derive(Clone)]
struct ShelvedColumn {
    info: Arc<ComponentInfo>,
    /// Empty for a local column.
    shelf: Shelf<dyn BlockCopy>,
}

#[derive(Clone, Default)]
pub(crate) struct ColumnsImage {
    /// In a snapshot, by the ids of the world that it was taken from.
    columns: Vec<ShelvedColumn>,
    spares: CommonSpares<Vec<ShelfSpares<dyn BlockCopy>>>,
}

const NO_BLOCKS: &Shelf<dyn BlockCopy> = &Shelf::EMPTY;

impl ColumnsImage {
    fn shelf(&self, column: ColumnId) -> &Shelf<dyn BlockCopy> {
        self.columns.get(column.index()).map_or(NO_BLOCKS, |image| &image.shelf)
    }

    fn occupied(&self) -> impl Iterator<Item = &ShelvedColumn> {
        self.columns
            .iter()
            .filter(|image| image.shelf.blocks().next().is_some())
    }
}

/// The columns that are state and have a value, sorted by name.
fn occupied(store: &Store) -> impl Iterator<Item = ColumnId> {
    store
        .columns_by_name()
        .filter(|&column| store.info(column).is_state() && !store.column(column).table().is_empty())
}

impl StatePart for ColumnsPart {
    type Image = ColumnsImage;
    type HashCache = Vec<BlockSum>;

    fn flush(&self, world: &mut World) {
        for column in world.store().column_ids() {
            world.store_mut().flush_writes(column);
        }
    }

    fn commit(&self, world: &mut World, version: Version) {
        world.store_mut().commit_columns(version);
    }

    fn capture(
        &self,
        world: &mut World,
        image: &mut ColumnsImage,
        since: Option<Version>,
        newer: Option<Newer<'_, ColumnsImage>>,
    ) {
        let store = world.store();
        let mut spares = image.spares.open(newer.map(|newer| &newer.image.spares));
        spares.resize_with(store.column_ids().len(), ShelfSpares::default);
        for (id, spares) in store.column_ids().zip(&mut *spares) {
            let (info, column) = (store.info(id), store.column(id));
            // A column that is younger than the image has all its blocks in its journal.
            if id.index() == image.columns.len() {
                image.columns.push(ShelvedColumn {
                    info: info.clone(),
                    shelf: Shelf::EMPTY,
                });
            }
            if info.is_state() {
                let newer = newer.map(|newer| newer.map(|image| image.shelf(id)));
                image.columns[id.index()]
                    .shelf
                    .update(&StateColumn { column, info }, since, newer, spares);
            }
        }
    }

    fn check_image(&self, world: &World, image: &ColumnsImage) -> Result<(), Error> {
        for column in image.occupied() {
            world.store().check_name(&column.info)?;
        }
        Ok(())
    }

    fn admit(&self, world: &mut World, image: &ColumnsImage) -> Result<(), Error> {
        for column in image.occupied() {
            world.store_mut().register(&column.info)?;
        }
        Ok(())
    }

    fn restore(&self, world: &mut World, image: &ColumnsImage, since: Option<Version>) {
        let store = world.store_mut();
        if since.is_some() {
            for column in store.column_ids() {
                store.restore_column(column, image.shelf(column), since);
            }
            return;
        }
        let mut sources = vec![NO_BLOCKS; store.column_ids().len()];
        for image in image.occupied() {
            let column = store.column_named(image.info.name).expect("its type was admitted");
            sources[column.index()] = &image.shelf;
        }
        for (column, source) in store.column_ids().zip(sources) {
            store.restore_column(column, source, None);
        }
        if links::any_leads_to_the_future(store) {
            store.keep_watches();
        }
    }

    fn repair(&self, world: &mut World) {
        world.store_mut().repair();
    }

    fn hash(&self, world: &World, sums: &mut Vec<BlockSum>, since: Option<Version>, summary: &mut Summary) {
        let store = world.store();
        sums.resize_with(store.column_ids().len(), BlockSum::default);
        for (id, sum) in store.column_ids().zip(&mut *sums) {
            let (info, column) = (store.info(id), store.column(id));
            if !info.is_state() {
                continue;
            }
            let write = |block, hasher: &mut HashEncoder| write_block(info, column, block, hasher);
            match since {
                Some(since) => sum.update(column.journal().changed_since(since), &mut summary.hasher, write),
                None => sum.update(
                    column.table().entries().map(|(block, _)| block),
                    &mut summary.hasher,
                    write,
                ),
            }
        }
        for column in occupied(store) {
            summary.column(store.info(column).name, sums[column.index()].total());
        }
    }

    fn save<'w>(&self, world: &'w World, sections: &mut Sections<'w>) {
        let store = world.store();
        for column in occupied(store) {
            let info = store.info(column);
            sections.add(
                Place::Column,
                info.name,
                ColumnSection {
                    info,
                    column: store.column(column),
                },
            );
        }
    }

    fn load(&self, save: &Loading<'_>) -> Parse<Self::Image> {
        let (mut image, mut names) = (ColumnsImage::default(), BTreeSet::new());
        for section in save.unowned(&save.parsed.columns) {
            if let Some(ColumnImage { info, column }) =
                load_column(save, section).map_err(|cause| section.blame(cause))?
            {
                take_once(&mut names, info.name).map_err(|cause| section.blame(cause))?;
                let shelf = Shelf::copy_of(&StateColumn {
                    column: &column,
                    info: &info,
                });
                image.columns.push(ShelvedColumn { info, shelf });
            }
        }
        Ok(image)
    }

    fn check(&self, world: &World) {
        world.store().check_columns();
    }
}

#[inline]
fn write_block(info: &ComponentInfo, column: &Column, block: usize, hasher: &mut HashEncoder) {
    let word = column.table().word(block);
    if word != 0 {
        hasher.value(&(block as u64, word));
        info.state_codec().hash_block(column, block, hasher);
    }
}

/// For each occupied block: its number, its word, and one value per set bit.
struct ColumnSection<'w> {
    info: &'w ComponentInfo,
    column: &'w Column,
}

impl Section for ColumnSection<'_> {
    fn size_guess(&self) -> usize {
        // Tags add about half to plain data.
        self.column.values_bytes() / 2 * 3
    }

    fn write(&self, encoder: &mut Encoder) -> Result<(), ValueError> {
        for (block, entry) in self.column.table().entries() {
            encoder.varint(block as u64);
            encoder.word(entry.word);
            self.info.state_codec().encode_block(self.column, block, encoder)?;
        }
        Ok(())
    }

    fn read_back(&self, mut written: Decoder<'_>, mut checker: ReadBack) -> Result<(), Error> {
        // A component from a file holds only what its declaration has accepted.
        if Record::fills(self.info) {
            return Ok(());
        }
        let mut check_block = |block, checker: &mut ReadBack| {
            let (_number, _word) = (written.varint()?, written.word()?);
            self.info
                .state_codec()
                .read_back_block(self.column, block, &mut written, checker)
        };
        for (block, _) in self.column.table().entries() {
            check_block(block, &mut checker).map_err(unsavable(self.info.name.as_str()))?;
            if checker.has_seen_enough() {
                break;
            }
        }
        Ok(())
    }
}

fn load_column<'a>(save: &Loading<'a>, section: &SavedSection<'a>) -> Parse<Option<ColumnImage>> {
    let image = decode_column(save, section)?;
    if let Some(image) = &image {
        check_loaded(save, image)?;
    }
    Ok(image)
}

/// `None` if a migration discards it.
pub(crate) fn decode_column<'a>(save: &Loading<'a>, section: &SavedSection<'a>) -> Parse<Option<ColumnImage>> {
    let Some((info, migrated)) = column_meant(save, section.name)? else {
        return Ok(None);
    };
    let (codec, schema) = (info.state_codec(), save.declared.schemas.get(info.name.as_str()));
    let mut column = Column::new(info.element);
    save.parsed.each_block(section, |block, word, decoder| {
        if let Some(schema) = schema {
            return column.fill(block, word, || {
                let mut value = decoder.value()?;
                migrated.convert(&mut value)?;
                schema.conform(value).map_err(|cause| migrated.blame(cause))
            });
        }
        if !migrated.converts() {
            return codec.decode_block(&mut column, block, word, decoder);
        }
        ones(0, word).try_for_each(|index| {
            migrated.read(decoder, |decoder| {
                codec.decode_block(&mut column, block, 1 << index, decoder)
            })
        })
    })?;
    Ok(Some(ColumnImage { info, column }))
}

/// Asks the column's rules whether it could have come about.
pub(crate) fn check_loaded(save: &Loading<'_>, ColumnImage { info, column }: &ColumnImage) -> Parse<()> {
    if let Some(rules) = &info.rules {
        let is_alive = |entity: Entity| save.parsed.slots.entity(entity.index()) == Some(entity);
        rules
            .check_loaded(column, &is_alive)
            .map_err(|cause| cause.because(LoadFailure::Damaged))?;
    }
    Ok(())
}

/// The column that a stored name has come to mean, with the conversions of its values. `None` if it is discarded.
fn column_meant<'n>(save: &'n Loading<'_>, stored: &'n str) -> Parse<Option<(Arc<ComponentInfo>, MigratedName<'n>)>> {
    // The component of unseen changes is in the save too, unless all of its holders have lost it.
    match StoredName::parse_knowing(stored, |component| save.parsed.has_column(component)) {
        StoredName::Ancestor(descriptor) => {
            let Some(descriptor) = save.follow(Kind::Descriptor, descriptor) else {
                return Ok(None);
            };
            checked_name(descriptor.name).map_err(unusable_name)?;
            Ok(Some((
                DescriptorId::named(descriptor.name).column_info(),
                MigratedName::unchanged(stored),
            )))
        }
        StoredName::LinkOrder(link) => {
            let Some(link) = save.follow(Kind::Component, link) else {
                return Ok(None);
            };
            // A link that is no longer ordered has no use for it.
            let is_ordered = component_named(save, stored, link.name)?.follow_up.is_some();
            Ok(is_ordered.then(|| (order::column_info(link.name), MigratedName::unchanged(stored))))
        }
        StoredName::UnseenChanges { system, component } => {
            let Some(system) = save.follow(Kind::System, system) else {
                return Ok(None);
            };
            let Some(component) = save.follow(Kind::Component, component) else {
                return Ok(None);
            };
            let name = StoredName::UnseenChanges {
                system: system.name,
                component: component.name,
            };
            match registered_state(save.world.store(), &name.to_string()) {
                Some(info) => Ok(Some((info, MigratedName::unchanged(stored)))),
                None => Err(unknown_name(
                    stored,
                    "system that reads these changes, named",
                    system.name,
                    "add it",
                    [],
                )),
            }
        }
        _ => {
            let Some(component) = save.follow(Kind::Component, stored) else {
                return Ok(None);
            };
            Ok(Some((component_named(save, stored, component.name)?, component)))
        }
    }
}

fn registered_state(store: &Store, name: &str) -> Option<Arc<ComponentInfo>> {
    store
        .column_called(name)
        .map(|column| store.info(column))
        .filter(|info| info.is_state())
        .cloned()
}

/// A declared component, a registered one, or a derived one, in that order.
fn component_named(save: &Loading<'_>, stored: &str, name: &str) -> Parse<Arc<ComponentInfo>> {
    let store = save.world.store();
    if let Some(schema) = save.declared.schemas.get(name) {
        return Ok(schema.info.clone());
    }
    if let Some(info) = registered_state(store, name).filter(|info| !Record::fills(info)) {
        return Ok(info);
    }
    if let Some(info) = listed::unregistered_state_component(store, name).map_err(unusable_name)? {
        return Ok(info);
    }
    let infos = store.column_ids().map(|column| store.info(column));
    let known = infos
        .filter(|info| info.role == Role::Component && info.is_state())
        .map(|info| info.name.as_str());
    Err(unknown_name(stored, "state component", name, "register it", known))
}
