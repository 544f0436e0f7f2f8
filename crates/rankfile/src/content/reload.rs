//! Changing a world's content. A change is logged under its tick, like an input, so that running
//! that tick again after a restore repeats it.

use std::sync::Arc;

use super::Schema;
use crate::record::Record;
use crate::{Content, DescriptorId, Error, ValueError, World};

/// All that happened to the content before one tick.
pub(crate) struct Reload {
    before: Option<Content>,
    after: Content,
}

fn refusal(component: &str) -> impl FnOnce(String) -> Error {
    move |reason| Error::Value {
        what: format!("cannot reload component `{component}` while entities hold it"),
        cause: ValueError::new(reason),
    }
}

impl World {
    /// The loaded content, if any.
    pub fn content(&self) -> Option<&Content> {
        self.content.as_ref()
    }

    /// Loads content, or reloads it. Call it between ticks.
    ///
    /// New descriptors affect later spawns, new code keeps each script's fields, and a field added
    /// to a component takes its default. If a restore goes back before this tick, the reload
    /// happens again when the tick is reached.
    ///
    /// # Errors
    /// If a component that some entity holds has changed in any other way, or a name belongs to
    /// something that is defined in code. The old content keeps running.
    pub fn set_content(&mut self, content: Content) -> Result<(), Error> {
        let before = match self.reloads.get(&self.tick) {
            Some(earlier_in_this_tick) => earlier_in_this_tick.before.clone(),
            None => self.content.clone(),
        };
        if let Some(before) = &before {
            self.check_one_step(before, &content)?;
        }
        self.switch_content(&content)?;
        self.reloads.split_off(&self.tick);
        self.reloads.insert(self.tick, Reload { before, after: content });
        Ok(())
    }

    /// A tick may have several reloads, but rollbacks and replays go from `before` to the `last` in one step.
    /// That step must leave the same values. It would not if a field was added, and its default then changed.
    fn check_one_step(&self, before: &Content, last: &Content) -> Result<(), Error> {
        for (name, now) in self.content.iter().flat_map(|now| &now.0.schemas) {
            let (Some(before), Some(last)) = (before.0.schemas.get(name), last.0.schemas.get(name)) else {
                continue;
            };
            for field in &now.fields {
                let was_added = before.field(field.name).is_none();
                let default_changes = last
                    .field(field.name)
                    .is_some_and(|(_, new)| !new.default.same(&field.default));
                if was_added && default_changes && self.is_held(now) {
                    let field = field.name;
                    return Err(refusal(name)(format!(
                        "its field `{field}` was just added with another default: run a tick, then reload"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Whether any entity has the component.
    fn is_held(&self, schema: &Schema) -> bool {
        self.store
            .id_named(schema.info.name)
            .is_some_and(|id| !self.store.columns[id].column.table().is_empty())
    }

    pub(super) fn has_rust_script(&self, name: &str) -> bool {
        self.scripts
            .types
            .get(name)
            .is_some_and(|known| known.factory.is_some())
    }

    /// Repeats the reload of this tick, if a restore has gone back before it.
    pub(crate) fn catch_up_on_reloads(&mut self) {
        let Some(reload) = self.reloads.get(&self.tick) else {
            return;
        };
        let due = reload.after.clone();
        let is_loaded = self.content.as_ref().is_some_and(|now| Arc::ptr_eq(&now.0, &due.0));
        if !is_loaded && let Err(error) = self.switch_content(&due) {
            self.queue.report(error);
        }
    }

    /// Refuses a name for a descriptor in a file, if code has given it to another.
    pub(super) fn check_descriptor_name(&self, id: DescriptorId) -> Result<(), Error> {
        match self
            .store
            .id_named(id.column())
            .and_then(|column| self.store.columns[column].claimed_by)
        {
            Some((_, first)) => Err(Error::NameClash {
                name: id.name(),
                first,
                second: "a descriptor in a file",
            }),
            None => Ok(()),
        }
    }

    fn switch_content(&mut self, content: &Content) -> Result<(), Error> {
        for name in content.0.descriptors.keys() {
            self.check_descriptor_name(DescriptorId::named(name))?;
        }
        for schema in content.0.schemas.values() {
            self.store.check(&schema.info)?;
        }
        if let Some(name) = content.0.scripts.keys().find(|name| self.has_rust_script(name)) {
            return Err(Error::NameClash {
                name,
                first: "a Rust script",
                second: "a script file",
            });
        }
        let old = self.content.clone();
        let mut grown = Vec::new();
        for (name, old) in old.iter().flat_map(|old| &old.0.schemas) {
            if !self.is_held(old) {
                continue;
            }
            let new = compatible(old, content.0.schemas.get(name)).map_err(refusal(name))?;
            if new.fields.len() != old.fields.len() {
                grown.push((self.store.register(&old.info)?, new));
            }
        }
        for (id, schema) in grown {
            schema
                .conform_column(&mut self.store.columns[id].column)
                .expect("fields were only added");
        }
        self.adopt_content(Some(content));
        Ok(())
    }

    /// Takes on content whose names are known to be free, and whose records are in place.
    pub(crate) fn adopt_content(&mut self, content: Option<&Content>) {
        if self.content.as_ref().map(|now| Arc::as_ptr(&now.0)) == content.map(|new| Arc::as_ptr(&new.0)) {
            return;
        }
        for schema in content.iter().flat_map(|content| content.0.schemas.values()) {
            crate::error::or_panic(self.store.register(&schema.info));
        }
        self.content = content.cloned();
        self.plans = Default::default();
    }
}

/// The new schema, if all that it changes is to add fields or to change defaults.
fn compatible<'s>(old: &Schema, new: Option<&'s Schema>) -> Result<&'s Schema, String> {
    let new = new.ok_or("it is no longer declared: restart to apply this")?;
    for field in &old.fields {
        let name = field.name;
        match new.field(name) {
            None => {
                return Err(format!(
                    "its field `{name}` was removed, and only adding fields is safe: restart to apply this"
                ));
            }
            Some((_, now)) if now.kind != field.kind => {
                return Err(format!(
                    "its field `{name}` changed from `{}` to `{}`: restart to apply this",
                    field.kind.name(),
                    now.kind.name()
                ));
            }
            Some(_) => {}
        }
    }
    Ok(new)
}

impl Schema {
    /// Brings every record of a column to this schema.
    pub(crate) fn conform_column(&self, column: &mut crate::storage::Column) -> Result<(), ValueError> {
        for slot in column.table().slots().collect::<Vec<_>>() {
            let record = column.get_mut::<Record>(slot).expect("the slot was just listed");
            *record = self.conform(record.to_value())?;
        }
        Ok(())
    }
}
