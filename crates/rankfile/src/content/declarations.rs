//! What a project declares, for tools to list.

use crate::plan::RunOrder;
use crate::registry::Field;
use crate::{Content, Value};

/// A component, a resource or an event that a file declares. See [`Content::declarations`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Declaration {
    /// The table that has it: `"component"`, `"resource"` or `"event"`.
    pub section: &'static str,
    /// Its name.
    pub name: &'static str,
    /// Sorted by name.
    pub fields: Vec<DeclaredField>,
}

/// A field of a [`Declaration`], or one of a project's [parameters](Content::params).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeclaredField {
    /// Its name.
    pub name: &'static str,
    /// Its `type`, such as `"vec2"`.
    pub type_name: &'static str,
    /// The type of its items, if it is a list that has one.
    pub of: Option<&'static str>,
    /// Its value where none is given.
    pub default: Value,
    /// The least that it takes.
    pub min: Option<Value>,
    /// The most that it takes.
    pub max: Option<Value>,
    /// The choices of an enum.
    pub values: Vec<&'static str>,
}

impl DeclaredField {
    pub(super) fn of(field: &Field) -> Self {
        Self {
            name: field.name,
            type_name: field.kind.name(),
            of: field.constraints.of.map(|of| of.name()),
            default: field.default.clone(),
            min: field.constraints.min.clone(),
            max: field.constraints.max.clone(),
            values: field.constraints.values.clone(),
        }
    }
}

impl Content {
    /// The components, then the resources, then the events that the files declare, each sorted by name.
    pub fn declarations(&self) -> impl Iterator<Item = Declaration> {
        let declared = &self.0.declared;
        let sections = [
            ("component", &declared.schemas),
            ("resource", &declared.resources),
            ("event", &declared.events),
        ];
        sections.into_iter().flat_map(|(section, schemas)| {
            schemas.iter().map(move |(&name, schema)| Declaration {
                section,
                name,
                fields: schema.fields.iter().map(DeclaredField::of).collect(),
            })
        })
    }

    /// Whether `[run]` asks for a shuffled order of scripts.
    pub fn is_shuffled(&self) -> bool {
        matches!(self.0.declared.run, Some(RunOrder::Shuffled))
    }

    /// The name of the script that `[run]` has for its `setup`.
    pub fn setup(&self) -> Option<&str> {
        self.0.run.setup
    }

    /// The expression that `[run]` has for its `stop_when`.
    pub fn stop_when(&self) -> Option<&str> {
        Some(&self.0.run.stop_when.as_ref()?.text)
    }

    /// The expression of each report, in the order of [`report_names`](Self::report_names).
    pub fn report_expressions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.run.reports.iter().map(|(_, report)| &*report.text)
    }
}
