//! Making a fragment. Its sections are written first and then read back, which shows the handles that they hold.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Fragment, FragmentParts, Header, columns};
use crate::change::placed_in;
use crate::plan::placement_key;
use crate::state::format::{Envelope, FRAGMENT};
use crate::state::{Sections, save_plugin_counts, unsavable};
use crate::storage::{Role, Store};
use crate::value::Encoder;
use crate::{Entity, Error, World};

pub(crate) fn extract(world: &World, parts: &FragmentParts, mut entities: Vec<Entity>) -> Result<Fragment, Error> {
    entities.sort_unstable();
    entities.dedup();
    for &entity in &entities {
        world.store().slot_of(entity, "extract")?;
    }
    let (mut sections, mut written) = (Sections::default(), Vec::new());
    columns::extract(world.store(), &entities, &mut sections);
    for part in parts.beside_columns {
        part.extract(world, &entities, &mut sections);
    }
    save_plugin_counts(world, &mut sections);
    sections.write_named(&mut written)?;

    let mut header = placed(world.store(), &entities);
    header.outside = outside_handles(&sections, &written, &entities)?;
    let (mut encoder, mut bytes) = (Encoder::new(), FRAGMENT.begin());
    sections.begin_header(world, 0, &mut encoder);
    header.write(&mut encoder);
    encoder.finish(&mut bytes);
    bytes.extend(written);
    Envelope::close(&mut bytes);
    header
        .check_spread(sections.column_count(), bytes.len())
        .map_err(unsavable("the fragment"))?;
    Ok(Fragment { bytes, header })
}

/// A header in which each entity has the key that a spawn with its present components would have.
fn placed(store: &Store, entities: &[Entity]) -> Header {
    let mut header = Header {
        entities: entities.to_vec(),
        ..Header::default()
    };
    let (mut numbers, mut last) = (BTreeMap::new(), None);
    let (mut components, mut last_components) = (Vec::new(), Vec::new());
    for entity in entities {
        let group = placed_in(store, entity.index());
        let cluster = group.is_clustered().then_some(group);
        let columns = store.columns_at(entity.index());
        components.clear();
        components.extend(columns.filter(|&column| store.info(column).role == Role::Component));
        let number = match last {
            Some((last_cluster, number)) if last_cluster == cluster && last_components == components => number,
            _ => {
                let key = placement_key(store, components.iter().copied(), group);
                *numbers.entry(key.hash).or_insert_with(|| {
                    header.keys.push(Arc::new(key));
                    header.keys.len() as u32 - 1
                })
            }
        };
        header.key_of.push(number);
        last = Some((cluster, number));
        std::mem::swap(&mut components, &mut last_components);
    }
    header
}

/// Checks that the sections would load, and returns the handles in them that are not among `entities`, ascending.
fn outside_handles(sections: &Sections<'_>, written: &[u8], entities: &[Entity]) -> Result<Vec<Entity>, Error> {
    let outside = RefCell::new(Vec::new());
    sections.read_back_named(written, &|handle| {
        if entities.binary_search(&handle).is_err() {
            outside.borrow_mut().push(handle);
        }
        Some(handle)
    })?;
    let mut outside = outside.into_inner();
    outside.sort_unstable();
    outside.dedup();
    Ok(outside)
}
