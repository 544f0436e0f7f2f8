//! What is probably wrong with content that loads all the same.

use crate::listed::{self, EventType, Listed};
use crate::{Diagnostic, Entity, Error, World};

/// Tells a [`Language`](crate::Language) whether a name that a script spells out would be found.
///
/// Resources and descriptors can be looked up in the [`world`](Self::world) itself.
#[derive(Clone, Copy, Debug)]
pub struct KnownNames<'w>(&'w World);

impl<'w> KnownNames<'w> {
    /// The world, with its content loaded.
    pub fn world(self) -> &'w World {
        self.0
    }

    /// Looks up a component.
    ///
    /// # Errors
    /// If there is none of this name.
    pub fn component(self, name: &str) -> Result<(), Error> {
        let any_entity = Entity::from_bits(1).expect("slot 0 has a first generation");
        self.0.has_named(any_entity, name).map(drop)
    }

    /// Looks up a script file, or a registered Rust script.
    ///
    /// # Errors
    /// If there is none of this name.
    pub fn script(self, name: &str) -> Result<(), Error> {
        self.0.script_factory(name).map(drop)
    }

    /// Looks up an event.
    ///
    /// # Errors
    /// If there is none of this name.
    pub fn event(self, name: &str) -> Result<(), Error> {
        let resources = &self.0.store.resources;
        let names = resources.sorted.iter().map(|&id| resources.all[id].info.name.as_str());
        let events = names.filter_map(|name| name.strip_prefix(crate::world::LOG));
        if events.clone().any(|event| event == name) || listed::event_named(name)?.is_some() {
            Ok(())
        } else {
            Err(Error::unknown(
                "event",
                name,
                events.chain(Listed::<EventType>::names()),
            ))
        }
    }

    /// Looks up a field of a component that is declared in a file. For any other component it finds no fault.
    ///
    /// # Errors
    /// If the component declares no such field.
    pub fn field(self, component: &str, name: &str) -> Result<(), Error> {
        match self.0.schema(component) {
            Ok(schema) if schema.field(name).is_none() => {
                let fields = schema.fields.iter().map(|field| field.name);
                Err(Error::unknown("field", name, fields))
            }
            _ => Ok(()),
        }
    }
}

impl World {
    /// What is probably wrong with the loaded content, though it runs: a name that nothing has, a
    /// call that cannot work, an attached script whose file is gone. Ask after
    /// [`set_content`](Self::set_content), and after a [`load`](Self::load).
    ///
    /// It visits every attached script, and changes nothing. A later release may find more.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = match &self.content {
            Some(content) => content.0.warnings.clone(),
            None => Vec::new(),
        };
        for language in &self.languages {
            warnings.extend((language.warnings)(KnownNames(self)));
        }
        warnings.sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
        warnings
    }
}
