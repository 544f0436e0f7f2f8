//! Components and resources by name. Scripts, files and the inspector all come through here, and
//! so through the same paths as typed calls.

use std::sync::Arc;

use crate::bits::{BLOCK, bit};
use crate::descriptor::Part;
use crate::listed::{ComponentType, Listed};
use crate::name::Name;
use crate::record::Record;
use crate::storage::{Found, Held, Info, Role, hook};
use crate::value::{Decoder, Encoder};
use crate::{Entity, Error, Parent, Query, Value, ValueError, World};

/// The size of one component's column. See [`World::component_stats`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ComponentStats {
    /// The component's stable name.
    pub name: &'static str,
    /// How many entities have one.
    pub holders: usize,
    /// What the column has allocated, without what its values own.
    pub bytes: usize,
    /// False for local components, whose values cannot be read by name.
    pub is_state: bool,
}

fn misfit(kind: &str, name: &str) -> impl FnOnce(ValueError) -> Error {
    move |cause| Error::Value {
        what: format!("{kind} `{name}`"),
        cause,
    }
}

/// The part of `whole` at a dotted path.
fn descend<'v>(whole: &'v mut Value, name: &str, path: &str) -> Result<&'v mut Value, Error> {
    if whole.get(path).is_none() {
        let (parent, field) = path.rsplit_once('.').unwrap_or(("", path));
        let known = whole
            .get(parent)
            .and_then(Value::as_map)
            .into_iter()
            .flat_map(|map| map.keys());
        let hint = crate::text::suggestion(field, known.map(String::as_str));
        let cause = ValueError::new(format_args!("there is no field `{}`{hint}", path.escape_debug()));
        return Err(Error::Value {
            what: format!("`{name}`"),
            cause,
        });
    }
    Ok(whole.get_mut(path).expect("the path was just found"))
}

impl World {
    /// Every component that the world knows, by name.
    pub fn component_stats(&self) -> Vec<ComponentStats> {
        let columns = self.store.sorted.iter().map(|&id| &self.store.columns[id]);
        columns
            .filter(|stored| stored.info.role == Role::Component)
            .map(|stored| ComponentStats {
                name: stored.info.name.as_str(),
                holders: stored.column.table().count(),
                bytes: stored.column.heap_bytes(),
                is_state: stored.info.is_state(),
            })
            .collect()
    }

