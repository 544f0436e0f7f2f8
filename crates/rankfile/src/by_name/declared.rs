//! What a project's files say about the type of a field.

use crate::World;
use crate::registry::Schema;

/// Something with fields that a project's files can declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Declared<'a> {
    /// The component of this name.
    Component(&'a str),
    /// The resource of this name.
    Resource(&'a str),
    /// The event of this name.
    Event(&'a str),
    /// The parameters, each of which is a field.
    Params,
}

fn schema<'w>(world: &'w World, owner: Declared<'_>) -> Option<&'w Schema> {
    let declared = world.descriptor_table().declared();
    match owner {
        Declared::Component(name) => declared.schemas.get(name),
        Declared::Resource(name) => declared.resources.get(name),
        Declared::Event(name) => declared.events.get(name),
        Declared::Params => declared.params.as_ref(),
    }
}

pub(crate) fn holds_vectors(world: &World, owner: Declared<'_>, field: &str) -> bool {
    let field = schema(world, owner).and_then(|schema| schema.field(field));
    field.is_some_and(|(_, field)| field.constraints.of.unwrap_or(field.kind).axes().is_some())
}
