//! Adding a fragment to a world. The new handles are foreseen and all values decoded with them before the first slot
//! is taken, so it is all or nothing.

use std::sync::Arc;

use super::{Arrival, Fragment, FragmentParts, columns, extract};
use crate::base::name::Name;
use crate::change;
use crate::state::format::{FRAGMENT, Parse};
use crate::state::parts::ColumnImage;
use crate::state::{Kind, Loading, StepsDue};
use crate::storage::{ColumnId, CursorId, Forecast, PlacementKey, Store};
use crate::{Entity, Error, World};

/// Returns the new handles, by position. `outside` is asked once about each handle that points outside, ascending.
pub(crate) fn instantiate(
    world: &mut World,
    parts: &FragmentParts,
    fragment: &Fragment,
    outside: &mut dyn FnMut(Entity) -> Option<Entity>,
) -> Result<Vec<Entity>, Error> {
    let decoded = Decoded::of(world, parts, fragment, outside)?;
    world.operation(|world| decoded.add_to(world, |_, _| ()))
}

/// Copies entities within their world, with those of their local components that can be cloned. Returns the copy of
/// `root`.
pub(crate) fn clone_entities(
    world: &mut World,
    parts: &FragmentParts,
    root: Entity,
    mut others: Vec<Entity>,
) -> Result<Entity, Error> {
    world.store().slot_of(root, "clone")?;
    others.push(root);
    let fragment = extract(world, parts, others)?;
    let decoded = Decoded::of(world, parts, &fragment, &mut Some)?;
    let copies = world.operation(|world| {
        decoded.add_to(world, |store, copies| {
            for (original, copy) in fragment.entities().iter().zip(copies) {
                copy_locals(store, original.index(), copy.index());
            }
        })
    })?;
    Ok(copies[fragment.header.position(root).expect("it was extracted")])
}

fn copy_locals(store: &mut Store, from: usize, to: usize) {
    let locals = store.columns_at(from).filter(|&column| !store.info(column).is_state());
    for column in locals.collect::<Vec<_>>() {
        if let Some(duplicate) = &store.info(column).clone().duplicate {
            store.rewrite(column, to, &mut |store| duplicate(store, column, from, to));
        }
    }
}

/// A fragment's values, as they will be in one world.
struct Decoded {
    forecast: Forecast,
    /// By position.
    entities: Vec<Entity>,
    cursors: Vec<CursorId>,
    columns: Vec<ColumnImage>,
    arrivals: Vec<Box<dyn Arrival>>,
}

impl Decoded {
    fn of(
        world: &World,
        parts: &FragmentParts,
        fragment: &Fragment,
        outside: &mut dyn FnMut(Entity) -> Option<Entity>,
    ) -> Result<Self, Error> {
        let mut parsed = fragment.parsed().map_err(|cause| FRAGMENT.refuse(cause))?;
        let steps = StepsDue::of(world, &parsed, FRAGMENT)?;
        let (mut forecast, header) = (Forecast::default(), &fragment.header);
        let keys = header.keys.iter().map(|key| migrated(&steps, key));
        let keys: Vec<_> = keys.map(|key| forecast.cursor(&key)).collect();
        let cursors: Vec<_> = header.key_of.iter().map(|&key| keys[key as usize]).collect();
        let foresee = |&cursor| forecast.next(world.store().slots(), cursor);
        let entities: Vec<_> = cursors.iter().map(foresee).collect();

        let others = map_outside(world.store(), fragment.outside(), outside);
        let new_handle = |old| match header.position(old) {
            Some(position) => Some(entities[position]),
            None => Some(others[header.outside.binary_search(&old).ok()?]),
        };
        let all = parsed.columns.iter_mut().chain(&mut parsed.resources);
        for section in all.chain([&mut parsed.trailer]) {
            section.body.map_handles(&new_handle);
        }
        let loading = Loading {
            world,
            parsed: &parsed,
            declared: world.descriptor_table().declared(),
            parts: parts.state,
            steps,
        };
        let read = || -> Parse<_> {
            let columns = columns::read(fragment, &loading)?;
            let arrivals = parts.beside_columns.iter().map(|part| part.read(&loading));
            Ok((columns, arrivals.collect::<Parse<_>>()?))
        };
        let (columns, arrivals) = read().map_err(|cause| FRAGMENT.refuse_as(cause.failure(), cause))?;
        Ok(Self {
            forecast,
            entities,
            cursors,
            columns,
            arrivals,
        })
    }

    /// It must run within an operation. `complete` runs before any observer does.
    fn add_to(self, world: &mut World, complete: impl FnOnce(&mut Store, &[Entity])) -> Result<Vec<Entity>, Error> {
        let store = world.store_mut();
        let columns = self.columns.iter().map(|image| store.register(&image.info));
        let columns: Vec<ColumnId> = columns.collect::<Result<_, _>>()?;
        for arrival in &self.arrivals {
            arrival.admit(world)?;
        }

        let (store, entities) = (world.store_mut(), self.entities);
        for (&entity, cursor) in entities.iter().zip(self.cursors) {
            store.slots_mut().allocate_foreseen(&self.forecast, cursor, entity);
        }
        for (mut image, column) in self.columns.into_iter().zip(columns) {
            if let Some(adjust) = image.info.adjust_arrivals {
                adjust(store, column, &mut image.column);
            }
            for position in image.column.table().slots().collect::<Vec<_>>() {
                let slot = entities[position].index();
                let codec = image.info.state_codec();
                codec.move_value(&mut image.column, position, store, column, slot);
            }
        }
        for entity in &entities {
            store.enter_entity(entity.index(), store.interest().in_entity(entity.index()));
        }
        for arrival in self.arrivals {
            arrival.place(world, &entities);
        }
        complete(world.store_mut(), &entities);
        for &entity in &entities {
            let audience = world.store().interest().in_entity(entity.index());
            let dangling = change::dangling_links_of(world.store(), entity, audience);
            change::announce(world, entity, audience, &dangling);
        }
        Ok(entities)
    }
}

/// A key under the names that its components have come to have.
fn migrated(steps: &StepsDue<'_>, key: &PlacementKey) -> Arc<PlacementKey> {
    let renamed = |name: &Name| Some(Name::new(steps.follow(Kind::Component, name.as_str())?.name));
    let components = key.components.iter().filter_map(renamed).collect();
    Arc::new(PlacementKey::new(components, key.cluster))
}

/// What each outside handle becomes. Those that are left dead stay distinct, so that no two keys of a map merge.
fn map_outside(store: &Store, handles: &[Entity], outside: &mut dyn FnMut(Entity) -> Option<Entity>) -> Vec<Entity> {
    // A handle that has yet to live could come to name a stranger, or one of the new entities.
    let has_lived = |&entity: &Entity| store.contains(entity) || store.slots().has_died(entity);
    let chosen: Vec<_> = handles.iter().map(|&old| outside(old).filter(has_lived)).collect();
    let mut taken: Vec<_> = chosen.iter().flatten().filter(|entity| entity.is_nowhere()).collect();
    taken.sort_unstable();
    let mut unused = (0..)
        .map(Entity::nowhere)
        .filter(|entity| taken.binary_search(&entity).is_err());
    let or_dead = |new: &Option<Entity>| new.or_else(|| unused.next()).expect("the range is endless");
    chosen.iter().map(or_dead).collect()
}
