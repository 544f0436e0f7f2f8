//! What the user asks for. Drawing only reads the world, and edits apply afterwards.

use rankfile::{Entity, Error, Value, World};

pub enum Edit {
    Component(Entity, &'static str, Value),
    Resource(&'static str, Value),
    Enabled(Entity, bool),
    Despawn(Entity),
}

impl Edit {
    /// Values are written whole, because a dotted path cannot name a map key that holds a dot.
    pub fn apply(self, world: &mut World) -> Result<(), Error> {
        match self {
            Self::Component(entity, name, value) => world.set_field(entity, name, "", value),
            Self::Resource(name, value) => world.set_resource_field(name, "", value),
            Self::Enabled(entity, enabled) => world.set_enabled(entity, enabled),
            Self::Despawn(entity) => world.despawn(entity),
        }
    }
}

/// Whether the widgets offer to change the world.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Edit,
    ReadOnly,
}

/// The requests of one frame.
#[derive(Default)]
pub struct Requests {
    pub edits: Vec<Edit>,
    pub select: Option<Entity>,
    /// Why some typed text is not a value.
    pub parse_error: Option<String>,
}