    /// The names of an entity's components, sorted. Empty if the entity is dead.
    pub fn components_of(&self, entity: Entity) -> Vec<&'static str> {
        self.held_names(entity, Role::Component)
            .into_iter()
            .map(Name::as_str)
            .collect()
    }

    pub(super) fn held_names(&self, entity: Entity, role: Role) -> Vec<Name> {
        let infos = self.store.held(entity.index()).map(|id| &self.store.columns[id].info);
        let mut names: Vec<_> = infos
            .filter(|info| info.role == role && self.contains(entity))
            .map(|info| info.name)
            .collect();
        names.sort_unstable();
        names
    }

    /// Whether the entity is alive and has the component of this name.
    ///
    /// # Errors
    /// If no component has the name.
    pub fn has_named(&self, entity: Entity, component: &str) -> Result<bool, Error> {
        let id = self.named_column(component)?;
        Ok(id.is_some_and(|id| self.contains(entity) && self.store.has(id, entity.index())))
    }

    /// The column of a component, or `None` for a derived one that this world has yet to use.
    fn named_column(&self, name: &str) -> Result<Option<usize>, Error> {
        let columns = &self.store.columns;
        let is_component = |&id: &usize| columns[id].info.role == Role::Component;
        let id = self.store.id_of_text(name).filter(is_component);
        if id.is_some() || self.listed_component(name)?.is_some() {
            return Ok(id);
        }
        let known = (0..columns.len()).filter(is_component);
        let known = known.map(|id| columns[id].info.name.as_str());
        Err(Error::unknown(
            "component",
            name,
            known.chain(Listed::<ComponentType>::names()),
        ))
    }

    /// A component whose values can be had by name.
    pub(crate) fn state_info(&self, name: &str) -> Result<Arc<Info>, Error> {
        let info = match self.named_column(name)? {
            Some(id) => self.store.columns[id].info.clone(),
            None => (self.listed_component(name)?.expect("the name was just found").info)()?,
        };
        match info.is_state() {
            true => Ok(info),
            false => Err(misfit("component", name)(ValueError::new(
                "it is local, so it has no fields to read or write by name",
            ))),
        }
    }

    /// A component made from a value, with defaults for the fields left out.
    pub(crate) fn part(&self, info: Arc<Info>, mut value: Value) -> Result<Part, Error> {
        let name = info.name.as_str();
        let made = if Record::fills(&info) {
            self.schema(name)?
                .conform(value)
                .map(|record| Box::new(Held(record, Record::clone)) as _)
        } else {
            let codec = info.codec.as_ref().expect("the column is state");
            codec.defaults().iter().for_each(|defaults| defaults.fill(&mut value));
            codec.prototype(&value)
        };
        Ok(Part {
            value: made.map_err(misfit("component", name))?.into(),
            info,
        })
    }

    /// The column of a component that the entity has.
    fn held_column(&self, entity: Entity, component: &str, action: &'static str) -> Result<usize, Error> {
        let (slot, id) = (self.slot_of(entity, action)?, self.named_column(component)?);
        match id {
            Some(id) if self.store.columns[id].info.is_state() && self.store.has(id, slot) => Ok(id),
            _ => {
                self.state_info(component)?;
                let view = component.into();
                Err(Error::NoMatch { entity, view })
            }
        }
    }

    fn read_whole(&self, id: usize, entity: Entity) -> Result<Value, Error> {
        let stored = &self.store.columns[id];
        let codec = stored.info.codec.as_ref().expect("the column is state");
        codec
            .read(&stored.column, entity.index())
            .map_err(misfit("component", stored.info.name.as_str()))
    }

    /// A field of an entity's component. The path is dotted, like `pos.x` or `items.2`; the empty
    /// path is the whole component.
    ///
    /// ```
    /// # use rankfile::{prelude::*, Value};
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] struct Health { current: u32 }
    /// let mut world = World::new();
    /// let hero = world.spawn(Health { current: 10 });
    /// world.set_field(hero, "Health", "current", Value::Int(7))?;
    /// assert_eq!(world.field(hero, "Health", "current")?, Value::Int(7));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the entity is dead or lacks the component, or a name is unknown.
    pub fn field(&self, entity: Entity, component: &str, path: &str) -> Result<Value, Error> {
        let id = self.held_column(entity, component, "read")?;
        let stored = &self.store.columns[id];
        let record = Record::fills(&stored.info)
            .then(|| stored.column.get::<Record>(entity.index()))
            .flatten();
        match record.and_then(|record| record.get(path)) {
            Some(found) => Ok(found),
            None => descend(&mut self.read_whole(id, entity)?, component, path).map(std::mem::take),
        }
    }

    /// Replaces a field of an entity's component, at a path as for [`field`](Self::field).
    ///
    /// A Rust component is rebuilt from its serialised form, so a `#[serde(skip)]` field is reset.
    ///
    /// # Errors
    /// As for `field`, if the value does not fit, and where [`insert`](Self::insert) fails.
    pub fn set_field(&mut self, entity: Entity, component: &str, path: &str, value: Value) -> Result<(), Error> {
        self.write_field(entity, component, path, value, true)
    }

    pub(crate) fn write_field(
        &mut self,
        entity: Entity,
        component: &str,
        path: &str,
        value: Value,
        structural: bool,
    ) -> Result<(), Error> {
        let id = self.held_column(entity, component, "write to")?;
        let stored = &mut self.store.columns[id];
        if !structural && stored.hooks & hook::INDEXED != 0 {
            return Err(misfit("component", component)(ValueError::new(
                "it is indexed, so a script must queue its replacement with `insert`",
            )));
        }
        let schema = self
            .content
            .as_ref()
            .and_then(|content| content.0.schemas.get(component));
        if let Some((index, field)) = schema.and_then(|schema| schema.field(path)) {
            let value = field.accept(value).map_err(misfit("component", component))?;
            stored
                .column
                .get_mut::<Record>(entity.index())
                .expect("the entity has the component")
                .set(index, value);
            return Ok(());
        }
        if let Some(part) = self.declared_part_mut(entity, component, path, &value) {
            *part = value;
            return Ok(());
        }
        let mut whole = self.read_whole(id, entity)?;
        *descend(&mut whole, component, path)? = value;
        let part = self.part(self.store.columns[id].info.clone(), whole)?;
        self.insert_part(entity, id, &part)
    }

    /// [`insert`](Self::insert) by name. Fields left out of `value` take their defaults.
    ///
    /// # Errors
    /// If the name is unknown, the value does not fit, and where `insert` fails.
    pub fn insert_named(&mut self, entity: Entity, component: &str, value: Value) -> Result<(), Error> {
        self.slot_of(entity, "insert into")?;
        let part = self.part(self.state_info(component)?, value)?;
        let id = self.store.register(&part.info)?;
        self.insert_part(entity, id, &part)
    }

    fn insert_part(&mut self, entity: Entity, id: usize, part: &Part) -> Result<(), Error> {
        self.insert_hooked(entity, id, part.parent().map(Parent), &mut |store| {
            part.value.put(store, id, entity.index())
        })
    }

    /// [`remove`](Self::remove) by name.
    ///
    /// # Errors
    /// If the name is unknown, and where `remove` fails.
    pub fn remove_named(&mut self, entity: Entity, component: &str) -> Result<(), Error> {
        let (slot, id) = (self.slot_of(entity, "remove from")?, self.named_column(component)?);
        let Some(id) = id else { return Ok(()) };
        self.remove_hooked(entity, id, &mut |store| store.discard(id, slot / BLOCK, bit(slot)))
    }

    /// [`find`](Self::find) by name.
    ///
    /// ```
    /// # use rankfile::prelude::*;
    /// let mut world = World::new();
    /// let ship = world.spawn(());
    /// let turret = world.spawn(Parent(ship));
    /// assert!(world.find_named("Parent", ship.into())?.into_iter().eq([turret]));
    /// # Ok::<(), rankfile::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the name is unknown, the component is not indexed, or the value does not fit it.
    pub fn find_named(&self, component: &str, value: Value) -> Result<Query<'_, Entity>, Error> {
        let info = self.state_info(component)?;
        if info.index.is_none() {
            return Err(misfit("component", component)(ValueError::new(
                "it is not indexed: add `#[component(index)]` to its type",
            )));
        }
        let id = self.store.id_named(info.name);
        let part = self.part(info, value)?;
        let found = match id.and_then(|id| self.store.columns[id].index.as_ref()) {
            Some(index) => index.find(&self.store, part.value.value()),
            None => Found::of(std::iter::empty()),
        };
        Ok(self.read().among(found))
    }

    /// The names of the resources that are state and have a value, sorted.
    pub fn resource_names(&self) -> Vec<&'static str> {
        let singles = self
            .store
            .resources
            .sorted
            .iter()
            .map(|&id| &self.store.resources.all[id]);
        let present = singles.filter(|single| single.info.codec.is_some() && single.value().is_some());
        present
            .map(|single| single.info.name.as_str())
            .filter(|name| !name.starts_with('$'))
            .collect()
    }

    fn read_resource(&self, name: &str) -> Result<(usize, Value), Error> {
        let resources = &self.store.resources;
        let found = resources
            .id_named(name)
            .filter(|_| !name.starts_with('$'))
            .and_then(|id| {
                Some((
                    id,
                    resources.all[id].info.codec.as_ref()?.read(resources.all[id].value()?),
                ))
            });
        let (id, value) = found.ok_or_else(|| Error::unknown("resource", name, self.resource_names()))?;
        Ok((id, value.map_err(misfit("resource", name))?))
    }

    /// A field of a resource, at a path as for [`field`](Self::field).
    ///
    /// # Errors
    /// If a name is unknown.
    pub fn resource_field(&self, resource: &str, path: &str) -> Result<Value, Error> {
        descend(&mut self.read_resource(resource)?.1, resource, path).map(std::mem::take)
    }

    /// Replaces a field of a resource.
    ///
    /// # Errors
    /// If a name is unknown, or the value does not fit.
    pub fn set_resource_field(&mut self, resource: &str, path: &str, value: Value) -> Result<(), Error> {
        let (id, mut whole) = self.read_resource(resource)?;
        *descend(&mut whole, resource, path)? = value;
        let single = &mut self.store.resources.all[id];
        let codec = single.info.codec.as_ref().expect("the resource was just read");
        let made = recode(&whole, |decoder| codec.decode(decoder)).map_err(misfit("resource", resource))?;
        *single.value_mut() = Some(made);
        Ok(())
    }
}

/// Hands a value to a function that reads from a save.
pub(crate) fn recode<T>(
    value: &Value,
    decode: impl FnOnce(&mut Decoder<'_>) -> Result<T, ValueError>,
) -> Result<T, ValueError> {
    let (mut encoder, mut bytes) = (Encoder::new(), Vec::new());
    encoder.value(value)?;
    encoder.finish(&mut bytes);
    decode(&mut Decoder::section(&mut &*bytes)?)
}
