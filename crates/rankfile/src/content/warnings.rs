//! What is probably wrong with content that loads all the same.

use super::language::Languages;
use crate::by_name::components;
use crate::features::events;
use crate::features::scripts::ScriptTypes;
use crate::{Diagnostic, Error, World};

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

    /// A warning for each doubt that `check` has about the text of a report or of `stop_when`.
    #[doc(hidden)]
    pub fn check_expressions(self, mut check: impl FnMut(&str) -> Vec<String>) -> Vec<Diagnostic> {
        let Some(content) = super::content(self.0) else {
            return Vec::new();
        };
        let run = &content.0.run;
        let mut warnings = Vec::new();
        for expression in run.reports.iter().map(|(_, report)| report).chain(&run.stop_when) {
            let doubts = check(&expression.text);
            warnings.extend(doubts.iter().map(|doubt| expression.diagnostic(content, doubt)));
        }
        warnings
    }

    /// Looks up a component.
    ///
    /// # Errors
    /// If there is none of this name.
    pub fn component(self, name: &str) -> Result<(), Error> {
        components::column(self.0.store(), name).map(drop)
    }

    /// Looks up a script file, or a registered Rust script.
    ///
    /// # Errors
    /// If there is none of this name.
    pub fn script(self, name: &str) -> Result<(), Error> {
        self.0.extension::<ScriptTypes>().factory(name).map(drop)
    }

    /// Looks up an event.
    ///
    /// # Errors
    /// If there is none of this name.
    pub fn event(self, name: &str) -> Result<(), Error> {
        events::check_name(self.0, name)
    }

    /// Looks up a field of a component that is declared in a file. For any other component it finds no fault.
    ///
    /// # Errors
    /// If the component declares no such field.
    pub fn field(self, component: &str, name: &str) -> Result<(), Error> {
        match self.0.descriptor_table().schema(component) {
            Ok(schema) if schema.field(name).is_none() => {
                let fields = schema.fields.iter().map(|field| field.name);
                Err(Error::unknown("field", name, fields))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn warnings(world: &World) -> Vec<Diagnostic> {
    let mut warnings = match super::content(world) {
        Some(content) => content.0.warnings.clone(),
        None => Vec::new(),
    };
    for language in &world.extension::<Languages>().0 {
        warnings.extend((language.warnings)(KnownNames(world)));
    }
    warnings.sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
    warnings
}
